package dev.freshet.stream.internal.table;

import static java.util.Objects.requireNonNull;

import dev.freshet.function.Fn0;
import dev.freshet.function.Fn2;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.state.internal.Cell;
import dev.freshet.state.internal.input.KeyedInput;
import dev.freshet.stream.internal.graph.Batch;

/** The table of each group's aggregate. A group stores how many rows it has, and its aggregate. */
public final class AggregateNode<G, K, V, A> extends RowsNode<G, Iterable<Change<K, V>>, Pair<Long, A>, A> {
    /** The job's functions. */
    public record Logic<G, K, V, A>(Fn0<A> zero, Fn2<A, V, A> add, Fn2<A, V, A> subtract)
            implements RowLogic<G, Iterable<Change<K, V>>, Pair<Long, A>, A> {
        @Override
        public void onInput(Iterable<Change<K, V>> changes, Cell<Object, Pair<Long, A>, Change<G, A>> cell)
                throws Exception {
            Pair<Long, A> stored = cell.get();
            long rows = stored == null ? 0 : stored.key();
            // The functions may change the aggregate in place, and the old one is still to be emitted.
            A aggregate = stored == null ? null : cell.copy(stored.value());
            for (Change<K, V> change : changes) {
                if (change.after() != null) {
                    aggregate =
                            add.call(rows++ == 0 ? cell.copy(zero.call()) : requireNonNull(aggregate), change.after());
                } else if (rows-- == 0) {
                    throw neverCame();
                } else {
                    aggregate = subtract.call(requireNonNull(aggregate), requireNonNull(change.before()));
                }
                requireNonNull(aggregate, "the function returned null, not an aggregate");
            }
            store(
                    stored == null ? null : stored.value(),
                    rows == 0 ? null : Pair.of(rows, requireNonNull(aggregate)),
                    cell);
        }

        @Override
        public A rowOf(Pair<Long, A> stored) {
            return stored.value();
        }
    }

    private final Relation<K, V> input;
    private final Fn2<K, V, ?> groupOf;

    public AggregateNode(
            Origin origin, String name, Relation<K, V> input, Fn2<K, V, ?> groupOf, Logic<G, K, V, A> logic) {
        super(origin, name, "aggregate", input, logic);
        this.input = input;
        this.groupOf = groupOf;
    }

    @Override
    public KeyedInput<Object, Iterable<Change<K, V>>> input(Batch batch) {
        return regroup(input, groupOf, batch);
    }
}
