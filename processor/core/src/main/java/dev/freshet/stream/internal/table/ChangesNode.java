package dev.freshet.stream.internal.table;

import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.Rdd;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Node;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A table as a stream: each key whose row a batch has changed, once, with its new row or null. */
public final class ChangesNode<K, V> extends Node<Pair<K, @Nullable V>> {
    private final Relation<K, V> table;

    public ChangesNode(Origin origin, Relation<K, V> table) {
        super(table.changes().services, origin, List.of(table.changes()));
        this.table = table;
    }

    @Override
    @SuppressWarnings("NullAway") // A pair may hold null.
    public @Nullable Rdd<Pair<K, @Nullable V>> compute(Batch batch) {
        Rdd<Change<K, V>> all = batch.rddOf(table.changes());
        if (all == null) {
            return null;
        }
        Rdd<Change<K, V>> whole = all.filter(change -> change.part() == Change.Part.WHOLE);
        if (table.splitsChanges()) {
            whole = whole.union(all.filter(change -> change.part() == Change.Part.HALF)
                    .mapToPair(half -> Pair.of(half.key(), half))
                    .reduceByKey(ChangesNode::join)
                    .values());
        }
        return whole.filter(change -> !Objects.deepEquals(change.before(), change.after()))
                .map(change -> Pair.of(change.key(), change.after()));
    }

    private static <K, V> Change<K, V> join(Change<K, V> one, Change<K, V> other) {
        return one.before() != null
                ? new Change<>(one.key(), one.before(), other.after(), Change.Part.WHOLE)
                : new Change<>(one.key(), other.before(), one.after(), Change.Part.WHOLE);
    }
}
