package dev.freshet.stream.internal.table;

import static java.util.Objects.requireNonNull;

import dev.freshet.function.Fn2;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.Rdd;
import dev.freshet.state.internal.Cell;
import dev.freshet.state.internal.input.KeyedInput;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Node;
import dev.freshet.stream.internal.operator.CopiesRdd;
import dev.freshet.stream.internal.operator.RunningReduceNode;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The table of each key's total. A key's input is the total of its values, or a {@link Restart} if a null was among them. */
public final class TotalsNode<K, V> extends RowsNode<K, Object, V, V> {
    /** Removes the total, and begins a new one with the values that followed, if there were any. */
    private record Restart(@Nullable Object total) {}

    /** @param ttl milliseconds, or 0 for none */
    private record Logic<K, V>(Fn2<V, V, V> reduce, long ttl) implements RowLogic<K, Object, V, V> {
        @Override
        @SuppressWarnings("unchecked") // See the class's comment.
        public void onInput(Object input, Cell<Object, V, Change<K, V>> cell) throws Exception {
            V before = cell.get();
            Object total = before != null && cell.timer() > cell.now() ? merge(cell.copy(before), input) : input;
            store(before, (V) (total instanceof Restart restart ? restart.total() : total), cell);
            cell.setTimer(ttl > 0 && cell.exists() ? cell.now() + ttl : NEVER);
        }

        @Override
        public void onTimer(Cell<Object, V, Change<K, V>> cell) {
            store(cell.get(), null, cell);
        }

        @Override
        public V rowOf(V stored) {
            return stored;
        }

        @SuppressWarnings("unchecked") // See the class's comment.
        Object merge(Object earlier, Object later) throws Exception {
            if (later instanceof Restart) {
                return later;
            } else if (earlier instanceof Restart restart) {
                return new Restart(restart.total() == null ? later : merge(restart.total(), later));
            }
            return requireNonNull(reduce.call((V) earlier, (V) later), "the function returned null, not a total");
        }
    }

    private static final String TTL = "ttl=";

    private final Node<Pair<K, V>> input;
    private final Logic<K, V> logic;

    /** @param ttl milliseconds, or 0 for none */
    public TotalsNode(Origin origin, String name, Node<Pair<K, V>> input, Fn2<V, V, V> reduce, long ttl) {
        this(origin, name, input, new Logic<>(reduce, ttl));
    }

    private TotalsNode(Origin origin, String name, Node<Pair<K, V>> input, Logic<K, V> logic) {
        super(origin, name, RunningReduceNode.KIND, input, logic);
        this.input = input;
        this.logic = logic;
    }

    @Override
    public KeyedInput<Object, Object> input(Batch batch) {
        // After a null any value may begin a total, which the function may change.
        Rdd<Pair<Object, Object>> values = new CopiesRdd<>(batch.pairsOf(input), origin)
                .map(pair -> Pair.of(requireKey(pair.key()), pair.value() == null ? new Restart(null) : pair.value()));
        return KeyedInput.reducing(values, origin, logic::merge);
    }

    @Override
    public Optional<String> mode() {
        return logic.ttl() == 0 ? Optional.empty() : Optional.of(TTL + logic.ttl());
    }

    @Override
    public Optional<String> unrecordedMode() {
        return logic.ttl() == 0 ? Optional.empty() : Optional.of(TTL + 0);
    }

    /** A total that had no time to live gets one from now on. The others keep the time of their last input. */
    @Override
    public void adaptToMode(String stored) {
        long was = Long.parseLong(stored.substring(TTL.length()));
        long ttl = logic.ttl();
        long now = services.now();
        moveTimers(timer -> ttl == 0 ? NEVER : (timer == NEVER ? now : timer - was) + ttl);
    }
}
