package dev.freshet.stream.internal.monitor;

import dev.freshet.checkpoint.Frontier;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.checkpoint.Plan;
import dev.freshet.internal.Setting;
import dev.freshet.metrics.Metrics;
import dev.freshet.rdd.Lineage;
import dev.freshet.rdd.RddInfo;
import dev.freshet.stream.internal.call.CallCounters;
import dev.freshet.stream.internal.call.CallsNode;
import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.SourceNode;
import dev.freshet.stream.internal.graph.StateNode;
import dev.freshet.stream.internal.graph.WatermarkNode;
import dev.freshet.stream.internal.graph.Watermarks;
import dev.freshet.stream.internal.table.TableNode;
import io.prometheus.client.Histogram;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hears what a job does, and keeps the figures for its status page and its metrics. It only observes. */
public final class JobMetrics {
    private static final Logger LOG = LoggerFactory.getLogger(JobMetrics.class);
    private static final long SUMMARY_MILLIS = 60_000;
    private static final long BACKLOG_SUMMARY_MILLIS = 10_000;
    private static final long LINEAGE_MILLIS = 1000;

    final Graph graph;
    final JobLifecycle lifecycle;
    final Profiler profiler;
    final AtomicLong batches = new AtomicLong();
    final AtomicLong recoveries = new AtomicLong();
    volatile long batchTime;
    volatile long lastProgress;
    volatile JobStatus.@Nullable Snapshot snapshot;
    volatile int lineageDepth;

    private final JobServices services;
    private final List<SourceNode<?>> sources;
    private final long startedAt;
    private final Map<String, AtomicLong> recordsIn = new HashMap<>();
    private final Map<String, AtomicLong> recordsOut = new HashMap<>();
    private final Map<BatchTiming.Step, Histogram.Child> steps = new EnumMap<>(BatchTiming.Step.class);
    private final Histogram.Child batchSeconds;
    private final Histogram.Child snapshotSeconds;
    private final PaceHistory history;
    private volatile @Nullable Long batch;
    private volatile boolean hasState;
    private volatile Map<String, Long> watermarks = Map.of();
    private volatile List<RddInfo> lineage = List.of();

    /** When a standby last had all that it could have. Null in an owner. */
    private volatile @Nullable Long followedAt;

    private long nextLineage;
    private long summaryAt;
    private long unsummarized;

    public JobMetrics(Graph graph, JobLifecycle lifecycle) {
        this.graph = graph;
        this.lifecycle = lifecycle;
        this.services = graph.services();
        this.sources = graph.sources();
        this.profiler = new Profiler(graph);
        this.history = new PaceHistory(services.setting(Setting.BATCH_INTERVAL).toMillis(), this::lag);
        this.startedAt = services.now();
        this.lastProgress = startedAt;
        this.summaryAt = startedAt;
        Metrics metrics = services.metrics();
        this.batchSeconds = metrics.timer(
                "freshet_batch_duration_seconds", "Time from a batch's plan to its last commit.", Map.of());
        this.snapshotSeconds =
                metrics.timer("freshet_snapshot_duration_seconds", "Time to write a snapshot.", Map.of());
        for (BatchTiming.Step step : BatchTiming.Step.values()) {
            steps.put(
                    step,
                    metrics.timer(
                            "freshet_batch_step_duration_seconds",
                            "Time in each step of a batch.",
                            Map.of("step", step.name().toLowerCase(Locale.ROOT))));
        }
        new JobGauges(this).register();
    }

    AtomicLong recordsIn(String source) {
        return recordsIn.computeIfAbsent(source, name -> new AtomicLong());
    }

    public AtomicLong recordsOut(String sink) {
        return recordsOut.computeIfAbsent(sink, name -> new AtomicLong());
    }

    public void recovered(Frontier frontier) {
        recoveries.incrementAndGet();
        batch = frontier.batch();
        batchTime = frontier.context().time();
        watermarks = frontier.context().watermarks();
        hasState = true;
        lastProgress = services.now();
        history.idle(lastProgress);
    }

    /** The sizes of the states are unknown until they are loaded again. */
    public void stateDropped() {
        hasState = false;
    }

    public void setStandby(boolean isStandby) {
        followedAt = isStandby ? Long.valueOf(services.now()) : null;
        snapshot = null;
        watermarks = Map.of();
        lineage = List.of();
        history.forget();
        profiler.forget();
        sources.forEach(SourceNode::forgetProgress);
    }

    /** A standby has applied this batch, and if it has caught up, no later one was known to be finished. */
    public void followed(long applied, boolean caughtUp) {
        batch = applied;
        hasState = true;
        if (caughtUp && followedAt != null) {
            followedAt = services.now();
            lastProgress = services.now();
        }
    }

    Optional<JobStatus.Following> following() {
        return Optional.ofNullable(followedAt).map(at -> new JobStatus.Following(services.now() - at));
    }

    /** The driver has ended a step, which it does at least once a second unless it is held up. */
    public void stepped() {
        lifecycle.stalls().stepped();
        history.sample(services.now());
    }

    public void idle() {
        lastProgress = services.now();
        history.idle(lastProgress);
        lifecycle.idle();
    }

    public BatchTiming planned(boolean hasInput, boolean isBacklog) {
        history.planned(isBacklog);
        return new BatchTiming(steps, profiler.startIfDue(hasInput));
    }

    public void computed(Batch computed, BatchTiming timing) {
        timing.lap(BatchTiming.Step.COMPUTE);
        timing.profile.ifPresent(Profiler.Run::computed);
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
    public void committed(Plan plan, BatchTiming timing) {
        long now = services.now();
        plan.ranges()
                .forEach((source, ranges) -> recordsIn(source)
                        .addAndGet(
                                ranges.stream().mapToLong(Plan.Range::records).sum()));
        batchSeconds.observe(timing.millis() / 1e3);
        history.committed(now, plan.records(), timing.millis());
        timing.profile.ifPresent(
                run -> run.committed(plan.batch(), timing.nanosIn(BatchTiming.Step.COMPUTE), timing.journalNanos));
        watermarks = plan.context().watermarks();
        lastProgress = now;
        batch = plan.batch();
        batchTime = plan.context().time();
        batches.incrementAndGet();
        lifecycle.committed();
        summarize(plan, now);
    }

    private void summarize(Plan plan, long now) {
        unsummarized += plan.records();
        long since = now - summaryAt;
        if (since >= BACKLOG_SUMMARY_MILLIS) {
            long unread = sources.stream().mapToLong(SourceNode::lag).sum();
            if (since >= SUMMARY_MILLIS || unread > unsummarized) {
                LOG.info(
                        "Batch {}: {} records/s, {} records behind", plan.batch(), unsummarized * 1000 / since, unread);
                summaryAt = now;
                unsummarized = 0;
            }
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

    public JobStatus status(JobStatus.Upkeep upkeep) {
        long now = services.now();
        JobLifecycle.Condition condition = lifecycle.condition();
        history.sample(now);
        return new JobStatus(
                lifecycle.name(),
                lifecycle.phase(),
                condition.health(),
                condition.problem(),
                startedAt,
                now,
                batch,
                recoveries.get(),
                lastProgress,
                history.pace(now, condition.health()),
                sources.stream()
                        .map(source -> new JobStatus.Source(
                                source.name,
                                source.progress().size(),
                                recordsIn(source.name).get(),
                                lagOf(source),
                                watermarkOf(source)))
                        .toList(),
                graph.states().stream().map(this::describe).toList(),
                graph.nodes().stream()
                        .flatMap(node ->
                                node instanceof CallsNode<?, ?, ?> calls ? Stream.of(describe(calls)) : Stream.empty())
                        .toList(),
                graph.writes().stream()
                        .map(write -> new JobStatus.Sink(
                                write.name(),
                                write.sink().kind(),
                                recordsOut(write.name()).get()))
                        .toList(),
                snapshot,
                following().orElse(null),
                upkeep,
                history.samples(),
                profiler.last(),
                lineage());
    }

    JobStatus.Pace pace() {
        return history.pace(services.now(), lifecycle.condition().health());
    }

    /** That of a recent batch, with what is cached of it now. */
    private List<RddInfo> lineage() {
        Map<Long, RddInfo> cached = new HashMap<>();
        services.context().rddInfos().forEach(info -> cached.put(info.id(), info));
        return lineage.stream()
                .map(info -> info.cachedLike(cached.get(info.id())))
                .toList();
    }

    JobStatus.State describe(StateNode<?, ?, ?, ?> state) {
        boolean known = hasState;
        return new JobStatus.State(
                state.identity.name(),
                state.identity.kind(),
                state instanceof TableNode,
                known ? Long.valueOf(state.totals().keys()) : null,
                known ? Long.valueOf(state.totals().bytes()) : null);
    }

    private static JobStatus.Call describe(CallsNode<?, ?, ?> calls) {
        CallCounters counters = calls.counters();
        long returned = counters.returned().value();
        return new JobStatus.Call(
                calls.name(),
                counters.answered().value(),
                counters.threw().value() + counters.timedOut().value(),
                counters.gaveUp().value(),
                counters.inFlight(),
                returned == 0 ? null : Double.valueOf(counters.micros().value() / 1e3 / returned));
    }

    /** A source that is united with others before the watermark has theirs. */
    Optional<String> watermarkKeyOf(SourceNode<?> source) {
        return graph.nodes().stream()
                .flatMap(node -> node instanceof WatermarkNode<?> timed
                                && timed.partitionedLike().contains(source)
                        ? Stream.of(timed.key)
                        : Stream.empty())
                .min(Comparator.comparing(key -> !key.equals(source.name)))
                .map(Watermarks::keyOf);
    }

    @Nullable
    Long watermarkOf(SourceNode<?> source) {
        return watermarkKeyOf(source).map(watermarks::get).orElse(null);
    }

    double snapshotAge() {
        JobStatus.Snapshot last = snapshot;
        Long newest = batch;
        return last == null || newest == null || last.batch() >= newest ? 0 : (services.now() - last.at()) / 1e3;
    }

    /** During a recovery, a reader may not have looked at its input yet. */
    @Nullable
    Long lagOf(SourceNode<?> source) {
        OptionalLong lag = lifecycle.phase() == JobStatus.Phase.RUNNING ? source.uncommitted() : OptionalLong.empty();
        return lag.isPresent() ? Long.valueOf(lag.getAsLong()) : null;
    }

    private @Nullable Long lag() {
        long sum = 0;
        for (SourceNode<?> source : sources) {
            Long lag = lagOf(source);
            if (lag == null) {
                return null;
            }
            sum += lag;
        }
        return sum;
    }
}
