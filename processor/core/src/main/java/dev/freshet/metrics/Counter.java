package dev.freshet.metrics;

import dev.freshet.Internal;
import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A count that only rises. Functions may capture it, and use it from any thread. Work that is repeated after a failure
 * is counted again, and each process starts at zero.
 */
public final class Counter implements Serializable {
    private final transient io.prometheus.client.Counter.@Nullable Child child;
    private transient long zero;

    @Internal
    public Counter(io.prometheus.client.Counter.Child child) {
        this.child = child;
    }

    /**
     * One that no metric shows.
     */
    @Internal
    public static Counter unregistered() {
        return new Counter(new io.prometheus.client.Counter.Child());
    }

    /** The count so far, where the counter was made. */
    @Internal
    public long value() {
        return child == null ? 0 : (long) child.get() - zero;
    }

    /** Makes {@link #value} count from now. */
    @Internal
    public void reset() {
        zero += value();
    }

    /** Adds one. */
    public void increment() {
        add(1);
    }

    /** The amount must not be negative. */
    public void add(long amount) {
        if (child != null) {
            child.inc((double) amount);
        }
    }

    /** Counters are equal if they add to the same sample. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Counter that && Objects.equals(child, that.child);
    }

    @Override
    public int hashCode() {
        return Objects.hashCode(child);
    }
}
