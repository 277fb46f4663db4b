package dev.freshet.stream;

import static java.util.Objects.requireNonNull;

import dev.freshet.function.Fn;
import dev.freshet.function.Fn2;
import dev.freshet.rdd.Joined;
import dev.freshet.rdd.Origin;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.table.ChangesNode;
import dev.freshet.stream.internal.table.JoinNode;
import dev.freshet.stream.internal.table.Pairing;
import dev.freshet.stream.internal.table.Relation;
import dev.freshet.stream.internal.table.View;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Rows by key that change over time. After every batch a table equals its query on all input so far. A batch changes a key at
 * most once, and costs as much as it changes. Neither keys nor rows are null.
 *
 * <p>Operators that store rows take a name. The others store nothing, so their functions run again on old rows. A function must
 * give the same result each time, and leave the row as it is. After you change one, rename the next operator that has a name: an operator
 * with a new name is built from the present rows of its inputs, and emits all its rows.
 */
public final class Table<K, V> {
    private final Graph graph;
    final Relation<K, V> relation;

    Table(Graph graph, Relation<K, V> relation) {
        graph.add(relation.changes());
        this.graph = graph;
        this.relation = relation;
    }

    /** The rows to keep. A row that no longer passes is deleted. */
    @SuppressWarnings("NullAway") // A view's function may give null.
    public Table<K, V> filter(Fn2<? super K, ? super V, Boolean> keep) {
        return new Table<>(
                graph,
                new View<K, V, V>(Origin.capture("filter"), relation, (key, row) -> keep.call(key, row) ? row : null));
    }

    /** The function must not return null. */
    public <U> Table<K, U> mapValues(Fn<? super V, ? extends U> function) {
        return new Table<>(
                graph,
                new View<K, V, U>(
                        Origin.capture("mapValues"),
                        relation,
                        (key, row) -> requireNonNull(
                                function.call(row), "the function returned null. To leave a row out, use filter")));
    }

    /** Puts each row in a group, or in none if the function gives null. */
    public <G> GroupedTable<G, K, V> groupBy(Fn2<? super K, ? super V, ? extends @Nullable G> group) {
        return new GroupedTable<>(graph, relation, (key, row) -> group.call(key, row));
    }

    /** Joins the rows that have the same key. */
    public <W> Table<K, Joined<V, W>> join(String name, Table<K, W> other) {
        return new Table<>(
                graph, JoinNode.byKey(Origin.capture("join"), name, relation, other.relation, Pairing.inner()));
    }

    /** Joins each row with the row of the other table that it refers to. A null foreign key matches nothing. */
    public <F, W> Table<K, Joined<V, W>> join(
            String name, Table<F, W> other, Fn<? super V, ? extends @Nullable F> foreignKey) {
        return new Table<>(
                graph,
                JoinNode.byForeignKey(
                        Origin.capture("join"), name, relation, other.relation, foreignKey, Pairing.inner()));
    }

    /** A {@link #join(String, Table)} that keeps this table's rows that have no match. */
    public <W> Table<K, Joined<V, Optional<W>>> leftOuterJoin(String name, Table<K, W> other) {
        return new Table<>(
                graph,
                JoinNode.byKey(Origin.capture("leftOuterJoin"), name, relation, other.relation, Pairing.leftOuter()));
    }

    /** A {@link #join(String, Table, Fn)} that keeps this table's rows that have no match, or a null foreign key. */
    public <F, W> Table<K, Joined<V, Optional<W>>> leftOuterJoin(
            String name, Table<F, W> other, Fn<? super V, ? extends @Nullable F> foreignKey) {
        return new Table<>(
                graph,
                JoinNode.byForeignKey(
                        Origin.capture("leftOuterJoin"),
                        name,
                        relation,
                        other.relation,
                        foreignKey,
                        Pairing.leftOuter()));
    }

    /** Each key that a batch has changed, with its new row, or with null if it is deleted. A row that ends equal to how it began is left out. */
    public PairDStream<K, @Nullable V> changes() {
        return new PairDStream<>(graph, new ChangesNode<>(Origin.capture("changes"), relation));
    }
}
