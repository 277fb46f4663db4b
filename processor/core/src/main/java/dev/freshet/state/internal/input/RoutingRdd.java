package dev.freshet.state.internal.input;

import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.PairRdd;
import dev.freshet.rdd.Partition;
import dev.freshet.rdd.Partitioner;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.TaskContext;
import dev.freshet.state.internal.row.RowCodec;
import java.io.Serializable;
import java.util.Iterator;
import java.util.Optional;
import java.util.UUID;

/** The map side of a shuffle by a state's keys: runs of rows, each under the number of the partition that it is for. */
public final class RoutingRdd<T, V> extends PairRdd<Integer, KeyedValues<V>> {
    /** Makes rows of one partition of the parent. */
    public interface Source<T, V> extends Serializable {
        void run(Iterator<T> input, RowCodec codec, TaskContext task, RowRouter<V> output);
    }

    private final UUID state;
    private final Partitioner target;
    private final boolean isInPlace;
    private final Source<T, V> source;

    private RoutingRdd(Rdd<T> parent, UUID state, int partitions, Source<T, V> source) {
        super(parent);
        this.state = state;
        this.target = Partitioner.hash(partitions);
        this.isInPlace = parent.partitioner().equals(Optional.of(target));
        this.source = source;
    }

    /** The rows in the partitions of their keys. A parent that is partitioned that way already is not shuffled. */
    public static <T, V> PairRdd<Integer, KeyedValues<V>> shuffle(
            Rdd<T> parent, UUID state, int partitions, Source<T, V> source) {
        RoutingRdd<T, V> routed = new RoutingRdd<>(parent, state, partitions, source);
        return routed.partitionBy(routed.target); // A number is its own hash.
    }

    /** Each pair in the partition of its key, which is packed. Nothing is combined. */
    public static <K, V> PairRdd<Integer, KeyedValues<V>> ofPairs(
            Rdd<Pair<K, V>> pairs, Origin origin, UUID state, int partitions) {
        Source<Pair<K, V>, V> source =
                (input, codec, task, output) -> input.forEachRemaining(new KeyPacker<>(codec, origin, output));
        return shuffle(pairs, state, partitions, source);
    }

    @Override
    public Optional<Partitioner> partitioner() {
        return isInPlace ? Optional.of(target) : Optional.empty();
    }

    @Override
    public Iterator<Pair<Integer, KeyedValues<V>>> compute(Partition partition, TaskContext task) {
        return new PushedIterator<>(task, output -> {
            RowCodec codec = RowCodec.of(state, task);
            int count = target.numPartitions();
            RowRouter<V> router =
                    new RowRouter<>(count, hash -> Math.floorMod(hash, count), codec, task.memoryBudget(), output);
            source.run(task.iterator(this.<T>firstParent(), partition), codec, task, router);
            router.flush();
        });
    }
}
