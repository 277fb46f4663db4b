package dev.freshet.stream.internal.operator;

import dev.freshet.function.Fn2;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.state.internal.Cell;
import dev.freshet.state.internal.StateLogic;
import dev.freshet.state.internal.input.KeyedInput;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Node;
import dev.freshet.stream.internal.graph.StateNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps one total per key, and emits those that a batch changed. */
public final class RunningReduceNode<K extends @Nullable Object, V> extends StateNode<K, V, V, Pair<K, V>> {
    private record Logic<K extends @Nullable Object, V>(Fn2<V, V, V> reduce)
            implements StateLogic<K, V, V, Pair<K, V>> {
        @Override
        public void onInput(V input, Cell<K, V, Pair<K, V>> cell) throws Exception {
            V before = cell.get();
            cell.set(before == null ? input : reduce.call(before, input));
        }

        @Override
        public boolean emitsChanges() {
            return true;
        }
    }

    /** {@code reduceToTable} has this kind too, so that each can take over the other's totals. */
    public static final String KIND = "runningReduce";

    private final Node<Pair<K, V>> input;
    private final Fn2<V, V, V> reduce;

    public RunningReduceNode(Origin origin, String name, Node<Pair<K, V>> input, Fn2<V, V, V> reduce) {
        super(origin, List.of(input), new Identity(name, KIND, Object.class), false);
        this.input = input;
        this.reduce = reduce;
    }

    /** The totals of a {@code reduceToTable} with a time to live lose their timers. */
    @Override
    public void adaptToMode(String stored) {
        moveTimers(timer -> NEVER);
    }

    @Override
    public @Nullable Object answer(Object key, Committed batch) {
        return batch.storedIn(this, key);
    }

    @Override
    public KeyedInput<K, V> input(Batch batch) {
        return KeyedInput.reducing(batch.rddOrEmpty(input), origin, reduce);
    }

    @Override
    public StateLogic<K, V, V, Pair<K, V>> logic(Batch batch) {
        return new Logic<>(reduce);
    }
}
