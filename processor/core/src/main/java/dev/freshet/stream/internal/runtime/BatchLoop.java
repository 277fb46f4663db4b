package dev.freshet.stream.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.freshet.UnavailableException;
import dev.freshet.checkpoint.Frontier;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.checkpoint.Owner;
import dev.freshet.checkpoint.Plan;
import dev.freshet.connector.LimitedRetryException;
import dev.freshet.connector.RefusedRecordException;
import dev.freshet.internal.Causes;
import dev.freshet.internal.Setting;
import dev.freshet.internal.StateLostException;
import dev.freshet.stream.internal.environment.Background;
import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.ReferenceData;
import dev.freshet.stream.internal.graph.SourceNode;
import dev.freshet.stream.internal.monitor.BatchTiming;
import dev.freshet.stream.internal.monitor.JobMetrics;
import dev.freshet.stream.internal.plan.BatchSizer;
import dev.freshet.stream.internal.plan.Planner;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs batches from one recovery to the next: plan, compute, journal, commit, and now and then a snapshot. {@link
 * PendingBatch} has the steps from the journal on. The loop outlasts a connector's outage, and so does the state.
 */
final class BatchLoop {
    private static final Logger LOG = LoggerFactory.getLogger(BatchLoop.class);
    private static final long IDLE_MILLIS = 1000;

    private final Replay replay;
    private final Graph graph;
    private final JobServices services;
    private final List<SourceNode<?>> sources;
    private final Owner owner;
    private final States states;
    private final Sinks sinks;
    private final Snapshots snapshots;
    private final JobMetrics metrics;
    private final Queries queries;

    private final PendingBatch.Destination destination;
    private final long interval;
    private final boolean journalsResults;

    private Planner planner;
    private Background commit;
    /** After the last batch computed, which may still be pending. */
    private Frontier frontier;
    /** The last batch, until it is finished. */
    private volatile @Nullable PendingBatch pending;
    /** Where the job stood before the pending batch, while the state has not taken its changes and it can still be undone. */
    private @Nullable Frontier beforePending;
    /** The last batch's lineage, while {@code foreachRdd} may need it. */
    private @Nullable Batch lineage;

    /** The batch under way, until the state has taken it. */
    private @Nullable RecordSearch search;
    /** The stamp of the last batch that is finished. */
    private volatile String finished = "";
    /** For so many more records, commits do not overlap the next batch. A record that a sink refuses can then be looked for. */
    private long recordsOneAtATime;

    private long acknowledged = -1;
    private long nextStart;
    private boolean failureRepeats;

    BatchLoop(
            Replay replay,
            Owner owner,
            Sinks sinks,
            Snapshots snapshots,
            JobMetrics metrics,
            Queries queries,
            Frontier frontier) {
        this.queries = queries;
        this.replay = replay;
        this.graph = replay.graph;
        this.services = graph.services();
        this.sources = graph.sources();
        this.owner = owner;
        this.states = replay.states;
        this.sinks = sinks;
        this.snapshots = snapshots;
        this.metrics = metrics;
        this.frontier = frontier;
        this.planner = new Planner(graph, sinks::encodedBytes);
        this.destination = new PendingBatch.Destination(
                owner, sinks, replay.decisions, services.environment(), metrics, new AtomicBoolean());
        this.commit = new Background(services.environment());
        this.interval = services.setting(Setting.BATCH_INTERVAL).toMillis();
        this.journalsResults = !services.setting(Setting.CHECKPOINT_JOURNAL).equals("input");
    }

    /** Comes before the first step, when no batch is pending. */
    void start() {
        sinks.markUnmarked(frontier.batch());
        long limit = snapshots.limitAfter(frontier);
        planner.sizer.limitTo(limit);
        recordsOneAtATime = limit == Manifest.NO_LIMIT ? 0 : 4 * limit;
        finished = snapshots.stampAfter(frontier.batch());
        metrics.recovered(frontier);
        queries.accepted(frontier.batch());
        queries.committed(frontier.batch());
    }

    /** Runs a batch if one is due. Returns the milliseconds until it is worth calling again, unless woken. */
    long step(Planner.Demand demand) {
        if (commit.isDone()) {
            awaitCommit();
        }
        if (snapshots.isDue(frontier)) {
            awaitCommit();
            snapshots.start(frontier);
        }
        long now = services.now();
        graph.broadcasts().forEach(broadcast -> broadcast.refreshIfDue(now));
        long lastTime = frontier.context().time();
        long earliest = demand == Planner.Demand.USUAL ? Math.min(nextStart, planner.slideAt(lastTime, now)) : now;
        if (now < earliest) {
            return Math.min(earliest - now, IDLE_MILLIS);
        }
        Planner.Draft draft = planner.draft(frontier, now, demand);
        if (draft == null) {
            metrics.idle();
            return Math.max(1, Math.min(planner.nextDue(lastTime, now) - now, IDLE_MILLIS));
        }
        run(draft, now);
        return 0;
    }

    private void run(Planner.Draft draft, long began) {
        Plan.Context context = new Plan.Context(draft.time(), draft.watermarks(), Map.of(), broadcastVersions());
        Batch batch = new Batch(services, frontier, context, draft.slices(), journalsResults);
        lineage = batch;
        search = new RecordSearch(graph, states, sinks, frontier, context, draft.slices());
        BatchTiming timing = metrics.planned(!draft.slices().isEmpty(), draft.isBacklog());
        batch.profileWith(timing.meters());
        List<Output.Encoded<?>> outputs = sinks.encode(batch);
        ForeachCalls actions = new ForeachCalls(graph, batch);
        long changedBytes = states.compute();
        Plan plan = planOf(batch, context, outputs);
        if (journalsResults) {
            batch.requireOneComputation();
        }
        metrics.computed(batch, timing);
        long computeMillis = services.now() - began;
        long heldBytes = changedBytes
                + batch.overflowBytes()
                + outputs.stream().mapToLong(Output.Encoded::bytes).sum();
        boolean backlog = draft.isBacklog() || draft.spent().getAsBoolean();
        nextStart = backlog ? began : began + interval;

        awaitCommit(); // An entry exists only if every sink has committed the batch before.
        pending = new PendingBatch(
                destination,
                plan,
                snapshots.stampAfter(frontier.batch()),
                journalsResults ? states.changes() : null,
                outputs,
                actions,
                timing);
        beforePending = frontier;
        frontier = frontier.after(plan);
        Runnable commitAndLearn = () -> {
            long commitBegan = services.now();
            commitPending();
            finished = snapshots.stampAfter(plan.batch());
            queries.committed(plan.batch());
            planner.sizer.learn(
                    new BatchSizer.Cost(plan.records(), computeMillis, services.now() - commitBegan, heldBytes));
        };
        boolean mayOverlap =
                backlog && recordsOneAtATime <= 0 && graph.actions().isEmpty();
        recordsOneAtATime -= plan.records();
        if (mayOverlap && !planner.sizer.shouldAwaitCommit(computeMillis)) {
            acceptChanges();
            commit.start(commitAndLearn);
        } else {
            commitAndLearn.run();
            acceptChanges();
        }
        releaseLineage();
        queries.accepted(plan.batch());
    }

    /**
     * Goes on after an outage, with new readers and writers: sends from memory what the sinks lack of the pending batch. A
     * batch that was still being computed is planned anew. Returns false if the job must recover after all.
     */
    boolean resume() {
        commit = new Background(services.environment());
        if (!sinks.reopen(frontier.batch()) || !settlePending()) {
            return false;
        }
        releaseLineage();
        replay.openSources();
        Frontier started = replay.startSources(frontier);
        if (!started.equals(frontier)) {
            frontier = started;
            snapshots.takeNow(frontier); // New start positions must be durable before an entry builds on them.
        }
        acknowledged = -1;
        nextStart = 0; // Only a batch shows that the outage is over.
        planner = new Planner(
                graph, sinks::encodedBytes); // Batches start small again: their size may have been the fault.
        start();
        return true;
    }

    /** The failure of a step, with the input record that causes it if there is one. */
    RuntimeException withCause(RuntimeException failure) {
        if (!RecordSearch.mayHaveRecordToBlame(failure)) {
            return failure;
        }
        commit.settle();
        PendingBatch unfinished = pending;
        boolean refused = unfinished != null && Causes.include(failure, RefusedRecordException.class);
        if (refused
                && !(requireNonNull(unfinished).isUndecided()
                        && unfinished.plan().records() > 0)) {
            return failure;
        } else if (refused && beforePending == null) {
            return new UnavailableException(
                    failure.getMessage() + " The state has moved on, so it is loaded again to find the input record.",
                    new StateLostException("The state before the batch is gone."));
        }
        RecordSearch failed = search;
        releaseLineage();
        return failed == null ? failure : failed.run(failure, refused);
    }

    /** Whether {@link #resume} may be called, once the loop has {@linkplain #settle settled}. */
    boolean canResume(Throwable outage) {
        failureRepeats = outage instanceof LimitedRetryException;
        return snapshots.isSound();
    }

    /** Finishes the pending batch or makes it void, and says whether that could be done from memory. */
    private boolean settlePending() {
        PendingBatch unfinished = pending;
        if (unfinished == null) {
            return true;
        }
        PendingBatch.WayOn way = unfinished.afterOutage(failureRepeats);
        if (way == PendingBatch.WayOn.SEND) {
            commitPending();
            acceptChanges();
            return true;
        }
        if (way == PendingBatch.WayOn.RECOVER || beforePending == null) {
            return false;
        }
        LOG.info("No sink took batch {}, so it is void, and a smaller one reads its input", frontier.batch());
        String stamp = snapshots.stampAfter(beforePending.batch());
        frontier = beforePending.afterVoidBatch();
        beforePending = null;
        pending = null;
        releaseLineage();
        graph.broadcasts()
                .forEach(broadcast -> broadcast.forgetFileUnless(
                        frontier.context().broadcasts().get(broadcast.name)));
        snapshots.takeFirst(
                frontier, Snapshots.limitAfterVoid(unfinished.plan()), stamp); // No marker may be renewed before this.
        return true;
    }

    private void acceptChanges() {
        if (beforePending != null) {
            states.accept();
            beforePending = null;
            search = null;
        }
    }

    private void commitPending() {
        requireNonNull(pending).commit();
        pending = null;
    }

    /** If the batch failed before its changes to state were accepted, they go too. */
    void releaseLineage() {
        if (lineage != null) {
            lineage.close();
            lineage = null;
            search = null;
            states.discard();
            states.releaseInput();
        }
    }

    private Plan planOf(Batch batch, Plan.Context context, List<Output.Encoded<?>> outputs) {
        Map<String, Map<String, Long>> eventTimes =
                planner.watermarks.eventTimesAfter(batch, frontier.context(), planner.pacer);
        Map<String, List<Plan.Range>> ranges = new TreeMap<>();
        for (SourceNode<?> source : sources) {
            if (!batch.slicesOf(source).isEmpty()) {
                ranges.put(
                        source.name,
                        batch.reportsOf(source).stream()
                                .map(range ->
                                        new Plan.Range(range.partition(), range.from(), range.until(), range.records()))
                                .toList());
            }
        }
        return new Plan(
                batch.id(),
                new Plan.Context(context.time(), context.watermarks(), eventTimes, context.broadcasts()),
                ranges,
                outputs.stream().map(Output.Encoded::sink).toList());
    }

    /** A sink may read a broadcast while it commits, so a new version waits for the commit under way. */
    private Map<String, String> broadcastVersions() {
        Map<String, String> versions = new TreeMap<>();
        for (ReferenceData<?> broadcast : graph.broadcasts()) {
            versions.put(
                    broadcast.name,
                    broadcast.versionFor(
                            frontier.batch() + 1, owner.checkpoint().dataFiles(), this::awaitCommit));
        }
        return versions;
    }

    private void awaitCommit() {
        commit.await();
        if (acknowledged < frontier.batch()) {
            acknowledged = frontier.batch();
            sources.forEach(source -> source.committed(frontier));
        }
    }

    /** The last batch's. */
    long time() {
        return frontier.context().time();
    }

    long batch() {
        return frontier.batch();
    }

    boolean hasCaughtUp() {
        return sources.stream().allMatch(source -> source.hasCaughtUp(frontier));
    }

    /** For any thread. */
    String finished() {
        return finished;
    }

    /** Called between steps until it is true. The last snapshot, for which a standby must wait, is then a quick one. */
    boolean prepareHandOver() {
        return snapshots.hurry(frontier);
    }

    /** A clean stop, after which the journal is empty. */
    void stop() {
        awaitCommit();
        snapshots.takeLast(frontier);
    }

    /** Returns when nothing more will be written. */
    void settle() {
        commit.settle();
        snapshots.settle();
    }
}
