package dev.freshet.stream.internal.operator;

import dev.freshet.rdd.Iterators;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.PairRdd;
import dev.freshet.rdd.Partition;
import dev.freshet.rdd.TaskContext;
import java.util.Iterator;

/** Its parent's pairs, each with a value of its own, which the job's functions may then keep parts of. */
public final class CopiesRdd<K, V> extends PairRdd<K, V> {
    private final Origin origin;

    public CopiesRdd(PairRdd<K, V> parent, Origin origin) {
        super(parent);
        this.origin = origin;
    }

    @Override
    public Iterator<Pair<K, V>> compute(Partition partition, TaskContext task) {
        return Iterators.map(
                task.iterator(this.<Pair<K, V>>firstParent(), partition),
                pair -> Pair.of(pair.key(), task.codec().copy(pair.value())),
                origin);
    }
}
