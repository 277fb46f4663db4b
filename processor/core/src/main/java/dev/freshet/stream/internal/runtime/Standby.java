package dev.freshet.stream.internal.runtime;

import dev.freshet.FreshetException;
import dev.freshet.SettingsException;
import dev.freshet.checkpoint.Beats;
import dev.freshet.checkpoint.Checkpoint;
import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.checkpoint.Owner;
import dev.freshet.checkpoint.Store;
import dev.freshet.internal.Causes;
import dev.freshet.internal.Setting;
import dev.freshet.stream.internal.environment.Failures;
import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.monitor.JobLifecycle;
import dev.freshet.stream.internal.monitor.JobStatus;
import dev.freshet.stream.internal.upkeep.Heartbeat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A process that does not own the checkpoint. It watches the owner, has its {@link Follower} keep up, and claims when the owner is gone. */
final class Standby {
    private static final Logger LOG = LoggerFactory.getLogger(Standby.class);
    private static final long LONGEST_PAUSE = 100;
    private static final int MOST_TIMEOUTS_BETWEEN_LOADS = 12;

    private final JobServices services;
    private final Store store;
    private final Follower follower;
    private final JobLifecycle lifecycle;
    private final long timeout;
    private final long beatInterval;

    private @Nullable String identity;
    /** As of the newest claim. None if nobody has ever claimed the store. */
    private @Nullable Checkpoint watched;

    private Beats.Beat beat = new Beats.Beat(0, "");
    private boolean released;
    /** Whether the owner has beaten, released or changed since the follower last looked for a snapshot. */
    private boolean hasNews;

    private boolean lastReadFailed = true;
    private long quietSince;
    private long listenedAt;

    /** Why the state could not be followed; otherwise empty. */
    private String problem = "";

    private int lossesInARow;
    private long loadPause;
    private long nextLoad;

    /** The identity is that of the checkpoint which this process has owned, if it has. */
    Standby(JobServices services, Store store, @Nullable String identity, Follower follower, JobLifecycle lifecycle) {
        this.services = services;
        this.store = store;
        this.identity = identity;
        this.follower = follower;
        this.lifecycle = lifecycle;
        this.timeout = services.setting(Setting.STANDBY_TIMEOUT).toMillis();
        this.beatInterval = timeout / Heartbeat.BEATS_PER_TIMEOUT;
    }

    /** Silence counts only while the store answers, since the owner cannot beat when it does not. */
    void watch() {
        boolean wasAway = lastReadFailed;
        lastReadFailed = true;
        if (watched == null || watched.hasNewerOwner()) {
            findOwner();
        }
        long now = services.now();
        if (wasAway) {
            quietSince = now;
        }
        if (watched != null && !released) {
            released = watched.beats().isReleased();
            Optional<Beats.Beat> next = Optional.empty();
            if (released || store.isFreeToPoll() || now - listenedAt >= beatInterval / 2) {
                next = watched.beats().after(beat.number());
                listenedAt = now;
            }
            if (released || next.isPresent()) {
                beat = next.orElse(beat);
                heard();
            }
        }
        lastReadFailed = false;
    }

    Optional<Checkpoint> watched() {
        return Optional.ofNullable(watched);
    }

    /** One that cannot read the state lets the others go first. */
    Optional<Owner> claimIfVacant() {
        long silence = (released ? services.now() : listenedAt) - quietSince;
        long patience = (released ? 0 : timeout) + (problem.isEmpty() ? 0 : timeout);
        if (watched != null && (silence < patience || findOwner())) {
            return Optional.empty();
        }
        Optional<Owner> owner = Owner.claimAfter(store, Optional.ofNullable(watched), services.now());
        if (owner.isPresent() && watched != null) {
            LOG.info(
                    "Job '{}' takes over, since its owner {}",
                    lifecycle.name(),
                    released ? "has stopped" : "is silent");
        }
        return owner;
    }

    /** Returns the milliseconds until it is worth looking again. */
    long follow() {
        long pause = Math.min(LONGEST_PAUSE, beatInterval);
        if (watched == null || services.now() < nextLoad) {
            return pause;
        }
        try {
            Follower.Reach reach = follower.follow(watched, beat.finished(), hasNews);
            hasNews &= reach != Follower.Reach.CAUGHT_UP;
            if (reach == Follower.Reach.LOST && ++lossesInARow > 1) {
                waitWithoutState(
                        "The standby cannot catch up with the owner. If that is because loading is slow, raise standby.retention.");
                return pause;
            }
            show(reach);
            return reach == Follower.Reach.BEHIND || reach == Follower.Reach.LOST ? 0 : pause;
        } catch (FreshetException | CheckpointException failure) {
            if (Failures.outage(failure).isPresent()
                    || failure instanceof SettingsException
                    || Causes.include(failure, Error.class)
                    || Thread.currentThread().isInterrupted()) {
                lastReadFailed = true;
                throw failure;
            }
            waitWithoutState(
                    failure instanceof CheckpointException
                            ? "The standby cannot read the owner's files, and loads the state again. If they were deleted because loading is slow, raise standby.retention. "
                                    + failure.getMessage()
                            : "The standby is not ready. " + failure.getMessage());
            return pause;
        }
    }

    private void show(Follower.Reach reach) {
        if (reach != Follower.Reach.CAUGHT_UP) {
            if (!follower.isServing()) {
                lifecycle.setPhase(JobStatus.Phase.RECOVERING, problem);
            }
        } else if (lifecycle.phase() != JobStatus.Phase.STANDBY) {
            problem = "";
            lossesInARow = 0;
            loadPause = 0;
            lifecycle.setPhase(JobStatus.Phase.STANDBY, "");
            LOG.info("Job '{}' is a standby, and has caught up", lifecycle.name());
        }
    }

    private void waitWithoutState(String why) {
        if (!why.equals(problem)) {
            LOG.warn("{}", why);
        }
        problem = why;
        loadPause = Math.min(Math.max(beatInterval, 2 * loadPause), MOST_TIMEOUTS_BETWEEN_LOADS * timeout);
        nextLoad = services.now() + loadPause;
        lifecycle.setPhase(JobStatus.Phase.WAITING, problem);
    }

    /** Returns whether there is another owner than the one that was watched. */
    private boolean findOwner() {
        Checkpoint found = Checkpoint.find(store).orElse(null);
        if (identity != null && (found == null || !found.identity().equals(identity))) {
            throw new FreshetException("The checkpoint was deleted or replaced while the job ran: " + store.locate("")
                    + " is no longer the one that this process knew. It stops, and commits nothing more.");
        }
        if (found == null || (watched != null && found.epoch() == watched.epoch())) {
            return false;
        }
        found.peekManifest().map(Manifest::jobName).ifPresent(name -> {
            Settings.requireJobName(services.config(), name);
            lifecycle.setName(name);
        });
        identity = found.identity();
        watched = found;
        beat = new Beats.Beat(0, "");
        released = false;
        nextLoad = 0;
        heard();
        return true;
    }

    private void heard() {
        quietSince = services.now();
        hasNews = true;
    }
}
