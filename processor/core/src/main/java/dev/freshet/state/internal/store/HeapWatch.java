package dev.freshet.state.internal.store;

import dev.freshet.internal.HeapShare;
import dev.freshet.rdd.TaskContext;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds up the state that a job keeps on its share of one JVM's heap, and warns while there is still time to act. */
public final class HeapWatch {
    private static final Logger LOG = LoggerFactory.getLogger(HeapWatch.class);

    /** The young generation, batches and unsaved deltas need about half of the heap. */
    private static final int FIRST_WARNING_PERCENT = 35;

    private static final int PERCENT_BETWEEN_WARNINGS = 5;

    private final LongSupplier heap;

    private long bytes;
    private long warnAtPercent = FIRST_WARNING_PERCENT;

    HeapWatch(LongSupplier heap) {
        this.heap = heap;
    }

    public static HeapWatch of(TaskContext task) {
        return task.resource(HeapWatch.class, () -> new HeapWatch(HeapShare::bytes));
    }

    public synchronized void add(long change) {
        bytes += change;
        long percent = 100 * bytes / heap.getAsLong();
        if (percent >= warnAtPercent) {
            warnAtPercent = percent + PERCENT_BETWEEN_WARNINGS;
            LOG.warn(
                    "State takes about {}% of the heap of {} MiB, and the job runs out of memory at about half."
                            + " Set state.store=rocksdb, which keeps state on disk, or give the job a larger heap.",
                    percent, heap.getAsLong() >> 20);
        }
    }

    public synchronized double share() {
        return (double) bytes / heap.getAsLong();
    }
}
