package dev.freshet.stream.internal.table;

import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.Rdd;
import dev.freshet.state.internal.Match;
import dev.freshet.stream.internal.graph.Node;
import dev.freshet.stream.internal.graph.StateNode;
import org.jspecify.annotations.Nullable;

/** A table, as other operators see it: a stream of changes, and rows that can be looked up. */
public interface Relation<K, V> {
    Node<Change<K, V>> changes();

    /** The operator whose changes these are, or are a function of. */
    TableNode<K, ?, ?, ?> stored();

    /** Whether a key's change may come in {@linkplain Change.Part#HALF halves}. */
    default boolean splitsChanges() {
        return false;
    }

    /** Gives each probe its key's row as the batch leaves it. The batch must have made the RDD of {@link #changes}. */
    <T> Rdd<Match<K, T, V>> lookUp(Rdd<Pair<K, T>> probes, Origin call);

    /** A key's row, for a query. */
    @Nullable
    V answer(Object key, StateNode.Committed batch) throws Exception;
}
