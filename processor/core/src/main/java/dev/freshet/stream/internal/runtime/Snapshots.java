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
import java.util.LinkedHashMap;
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
    private final long interval;

    private final int parallelism;
    private long serial;
    private long lastBatch;
    private long lastTime;
    /** The batch that recovery ended at, and how many records the one after it may read. */
    private long limitedAfter;

    private long limit = Manifest.NO_LIMIT;
    private boolean adopting;

    /** What the loop's thread still has to do for the snapshot being written. */
    private @Nullable Runnable adoption;

    Snapshots(Replay replay, Owner owner, JobFingerprint code, JobMetrics metrics, @Nullable Manifest last) {
        this.replay = replay;
        this.graph = replay.graph;
        this.services = graph.services();
        this.owner = owner;
        this.code = code;
        this.metrics = metrics;
        this.work = new Background(services.environment());
        this.interval = services.setting(Setting.CHECKPOINT_INTERVAL).toMillis();

        this.serial = last == null ? 0 : last.serial();
        boolean isSet = services.config().find(Setting.PARALLELISM.key()).isPresent();
        this.parallelism = last == null || isSet ? services.setting(Setting.PARALLELISM) : last.parallelism();
    }

    /** Ends a recovery, or makes a batch void. This is where state moves to another number of partitions. */
    void takeFirst(Frontier frontier, long nextBatchLimit) {
        limitedAfter = frontier.batch();
        limit = nextBatchLimit;
        if (parallelism != services.context().defaultParallelism()) {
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
        start(frontier);
        adopt();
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
        boolean urgent = frontier.batch() - lastBatch >= MAX_BATCHES
                || replay.states.unsavedBytes() > services.setting(Setting.STORAGE_MEMORY) / 2;
        if (adoption != null && (urgent || work.isDone())) {
            adopt(); // If deltas come faster than they are written, planning waits here.
            return false;
        }
        return frontier.batch() > lastBatch && (urgent || (services.now() - lastTime >= interval && work.isDone()));
    }

    /** Every sink must have committed the frontier's batch. */
    void start(Frontier frontier) {
        adopt();
        long number = ++serial;
        Map<StateNode<?, ?, ?, ?>, KeyedState<?>.Snapshot> parts = new LinkedHashMap<>();
        graph.states().forEach(node -> parts.put(node, node.state().snapshot(frontier.batch(), parallelism)));
        AtomicReference<Manifest> published = new AtomicReference<>();
        work.start(() -> published.set(write(number, frontier, parts)));
        lastBatch = frontier.batch();
        lastTime = services.now();
        adoption = () -> {
            parts.values().forEach(KeyedState.Snapshot::adopt);
            work.start(() -> owner.deleteBefore(requireNonNull(published.get())));
        };
    }

    private Manifest write(long number, Frontier frontier, Map<StateNode<?, ?, ?, ?>, KeyedState<?>.Snapshot> parts) {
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
                WatermarkMatching.readersIn(graph));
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
        if (frontier.batch() > lastBatch) {
            start(frontier);
        }
        adopt();
        work.await();
    }

    void settle() {
        work.settle();
    }
}
