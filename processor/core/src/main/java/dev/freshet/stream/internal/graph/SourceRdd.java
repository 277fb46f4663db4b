package dev.freshet.stream.internal.graph;

import dev.freshet.connector.Range;
import dev.freshet.connector.Slice;
import dev.freshet.rdd.FreshetContext;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Partition;
import dev.freshet.rdd.ReportingRdd;
import dev.freshet.rdd.TaskContext;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The leaf of a batch's lineage: one partition per slice. A partition that is read to its end reports its range. */
final class SourceRdd<T extends @Nullable Object> extends ReportingRdd<T, Range> {
    private record SlicePartition<T extends @Nullable Object>(int index, Slice<T> slice) implements Partition {}

    private final transient List<Slice<T>> slices;
    private final Origin origin;
    /** The records that tasks are in the middle of, by partition. A copy in another JVM has none. */
    private final transient @Nullable Map<Integer, Slice.Records<?>> underWay;

    SourceRdd(FreshetContext context, Origin origin, List<Slice<T>> slices, Map<Integer, Slice.Records<?>> underWay) {
        super(context, List.of());
        this.origin = origin;
        this.slices = slices;
        this.underWay = underWay;
    }

    @Override
    protected List<Partition> getPartitions() {
        return IntStream.range(0, slices.size())
                .<Partition>mapToObj(index -> new SlicePartition<>(index, slices.get(index)))
                .toList();
    }

    @Override
    public OptionalInt affinity(int partition) {
        return OptionalInt.of(slices.get(partition).partition().hashCode());
    }

    @Override
    @SuppressWarnings("unchecked")
    public Iterator<T> compute(Partition partition, TaskContext task) {
        Slice.Records<T> records;
        try {
            records = ((SlicePartition<T>) partition).slice().read(task);
        } catch (RuntimeException failure) {
            throw failure;
        } catch (Exception failure) {
            throw origin.failure(failure);
        }
        Map<Integer, Slice.Records<?>> open = underWay == null ? new HashMap<>() : underWay;
        open.put(partition.index(), records);
        return new ReportingIterator<>(records, () -> {
            open.remove(partition.index());
            task.report(this, partition.index(), records.range());
        });
    }
}
