package dev.freshet.stream.internal.graph;

import dev.freshet.FreshetException;
import dev.freshet.function.Fn;
import dev.freshet.function.TimeFn;
import dev.freshet.metrics.Counter;
import dev.freshet.rdd.Iterators;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.Partition;
import dev.freshet.rdd.Partitioner;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.ReportingRdd;
import dev.freshet.rdd.TaskContext;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Passes on either the late records of a stream or the others. A record is late if it is before the last batch's
 * watermark, and not this one's: what an operator upstream closes in this batch is then still on time.
 */
public final class LatenessNode<T extends @Nullable Object> extends ReportingNode<T, Long> {
    /** A partition that is read to its end reports how many of its records were late. */
    private static final class LatenessRdd<T extends @Nullable Object> extends ReportingRdd<T, Long> {
        private final TimeFn<? super T> time;
        private final long watermark;
        private final boolean passesLate;
        private final @Nullable Partitioner partitioner;

        LatenessRdd(Rdd<T> parent, TimeFn<? super T> time, long watermark, boolean passesLate) {
            super(parent);
            this.time = time;
            this.watermark = watermark;
            this.passesLate = passesLate;
            this.partitioner = parent.partitioner().orElse(null);
        }

        @Override
        public Optional<Partitioner> partitioner() {
            return Optional.ofNullable(partitioner);
        }

        @Override
        public Iterator<T> compute(Partition partition, TaskContext task) {
            long[] late = {0};
            Fn<T, Boolean> passes = record -> {
                long millis = time.millis(record);
                if (millis < watermark) {
                    late[0]++;
                    return passesLate;
                }
                if (millis > Times.MAX_TIME || millis < -Times.MAX_TIME) {
                    throw new FreshetException("The event time " + millis
                            + " is out of range. Give epoch milliseconds, and filter out records that have none.");
                }
                return !passesLate;
            };
            Iterator<T> records = Iterators.filter(task.iterator(this.<T>firstParent(), partition), passes, origin());
            return new ReportingIterator<>(records, () -> task.report(this, partition.index(), late[0]));
        }
    }

    private final Node<T> input;
    private final TimeFn<? super T> time;
    private final String key;

    /** Null in the node that passes late records on. */
    private final @Nullable Counter dropped;

    private LatenessNode(Origin origin, Node<T> input, TimeFn<? super T> time, String key, @Nullable String operator) {
        super(input.services, origin, List.of(input));
        Watermarks.require(input, origin);
        this.input = input;
        this.time = time;
        this.key = key;
        this.dropped = operator == null
                ? null
                : services.metrics()
                        .counter(
                                "freshet_records_late_total",
                                "Records that an operator dropped because they were behind the watermark.",
                                Map.of("operator", operator));
    }

    public static <T> Node<T> late(Origin origin, Node<T> input, TimeFn<? super T> time) {
        return new LatenessNode<>(origin, input, time, Watermarks.keyOf(input), null);
    }

    /** The only input of an operator. It goes by the operator's own watermark, which no upgrade sets back. */
    public static <K, V> Node<Pair<K, V>> onTime(
            Origin origin, String operator, Node<Pair<K, V>> input, TimeFn<V> time) {
        return new LatenessNode<>(
                origin, input, pair -> time.millis(pair.value()), Watermarks.keyOfState(operator), operator);
    }

    /** One input of a join. It goes by its own watermark, as {@link #late} does, and not by the slower side's. */
    public static <T> Node<T> onTimeSide(Origin origin, String operator, Node<T> input, TimeFn<? super T> time) {
        return new LatenessNode<>(origin, input, time, Watermarks.keyOf(input), operator);
    }

    @Override
    public ReportingRdd<T, Long> compute(Batch batch) {
        return new LatenessRdd<>(batch.rddOrEmpty(input), time, batch.lastWatermark(this), dropped == null);
    }

    /** Not called for a batch that is replayed. */
    void countDropped(Batch batch) {
        if (dropped != null) {
            dropped.add(
                    batch.reportsOf(this).stream().mapToLong(Long::longValue).sum());
        }
    }

    @Override
    public String watermarkKey() {
        return key;
    }
}
