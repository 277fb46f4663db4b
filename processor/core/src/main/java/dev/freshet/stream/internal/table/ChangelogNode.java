package dev.freshet.stream.internal.table;

import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.Rdd;
import dev.freshet.state.internal.Cell;
import dev.freshet.state.internal.input.KeyedInput;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Node;

/** The table of each key's last value. */
public final class ChangelogNode<K, V> extends RowsNode<K, V, V, V> {
    private record Logic<K, V>() implements RowLogic<K, V, V, V> {
        @Override
        public void onInput(V last, Cell<Object, V, Change<K, V>> cell) {
            store(cell.get(), last, cell);
        }

        @Override
        public V rowOf(V stored) {
            return stored;
        }
    }

    private final Node<Pair<K, V>> input;

    public ChangelogNode(Origin origin, String name, Node<Pair<K, V>> input) {
        super(origin, name, "table", input, new Logic<>());
        this.input = input;
    }

    @Override
    public KeyedInput<Object, V> input(Batch batch) {
        Rdd<Pair<Object, V>> rows = batch.rddOrEmpty(input).map(pair -> Pair.of(requireKey(pair.key()), pair.value()));
        return KeyedInput.reducing(rows, origin, (earlier, later) -> later);
    }
}
