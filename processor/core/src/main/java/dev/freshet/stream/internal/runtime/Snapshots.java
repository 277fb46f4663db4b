package dev.freshet.stream.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.freshet.checkpoint.Frontier;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.checkpoint.Owner;
import dev.freshet.checkpoint.Plan;
import dev.freshet.internal.Setting;
import dev.freshet.state.internal.KeyedState;
import dev.freshet.stream.internal.environment.Background;
import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.StateNode;
import dev.freshet.stream.internal.graph.WatermarkMatching;
import dev.freshet.stream.internal.monitor.JobMetrics;
import dev.freshet.stream.internal.upkeep.Sweeper;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes snapshots, one at a time: write the deltas and the manifest, cut the lineage, then delete what is superseded. */
final class Snapshots {
    private static final Logger LOG = LoggerFactory.getLogger(Snapshots.class);
    private static final int MAX_BATCHES = 200;

    private final Replay replay;
    private final Graph graph;
    private final JobServices services;
    private final Owner owner;
    private final JobFingerprint code;
    private final JobMetrics metrics;
    private final Background work;
    private final Sweeper sweeper;
    private final List<String> consents;
    private final long interval;

    private final long purgeInterval;
    private final int parallelism;
    private long serial;
    private long lastBatch;
    private long lastTime;
    /** The batch that recovery ended at, and how many records the one after it may read. */
    private long limitedAfter;

    private long limit = Manifest.NO_LIMIT;
    /** That of the state after the same batch, which no entry of this epoch has made. */
    private String firstStamp = "";

    private long unpurgedSince;
    /** Whether the last snapshot has one file for each partition, and so nothing to purge. */
    private boolean isMerged;
    /** Snapshots follow each other without a pause until this serial is reached. */
    private long wantedSerial;

    private boolean isPurging;
    private boolean adopting;

    /** What the loop's thread still has to do for the snapshot being written. */
    private @Nullable Runnable adoption;

    Snapshots(
            Replay replay,
            Owner owner,
            JobFingerprint code,
            JobMetrics metrics,
            @Nullable Manifest last,
            List<String> consents) {
        this.replay = replay;
        this.graph = replay.graph;
        this.services = graph.services();
        this.owner = owner;
        this.code = code;
        this.metrics = metrics;
        this.work = new Background(services.environment());
        this.interval = services.setting(Setting.CHECKPOINT_INTERVAL).toMillis();

        this.purgeInterval = services.setting(Setting.PURGE_INTERVAL).toMillis();
        this.sweeper = new Sweeper(owner, services);
        this.consents = consents;
        this.serial = last == null ? 0 : last.serial();
        this.lastBatch = last == null ? 0 : last.frontier().batch();
        this.unpurgedSince = last == null ? Manifest.Past.PURGED : last.past().unpurgedSince();
        boolean isSet = services.config().find(Setting.PARALLELISM.key()).isPresent();
        this.parallelism = last == null || isSet ? services.setting(Setting.PARALLELISM) : last.parallelism();
    }

    /**
     * Ends a recovery, or makes a batch void. This is where state moves to another number of partitions.
     *
     * @param stamp that of the state, or empty if it is not just what the checkpoint held
     */
    void takeFirst(Frontier frontier, long nextBatchLimit, String stamp) {
        limitedAfter = frontier.batch();
        limit = nextBatchLimit;
        boolean moves = parallelism != services.context().defaultParallelism();
        firstStamp = moves || stamp.isEmpty()
                ? Manifest.Past.stampOfSnapshot(owner.checkpoint().epoch(), serial + 1)
                : stamp;
        if (moves) {
            LOG.info(
                    "Moving all state from {} to {} partitions",
                    services.context().defaultParallelism(),
                    parallelism);
        }
        takeNow(frontier);
        services.context().setDefaultParallelism(parallelism);
    }

    /** Returns when the snapshot is durable. Every sink must have committed the frontier's batch. */
    void takeNow(Frontier frontier) {
        start(frontier, false);
        adopt();
    }

    /** The stamp of the state after a batch that is not void, or after the last that {@link #takeFirst} was given. */
    String stampAfter(long batch) {
        return batch == limitedAfter
                ? firstStamp
                : Manifest.Past.stampOfEntry(owner.checkpoint().epoch(), batch);
    }

    /** A batch may have become void because it was too large to commit. */
    static long limitAfterVoid(Plan plan) {
        return plan.records() > 0 ? Math.max(1, plan.records() / 2) : Manifest.NO_LIMIT;
    }

    /** How many records the batch after the frontier may read. */
    long limitAfter(Frontier frontier) {
        return frontier.batch() == limitedAfter ? limit : Manifest.NO_LIMIT;
    }

    /** False once a snapshot has failed, since it may still appear, or may be half adopted. */
    boolean isSound() {
        return !adopting && !work.hasFailed();
    }

    /** Goes on with the snapshot under way, and says whether the next should start. */
    boolean isDue(Frontier frontier) {
        // A purge may take minutes, so batches wait for it only when their changes fill the memory.
        boolean urgent = (frontier.batch() - lastBatch >= MAX_BATCHES && !(isPurging && adoption != null))
                || replay.states.unsavedBytes() > services.setting(Setting.STORAGE_MEMORY) / 2;
        if (adoption != null && (urgent || work.isDone())) {
            adopt(); // If deltas come faster than they are written, planning waits here.
            return false;
        }
        if (adoption == null && sweeper.isDue() && work.isDone()) {
            work.start(sweeper.next());
        }
        noteChanges(frontier);
        boolean changed = frontier.batch() > lastBatch;
        boolean wanted =
                isPurgeDue(frontier) || (changed && (serial < wantedSerial || services.now() - lastTime >= interval));
        return (changed && urgent) || (wanted && work.isDone());
    }

    /** The first call asks for a snapshot at once. True when that is done, so that the next has little to write. */
    boolean hurry(Frontier frontier) {
        wantedSerial = wantedSerial == 0 ? serial + 1 : wantedSerial;
        return adoption == null && (serial >= wantedSerial || frontier.batch() == lastBatch);
    }

    private void noteChanges(Frontier frontier) {
        if (frontier.batch() > lastBatch && !graph.states().isEmpty()) {
            unpurgedSince = Math.min(unpurgedSince, services.now());
        }
    }

    private boolean isPurgeDue(Frontier frontier) {
        return services.now() - unpurgedSince >= purgeInterval && !(isMerged && frontier.batch() == lastBatch);
    }

    /** Every sink must have committed the frontier's batch. */
    void start(Frontier frontier) {
        start(frontier, isPurgeDue(frontier));
    }

    private void start(Frontier frontier, boolean purges) {
        adopt();
        noteChanges(frontier);
        isPurging = purges;
        unpurgedSince = purges ? Manifest.Past.PURGED : unpurgedSince;
        Manifest.Past past = new Manifest.Past(stampAfter(frontier.batch()), unpurgedSince, consents);
        long number = ++serial;
        Map<StateNode<?, ?, ?, ?>, KeyedState<?>.Snapshot> parts = new LinkedHashMap<>();
        graph.states().forEach(node -> parts.put(node, node.state().snapshot(frontier.batch(), parallelism, purges)));
        AtomicReference<Manifest> published = new AtomicReference<>();
        work.start(() -> published.set(write(number, frontier, past, parts)));
        lastBatch = frontier.batch();
        lastTime = services.now();
        adoption = () -> {
            parts.values().forEach(KeyedState.Snapshot::adopt);
            Manifest manifest = requireNonNull(published.get());
            isMerged = !past.hasFormatOneFiles()
                    && manifest.states().values().stream()
                            .flatMap(state -> state.partitions().stream())
                            .allMatch(files -> files.size() <= 1);
            sweeper.add(manifest);
            work.start(sweeper.next());
        };
    }

    private Manifest write(
            long number,
            Frontier frontier,
            Manifest.Past past,
            Map<StateNode<?, ?, ?, ?>, KeyedState<?>.Snapshot> parts) {
        long began = System.nanoTime();
        Map<String, Manifest.State> states = new TreeMap<>();
        parts.forEach((node, part) -> states.put(
                node.identity.name(),
                part.write(
                        node.identity.kind(),
                        replay.states.since(node.identity.name()),
                        node.identity.valueType().getName(),
                        replay.states.mapsOf(node))));
        Map<String, String> sinks = new TreeMap<>();
        graph.writes().forEach(write -> sinks.put(write.name(), write.sink().kind()));
        Manifest manifest = new Manifest(
                number,
                replay.jobName,
                code.fingerprint(),
                parallelism,
                frontier,
                sinks,
                states,
                owner.checkpoint().epoch(),
                limitAfter(frontier),
                replay.states.modes(),
                WatermarkMatching.readersIn(graph),
                past);
        owner.publish(manifest);
        metrics.snapshotTaken(manifest, System.nanoTime() - began);
        return manifest;
    }

    private void adopt() {
        Runnable waiting = adoption;
        if (waiting != null) {
            work.await();
            adoption = null;
            adopting = true;
            waiting.run();
            adopting = false;
        }
    }

    /** Covers all batches, and returns when nothing is left to do. */
    void takeLast(Frontier frontier) {
        if (frontier.batch() > lastBatch || isPurgeDue(frontier)) {
            start(frontier);
        }
        adopt();
        work.await();
    }

    void settle() {
        work.settle();
    }
}
