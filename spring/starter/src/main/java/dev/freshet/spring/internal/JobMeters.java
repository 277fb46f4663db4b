package dev.freshet.spring.internal;

import static java.util.Objects.requireNonNull;

import dev.freshet.internal.JobThreads;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.prometheus.client.Collector;
import io.prometheus.client.Collector.MetricFamilySamples;
import io.prometheus.client.Collector.MetricFamilySamples.Sample;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.SmartLifecycle;

/** Shows the jobs' metrics in Micrometer, under their own names. A job adds samples as it goes, so they are read once a second. */
final class JobMeters implements SmartLifecycle {
    private record Series(String name, List<Tag> tags) {}

    private static final Logger LOG = LoggerFactory.getLogger(JobMeters.class);

    private final JobRunner runner;
    private final ObjectProvider<MeterRegistry> registries;
    private final Set<Series> registered = new HashSet<>();
    private volatile Map<Series, Double> values = Map.of();
    private volatile @Nullable ScheduledExecutorService reader;

    JobMeters(JobRunner runner, ObjectProvider<MeterRegistry> registries) {
        this.runner = runner;
        this.registries = registries;
    }

    @Override
    public void start() {
        ScheduledExecutorService started =
                Executors.newSingleThreadScheduledExecutor(work -> JobThreads.daemon("meters", work));
        List<MeterRegistry> targets = registries.stream()
                .filter(registry -> !(registry instanceof CompositeMeterRegistry))
                .toList();
        Future<?> unused = started.scheduleWithFixedDelay(() -> read(targets), 0, 1, TimeUnit.SECONDS);
        reader = started;
    }

    @Override
    public void stop() {
        requireNonNull(reader).shutdownNow();
        reader = null;
    }

    @Override
    public boolean isRunning() {
        return reader != null;
    }

    private synchronized void read(List<MeterRegistry> targets) {
        try {
            List<MetricFamilySamples> families = runner.metrics();
            Map<Series, Double> next = new HashMap<>();
            families.forEach(family -> family.samples.forEach(sample -> next.put(seriesOf(sample), sample.value)));
            values = next;
            for (MetricFamilySamples family : families) {
                for (Sample sample : family.samples) {
                    if (registered.add(seriesOf(sample))) {
                        targets.forEach(registry -> register(family, seriesOf(sample), registry));
                    }
                }
            }
        } catch (RuntimeException failure) {
            LOG.warn("The jobs' metrics cannot be shown in Micrometer", failure);
        }
    }

    /** A timer that something else keeps can have no buckets, so Prometheus gets the histograms from {@link JobHistograms}. */
    private void register(MetricFamilySamples family, Series series, MeterRegistry registry) {
        if (family.type == Collector.Type.COUNTER) {
            FunctionCounter.builder(series.name(), this, meters -> meters.valueOf(series))
                    .tags(series.tags())
                    .description(family.help)
                    .register(registry);
        } else if (family.type != Collector.Type.HISTOGRAM) {
            Gauge.builder(series.name(), () -> valueOf(series))
                    .tags(series.tags())
                    .description(family.help)
                    .register(registry);
        } else if (series.name().endsWith("_count")
                && !registry.getClass().getName().startsWith("io.micrometer.prometheusmetrics.")) {
            Series sum = new Series(family.name + "_sum", series.tags());
            FunctionTimer.builder(
                            family.name,
                            this,
                            meters -> (long) meters.valueOf(series),
                            meters -> meters.valueOf(sum),
                            TimeUnit.SECONDS)
                    .tags(series.tags())
                    .description(family.help)
                    .register(registry);
        }
    }

    private double valueOf(Series series) {
        return values.getOrDefault(series, Double.NaN);
    }

    private static Series seriesOf(Sample sample) {
        return new Series(
                sample.name,
                IntStream.range(0, sample.labelNames.size())
                        .mapToObj(at -> Tag.of(sample.labelNames.get(at), sample.labelValues.get(at)))
                        .toList());
    }
}
