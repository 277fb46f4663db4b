package dev.freshet.rdd;

import dev.freshet.FreshetException;
import dev.freshet.codec.StableHash;
import java.io.Serializable;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * Says which partition holds a key. It must give equal keys the same answer in every JVM. Implement {@code equals}: RDDs
 * with equal partitioners are joined without a shuffle.
 */
public abstract class Partitioner implements Serializable {
    /** For a partitioner of your own. */
    protected Partitioner() {}

    /**
     * Spreads keys by a hash that is the same in every JVM. A null key goes to partition 0.
     *
     * @throws IllegalArgumentException if the number is less than 1
     */
    public static Partitioner hash(int numPartitions) {
        return new HashPartitioner(requirePositive(numPartitions));
    }

    /** Gives each partition a range of keys, of about equal size in a sample of the RDD, which is computed now. */
    public static <K, V> Partitioner range(int numPartitions, Rdd<Pair<K, V>> rdd, Comparator<? super K> order) {
        return RangePartitioner.sample(requirePositive(numPartitions), rdd, order);
    }

    /** At least 1, and always the same. */
    public abstract int numPartitions();

    /** From 0 to {@code numPartitions() - 1}. */
    public abstract int getPartition(@Nullable Object key);

    /** {@link #getPartition}, with the checks that a user's partitioner needs. */
    int route(@Nullable Object key) {
        StableHash.of(key); // Refuses keys that could not be grouped, wherever they are sent.
        int partition = getPartition(key);
        if (partition < 0 || partition >= numPartitions()) {
            throw new FreshetException(getClass().getName() + " chose partition " + partition
                    + ", but must choose from 0 to " + (numPartitions() - 1) + ".");
        }
        return partition;
    }

    /** The partitioner with the most partitions among those that the RDDs have, else a hash into the default number. */
    static Partitioner defaultFor(Rdd<?> first, Rdd<?> second) {
        Partitioner a = first.partitioner().orElse(null);
        Partitioner b = second.partitioner().orElse(null);
        if (a != null && (b == null || a.numPartitions() >= b.numPartitions())) {
            return a;
        }
        return b != null ? b : hash(first.context().defaultParallelism());
    }

    static int requirePositive(int numPartitions) {
        if (numPartitions < 1) {
            throw new IllegalArgumentException(
                    "The number of partitions is " + numPartitions + ", but must be at least 1.");
        }
        return numPartitions;
    }
}
