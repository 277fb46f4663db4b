package dev.freshet.stream.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.freshet.Config;
import dev.freshet.checkpoint.Checkpoint;
import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.checkpoint.Owner;
import dev.freshet.checkpoint.Store;
import dev.freshet.connector.FencedException;
import dev.freshet.connector.LimitedRetryException;
import dev.freshet.internal.Causes;
import dev.freshet.internal.Setting;
import dev.freshet.internal.StateLostException;
import dev.freshet.metrics.Metrics;
import dev.freshet.stream.internal.environment.Environment;
import dev.freshet.stream.internal.environment.Failures;
import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.monitor.Health;
import dev.freshet.stream.internal.monitor.JobLifecycle;
import dev.freshet.stream.internal.monitor.JobMetrics;
import dev.freshet.stream.internal.monitor.JobStatus;
import dev.freshet.stream.internal.plan.Planner;
import dev.freshet.stream.internal.upkeep.Heartbeat;
import dev.freshet.stream.internal.upkeep.Roster;
import dev.freshet.stream.internal.upkeep.ScheduledSaves;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a job one step at a time, on its caller's thread: recovers, runs batches, and goes on after each failure that
 * waiting can cure, with the state that it has if it can. Any other failure comes out as a {@link dev.freshet.FreshetException}.
 */
public final class Driver implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Driver.class);
    private static final long OWNER_POLL_MILLIS = 1000;

    private final Graph graph;
    private final JobServices services;
    private final JobLifecycle lifecycle;
    private final JobMetrics metrics;
    private final Queries queries;
    private final JobFingerprint code;
    private final Store store;
    private final Retries retries = new Retries();
    private final Follower follower;
    private final Heartbeat heartbeat;
    private final ScheduledSaves saves;
    private final Roster roster;
    /** Only while the process is one. */
    private volatile @Nullable Standby standby;

    private @Nullable Owner owner;
    private @Nullable Recovery recovery;
    private volatile @Nullable BatchLoop loop;
    private boolean running;
    private boolean storeHasAnswered;
    private boolean hasRun;
    private long nextOwnerPoll;

    /** Checks the settings and defines the job. Connects to nothing. */
    public Driver(JobDefinition job, Config config, Environment environment) {
        this.code = JobFingerprint.of(job.type());
        this.graph = job.build(config, environment);
        this.services = graph.services();
        try {
            this.store = environment.store(config);
            this.saves = new ScheduledSaves(services);
        } catch (RuntimeException failure) {
            graph.close();
            throw failure;
        }
        this.lifecycle = new JobLifecycle(config.getString("job.name", code.name()), graph);
        this.metrics = new JobMetrics(graph, lifecycle);
        this.queries = new Queries(graph);
        this.follower = new Follower(graph, queries, metrics);
        this.roster = new Roster(services);
        this.heartbeat = new Heartbeat(
                services,
                lifecycle.stalls(),
                () -> Optional.ofNullable(loop).map(BatchLoop::finished).orElse(""));
        if (services.setting(Setting.STANDBY)) {
            becomeStandby(null);
        }
    }

    /** Recovers, or runs a batch if one is due. Returns the milliseconds to wait before the next step, unless woken. */
    public long step() {
        long now = services.now();
        if (now < retries.notBefore()) {
            return retries.notBefore() - now;
        }
        try {
            Standby watching = standby;
            if (watching != null) {
                return standBy(watching);
            }
            if (!running) {
                recover();
                return 0;
            }
            long wait = requireNonNull(loop).step(Planner.Demand.USUAL);
            retries.progressed(now);
            saves.takeIfDue(requireNonNull(owner).checkpoint(), lifecycle.name());
            roster.lookIfDue(owner.checkpoint());
            if (heartbeat.wasOvertaken() || (wait > 0 && now >= nextOwnerPoll && store.isFreeToPoll())) {
                nextOwnerPoll = now + OWNER_POLL_MILLIS;
                requireNonNull(owner).check(); // An idle job writes nothing, so it would never learn of its successor.
            }
            return wait;
        } catch (RuntimeException failure) {
            survive(running ? requireNonNull(loop).withCause(failure) : failure);
            return 0;
        } finally {
            metrics.stepped();
        }
    }

    private long standBy(Standby watching) {
        watching.watch();
        storeHasAnswered = true;
        owner = watching.claimIfVacant().orElse(null);
        if (owner == null) {
            watching.watched()
                    .ifPresent(checkpoint ->
                            roster.announceIfDue(checkpoint, lifecycle.phase() == JobStatus.Phase.STANDBY));
            return watching.follow();
        }
        standby = null;
        metrics.setStandby(false);
        lifecycle.setPhase(JobStatus.Phase.RECOVERING, "");
        return 0;
    }

    private void becomeStandby(@Nullable String identity) {
        heartbeat.stop();
        owner = null;
        standby = new Standby(services, store, identity, follower, lifecycle);
        metrics.setStandby(true);
        lifecycle.setPhase(JobStatus.Phase.RECOVERING, "");
    }

    /** Recovers now. Every failure comes out. */
    public void start() {
        strictly(this::recover);
    }

    /** Recovers if it has to, and runs the slides that have passed and then one batch. Every failure comes out. */
    public void runBatch() {
        long now = services.now();
        strictly(() -> {
            do {
                recover().step(Planner.Demand.ALWAYS);
            } while (recover().time() < now);
        });
    }

    /** Runs exactly one batch, which may be a slide that has passed. Every failure comes out. */
    public void runOneBatch() {
        strictly(() -> recover().step(Planner.Demand.ALWAYS));
    }

    /** The time of the last batch that is not void. The job must be running. */
    public long lastBatchTime() {
        return requireNonNull(loop).time();
    }

    private void strictly(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException failure) {
            discard();
            throw Failures.explained(failure);
        }
    }

    /** Whether the job has recovered and is running batches. */
    public boolean isRunning() {
        return running;
    }

    /** Whether all input that was there at the last recovery has been read. */
    public boolean hasCaughtUp() {
        return running && requireNonNull(loop).hasCaughtUp();
    }

    /** For any thread. */
    public boolean isStandby() {
        return standby != null;
    }

    /** For any thread. */
    public Health health() {
        return lifecycle.condition().health();
    }

    /** Asked before each step once the job is to stop. An owner with standbys goes on until it can hand over quickly. */
    public boolean isReadyToStop() {
        return !running
                || !services.setting(Setting.STANDBY)
                || requireNonNull(loop).prepareHandOver();
    }

    /**
     * Stops cleanly, with a snapshot. If an outage prevents that, the job is as safe as after a crash.
     *
     * @param inputEnded whether to run the batch that the final watermark makes due
     * @return false after an outage, when more steps would recover
     */
    public boolean stop(boolean inputEnded) {
        if (!running) {
            return isStandby();
        }
        BatchLoop stopping = requireNonNull(loop);
        try {
            if (inputEnded) {
                stopping.step(Planner.Demand.ENDING);
            }
            stopping.stop();
            heartbeat.release();
            LOG.info("Job '{}' stopped after batch {}", lifecycle.name(), stopping.batch());
            return true;
        } catch (RuntimeException failure) {
            survive(failure);
            return false;
        }
    }

    public Metrics metrics() {
        return services.metrics();
    }

    public JobServices services() {
        return services;
    }

    public Queries queries() {
        return queries;
    }

    public JobLifecycle lifecycle() {
        return lifecycle;
    }

    /** For any thread. */
    public JobStatus status() {
        return metrics.status(new JobStatus.Upkeep(roster.standbys(), saves.status()));
    }

    private BatchLoop recover() {
        if (running) {
            return requireNonNull(loop);
        }
        lifecycle.setPhase(JobStatus.Phase.RECOVERING);
        if (loop != null && !loop.resume()) {
            discard();
        }
        if (loop == null) {
            if (recovery == null) {
                owner = owner == null ? claim() : owner.forRecovery();
                heartbeat.beatFor(owner);
                Restore.runIfAsked(graph, owner, metrics);
                recovery = new Recovery(graph, owner, code, metrics, follower);
                lifecycle.setName(recovery.jobName());
            }
            loop = recovery.run(hasRun, queries);
            loop.start();
        }
        running = true;
        hasRun = true;
        lifecycle.stalls().stepped();
        lifecycle.setPhase(JobStatus.Phase.RUNNING);
        if (!lifecycle.hasOutage()) {
            LOG.info("Job '{}' is running, after batch {}", lifecycle.name(), loop.batch());
        }
        return loop;
    }

    private Owner claim() {
        // Before the claim, which would stop the job that the checkpoint belongs to.
        Checkpoint.find(store)
                .flatMap(Checkpoint::peekManifest)
                .ifPresent(manifest -> Settings.requireJobName(services.config(), manifest.jobName()));
        storeHasAnswered = true;
        standby = null; // A test has started the job, with no wait.
        return Owner.claim(store, services.now());
    }

    /** Arranges to go on, or throws. */
    private void survive(RuntimeException failure) {
        // At the very first start, what looks like an outage is more likely a wrong address. Being fenced is not.
        boolean neverRan = !storeHasAnswered
                || (!hasRun
                        && recovery != null
                        && recovery.isFirstStart()
                        && !Causes.include(failure, FencedException.class));
        if (!lifecycle.hasOutage()) {
            retries.logNextFailure();
        }
        // What follows may itself wait for whatever is away.
        Failures.outage(failure)
                .ifPresent(cause -> lifecycle.setPhase(JobStatus.Phase.RECOVERING, String.valueOf(cause.getMessage())));
        disconnect();
        if (standby == null && !canKeepState(failure)) {
            discard();
        }
        Optional<Throwable> unconfirmed;
        try {
            unconfirmed = requireOwnership();
        } catch (CheckpointException.Superseded superseded) {
            stepDown(superseded);
            return;
        }
        Optional<Throwable> outage = Failures.outage(failure).or(() -> unconfirmed);
        boolean wrongAddress = neverRan
                && Failures.outage(failure)
                        .filter(cause -> !(cause instanceof LimitedRetryException))
                        .isPresent();
        if (outage.isEmpty() || wrongAddress || Thread.currentThread().isInterrupted()) {
            throw Failures.explained(failure);
        }
        retries.failed(outage.get(), services.now(), lifecycle.name());
        lifecycle.setPhase(JobStatus.Phase.WAITING, String.valueOf(outage.get().getMessage()));
    }

    private void stepDown(CheckpointException.Superseded superseded) {
        if (!services.setting(Setting.STANDBY)) {
            throw Failures.explained(superseded);
        }
        LOG.warn("Job '{}' is no longer this process's, which becomes a standby", lifecycle.name());
        discard();
        becomeStandby(requireNonNull(owner).checkpoint().identity());
    }

    /**
     * A successor explains any failure: it fences sinks and deletes files. Returns the outage that keeps this from being
     * known. The failure is then not believed, since it may call a sound checkpoint damaged.
     */
    private Optional<Throwable> requireOwnership() {
        try {
            if (owner != null) {
                owner.check();
            }
        } catch (CheckpointException.Superseded superseded) {
            throw superseded;
        } catch (CheckpointException unknown) {
            LOG.debug("Ownership could not be checked", unknown); // The next recovery begins with it.
            return Failures.outage(unknown);
        }
        return Optional.empty();
    }

    private boolean canKeepState(RuntimeException failure) {
        Throwable outage = Failures.outage(failure).orElse(null);
        if (outage == null || Causes.include(failure, StateLostException.class)) {
            return false;
        }
        if (loop != null) {
            return loop.canResume(outage);
        }
        return recovery != null && recovery.canRunAgain() && !Causes.include(failure, CheckpointException.class);
    }

    /** Waits for the work under way, and closes the readers and writers. */
    private void disconnect() {
        running = false;
        if (loop != null) {
            loop.settle();
        }
        if (recovery != null) {
            recovery.disconnect();
        }
    }

    /** Lets go of the state too, so that only a recovery from the checkpoint can follow. */
    private void discard() {
        disconnect();
        queries.withdraw();
        metrics.stateDropped();
        if (loop != null) {
            loop.releaseLineage();
            loop = null;
        }
        if (recovery != null) {
            recovery.close();
            recovery = null;
        }
    }

    /** Writes nothing, so without {@link #stop} it is like a crash. */
    @Override
    public void close() {
        try {
            heartbeat.stop();
            discard();
            follower.close();
        } finally {
            graph.close();
        }
    }
}
