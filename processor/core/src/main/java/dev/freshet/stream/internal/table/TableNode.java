package dev.freshet.stream.internal.table;

import static java.util.Objects.requireNonNull;

import dev.freshet.FreshetException;
import dev.freshet.function.Fn2;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.Rdd;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Node;
import dev.freshet.stream.internal.graph.StateNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * An operator that stores a table's rows, and emits their changes.
 *
 * <p>One that is a function of other tables and starts empty is built in its first batch. Its inputs then visit all their keys, and
 * show it their {@linkplain Change.Part#PRESENT present} rows in place of their changes.
 *
 * @param <K> the key of a row
 * @param <I> a stored key's input of one batch
 * @param <S> what is stored for a key
 * @param <V> a row
 */
public abstract class TableNode<K, I, S, V> extends StateNode<Object, I, S, Change<K, V>> implements Relation<K, V> {
    private final List<TableNode<?, ?, ?, ?>> inputs = new ArrayList<>();
    private final List<TableNode<?, ?, ?, ?>> dependents = new ArrayList<>();

    /** A table of a stream. */
    TableNode(Origin origin, String name, String kind, Node<?> input) {
        super(origin, List.of(input), new Identity(name, kind, Object.class), false);
    }

    /** A function of other tables. */
    TableNode(Origin origin, String name, String kind, List<Relation<?, ?>> tables) {
        super(
                origin,
                tables.stream().<Node<?>>map(Relation::changes).toList(),
                new Identity(name, kind, Object.class),
                false);
        tables.forEach(table -> inputs.add(table.stored()));
        inputs.forEach(input -> input.dependents.add(this));
    }

    @Override
    public final Node<Change<K, V>> changes() {
        return this;
    }

    @Override
    public final TableNode<K, ?, ?, ?> stored() {
        return this;
    }

    @Override
    public abstract @Nullable V answer(Object key, Committed batch) throws Exception;

    @Override
    public final List<StateNode<?, ?, ?, ?>> builtFrom() {
        return List.copyOf(inputs);
    }

    @Override
    public final boolean visitsAll(Batch batch) {
        return dependents.stream().anyMatch(table -> table.state().isBlank());
    }

    @Override
    public final long dueAt(long lastBatchTime) {
        boolean isToBeBuilt = slide() == EACH_BATCH
                && state().isBlank()
                && inputs.stream().anyMatch(input -> input.totals().keys() > 0);
        return isToBeBuilt ? lastBatchTime : super.dueAt(lastBatchTime);
    }

    @Override
    public final SortedSet<String> watermarkSources() {
        return Collections.emptySortedSet(); // A row of any age may change.
    }

    /** What this table is to take from one of its inputs. */
    final <J, W> Rdd<Change<J, W>> changesOf(Relation<J, W> input, Batch batch) {
        Rdd<Change<J, W>> all = batch.rddOrEmpty(input.changes());
        if (state().isBlank()) {
            return all.filter(change -> change.part() == Change.Part.PRESENT)
                    .map(row -> new Change<J, W>(row.key(), null, row.after(), Change.Part.WHOLE));
        }
        return input.stored().visitsAll(batch) ? all.filter(change -> change.part() != Change.Part.PRESENT) : all;
    }

    /** The old rows, each under the key that it belonged to. */
    static <J, W> Rdd<Pair<Object, Change<J, W>>> removals(Rdd<Change<J, W>> changes, Fn2<J, W, ?> keyOf) {
        return changes.filter(change -> change.before() != null)
                .map(change -> Pair.of(keyOf.call(change.key(), requireNonNull(change.before())), change.removal()));
    }

    /** The new rows, each under the key that it belongs to. */
    static <J, W> Rdd<Pair<Object, Change<J, W>>> additions(Rdd<Change<J, W>> changes, Fn2<J, W, ?> keyOf) {
        return changes.filter(change -> change.after() != null)
                .map(change -> Pair.of(keyOf.call(change.key(), requireNonNull(change.after())), change.addition()));
    }

    static <K> K requireKey(@Nullable K key) {
        if (key == null) {
            throw new FreshetException(
                    "A table's row needs a key, but a record has null. Filter such records out first.");
        }
        return key;
    }

    /** What to throw when a row leaves a place that it never came to. */
    static FreshetException neverCame() {
        return new FreshetException(
                "A row leaves a group or a join that it is not in. The functions of a table run again on old rows,"
                        + " and must give the same result each time. If you have changed one, give this operator a new name, which builds it anew.");
    }
}
