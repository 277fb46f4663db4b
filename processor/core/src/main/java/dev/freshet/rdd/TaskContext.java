package dev.freshet.rdd;

import dev.freshet.Internal;
import dev.freshet.codec.Codec;
import dev.freshet.function.Fn0;
import dev.freshet.storage.ExternalSorter;
import java.util.Comparator;
import java.util.Iterator;

/** What a running task may reach. It belongs to that task's thread. Freshet implements it, and may add methods. */
public interface TaskContext {
    /** The index of the partition that the task was started for. */
    int partitionIndex();

    /** A partition of a parent: from the cache or the checkpoint if it is there, else computed. */
    <T> Iterator<T> iterator(Rdd<T> rdd, Partition partition);

    /** What a shuffle holds for one partition, in the order of the parent's partitions and of the records in each. */
    <K, V, C> Iterator<Pair<K, C>> shuffle(ShuffleDependency<K, V, C> dependency, int partition);

    /**
     * The object that this JVM keeps under the key, made on first use and shared by all tasks of the context. If it is
     * {@link AutoCloseable}, it is closed with the context.
     */
    <R> R resource(Object key, Fn0<R> factory);

    /** Closes the object when this task ends, however it ends. The last one given is closed first. */
    void closeAtEnd(AutoCloseable closeable);

    /** Sends a serializable value to the driver, which finds it in {@link ReportingRdd#reports}. */
    @Internal
    <R> void report(ReportingRdd<?, R> rdd, int partition, R report);

    @Internal
    Codec codec();

    /** Only for a batch that is profiled. */
    @Internal
    Stopwatch stopwatch();

    /** A sorter whose files go when the task ends. */
    @Internal
    <T> ExternalSorter<T> sorter(Comparator<? super T> order);

    /** The bytes of heap that one table or buffer of this task may hold before it spills. */
    @Internal
    long memoryBudget();
}
