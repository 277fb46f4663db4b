package dev.freshet.stream.internal.monitor;

import static java.util.Objects.requireNonNull;

import dev.freshet.rdd.Origin;
import dev.freshet.stream.internal.graph.Meters;
import io.prometheus.client.Histogram;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The clock of one batch. One thread at a time has it. */
public final class BatchTiming {
    /** A batch waits while the one before it commits. */
    public enum Step {
        COMPUTE,
        WAIT,
        JOURNAL,
        COMMIT
    }

    final Optional<Profiler.Run> profile;
    private final Map<Step, Histogram.Child> histograms;
    private final Map<Step, Long> nanos = new EnumMap<>(Step.class);
    private final long began = System.nanoTime();
    private long lapped = began;

    /** The write alone, without what a sink does beside it. */
    volatile long journalNanos;

    BatchTiming(Map<Step, Histogram.Child> histograms, Optional<Profiler.Run> profile) {
        this.histograms = histograms;
        this.profile = profile;
    }

    /** Null unless the batch is profiled. */
    public @Nullable Meters meters() {
        return profile.map(Profiler.Run::meters).orElse(null);
    }

    public void lap(Step step) {
        long now = System.nanoTime();
        requireNonNull(histograms.get(step)).observe((now - lapped) / 1e9);
        nanos.merge(step, now - lapped, Long::sum);
        lapped = now;
    }

    /** Runs what an output does on the driver. */
    public void spend(Origin output, Runnable work) {
        long from = System.nanoTime();
        work.run();
        profile.ifPresent(run -> run.add(output, System.nanoTime() - from));
    }

    /** It may run beside a sink's work, on another thread. */
    public void journal(Runnable write) {
        long from = System.nanoTime();
        write.run();
        journalNanos = System.nanoTime() - from;
    }

    long nanosIn(Step step) {
        return nanos.getOrDefault(step, 0L);
    }

    double millis() {
        return (lapped - began) / 1e6;
    }
}
