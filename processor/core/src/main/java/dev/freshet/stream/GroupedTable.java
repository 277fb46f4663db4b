package dev.freshet.stream;

import dev.freshet.function.Fn;
import dev.freshet.function.Fn0;
import dev.freshet.function.Fn2;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.table.AggregateNode;
import dev.freshet.stream.internal.table.RankingNode;
import dev.freshet.stream.internal.table.Relation;
import java.util.List;

/**
 * A table's rows in groups, from {@link Table#groupBy}. Each method gives a table with a row for each group, which follows
 * updates and deletes. A group that loses its last row is deleted.
 *
 * @param <G> the key of a group
 */
public final class GroupedTable<G, K, V> {
    private final Graph graph;
    private final Relation<K, V> rows;
    private final Fn2<K, V, ?> group;

    GroupedTable(Graph graph, Relation<K, V> rows, Fn2<K, V, ?> group) {
        this.graph = graph;
        this.rows = rows;
        this.group = group;
    }

    /**
     * Folds each group's rows. In a batch, a group's old rows are subtracted before its new ones are added. Both functions may change
     * and return their first argument, but not return null. For a least or greatest value, use {@link #bottom} or {@link #top}.
     */
    public <A> Table<G, A> aggregate(String name, Fn0<A> zero, Fn2<A, V, A> add, Fn2<A, V, A> subtract) {
        return new Table<>(
                graph,
                new AggregateNode<G, K, V, A>(
                        Origin.capture("aggregate"),
                        name,
                        rows,
                        group,
                        new AggregateNode.Logic<>(zero, add, subtract)));
    }

    /**
     * Each group's {@code n} rows with the greatest sort keys, the greatest first. Of rows with equal sort keys, the one with the
     * lesser key comes first. It stores every row of the group.
     *
     * @param sortKey gives a number, a string, a time, a UUID, or a record of these, and always of one class
     */
    public Table<G, List<Pair<K, V>>> top(String name, int n, Fn<? super V, ?> sortKey) {
        return ranking(Origin.capture("top"), name, new RankingNode.Logic<>(n, sortKey, true));
    }

    /** Like {@link #top}, for the least sort keys, the least first. */
    public Table<G, List<Pair<K, V>>> bottom(String name, int n, Fn<? super V, ?> sortKey) {
        return ranking(Origin.capture("bottom"), name, new RankingNode.Logic<>(n, sortKey, false));
    }

    private Table<G, List<Pair<K, V>>> ranking(Origin origin, String name, RankingNode.Logic<G, K, V> logic) {
        return new Table<>(graph, new RankingNode<>(origin, name, rows, group, logic));
    }
}
