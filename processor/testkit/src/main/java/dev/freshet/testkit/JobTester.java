package dev.freshet.testkit;

import static java.util.Objects.requireNonNull;

import dev.freshet.Config;
import dev.freshet.internal.Setting;
import dev.freshet.metrics.Metrics;
import dev.freshet.stream.Answer;
import dev.freshet.stream.Job;
import dev.freshet.stream.internal.environment.Environment.Milestone;
import dev.freshet.stream.internal.runtime.Driver;
import dev.freshet.testkit.internal.TestEnvironment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs an unchanged job one batch at a time, under a clock that only the test moves. Sources and sinks are replaced by
 * name, so a test sends what a source would have decoded and drains what a sink would have encoded. The checkpoint is real.
 *
 * <p>Every batch's functions, shuffled records and state are written and read back, so that what would fail on Spark or in
 * a snapshot fails here. The setting {@code tester.check.spark=false} lets functions, sources and sinks hold
 * what Spark could not ship. A failure of the job is thrown as a {@link dev.freshet.FreshetException}. A tester is for one thread.
 */
public final class JobTester implements AutoCloseable {
    private final TestEnvironment environment;
    private final Map<String, String> settings;
    private final @Nullable Path ownCheckpoint;
    private Supplier<? extends Job> jobs;
    private @Nullable Driver driver;

    private JobTester(Supplier<? extends Job> jobs, Config config, Instant time) {
        this.jobs = jobs;
        this.environment = new TestEnvironment(time.toEpochMilli());
        this.settings = new HashMap<>(config.withPrefix(""));
        this.ownCheckpoint = settings.containsKey(Setting.CHECKPOINT_DIR.key()) ? null : createDirectory();
        if (ownCheckpoint != null) {
            settings.put(Setting.CHECKPOINT_DIR.key(), ownCheckpoint.toString());
        }
    }

    /**
     * Defines and starts the job, with the clock at the start of the present minute.
     *
     * @param jobs called at every start, as a new process would make a new instance
     * @param config without {@code checkpoint.dir}, the checkpoint is a directory that {@link #close} deletes
     */
    public static JobTester start(Supplier<? extends Job> jobs, Config config) {
        return start(jobs, config, Instant.now().truncatedTo(ChronoUnit.MINUTES));
    }

    /** Like {@link #start(Supplier, Config)}, with the clock at the given time. */
    public static JobTester start(Supplier<? extends Job> jobs, Config config, Instant time) {
        JobTester tester = new JobTester(jobs, config, time);
        try {
            return tester.crashAndRecover();
        } catch (RuntimeException failure) {
            tester.close();
            throw failure;
        }
    }

    /**
     * Appends records to partition 0 of a source. The next batch reads them.
     *
     * @throws IllegalArgumentException if the job has no source of this name
     */
    public JobTester send(String source, List<?> records) {
        return send(source, 0, records);
    }

    /** Appends records to a partition. From now on the source has at least the partitions up to this one. */
    public JobTester send(String source, int partition, List<?> records) {
        environment.source(source).append(partition, records);
        return this;
    }

    /**
     * Runs one batch with all that was sent, even if that is nothing. Slides of windows that the clock has passed come
     * first. A batch's watermark comes from the records of earlier batches, so it takes one more to close a window.
     */
    public JobTester runBatch() {
        running().runBatch();
        return this;
    }

    /**
     * Moves the clock, and runs nothing. A batch's time is the clock's, or a millisecond after the last batch's.
     *
     * @throws IllegalArgumentException if the duration is negative
     */
    public JobTester advanceTime(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("The clock cannot go back, but advanceTime was given " + duration + ".");
        }
        environment.advance(duration.toMillis());
        return this;
    }

    /** The test's clock, which only {@link #advanceTime} moves. */
    public Instant now() {
        return Instant.ofEpochMilli(environment.now());
    }

    /**
     * What the sink has committed since the last call, in order. The type of the elements is not checked.
     *
     * @throws IllegalArgumentException if the job has no sink of this name
     */
    @SuppressWarnings("unchecked") // The test knows what its job writes.
    public <T extends @Nullable Object> List<T> drain(String sink) {
        return (List<T>) environment.sink(sink).drain();
    }

    /** Changes a setting, such as {@code parallelism}, from the next restart or recovery on. */
    public JobTester set(String key, String value) {
        settings.put(key, value);
        return this;
    }

    /** Stops cleanly and starts again, so state comes back from a snapshot. */
    public JobTester restart() {
        stop();
        return crashAndRecover();
    }

    /** Stops cleanly and starts other code on the same checkpoint. Later restarts use that code too. */
    public JobTester restart(Job upgraded) {
        jobs = () -> upgraded;
        return restart();
    }

    /** Starts again without a last snapshot, so the batches since the one before come back from the journal. */
    public JobTester crashAndRecover() {
        crash();
        Driver started = environment.define(jobs.get(), Config.of(settings));
        driver = started;
        started.start();
        return this;
    }

    /**
     * Runs a batch, crashes once it is in the journal and before a sink has committed it, and recovers. The batch is then void,
     * so this runs the one that replaces it, and the sinks get the output once.
     */
    public JobTester crashDuringBatch() {
        OptionalLong crashed = environment.crashDuring(
                this::runBatch,
                (milestone, plan) ->
                        milestone == Milestone.JOURNALED && !plan.sinks().isEmpty());
        crashAndRecover();
        if (crashed.isPresent() && running().lastBatchTime() < crashed.getAsLong()) {
            running().runOneBatch();
        }
        return this;
    }

    /**
     * Does what {@link #runBatch} does, with a crash and a recovery on the way. Whatever the point, state and every sink must
     * end up with one result, even if the job's functions give another each time. Slides that have passed run first, unharmed.
     */
    public JobTester crashDuringBatch(CrashPoint point) {
        long time = Math.max(environment.now(), running().lastBatchTime() + 1);
        environment.crashDuring(
                this::runBatch,
                (milestone, plan) ->
                        milestone.name().equals(point.name()) && plan.context().time() >= time);
        crashAndRecover();
        return running().lastBatchTime() < time ? runBatch() : this;
    }

    /** As {@link dev.freshet.stream.RunningJob#query}. */
    public <V> Answer<V> query(String name, Object key, Class<V> type) {
        return running().queries().ask(name, key, type, Answer::new);
    }

    /**
     * Gives the job's functions this object in place of a resource, from now on and through restarts. It is never closed.
     *
     * @throws IllegalArgumentException if the job has no resource of this name
     */
    public JobTester replace(String resource, Object replacement) {
        environment.replace(resource, requireNonNull(replacement, "replacement"));
        return this;
    }

    /** The metrics of the job since its last start. */
    public Metrics metrics() {
        return running().metrics();
    }

    /** Stops cleanly, unless the job has failed. */
    @Override
    public void close() {
        try {
            stop();
        } finally {
            if (ownCheckpoint != null) {
                deleteDirectory(ownCheckpoint);
            }
        }
    }

    private Driver running() {
        if (driver == null) {
            throw new IllegalStateException("The job is not running: the tester is closed, or the last start failed.");
        }
        return driver;
    }

    private void stop() {
        try {
            if (driver != null) {
                driver.stop(false);
            }
        } finally {
            crash();
        }
    }

    private void crash() {
        Driver last = driver;
        driver = null;
        if (last != null) {
            last.close();
        }
    }

    private static Path createDirectory() {
        try {
            return Files.createTempDirectory("freshet-test");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static void deleteDirectory(Path directory) {
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        } catch (NoSuchFileException alreadyClosed) {
            // Closing twice is harmless.
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
