package dev.freshet.rdd;

import dev.freshet.metrics.Counter;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One partition of an RDD in a batch that is profiled. It counts the records, and tells the stopwatch whose turn it is. */
final class MeteredIterator<T> implements Iterator<T> {
    private final Stopwatch watch;
    private final Stopwatch.Account own;
    private final Iterator<T> records;
    private long count;

    MeteredIterator(Supplier<Iterator<T>> compute, Counter nanos, @Nullable Counter produced, TaskContext task) {
        watch = task.stopwatch();
        own = watch.open(nanos);
        Stopwatch.Account reader = watch.turnTo(own);
        records = compute.get();
        watch.turnTo(reader);
        if (produced != null) {
            task.closeAtEnd(() -> produced.add(count));
        }
    }

    @Override
    public boolean hasNext() {
        Stopwatch.Account reader = watch.turnTo(own);
        boolean more = records.hasNext();
        watch.turnTo(reader);
        return more;
    }

    @Override
    public T next() {
        Stopwatch.Account reader = watch.turnTo(own);
        T record = records.next();
        count++;
        watch.turnTo(reader);
        return record;
    }

    @Override
    public void forEachRemaining(Consumer<? super T> action) {
        Stopwatch.Account reader = watch.turnTo(own);
        records.forEachRemaining(record -> {
            count++;
            watch.turnTo(reader);
            action.accept(record);
            watch.turnTo(own);
        });
        watch.turnTo(reader);
    }
}
