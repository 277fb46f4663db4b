package dev.freshet.engine;

import dev.freshet.Internal;
import dev.freshet.codec.Codec;
import dev.freshet.function.Fn0;
import dev.freshet.rdd.Stopwatch;
import dev.freshet.rdd.TaskContext;
import dev.freshet.storage.ExternalSorter;
import dev.freshet.storage.Scratch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of a task that is the same on every engine. */
@Internal
public abstract class BaseTask implements TaskContext, AutoCloseable {
    private final int partition;
    private final Codec codec;
    private final Scratch scratch;
    private final TaskResources resources;
    private final long memoryBudget;
    private final List<AutoCloseable> closeables = new ArrayList<>(0);
    private @Nullable Stopwatch stopwatch;

    protected BaseTask(int partition, Codec codec, Scratch scratch, TaskResources resources, long memoryBudget) {
        this.partition = partition;
        this.codec = codec;
        this.scratch = scratch;
        this.resources = resources;
        this.memoryBudget = memoryBudget;
    }

    @Override
    public final int partitionIndex() {
        return partition;
    }

    @Override
    public <R> R resource(Object key, Fn0<R> factory) {
        return resources.get(key, factory);
    }

    @Override
    public final void closeAtEnd(AutoCloseable closeable) {
        closeables.add(closeable);
    }

    @Override
    public final Codec codec() {
        return codec;
    }

    @Override
    public final <T> ExternalSorter<T> sorter(Comparator<? super T> order) {
        ExternalSorter<T> sorter = new ExternalSorter<>(order, codec, scratch, memoryBudget);
        closeAtEnd(sorter);
        return sorter;
    }

    @Override
    public final Stopwatch stopwatch() {
        if (stopwatch == null) {
            stopwatch = new Stopwatch();
            closeAtEnd(stopwatch);
        }
        return stopwatch;
    }

    @Override
    public final long memoryBudget() {
        return memoryBudget;
    }

    /** Last opened, first closed. */
    @Override
    public final void close() throws Exception {
        Exception first = null;
        for (int i = closeables.size() - 1; i >= 0; i--) {
            try {
                closeables.get(i).close();
            } catch (Exception e) {
                if (first == null) {
                    first = e;
                } else {
                    first.addSuppressed(e);
                }
            }
        }
        if (first != null) {
            throw first;
        }
    }
}
