package dev.freshet.stream;

import dev.freshet.stream.internal.call.CallLimits;
import java.time.Duration;

/** How {@link DStreamLike#mapConcurrently} calls its function. Immutable. */
public final class Calls {
    private static final int MAX_IN_FLIGHT = 10_000;

    private final int inFlight;
    private final Duration timeout;
    private final int retries;

    private Calls(int inFlight, Duration timeout, int retries) {
        this.inFlight = inFlight;
        this.timeout = timeout;
        this.retries = retries;
    }

    /**
     * Limits how many calls one operator runs at once in each JVM, each on a thread. Retries count, and a call that has timed out
     * counts until it returns. It is no limit on the rate.
     *
     * @throws IllegalArgumentException unless it is from 1 to 10,000
     */
    public static Calls inFlight(int calls) {
        if (calls < 1 || calls > MAX_IN_FLIGHT) {
            throw new IllegalArgumentException(
                    "inFlight is given " + calls + ". Give 1 to " + MAX_IN_FLIGHT + " calls.");
        }
        return new Calls(calls, Duration.ofSeconds(30), 0);
    }

    /**
     * After so long one try is interrupted, and has failed. It is 30 seconds by default.
     *
     * @throws IllegalArgumentException unless it is from a millisecond to a day
     */
    public Calls timeout(Duration each) {
        if (each.compareTo(Duration.ofMillis(1)) < 0 || each.compareTo(Duration.ofDays(1)) > 0) {
            throw new IllegalArgumentException("timeout is given " + each + ". Give from a millisecond to a day.");
        }
        return new Calls(inFlight, each, retries);
    }

    /**
     * A call that has failed is tried again up to so many times, by default never. The pause before that starts at about 100 ms, and
     * doubles up to 10 seconds.
     *
     * @throws IllegalArgumentException if it is negative
     */
    public Calls retries(int times) {
        if (times < 0) {
            throw new IllegalArgumentException("retries is given " + times + ". Give 0 or more.");
        }
        return new Calls(inFlight, timeout, times);
    }

    CallLimits limitsOf(String operator) {
        return new CallLimits(operator, inFlight, timeout.toMillis(), retries);
    }
}
