package dev.freshet.stream.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.freshet.FreshetException;
import dev.freshet.checkpoint.Checkpoint;
import dev.freshet.checkpoint.Frontier;
import dev.freshet.checkpoint.JournalEntry;
import dev.freshet.checkpoint.JournalEntry.SavedOutput;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.checkpoint.Owner;
import dev.freshet.checkpoint.Plan;
import dev.freshet.connector.Decision;
import dev.freshet.stream.internal.environment.Background;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.WatermarkMatching;
import dev.freshet.stream.internal.monitor.JobMetrics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings a job from its checkpoint to where a batch loop can go on, and holds the state and the connectors from then on.
 * If a connector is away, it can be run again without loading the state again.
 */
final class Recovery implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    private final Graph graph;
    private final Owner owner;
    private final JobFingerprint code;
    private final JobMetrics metrics;

    private final Replay replay;
    private final Sinks sinks;
    /** Whether the state was a standby's, and holds the journal's last batch already. */
    private final boolean hasLastBatch;

    private Checkpoint.Contents contents;
    private boolean republished;
    private boolean ending;

    /** Reads the checkpoint. */
    Recovery(Graph graph, Owner owner, JobFingerprint code, JobMetrics metrics, Follower follower) {
        this.graph = graph;
        this.owner = owner;
        this.code = code;
        this.metrics = metrics;
        this.contents = owner.checkpoint().read();
        this.replay = new Replay(graph, code.name(), owner.checkpoint(), contents);
        this.sinks = new Sinks(graph, replay.jobName, owner, contents.manifest(), metrics);
        OptionalLong followed = follower.handOver(owner.checkpoint(), contents);
        followed.ifPresent(replay::reuseState);
        this.hasLastBatch = followed.isPresent()
                && contents.lastEntry().isPresent()
                && followed.getAsLong() == contents.lastBatch();
        announce();
    }

    /** The checkpoint's, or on a first start the one that it will get. */
    String jobName() {
        return replay.jobName;
    }

    /** Whether the job has never got as far as its first snapshot. */
    boolean isFirstStart() {
        return contents.manifest() == null;
    }

    /** Ends with a snapshot. Before that no marker may be renewed, which would make a void batch look committed. */
    BatchLoop run(boolean midRun, Queries queries) {
        // Connecting is mostly waiting, and loading needs no connector.
        Background loading = new Background(graph.services().environment());
        loading.start(replay::loadAhead);
        Verdict verdict;
        try {
            Markers markers = new Markers(replay.decisions, owner.checkpoint(), contents, sinks.open());
            markers.checkForeign(replay.jobName, midRun);
            verdict = hasLastBatch
                    ? markers.judgeFinished()
                    : markers.judge(republished ? owner.checkpoint().epoch() : contents.manifestEpoch());
            replay.openSources();
        } finally {
            loading.settle();
        }
        loading.await();
        Frontier frontier = replay.upToLastEntry();
        Optional<JournalEntry> decided = contents.lastEntry().filter(entry -> !verdict.isVoid() && !hasLastBatch);
        if (decided.isPresent()) {
            sendSaved(decided.get(), verdict.sendSaved());
            computeAgain(decided.get(), verdict);
            frontier = frontier.after(decided.get().plan());
        } else if (verdict.isVoid()) {
            LOG.info("No sink has batch {}, so it is void, and its input is read again", contents.lastBatch());
            frontier = frontier.afterVoidBatch();
        }
        SourceMoves moves = new SourceMoves(graph, replay.decisions, contents.manifest());
        frontier = replay.startSources(moves.forgetPositions(frontier));
        replay.startBroadcasts(frontier);

        ending = true;
        decided.ifPresent(replay::apply);
        replay.finish();
        frontier = adaptToToday(frontier);
        // The verdict, start positions, new names and decisions must be durable before any entry builds on them.
        Snapshots snapshots = new Snapshots(replay, owner, code, metrics, contents.manifest(), moves.consents());
        snapshots.takeFirst(frontier, nextBatchLimit(verdict), stamp(verdict));
        contents = contents.withoutJournal();
        return new BatchLoop(replay, owner, sinks, snapshots, metrics, queries, frontier);
    }

    /** Whether {@link #run} can be called again after a connector's outage. */
    boolean canRunAgain() {
        return !ending && replay.isSound();
    }

    /** Fits what was stored to today's code and clock. The first snapshot makes all of it durable at once. */
    private Frontier adaptToToday(Frontier frontier) {
        Manifest manifest = contents.manifest();
        if (manifest == null) {
            return frontier;
        }
        replay.states.adaptTo(manifest.stateModes());
        Plan.Context context = WatermarkMatching.rekey(frontier.context(), manifest, graph);
        return frontier.with(ClockReset.ifAhead(context, graph.services(), replay.decisions));
    }

    private void sendSaved(JournalEntry entry, List<String> owed) {
        // As in a batch, those that may still refuse go first.
        for (String name : owed.stream()
                .sorted(Comparator.comparing(sink -> sinks.get(sink).canPrepare()))
                .toList()) {
            LOG.info("Sink '{}' lacks batch {}, and gets its saved output", name, entry.batch());
            replay.restoreBroadcasts(entry.plan()); // A sink may read one while it commits.
            try {
                Output<?, ?> output = sinks.get(name);
                if (!output.kind()
                        .equals(requireNonNull(contents.manifest()).sinks().get(name))) {
                    throw new FreshetException(
                            "Sink '" + name + "' is now of another kind than the one that saved its output.");
                }
                send(List.of(
                        output.restore(savedFor(name, entry), owner.checkpoint().dataFiles())));
            } catch (FreshetException failure) {
                throw replay.decisions.aboutSavedOutput(failure, name, entry.batch(), sinks.having(entry.batch()));
            }
        }
    }

    private void computeAgain(JournalEntry entry, Verdict verdict) {
        if (verdict.compute().isEmpty() && graph.actions().isEmpty()) {
            replay.computeStateOf(entry);
            return;
        }
        replay.compute(entry, batch -> {
            List<Output.Encoded<?>> outputs = new ArrayList<>();
            for (String name : verdict.compute()) {
                Output.Encoded<?> output = sinks.get(name).encode(batch);
                if (!verdict.anyResult()) {
                    requireSameCount(output, entry);
                }
                if (output.records() > 0 || entry.plan().sinks().contains(name)) {
                    outputs.add(output);
                }
            }
            ForeachCalls actions = new ForeachCalls(graph, batch);
            send(outputs);
            actions.run();
        });
    }

    /** When this returns, {@code foreachRdd} may run too. */
    private void send(List<Output.Encoded<?>> outputs) {
        if (!republished) {
            owner.republish(contents);
            republished = true;
        }
        owner.check(); // Loading can take long, and nothing fences foreachRdd.
        outputs.forEach(output -> output.commit(sinks.markerOf(contents.lastBatch())));
    }

    private void requireSameCount(Output.Encoded<?> output, JournalEntry entry) {
        long journaled = savedFor(output.sink(), entry).records();
        if (output.records() != journaled) {
            throw Decision.ask(
                    "Sink '" + output.sink() + "' lacks batch " + entry.batch()
                            + " and could not save its output. Computed again, that has " + output.records()
                            + " records and not " + journaled + ". "
                            + Decisions.whoHas(entry.batch(), sinks.having(entry.batch())),
                    replay.decisions.recomputing(output.sink(), entry.batch()),
                    replay.decisions.skipping(output.sink(), entry.batch()));
        }
    }

    private static SavedOutput savedFor(String sink, JournalEntry entry) {
        return requireNonNull(requireNonNull(entry.results()).outputs().get(sink));
    }

    /** Empty unless the state is just what the snapshot and the entries that count have made it, so that standbys can keep theirs. */
    private String stamp(Verdict verdict) {
        Manifest manifest = contents.manifest();
        if (manifest == null || contents.isJournalOfInput() || !replay.states.areAsIn(manifest)) {
            return "";
        }
        long last = contents.lastBatch() - (verdict.isVoid() ? 1 : 0);
        return last == manifest.frontier().batch()
                ? manifest.past().stamp()
                : Manifest.Past.stampOfEntry(manifest.journalEpoch(), last);
    }

    private long nextBatchLimit(Verdict verdict) {
        JournalEntry last = contents.lastEntry().orElse(null);
        if (last == null) {
            return contents.manifest() == null
                    ? Manifest.NO_LIMIT
                    : contents.manifest().nextBatchLimit();
        }
        return verdict.isVoid() ? Snapshots.limitAfterVoid(last.plan()) : Manifest.NO_LIMIT;
    }

    private void announce() {
        Manifest manifest = contents.manifest();
        if (manifest == null) {
            LOG.info("Job '{}' starts afresh", replay.jobName);
            return;
        }
        LOG.info(
                "Job '{}' recovers from the snapshot of batch {} and {} later plans",
                replay.jobName,
                manifest.frontier().batch(),
                contents.journal().size());
        NameDiff.compare(graph, manifest).stream()
                .filter(name -> name.fate() != NameDiff.Fate.KEPT)
                .forEach(name -> LOG.info("{}", name));
        if (contents.isJournalOfInput() && !manifest.code().equals(code.fingerprint())) {
            LOG.warn(
                    "The journal is replayed under changed code, so state may disagree with earlier output. Stop a job cleanly before you upgrade it.");
        }
    }

    /** Closes the readers and writers, and keeps the state. */
    void disconnect() {
        sinks.close();
        replay.closeSources();
    }

    /** Closes what was opened, also for the batch loop. */
    @Override
    public void close() {
        sinks.close();
        replay.close();
    }
}
