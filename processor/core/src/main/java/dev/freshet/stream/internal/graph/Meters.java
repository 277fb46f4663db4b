package dev.freshet.stream.internal.graph;

import dev.freshet.metrics.Counter;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Rdd;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What tasks report of the batches that are profiled: the time of each operator, and the records of each stream. One job keeps
 * the same counters for good, since an engine has to remember each counter that it has sent to a task.
 */
public final class Meters {
    private final Map<Origin, Counter> nanos = new HashMap<>();
    private final Map<Node<?>, Counter> own = new HashMap<>();
    private final Map<Node<?>, Counter> counted = new HashMap<>();

    /** The same origin, whose work counts for its operator. */
    public Origin timed(Origin operator) {
        return operator.timedBy(nanos.computeIfAbsent(operator, unused -> Counter.unregistered()));
    }

    /** A node may pass its parent's RDD on as it is. Both then have the same count. */
    void count(Node<?> node, Rdd<?> rdd) {
        counted.put(node, rdd.countInto(own.computeIfAbsent(node, unused -> Counter.unregistered())));
    }

    public long nanosOf(Origin operator) {
        return valueOf(nanos.get(operator));
    }

    public long recordsOf(Node<?> node) {
        return valueOf(counted.get(node));
    }

    /** Comes before each batch that is profiled. */
    public void reset() {
        nanos.values().forEach(Counter::reset);
        own.values().forEach(Counter::reset);
        counted.clear();
    }

    private static long valueOf(@Nullable Counter counter) {
        return counter == null ? 0 : counter.value();
    }
}
