package dev.freshet.stream.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.freshet.function.Fn2;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.PairRdd;
import dev.freshet.state.internal.Cell;
import dev.freshet.state.internal.StateLogic;
import dev.freshet.state.internal.input.KeyedInput;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Node;
import dev.freshet.stream.internal.graph.StateNode;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** Calls the job's function for every key in every batch, and emits the whole state. */
public final class UpdateStateNode<K extends @Nullable Object, V extends @Nullable Object, S>
        extends StateNode<K, List<V>, S, Pair<K, S>> {
    private record Logic<K, V, S>(Fn2<List<V>, Optional<S>, Optional<S>> update)
            implements StateLogic<K, List<V>, S, Pair<K, S>> {
        @Override
        public void onInput(List<V> values, Cell<K, S, Pair<K, S>> cell) throws Exception {

            Optional<S> after = requireNonNull(
                    update.call(values, Optional.ofNullable(cell.get())),
                    "the function returned null, not an Optional");
            if (after.isEmpty()) {
                cell.remove();
                return;
            }
            cell.set(after.get());
            cell.emit(Pair.of(cell.key(), after.get()));
        }

        @Override
        public void onVisit(Cell<K, S, Pair<K, S>> cell) throws Exception {
            if (!cell.hasInput()) {
                onInput(List.of(), cell);
            }
        }
    }

    private final Node<Pair<K, V>> input;
    private final Logic<K, V, S> logic;
    private final @Nullable PairRdd<K, S> initial;

    public UpdateStateNode(
            Origin origin,
            String name,
            Node<Pair<K, V>> input,
            Fn2<List<V>, Optional<S>, Optional<S>> update,
            @Nullable PairRdd<K, S> initial) {
        super(origin, List.of(input), new Identity(name, "updateStateByKey", Object.class), false);
        if (initial != null) {
            services.context().requireOwn(initial);
        }
        this.input = input;
        this.logic = new Logic<>(update);
        this.initial = initial;
    }

    @Override
    public void seed() {
        if (initial != null) {
            seed(initial, (state, cell) -> cell.set(state));
        }
    }

    @Override
    public @Nullable Object answer(Object key, Committed batch) {
        return batch.storedIn(this, key);
    }

    @Override
    public KeyedInput<K, List<V>> input(Batch batch) {
        return KeyedInput.grouping(batch.rddOrEmpty(input), origin);
    }

    @Override
    public StateLogic<K, List<V>, S, Pair<K, S>> logic(Batch batch) {
        return logic;
    }

    @Override
    public boolean visitsAll(Batch batch) {
        return true;
    }

    @Override
    public boolean ticks() {
        return true;
    }

    @Override
    public SortedSet<String> watermarkSources() {
        return Collections.emptySortedSet(); // It emits old state again, so no watermark holds for its output.
    }
}
