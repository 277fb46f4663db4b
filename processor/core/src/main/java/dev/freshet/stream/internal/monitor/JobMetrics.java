package dev.freshet.stream.internal.monitor;

import static java.util.Objects.requireNonNull;

import dev.freshet.checkpoint.Frontier;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.checkpoint.Plan;
import dev.freshet.metrics.Metrics;
import dev.freshet.rdd.Lineage;
import dev.freshet.rdd.RddInfo;
import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.SourceNode;
import dev.freshet.stream.internal.graph.StateNode;
import dev.freshet.stream.internal.graph.WatermarkNode;
import dev.freshet.stream.internal.graph.Watermarks;
import io.prometheus.client.Histogram;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a job tells its operators: metrics, the status page's figures, and a line in the log now and then. It only observes. */
public final class JobMetrics {
    /** A batch waits while the one before it commits. */
    public enum Step {
        COMPUTE,
        WAIT,
        JOURNAL,
        COMMIT
    }

    /** The clock of one batch. */
    public final class Timing {
        private final long began = System.nanoTime();
        private long lapped = began;

        public void lap(Step step) {
            long now = System.nanoTime();
            requireNonNull(steps.get(step)).observe((now - lapped) / 1e9);
            lapped = now;
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(JobMetrics.class);
    private static final long SUMMARY_MILLIS = 60_000;
    private static final long BACKLOG_SUMMARY_MILLIS = 10_000;
    private static final long LINEAGE_MILLIS = 1000;

    private final Graph graph;
    private final JobServices services;
    private final List<SourceNode<?>> sources;
    private final long startedAt;
    private final Map<String, AtomicLong> recordsIn = new HashMap<>();
    private final Map<String, AtomicLong> recordsOut = new HashMap<>();
    private final AtomicLong batches = new AtomicLong();
    private final AtomicLong recoveries = new AtomicLong();
    private final Map<Step, Histogram.Child> steps = new EnumMap<>(Step.class);
    private final Histogram.Child batchSeconds;
    private final Histogram.Child snapshotSeconds;
    private final ThroughputHistory history = new ThroughputHistory();

    private volatile long batch;
    private volatile long batchTime;
    private volatile long lastProgress;
    private volatile Map<String, Long> watermarks = Map.of();
    private volatile JobStatus.@Nullable Snapshot snapshot;
    private volatile List<RddInfo> lineage = List.of();
    private volatile int lineageDepth;
    /** When a standby last had all that it could have. Null in an owner. */
    private volatile @Nullable Long followedAt;

    private long nextLineage;
    private long summaryAt;
    private long unsummarized;

    public JobMetrics(Graph graph, Supplier<JobStatus.Phase> phase) {
        this.graph = graph;
        this.services = graph.services();
        this.sources = graph.sources();
        this.startedAt = services.now();
        this.lastProgress = startedAt;
        this.summaryAt = startedAt;
        Metrics metrics = services.metrics();
        this.batchSeconds = metrics.timer(
                "freshet_batch_duration_seconds", "Time from a batch's plan to its last commit.", Map.of());
        this.snapshotSeconds =
                metrics.timer("freshet_snapshot_duration_seconds", "Time to write a snapshot.", Map.of());
        for (Step step : Step.values()) {
            steps.put(
                    step,
                    metrics.timer(
                            "freshet_batch_step_duration_seconds",
                            "Time in each step of a batch.",
                            Map.of("step", step.name().toLowerCase(Locale.ROOT))));
        }
        registerJob(metrics, phase);
        registerOperators(metrics);
    }

    private void registerJob(Metrics metrics, Supplier<JobStatus.Phase> phase) {
        Map<String, String> none = Map.of();
        metrics.counter("freshet_batches_total", "Batches committed.", none, batches::get);
        metrics.counter(
                "freshet_recoveries_total", "Recoveries, the one at the start included.", none, recoveries::get);
        metrics.gauge(
                "freshet_ready",
                "1 while the job runs batches or is idle, 0 while it recovers or waits.",
                none,
                () -> phase.get() == JobStatus.Phase.RUNNING ? 1 : 0);
        metrics.gauge("freshet_standby", "1 while the process is a standby.", none, () -> followedAt == null ? 0 : 1);
        metrics.gauge(
                "freshet_standby_delay_seconds",
                "How long ago a standby last had every batch that it knew to be finished. 0 in the owner.",
                none,
                () -> following().map(JobStatus.Following::delayMillis).orElse(0L) / 1e3);
        metrics.gauge(
                "freshet_last_progress_timestamp_seconds",
                "When the job last committed a batch or found nothing to do.",
                none,
                () -> lastProgress / 1e3);
        metrics.gauge(
                "freshet_clock_ahead_seconds",
                "How far the job's time is ahead of the system clock, or if negative behind it.",
                none,
                () -> (Math.max(batchTime, services.now())
                                - services.environment().systemTime())
                        / 1e3);
        metrics.gauge(
                "freshet_lineage_depth", "The longest chain of RDDs in a recent batch.", none, () -> lineageDepth);
        metrics.gauge(
                "freshet_snapshot_age_seconds",
                "Time since the last snapshot, or 0 if it covers every batch.",
                none,
                this::snapshotAge);
        metrics.gauge(
                "freshet_snapshot_bytes",
                "The size of the last snapshot's state files.",
                none,
                () -> Optional.ofNullable(snapshot)
                        .map(JobStatus.Snapshot::bytes)
                        .orElse(0L));
        metrics.gauge("freshet_cached_bytes", "Memory taken by persisted RDDs.", none, services.context()::cachedBytes);
        metrics.counter(
                "freshet_cache_hits_total",
                "Reads of a persisted partition that found it.",
                none,
                services.context()::cacheHits);
        metrics.counter(
                "freshet_cache_misses_total",
                "Reads of a persisted partition that computed it.",
                none,
                services.context()::cacheMisses);
        metrics.counter(
                "freshet_cache_evictions_total",
                "Persisted partitions that were pushed out of memory.",
                none,
                services.context()::cacheEvictions);
    }

    private void registerOperators(Metrics metrics) {
        metrics.gauge(
                "freshet_state_heap_ratio",
                "The share of the heap that state takes. Near 0.5, set state.store=rocksdb.",
                Map.of(),
                () -> graph.states().stream()
                        .mapToDouble(state -> state.totals().heapShare())
                        .max()
                        .orElse(0));
        for (SourceNode<?> source : sources) {
            Map<String, String> labels = Map.of("source", source.name);
            metrics.counter(
                    "freshet_records_in_total",
                    "Records read by committed batches.",
                    labels,
                    recordsIn.computeIfAbsent(source.name, name -> new AtomicLong())::get);
            metrics.gauge("freshet_source_lag_records", "Records that wait to be read.", labels, source::lag);
            if (graph.nodes().stream()
                    .anyMatch(node -> node instanceof WatermarkNode<?> timed && timed.key.equals(source.name))) {
                metrics.gauge(
                        "freshet_watermark_timestamp_seconds",
                        "The watermark of the last batch.",
                        labels,
                        () -> Optional.ofNullable(watermarkOf(source))
                                .map(time -> time / 1e3)
                                .orElse(Double.NaN));
            }
        }
        for (StateNode<?, ?, ?, ?> state : graph.states()) {
            Map<String, String> labels = Map.of("operator", state.identity.name());
            metrics.gauge(
                    "freshet_state_keys",
                    "Keys that have state.",
                    labels,
                    () -> state.totals().keys());
            metrics.gauge(
                    "freshet_state_bytes",
                    "An estimate of the memory that state takes as objects.",
                    labels,
                    () -> state.totals().bytes());
        }
        for (Graph.Write<?> write : graph.writes()) {
            metrics.counter(
                    "freshet_records_out_total",
                    "Records committed.",
                    Map.of("sink", write.name()),
                    recordsOut(write.name())::get);
        }
    }

    public AtomicLong recordsOut(String sink) {
        return recordsOut.computeIfAbsent(sink, name -> new AtomicLong());
    }

    public void recovered(Frontier frontier) {
        recoveries.incrementAndGet();
        batch = frontier.batch();
        batchTime = frontier.context().time();
        watermarks = frontier.context().watermarks();
        idle();
    }

    public void setStandby(boolean isStandby) {
        followedAt = isStandby ? Long.valueOf(services.now()) : null;
        snapshot = null;
        sources.forEach(SourceNode::forgetProgress);
    }

    /** A standby has applied this batch, and if it has caught up, no later one was known to be finished. */
    public void followed(long applied, boolean caughtUp) {
        batch = applied;
        if (caughtUp && followedAt != null) {
            followedAt = services.now();
            idle();
        }
    }

    private Optional<JobStatus.Following> following() {
        return Optional.ofNullable(followedAt).map(at -> new JobStatus.Following(services.now() - at));
    }

    public void idle() {
        lastProgress = services.now();
    }

    public void computed(Batch computed, Timing timing) {
        timing.lap(Step.COMPUTE);
        long now = services.now();
        if (now >= nextLineage) {
            nextLineage = now + LINEAGE_MILLIS;
            lineage = Lineage.parentsFirst(computed.rdds(), parent -> true).stream()
                    .map(RddInfo::fromRdd)
                    .sorted()
                    .toList();
            lineageDepth =
                    computed.rdds().stream().mapToInt(RddInfo::depthOf).max().orElse(0);
        }
    }

    /** Called by one thread at a time. */
    public void committed(Plan plan, Timing timing) {
        long now = services.now();
        double seconds = (timing.lapped - timing.began) / 1e9;
        plan.ranges()
                .forEach((source, ranges) -> requireNonNull(recordsIn.get(source))
                        .addAndGet(
                                ranges.stream().mapToLong(Plan.Range::records).sum()));
        batchSeconds.observe(seconds);
        history.addBatch(now, plan.records(), seconds * 1e3, this::lag);
        watermarks = plan.context().watermarks();
        lastProgress = now;
        batch = plan.batch();
        batchTime = plan.context().time();
        batches.incrementAndGet();
        unsummarized += plan.records();
        long since = now - summaryAt;
        if (since >= SUMMARY_MILLIS || (since >= BACKLOG_SUMMARY_MILLIS && lag() > unsummarized)) {
            LOG.info("Batch {}: {} records/s, {} records behind", plan.batch(), unsummarized * 1000 / since, lag());
            summaryAt = now;
            unsummarized = 0;
        }
    }

    public void snapshotTaken(Manifest manifest, long nanos) {
        JobStatus.Snapshot last = snapshot;
        long bytes = manifest.states().values().stream()
                .mapToLong(Manifest.State::bytes)
                .sum();
        snapshotSeconds.observe(nanos / 1e9);
        snapshot = new JobStatus.Snapshot(
                manifest.frontier().batch(), services.now(), bytes, nanos / 1e6, last == null ? 1 : last.count() + 1);
    }

    public JobStatus status(String jobName, JobStatus.Phase phase, String problem) {
        long now = services.now();
        return new JobStatus(
                jobName,
                phase,
                problem,
                startedAt,
                now,
                batch,
                recoveries.get(),
                lastProgress,
                sources.stream()
                        .map(source -> new JobStatus.Source(
                                source.name,
                                source.progress().size(),
                                requireNonNull(recordsIn.get(source.name)).get(),
                                source.lag(),
                                watermarkOf(source)))
                        .toList(),
                graph.states().stream()
                        .map(state -> new JobStatus.State(
                                state.identity.name(),
                                state.identity.kind(),
                                state.totals().keys(),
                                state.totals().bytes()))
                        .toList(),
                graph.writes().stream()
                        .map(write -> new JobStatus.Sink(
                                write.name(),
                                write.sink().kind(),
                                recordsOut(write.name()).get()))
                        .toList(),
                snapshot,
 following().orElse(null),
                history.until(now, this::lag),
                lineage);
    }

    private @Nullable Long watermarkOf(SourceNode<?> source) {
        return watermarks.get(Watermarks.keyOf(source.name));
    }

    private double snapshotAge() {
        JobStatus.Snapshot last = snapshot;
        return last == null || last.batch() >= batch ? 0 : (services.now() - last.at()) / 1e3;
    }

    private long lag() {
        return sources.stream().mapToLong(SourceNode::lag).sum();
    }
}
