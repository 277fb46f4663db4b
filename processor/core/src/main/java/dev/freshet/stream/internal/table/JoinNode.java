package dev.freshet.stream.internal.table;

import dev.freshet.function.Fn;
import dev.freshet.function.Fn2;
import dev.freshet.rdd.Joined;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.Rdd;
import dev.freshet.state.internal.Cell;
import dev.freshet.state.internal.Match;
import dev.freshet.state.internal.StateLogic;
import dev.freshet.state.internal.input.KeyedInput;
import dev.freshet.state.internal.row.SortKey;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.StateNode;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Joins two tables. Its state is by the right table's key: that row, if there is one, and the left rows that refer to it. The
 * joined rows are not stored, so a change to a row that many refer to rewrites none of them. A join by key is one in which each
 * left row refers to its own key.
 *
 * @param <F> the right table's key
 * @param <R> see {@link Pairing}
 */
public final class JoinNode<K, V, F, W, R> extends TableNode<K, Iterable<Object>, Optional<W>, Joined<V, R>> {
    /** The right table's new row, or null. Every other input is the {@link Change} of a left row. */
    private record Right(@Nullable Object row) {}

    private record Logic<K, V, W, R>(Pairing<W, R> pairing)
            implements StateLogic<Object, Iterable<Object>, Optional<W>, Change<K, Joined<V, R>>> {
        /** Left rows leave, the right row changes, and left rows come. So only those that stay hear of its change. */
        @Override
        @SuppressWarnings("unchecked") // See Right.
        public void onInput(Iterable<Object> input, Cell<Object, Optional<W>, Change<K, Joined<V, R>>> cell) {
            Members<K, V> referrers = new Members<>(cell);
            W right = rightIn(cell);
            Right next = null;
            for (Object arrival : input) {
                if (arrival instanceof Right half) {
                    next = next == null || half.row() != null ? half : next;
                    continue;
                }
                Change<K, V> left = (Change<K, V>) arrival;
                byte[] place = SortKey.ofRow(left.key(), cell.codec());
                if (left.after() == null) {
                    emit(left.key(), pairing.join(referrers.remove(place, left.key()), right), null, left.part(), cell);
                    continue;
                }
                right = next == null ? right : replace(right, (W) next.row(), cell);
                next = null;
                referrers.add(place, left.key(), left.after());
                emit(left.key(), null, pairing.join(left.after(), right), left.part(), cell);
            }
            right = next == null ? right : replace(right, (W) next.row(), cell);
            if (right == null && cell.hasElements()) {
                cell.set(Optional.empty());
            } else if (right == null) {
                cell.remove();
            }
        }

        private @Nullable W replace(
                @Nullable W before, @Nullable W after, Cell<Object, Optional<W>, Change<K, Joined<V, R>>> cell) {
            cell.set(Optional.ofNullable(after));
            if (cell.isChanged()) {
                for (Pair<K, V> left : new Members<K, V>(cell)) {
                    emit(
                            left.key(),
                            pairing.join(left.value(), before),
                            pairing.join(left.value(), after),
                            Change.Part.WHOLE,
                            cell);
                }
            }
            return after;
        }

        @Override
        public void onVisit(Cell<Object, Optional<W>, Change<K, Joined<V, R>>> cell) {
            W right = rightIn(cell);
            for (Pair<K, V> left : new Members<K, V>(cell)) {
                emit(left.key(), null, pairing.join(left.value(), right), Change.Part.PRESENT, cell);
            }
        }

        private @Nullable W rightIn(Cell<Object, Optional<W>, ?> cell) {
            Optional<W> stored = cell.get();
            return stored == null ? null : stored.orElse(null);
        }

        private void emit(
                K key,
                @Nullable Joined<V, R> before,
                @Nullable Joined<V, R> after,
                Change.Part part,
                Cell<?, ?, Change<K, Joined<V, R>>> cell) {
            if (before != null || after != null) {
                cell.emit(new Change<>(key, before, after, part));
            }
        }
    }

    private final Relation<K, V> left;
    private final Relation<F, W> right;
    private final Fn2<K, V, F> foreignKey;
    private final Pairing<W, R> pairing;

    private JoinNode(
            Origin origin,
            String name,
            String by,
            Relation<K, V> left,
            Relation<F, W> right,
            Fn2<K, V, F> foreignKey,
            Pairing<W, R> pairing) {
        super(origin, name, (pairing.isOuter() ? "leftOuterJoin(" : "join(") + by + ")", List.of(left, right));
        this.left = left;
        this.right = right;
        this.foreignKey = foreignKey;
        this.pairing = pairing;
    }

    public static <K, V, W, R> JoinNode<K, V, K, W, R> byKey(
            Origin origin, String name, Relation<K, V> left, Relation<K, W> right, Pairing<W, R> pairing) {
        return new JoinNode<>(origin, name, "key", left, right, (key, row) -> key, pairing);
    }

    /** The function may give null, which no row has for its key. */
    public static <K, V, F, W, R> JoinNode<K, V, F, W, R> byForeignKey(
            Origin origin,
            String name,
            Relation<K, V> left,
            Relation<F, W> right,
            Fn<? super V, ? extends F> foreignKey,
            Pairing<W, R> pairing) {
        return new JoinNode<>(origin, name, "foreignKey", left, right, (key, row) -> foreignKey.call(row), pairing);
    }

    @Override
    public KeyedInput<Object, Iterable<Object>> input(Batch batch) {
        Rdd<Change<K, V>> lefts = changesOf(left, batch);
        Rdd<Pair<Object, Object>> rights =
                changesOf(right, batch).map(change -> Pair.of(change.key(), new Right(change.after())));
        return KeyedInput.streaming(
                arrivals(removals(lefts, foreignKey)).union(rights).union(arrivals(additions(lefts, foreignKey))),
                origin);
    }

    @SuppressWarnings("unchecked") // It is only read.
    private Rdd<Pair<Object, Object>> arrivals(Rdd<Pair<Object, Change<K, V>>> changes) {
        return (Rdd<Pair<Object, Object>>) (Rdd<?>) pairing.candidates(changes);
    }

    @Override
    public StateLogic<Object, Iterable<Object>, Optional<W>, Change<K, Joined<V, R>>> logic(Batch batch) {
        return new Logic<>(pairing);
    }

    @Override
    @SuppressWarnings("unchecked") // It has found a row.
    public @Nullable Joined<V, R> answer(Object key, Committed batch) throws Exception {
        V row = left.answer(key, batch);
        F referred = row == null ? null : foreignKey.call((K) key, row);
        return row == null ? null : pairing.join(row, referred == null ? null : right.answer(referred, batch));
    }

    @Override
    public StateNode<?, ?, ?, ?> keyedLike() {
        return left.stored().keyedLike();
    }

    @Override
    public boolean splitsChanges() {
        return true;
    }

    @Override
    @SuppressWarnings("NullAway") // A probe with no left row asks for the null key, which no row has.
    public <T> Rdd<Match<K, T, Joined<V, R>>> lookUp(Rdd<Pair<K, T>> probes, Origin call) {
        // The functions go to tasks, and must not hold this node.
        Fn2<K, V, F> keyOf = foreignKey;
        Pairing<W, R> pairs = pairing;
        Rdd<Pair<F, Match<K, T, V>>> lefts = left.lookUp(probes, call)
                .map(match -> Pair.of(match.found() == null ? null : keyOf.call(match.key(), match.found()), match));
        return right.lookUp(lefts, call).map(second -> {
            Match<K, T, V> first = second.probe();
            return new Match<K, T, Joined<V, R>>(
                    first.key(),
                    first.probe(),
                    first.found() == null ? null : pairs.join(first.found(), second.found()));
        });
    }
}
