package dev.freshet.rdd;

import dev.freshet.Config;
import dev.freshet.Internal;
import dev.freshet.codec.Codec;
import dev.freshet.function.Fn2;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * Runs tasks, carries shuffles and caches partitions. What an operator means is the RDDs' business alone. An engine is
 * safe for many threads, and keeps no RDD or dependency alive: what it holds for one goes when that is unreachable.
 */
@Internal
public interface Engine extends AutoCloseable {
    /** Starts the engine that the setting {@code engine} names. Found with {@link java.util.ServiceLoader}. */
    interface Provider {
        String name();

        Engine start(Config config, ClassLoader loader, Codec codec);
    }

    /** The key of a resource that is large, and of use only in the JVM that used it last. Others drop theirs. */
    interface Exclusive extends Serializable {}

    /** What is cached of one RDD. */
    record Usage(int partitions, long memoryBytes, long diskBytes) {
        public static final Usage NONE = new Usage(0, 0, 0);
    }

    /** The cache's bytes in memory and on disk now, and its events since the start. */
    record CacheTotals(long memoryBytes, long diskBytes, long hits, long misses, long evictions) {}

    /** Applies the function to each of these partitions, and returns the results in that order. */
    <T, R> List<R> runJob(Rdd<T> rdd, List<Integer> partitions, Fn2<TaskContext, Iterator<T>, R> function);

    /** Drops the RDD's cached partitions. */
    void release(Rdd<?> rdd, boolean blocking);

    /** Drops a shuffle's data. A later job that needs it runs the map side again. */
    void release(ShuffleDependency<?, ?, ?> shuffle);

    /** Forgets and closes what {@link TaskContext#resource} keeps under the serializable key: in other JVMs, before the next job. */
    void dropResource(Object key);

    /** The RDDs of which something is cached. */
    List<Rdd<?>> cachedRdds();

    Usage usage(Rdd<?> rdd);

    CacheTotals cacheTotals();

    /**
     * Whether tasks may have read different results for one partition of a shuffle, or of an RDD persisted with disk, whose
     * id is at least the mark. That happens where an engine silently computes again what it has lost.
     */
    default boolean hasComputedTwice(long mark) {
        return false;
    }

    /** Whether tasks may run in other JVMs. */
    boolean isDistributed();

    @Override
    void close();

    /** An engine runs each task's work through this, so that an RDD used in it is refused and a failure is explained. */
    static <R> R asTask(Rdd<?> rdd, Callable<R> work) {
        return ThreadScope.TASK.run(() -> {
            try {
                return work.call();
            } catch (Exception e) {
                throw rdd.origin().explain(e);
            }
        });
    }
}
