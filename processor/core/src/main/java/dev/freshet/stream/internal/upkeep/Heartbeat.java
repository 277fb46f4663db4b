package dev.freshet.stream.internal.upkeep;

import dev.freshet.checkpoint.Beats;
import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.checkpoint.Owner;
import dev.freshet.internal.Setting;
import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.monitor.StallWatch;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shows standbys that the owner lives. It beats through recoveries and outages, but not while a batch has stalled. */
public final class Heartbeat {
    public static final int BEATS_PER_TIMEOUT = 5;
    private static final Logger LOG = LoggerFactory.getLogger(Heartbeat.class);

    private final JobServices services;
    private final StallWatch stalls;
    private final Supplier<String> finished;
    private volatile @Nullable Owner owner;
    private volatile @Nullable Owner overtaken;

    /** The supplier gives the stamp of the last batch that is finished. */
    public Heartbeat(JobServices services, StallWatch stalls, Supplier<String> finished) {
        this.services = services;
        this.stalls = stalls;
        this.finished = finished;
    }

    /** Does nothing unless {@code standby} is set. */
    public void beatFor(Owner next) {
        if (services.setting(Setting.STANDBY) && !next.equals(owner)) {
            owner = next;
            services.environment().after(0, () -> beat(next, 1));
        }
    }

    /** Whether a beat has found that the owner no longer is one. */
    public boolean wasOvertaken() {
        Owner current = owner;
        return current != null && current.equals(overtaken);
    }

    /** Lets a standby take over at once. */
    public void release() {
        Owner last = owner;
        stop();
        try {
            if (last != null) {
                last.checkpoint().beats().release();
            }
        } catch (CheckpointException failure) {
            LOG.warn(
                    "The checkpoint could not be released, so a standby waits for standby.timeout: {}",
                    failure.getMessage());
        }
    }

    public void stop() {
        owner = null;
    }

    private void beat(Owner beating, long number) {
        if (!beating.equals(owner)) {
            return;
        }
        boolean stalled = stalls.problem().isPresent();
        try {
            if (!stalled) {
                beating.checkpoint().beats().write(new Beats.Beat(number, finished.get()));
                beating.check();
            }
        } catch (CheckpointException.Superseded superseded) {
            if (beating.equals(owner)) {
                overtaken = beating;
                services.environment().wake();
            }
            return;
        } catch (CheckpointException failure) {
            LOG.debug("A heartbeat failed", failure); // The next batch meets the same failure, and reports it.
        }
        long interval = services.setting(Setting.STANDBY_TIMEOUT).toMillis() / BEATS_PER_TIMEOUT;
        services.environment().after(interval, () -> beat(beating, stalled ? number : number + 1));
    }
}
