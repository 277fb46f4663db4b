package dev.freshet.stream.internal.runtime;

import dev.freshet.FreshetException;
import dev.freshet.connector.FencedException;
import dev.freshet.connector.LimitedRetryException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Paces a job's recoveries during an outage, keeps the log short, and gives up on errors that only repeat. */
final class Retries {
    private static final Logger LOG = LoggerFactory.getLogger(Retries.class);
    private static final long FIRST_PAUSE = 100;
    private static final long LONGEST_PAUSE = 5000;
    private static final long MINUTE = 60_000;
    private static final int MAX_FENCINGS = 8;
    private static final int MAX_REPEATS = 8;

    /** Long enough for a broker to restart. */
    private static final long LEAST_PATIENCE = 30_000;

    private final Deque<Long> fencings = new ArrayDeque<>();
    private int repeats;
    private long firstRepeat;
    private long goodSince = Long.MAX_VALUE;
    private long pause;
    private long notBefore = Long.MIN_VALUE;
    private long nextLog = Long.MIN_VALUE;

    /** The job has run a step without a failure. Healthy partitions may move for a while between two tries of a bad one. */
    void progressed(long now) {
        goodSince = Math.min(goodSince, now);
        if (now - goodSince >= MINUTE) {
            repeats = 0;
        }
    }

    /** A new outage is logged at once, however soon after the last one it comes. */
    void logNextFailure() {
        nextLog = Long.MIN_VALUE;
    }

    long notBefore() {
        return notBefore;
    }

    void failed(Throwable outage, long now, String jobName) {
        goodSince = Long.MAX_VALUE;
        if (outage instanceof FencedException) {
            // Rivals that write to different topics never see each other's marker, and would fence each other for ever.
            fencings.removeIf(time -> time < now - 5 * MINUTE);
            fencings.add(now);
            if (fencings.size() >= MAX_FENCINGS) {
                throw Markers.sharedName(
                        jobName, "A writer with another checkpoint keeps taking this job's sinks over");
            }
        }
        if (outage instanceof LimitedRetryException limited) {
            firstRepeat = repeats == 0 ? now : firstRepeat;
            repeats++;
            if (repeats >= MAX_REPEATS && now - firstRepeat >= LEAST_PATIENCE) {
                throw new FreshetException(
                        "The job gives up after " + repeats + " tries. " + limited.verdict(), limited);
            }
        }
        pause = notBefore < now - MINUTE ? FIRST_PAUSE : Math.min(2 * pause, LONGEST_PAUSE);
        notBefore = now + pause;
        if (now >= nextLog) {
            nextLog = now + MINUTE;
            LOG.warn("Job '{}' will recover and go on when it can: {}", jobName, outage.getMessage());
        }
    }
}
