package dev.freshet.spring.internal;

import io.prometheus.client.Collector;
import io.prometheus.client.Collector.MetricFamilySamples;
import io.prometheus.client.Collector.MetricFamilySamples.Sample;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The jobs' histograms with their buckets, for Actuator's Prometheus endpoint. Those of one name are one metric, whatever their jobs. */
final class JobHistograms implements MultiCollector {
    private final JobRunner runner;

    JobHistograms(JobRunner runner) {
        this.runner = runner;
    }

    @Override
    public MetricSnapshots collect() {
        Map<String, HistogramSnapshot.Builder> byName = new TreeMap<>();
        for (MetricFamilySamples family : runner.metrics()) {
            if (family.type == Collector.Type.HISTOGRAM) {
                add(
                        family.samples,
                        byName.computeIfAbsent(
                                family.name,
                                name -> HistogramSnapshot.builder().name(name).help(family.help)));
            }
        }
        MetricSnapshots.Builder all = MetricSnapshots.builder();
        byName.values().forEach(histogram -> all.metricSnapshot(histogram.build()));
        return all.build();
    }

    /** Each series comes as its buckets, which are cumulative and have their bound as the last label, then its count and its sum. */
    private static void add(List<Sample> samples, HistogramSnapshot.Builder histogram) {
        ClassicHistogramBuckets.Builder buckets = ClassicHistogramBuckets.builder();
        long below = 0;
        for (Sample sample : samples) {
            if (sample.name.endsWith("_bucket")) {
                String bound = sample.labelValues.get(sample.labelValues.size() - 1);
                buckets.bucket(
                        bound.equals("+Inf") ? Double.POSITIVE_INFINITY : Double.parseDouble(bound),
                        (long) sample.value - below);
                below = (long) sample.value;
            } else if (sample.name.endsWith("_sum")) {
                histogram.dataPoint(HistogramSnapshot.HistogramDataPointSnapshot.builder()
                        .labels(Labels.of(sample.labelNames, sample.labelValues))
                        .classicHistogramBuckets(buckets.build())
                        .sum(sample.value)
                        .build());
                buckets = ClassicHistogramBuckets.builder();
                below = 0;
            }
        }
    }
}
