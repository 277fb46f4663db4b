package dev.freshet.stream.internal.monitor;

import dev.freshet.metrics.Metrics;
import dev.freshet.rdd.FreshetContext;
import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.SourceNode;
import dev.freshet.stream.internal.graph.StateNode;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** Gives a job's figures their names in Prometheus. What is unknown is NaN. */
final class JobGauges {
    private final JobMetrics job;
    private final JobServices services;
    private final Metrics metrics;

    JobGauges(JobMetrics job) {
        this.job = job;
        this.services = job.graph.services();
        this.metrics = services.metrics();
    }

    void register() {
        registerHealth();
        registerPace();
        registerStorage();
        job.graph.sources().forEach(this::registerSource);
        job.graph.states().forEach(this::registerState);
        for (Graph.Write<?> write : job.graph.writes()) {
            metrics.counter(
                    "freshet_records_out_total",
                    "Records committed.",
                    Map.of("sink", write.name()),
                    job.recordsOut(write.name())::get);
        }
    }

    private void registerHealth() {
        for (Health health : Health.values()) {
            metrics.gauge(
                    "freshet_health",
                    "1 for the job's health, and 0 for the others.",
                    Map.of("health", label(health)),
                    () -> job.lifecycle.condition().health() == health ? 1 : 0);
        }
        gauge(
                "freshet_ready",
                "1 while the job runs batches or is idle, 0 while it recovers or waits.",
                () -> job.lifecycle.condition().health().isAtWork() ? 1 : 0);
        gauge(
                "freshet_standby",
                "1 while the process is a standby.",
                () -> job.following().isPresent() ? 1 : 0);
        gauge(
                "freshet_standby_delay_seconds",
                "How long ago a standby last had every batch that it knew to be finished. 0 in the owner.",
                () -> job.following().map(JobStatus.Following::delayMillis).orElse(0L) / 1e3);
        gauge(
                "freshet_last_progress_timestamp_seconds",
                "When the job last committed a batch or found nothing to do.",
                () -> job.lastProgress / 1e3);
        gauge(
                "freshet_clock_ahead_seconds",
                "How far the job's time is ahead of the system clock, or if negative behind it.",
                () -> (Math.max(job.batchTime, services.now())
                                - services.environment().systemTime())
                        / 1e3);
        counter("freshet_recoveries_total", "Recoveries, the one at the start included.", job.recoveries::get);
    }

    private void registerPace() {
        counter("freshet_batches_total", "Batches committed.", job.batches::get);
        gauge(
                "freshet_records_per_second",
                "The recent rate of input that was committed.",
                () -> orNaN(job.pace().rate()));
        gauge(
                "freshet_busy_ratio",
                "The recent share of time that was spent in batches.",
                () -> orNaN(job.pace().busy()));
        gauge(
                "freshet_catch_up_seconds",
                "The time until a backlog is worked off: 0 with none, and +Inf if the lag is not falling.",
                () -> orNaN(job.pace().catchUpMillis()) / 1e3);
        for (JobStatus.Work work : JobStatus.Work.values()) {
            metrics.gauge(
                    "freshet_batch_time_ratio",
                    "The share of a recent batch's time in each kind of work.",
                    Map.of("work", label(work)),
                    () -> Optional.ofNullable(job.profiler.last())
                            .map(profile -> profile.shareOf(work))
                            .orElse(Double.NaN));
        }
    }

    private void registerStorage() {
        FreshetContext context = services.context();
        gauge("freshet_lineage_depth", "The longest chain of RDDs in a recent batch.", () -> job.lineageDepth);
        gauge(
                "freshet_snapshot_age_seconds",
                "Time since the last snapshot, or 0 if it covers every batch.",
                job::snapshotAge);
        gauge(
                "freshet_snapshot_bytes",
                "The size of the last snapshot's state files.",
                () -> Optional.ofNullable(job.snapshot)
                        .map(JobStatus.Snapshot::bytes)
                        .orElse(0L));
        gauge(
                "freshet_cached_bytes",
                "Memory taken by persisted RDDs.",
                () -> context.cacheTotals().memoryBytes());
        gauge(
                "freshet_cached_disk_bytes",
                "Scratch files taken by persisted RDDs.",
                () -> context.cacheTotals().diskBytes());
        counter(
                "freshet_cache_hits_total",
                "Reads of a persisted partition that found it.",
                () -> context.cacheTotals().hits());
        counter(
                "freshet_cache_misses_total",
                "Reads of a persisted partition that computed it.",
                () -> context.cacheTotals().misses());
        counter(
                "freshet_cache_evictions_total",
                "Persisted partitions that were pushed out of memory.",
                () -> context.cacheTotals().evictions());
        gauge(
                "freshet_state_heap_ratio",
                "The share of the heap that state takes. Near 0.5, set state.store=rocksdb.",
                () -> job.graph.states().stream()
                        .mapToDouble(state -> state.totals().heapShare())
                        .max()
                        .orElse(0));
    }

    private void registerSource(SourceNode<?> source) {
        Map<String, String> labels = Map.of("source", source.name);
        metrics.counter(
                "freshet_records_in_total",
                "Records read by committed batches.",
                labels,
                job.recordsIn(source.name)::get);
        metrics.gauge("freshet_source_lag_records", "Records that wait to be read.", labels, source::lag);
        metrics.gauge(
                "freshet_lag_records",
                "Records between the input's end and what is committed.",
                labels,
                () -> orNaN(job.lagOf(source)));
        if (job.watermarkKeyOf(source).isPresent()) {
            metrics.gauge(
                    "freshet_watermark_timestamp_seconds",
                    "The watermark of the last batch.",
                    labels,
                    () -> orNaN(job.watermarkOf(source)) / 1e3);
        }
    }

    private void registerState(StateNode<?, ?, ?, ?> state) {
        Map<String, String> labels = Map.of("operator", state.identity.name());
        metrics.gauge(
                "freshet_state_keys",
                "Keys that have state.",
                labels,
                () -> orNaN(job.describe(state).keys()));
        metrics.gauge(
                "freshet_state_bytes",
                "An estimate of the memory that state takes as objects.",
                labels,
                () -> orNaN(job.describe(state).bytes()));
    }

    private void gauge(String name, String help, DoubleSupplier value) {
        metrics.gauge(name, help, Map.of(), value);
    }

    private void counter(String name, String help, DoubleSupplier value) {
        metrics.counter(name, help, Map.of(), value);
    }

    private static String label(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    private static double orNaN(@Nullable Number value) {
        return value == null ? Double.NaN : value.doubleValue();
    }
}
