package dev.freshet.rdd;

import static java.util.Objects.requireNonNull;

import dev.freshet.Internal;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Each partition of the child reads, from every partition of the parent, the pairs whose keys the partitioner gives it.
 *
 * @param <C> the values that cross the shuffle: the parent's own, or what they were combined into before it
 */
public final class ShuffleDependency<K, V, C> extends Dependency<Pair<K, V>> {
    // A task that reads a shuffle needs nothing before it, so a serialized lineage ends here.
    private final transient @Nullable Rdd<Pair<K, V>> rdd;
    private final long id = Rdd.nextId();
    private final Partitioner partitioner;
    private final @Nullable Aggregator<V, C> combiner;
    private final @Nullable Origin origin = ThreadScope.current().origin();
    private boolean shared;

    ShuffleDependency(Rdd<Pair<K, V>> rdd, Partitioner partitioner, @Nullable Aggregator<V, C> combiner) {
        Partitioner.requirePositive(partitioner.numPartitions());
        this.rdd = rdd;
        this.partitioner = partitioner;
        this.combiner = combiner;
    }

    /** A shuffle of the parent's pairs as they are. {@link TaskContext#shuffle} reads it. */
    public static <K, V> ShuffleDependency<K, V, V> of(Rdd<Pair<K, V>> rdd, Partitioner partitioner) {
        return new ShuffleDependency<>(rdd, partitioner, null);
    }

    /** The parent. Call it only on the driver: a serialized copy has none, and throws. */
    @Override
    public Rdd<Pair<K, V>> rdd() {
        return requireNonNull(rdd, "The parent of a shuffle is known only where the shuffle was made.");
    }

    @Internal
    public long shuffleId() {
        return id;
    }

    /** What deals the keys to the partitions after the shuffle. */
    public Partitioner partitioner() {
        return partitioner;
    }

    /** The map side: hands each record made of one parent partition to the engine, with the partition that it is for. */
    @Internal
    @SuppressWarnings("unchecked") // With no combiner, C is V.
    public void write(Iterator<Pair<K, V>> input, TaskContext task, ObjIntConsumer<Pair<K, C>> output) {
        if (origin != null) {
            origin.takeTurn(task);
        }
        Consumer<Pair<K, C>> route = pair -> output.accept(pair, partitioner.route(pair.key()));
        if (combiner != null) {
            combiner.combinePartly(input, task, route);
        } else {
            input.forEachRemaining(pair -> route.accept((Pair<K, C>) pair));
        }
    }

    /** Marks a shuffle that a persisted RDD keeps for its joins, so that it outlives the batch that first needed it. */
    void share() {
        shared = true;
    }

    boolean isShared() {
        return shared;
    }
}
