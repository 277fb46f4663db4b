package dev.freshet.stream;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.Internal;
import dev.freshet.internal.HeapShare;
import dev.freshet.internal.JobThreads;
import dev.freshet.internal.Setting;
import dev.freshet.metrics.Metrics;
import dev.freshet.rdd.RddInfo;
import dev.freshet.stream.internal.environment.Failures;
import dev.freshet.stream.internal.environment.SystemEnvironment;
import dev.freshet.stream.internal.monitor.Health;
import dev.freshet.stream.internal.monitor.JobStatus;
import dev.freshet.stream.internal.runtime.Driver;
import dev.freshet.stream.internal.tools.CheckpointTools;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job that runs in this JVM, on threads of its own. It never exits the JVM, and several can run side by side. They then share the memory that one would have by default. */
public final class RunningJob implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RunningJob.class);
    /** The command turns this one off, since it prints the failure itself. */
    private static final Logger FAILURES = LoggerFactory.getLogger("dev.freshet.failure");

    private static final Duration ABANDON_TIMEOUT = Duration.ofSeconds(5);
    private static final long SERVER_GRACE_MILLIS = 2000;

    private final ClassLoader loader;
    private final SystemEnvironment environment;
    private final Driver driver;
    private final boolean untilCaughtUp;
    private final Thread thread = JobThreads.daemon("driver", this::run);
    private final CompletableFuture<FreshetException> failed = new CompletableFuture<>();
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile boolean stopping;
    private volatile boolean abandoned;
    private volatile boolean portIsHeeded;
    private volatile boolean snapshotTaken;
    private volatile @Nullable FreshetException failure;

    private RunningJob(Job job, Config config, boolean untilCaughtUp) {
        this.loader = job.getClass().getClassLoader();
        this.environment = new SystemEnvironment(loader);
        this.driver = new Driver(StreamContext.definitionOf(job), config, environment);
        this.untilCaughtUp = untilCaughtUp;
        thread.setContextClassLoader(loader);
        thread.setDaemon(false);
        portIsHeeded = config.find(Setting.HTTP_PORT.key()).isEmpty();
        HeapShare.join();
        thread.start();
    }

    /**
     * Checks the settings and defines the job, then returns while it recovers and runs. It runs until it is closed or fails.
     *
     * @throws dev.freshet.SettingsException if a setting is missing, unknown or wrong
     * @throws FreshetException if the job cannot be defined
     */
    public static RunningJob start(Job job, Config config) {
        return start(job, config, false);
    }

    /** Like {@link #start}, but the job stops by itself once it has processed what its sources held at the start. */
    public static RunningJob startUntilCaughtUp(Job job, Config config) {
        return start(job, config, true);
    }

    private static RunningJob start(Job job, Config config, boolean untilCaughtUp) {
        return JobThreads.of(
                StreamContext.definitionOf(job).name(config), () -> new RunningJob(job, config, untilCaughtUp));
    }

    /**
     * Tries a recovery of this code from the checkpoint, as {@code freshet check} does, and returns the report. It changes nothing, so
     * it may run beside the live job.
     *
     * @throws FreshetException if the job would not recover, or there is no checkpoint
     */
    public static String check(Job job, Config config) {
        return CheckpointTools.check(StreamContext.definitionOf(job), config);
    }

    /**
     * Calls the listener once if the job fails: on the job's thread once it has stopped, or at once if it has failed already. An
     * outage is no failure, and neither is {@link #close}.
     */
    public RunningJob onFailure(Consumer<? super FreshetException> listener) {
        CompletableFuture<?> unused = failed.thenAccept(listener).exceptionally(thrown -> {
            LOG.error(
                    "A failure listener of job '{}' has failed too",
                    driver.lifecycle().name(),
                    thrown);
            return null;
        });
        return this;
    }

    /**
     * What a table, a total or a state function has for a key, as one committed batch left it. No answer is ever undone. Any thread may
     * ask, except from within one of the job's functions.
     *
     * @param name that of the operator
     * @throws dev.freshet.UnavailableException while the job recovers, and once it has stopped
     * @throws FreshetException if the name, the key's class or the value's class is wrong
     */
    public <V> Answer<V> query(String name, Object key, Class<V> type) {
        return driver.queries().ask(name, key, type, Answer::new);
    }

    /**
     * For the status server: the classes that a state's keys have had, each after {@code Pair} or {@code Windowed} if it is part of one.
     *
     * @hidden
     */
    @SuppressWarnings("InvalidBlockTag")
    @Internal
    public Set<String> keyTypesOf(String state) {
        return driver.queries().keyTypesOf(state);
    }

    /**
     * Called by the status server that shows this job. Returns the loader of the job's classes.
     *
     * @hidden
     */
    @SuppressWarnings("InvalidBlockTag")
    @Internal
    public ClassLoader served() {
        portIsHeeded = true;
        return loader;
    }

    /**
     * Waits until the job has stopped.
     *
     * @throws FreshetException if it failed, or if this thread is interrupted
     */
    public void awaitTermination() {
        try {
            ended.await();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new FreshetException("Interrupted while waiting for the job, which runs on.", interrupted);
        }
        if (failure != null) {
            throw failure;
        }
    }

    /** Whether the job has recovered and is running batches or is idle, or is a standby that has caught up. After an outage it is false until the job commits again, or finds that no input waits. */
    public boolean isReady() {
        Health health = driver.health();
        return health.isAtWork() || health == Health.STANDBY;
    }

    /** False if the job has failed, or one batch has taken longer than {@code health.stall.timeout}. An outage is neither. */
    public boolean isHealthy() {
        return failure == null && driver.health().isLive();
    }

    /**
     * Whether the job has stopped with a snapshot of its last batch. False while it runs, and if it failed, was closed during
     * an outage or a recovery, or passed {@code shutdown.timeout}. Nothing is lost then, but the next start has a journal to recover.
     * A standby that was closed has stopped cleanly too.
     */
    public boolean hasStoppedCleanly() {
        return snapshotTaken;
    }

    /** The live metrics, which any thread may read. They last through recoveries. */
    public Metrics metrics() {
        return driver.metrics();
    }

    /** The RDDs of a recent batch's lineage, and all that are cached, by id. */
    public List<RddInfo> rddInfos() {
        Map<Long, RddInfo> infos = new TreeMap<>();
        Stream.concat(status().lineage().stream(), driver.services().context().rddInfos().stream())
                .forEach(info -> infos.put(info.id(), info));
        return List.copyOf(infos.values());
    }

    /**
     * For the command's status page.
     *
     * @hidden
     */
    @SuppressWarnings("InvalidBlockTag") // Without the tag, Javadoc 17 crashes on the record that this returns.
    @Internal
    public JobStatus status() {
        return driver.status();
    }

    /**
     * Finishes the batch under way, takes a snapshot and stops. What is not done within {@code shutdown.timeout} is
     * abandoned, which is as safe as a crash. A failure of the job is thrown by {@link #awaitTermination}, not here.
     */
    @Override
    public void close() {
        stopping = true;
        environment.wake();
        if (Thread.currentThread().equals(thread)) {
            return;
        }
        // A recovery has nothing to save, and in an outage it could take long.
        JobStatus.Phase phase = driver.lifecycle().phase();
        boolean mayFinish = phase == JobStatus.Phase.RUNNING || phase == JobStatus.Phase.STANDBY;
        if (!hasEnded(mayFinish ? driver.services().setting(Setting.SHUTDOWN_TIMEOUT) : Duration.ZERO)) {

            abandoned = true;
            thread.interrupt();
            environment.close();
            if (!hasEnded(ABANDON_TIMEOUT)) {
                LOG.warn(
                        "Job '{}' is in a call that does not end when interrupted, and is left behind without a snapshot",
                        driver.lifecycle().name());
                ended.countDown();
            }
        }
    }

    private boolean hasEnded(Duration within) {
        try {
            return ended.await(within.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private void run() {
        try (environment;
                driver) {
            stepUntilStopped();
        } catch (Throwable thrown) {
            failure = abandoned ? null : Failures.explained(thrown);
        } finally {
            HeapShare.leave();
            FreshetException cause = failure;
            if (cause == null && !snapshotTaken && !driver.isStandby()) {
                LOG.warn(
                        "Job '{}' stopped without a snapshot. Nothing is lost: the next start recovers from its journal",
                        driver.lifecycle().name());
            }
            driver.lifecycle()
                    .setPhase(
                            cause == null ? JobStatus.Phase.STOPPED : JobStatus.Phase.FAILED,
                            cause == null ? "" : String.valueOf(cause.getMessage()));
            if (cause != null) {
                FAILURES.error("Job '{}' has failed: {}", driver.lifecycle().name(), cause.getMessage(), cause);
            }
            ended.countDown(); // Before the listeners, which may wait for the job to end.
            if (cause != null) {
                failed.complete(cause);
            }
        }
    }

    private void stepUntilStopped() throws InterruptedException {
        long startedAt = environment.now();
        while (!stopping || !driver.isReadyToStop()) {
            long wait = driver.step();
            if (!portIsHeeded && driver.isRunning() && environment.now() - startedAt > SERVER_GRACE_MILLIS) {
                portIsHeeded = true;
                LOG.warn(
                        "http.port is set, but nothing serves job '{}'. A program does that with StatusServer, from freshet-status.",
                        driver.lifecycle().name());
            }
            if (untilCaughtUp && driver.hasCaughtUp() && driver.stop(true)) {
                snapshotTaken = true;
                return;
            }
            if (wait > 0 && !(stopping && driver.isReadyToStop())) {
                environment.sleep(wait);
            }
        }
        snapshotTaken = driver.stop(false);
    }
}
