package dev.freshet.stream.internal.table;

import dev.freshet.function.Fn2;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.Rdd;
import dev.freshet.state.internal.Match;
import dev.freshet.state.internal.StateLogic;
import dev.freshet.state.internal.input.KeyedInput;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Node;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table whose state has its rows under their own keys. */
public abstract class RowsNode<K, I, S, V> extends TableNode<K, I, S, V> {
    private final RowLogic<K, I, S, V> logic;

    RowsNode(Origin origin, String name, String kind, Node<?> input, RowLogic<K, I, S, V> logic) {
        super(origin, name, kind, input);
        this.logic = logic;
    }

    RowsNode(Origin origin, String name, String kind, Relation<?, ?> input, RowLogic<K, I, S, V> logic) {
        super(origin, name, kind, List.of(input));
        this.logic = logic;
    }

    @Override
    public final StateLogic<Object, I, S, Change<K, V>> logic(Batch batch) {
        return logic;
    }

    @Override
    public final <T> Rdd<Match<K, T, V>> lookUp(Rdd<Pair<K, T>> probes, Origin call) {
        RowLogic<K, I, S, V> rows = logic; // The function goes to tasks, and must not hold this node.
        return View.<K, T, S, V>mapFound(state().lookUp(probes, call), (key, stored) -> rows.rowOf(stored));
    }

    @Override
    @SuppressWarnings("unchecked") // The logic has stored it.
    public final @Nullable V answer(Object key, Committed batch) {
        S stored = (S) batch.storedIn(this, key);
        return stored == null ? null : logic.rowOf(stored);
    }

    /** The rows that leave each group, and then those that come to it. A row with a null group is in none. */
    final <J, W> KeyedInput<Object, Iterable<Change<J, W>>> regroup(
            Relation<J, W> input, Fn2<J, W, ?> groupOf, Batch batch) {
        Rdd<Change<J, W>> changes = changesOf(input, batch);
        return KeyedInput.streaming(
                removals(changes, groupOf).union(additions(changes, groupOf)).filter(pair -> pair.key() != null),
                origin);
    }
}
