package dev.freshet.stream.internal.table;

import static java.util.Objects.requireNonNull;

import dev.freshet.function.Fn;
import dev.freshet.function.Fn2;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.state.internal.Cell;
import dev.freshet.state.internal.input.KeyedInput;
import dev.freshet.state.internal.row.SortKey;
import dev.freshet.stream.internal.graph.Batch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** The table of each group's first rows. A group stores that list, and all its rows in their order, so that the next can move up. */
public final class RankingNode<G, K, V>
        extends RowsNode<G, Iterable<Change<K, V>>, List<Pair<K, V>>, List<Pair<K, V>>> {
    /** The job's arguments. */
    public record Logic<G, K, V>(int length, Fn<? super V, ?> rank, boolean greatestFirst)
            implements RowLogic<G, Iterable<Change<K, V>>, List<Pair<K, V>>, List<Pair<K, V>>> {
        @Override
        public void onInput(
                Iterable<Change<K, V>> changes, Cell<Object, List<Pair<K, V>>, Change<G, List<Pair<K, V>>>> cell)
                throws Exception {
            Members<K, V> members = new Members<>(cell);
            for (Change<K, V> change : changes) {
                V row = requireNonNull(change.after() != null ? change.after() : change.before());
                byte[] place = SortKey.ofRank(rank.call(row), greatestFirst, change.key(), cell.codec());
                if (change.after() != null) {
                    members.add(place, change.key(), row);
                } else {
                    members.remove(place, change.key());
                }
            }
            List<Pair<K, V>> first = new ArrayList<>();
            for (Iterator<Pair<K, V>> all = members.iterator(); first.size() < length && all.hasNext(); ) {
                first.add(all.next());
            }
            cell.setTimer(NEVER);
            store(cell.get(), first.isEmpty() ? null : Collections.unmodifiableList(first), cell);
        }

        /** The length has changed. */
        @Override
        public void onTimer(Cell<Object, List<Pair<K, V>>, Change<G, List<Pair<K, V>>>> cell) throws Exception {
            onInput(List.of(), cell);
        }

        @Override
        public List<Pair<K, V>> rowOf(List<Pair<K, V>> stored) {
            return stored;
        }
    }

    private final Relation<K, V> input;
    private final Fn2<K, V, ?> groupOf;
    private final int length;

    public RankingNode(Origin origin, String name, Relation<K, V> input, Fn2<K, V, ?> groupOf, Logic<G, K, V> logic) {
        super(origin, name, logic.greatestFirst() ? "top" : "bottom", input, logic);
        if (logic.length() < 1) {
            throw origin.misuse("is asked for " + logic.length() + " rows. Give at least 1.");
        }
        this.input = input;
        this.groupOf = groupOf;
        this.length = logic.length();
    }

    @Override
    public KeyedInput<Object, Iterable<Change<K, V>>> input(Batch batch) {
        return regroup(input, groupOf, batch);
    }

    @Override
    public Optional<String> mode() {
        return Optional.of("rows=" + length);
    }

    /** The lists change in the next batch, so that sinks and other tables hear of it. */
    @Override
    public void adaptToMode(String stored) {
        wakeAllKeys();
    }
}
