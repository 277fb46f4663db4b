package dev.freshet.stream.internal.graph;

import static java.util.Objects.requireNonNull;

import dev.freshet.FreshetException;
import dev.freshet.checkpoint.DataFiles;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.function.Fn;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.PairRdd;
import dev.freshet.rdd.Rdd;
import dev.freshet.state.MapSpec;
import dev.freshet.state.internal.Cell;
import dev.freshet.state.internal.KeyedState;
import dev.freshet.state.internal.StateLogic;
import dev.freshet.state.internal.StateStep;
import dev.freshet.state.internal.Totals;
import dev.freshet.state.internal.input.KeyedInput;
import dev.freshet.stream.internal.environment.Failures;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A stateful operator. A subclass says how a batch's input is combined per key and what is done with each key; snapshots,
 * recovery and rescaling are the same for all.
 *
 * @param <V> a key's input of one batch
 * @param <S> what is stored for a key
 */
public abstract class StateNode<K extends @Nullable Object, V extends @Nullable Object, S, R extends @Nullable Object>
        extends Node<R> {
    /**
     * What the checkpoint knows an operator by.
     *
     * @param kind the operator, with the arguments that give stored state its meaning; a change needs the user's decision
     * @param valueType the class that the job declared for its state, or Object
     */
    public record Identity(String name, String kind, Class<?> valueType) {}

    /** Gives each key's timer another time, and fires none. */
    private record MoveTimers<K, V, S, R>(Fn<Long, Long> move) implements StateLogic<K, V, S, R> {

        @Override
        public void onInput(V input, Cell<K, S, R> cell) {}

        @Override
        public void onTimer(Cell<K, S, R> cell) {
            cell.setTimer(cell.firedTimer());
        }

        @Override
        public void onVisit(Cell<K, S, R> cell) throws Exception {
            cell.setTimer(move.call(cell.timer()));
        }
    }

    /** Reads what is stored for a key, in any state of the job, as one committed batch has left it. */
    public interface Committed {
        @Nullable
        Object storedIn(StateNode<?, ?, ?, ?> state, Object key);
    }

    /** A timer that any watermark fires. */
    public static final long AT_ONCE = Watermarks.NONE + 1;

    public final Identity identity;
    private final boolean eventTime;
    private volatile @Nullable KeyedState<R> state;

    /** With event time, timers follow the input's watermark; otherwise the time of batches. */
    protected StateNode(Origin origin, List<Node<?>> parents, Identity identity, boolean eventTime) {
        super(parents.get(0).services, origin, parents);
        this.identity = identity;
        this.eventTime = eventTime;

        if (eventTime) {
            parents.forEach(parent -> Watermarks.require(parent, origin));
        }
    }

    public abstract KeyedInput<K, V> input(Batch batch);

    /** It goes to tasks, so it must not capture this node. */
    public abstract StateLogic<K, V, S, R> logic(Batch batch);

    /** Whether the batch shows the logic every key. */
    public boolean visitsAll(Batch batch) {
        return false;
    }

    @Override
    @Nullable
    public Rdd<R> compute(Batch batch) {
        parents.forEach(batch::rddOf); // Between slides too, when a window only takes its input in.
        return hasRddIn(batch) ? step(batch) : null;
    }

    public final Rdd<R> step(Batch batch) {
        long now = eventTime ? batch.watermark(this) : batch.time();
        long journaledAs = batch.journalsState() ? batch.id() : StateStep.NOT_JOURNALED;
        return next(input(batch), new StateStep<>(logic(batch), now, visitsAll(batch), origin, journaledAs));
    }

    /** What a query gives for a key, or null. Any thread may call it. */
    public @Nullable Object answer(Object key, Committed batch) throws Exception {
        throw new FreshetException("The state '" + identity.name() + "' is that of " + identity.kind()
                + ", which has no value for a key." + " Tables, totals and state functions can be queried.");
    }

    /** The state that has the keys which a query gives. */
    public StateNode<?, ?, ?, ?> keyedLike() {
        return this;
    }

    /** Called when the checkpoint has no such state. The snapshot that ends the recovery holds what is put in here. */
    public void seed() {}

    /** Of a key's initial values the last one counts. */
    public final <I> void seed(PairRdd<K, I> initial, StateLogic<K, I, S, R> logic) {
        changeOutsideBatch(() -> KeyedInput.reducing(initial, origin, (first, last) -> last), logic, false);
    }

    /** The maps that the job declared. An operator's own maps go with its kind. */
    public List<MapSpec<?, ?>> declaredMaps() {
        return List.of();
    }

    /** An argument that is no part of the kind, but that stored entries depend on. The checkpoint keeps it. */
    public Optional<String> mode() {
        return Optional.empty();
    }

    /** The mode of a state that the checkpoint gives none for. Format 1 kept no mode, so by default it is taken to be unchanged. */
    public Optional<String> unrecordedMode() {
        return mode();
    }

    /** Called at the end of a recovery if the state was stored in another {@link #mode}. The snapshot holds the result. */
    public void adaptToMode(String stored) {}

    /** The states that this one is a function of. If one of them starts empty, so must this one. */
    public List<StateNode<?, ?, ?, ?>> builtFrom() {
        return List.of();
    }

    /** Makes every key's timer fire in the next batch, where {@code Cell.firedTimer} is {@link #AT_ONCE}. */
    protected final void wakeAllKeys() {
        moveTimers(timer -> AT_ONCE);
    }

    /** The function gets {@link #NEVER} for a key that has no timer. It goes to tasks. */
    protected final void moveTimers(Fn<Long, Long> move) {
        visitAllKeys(new MoveTimers<>(move));
    }

    /** Called at the end of a recovery that has left out maps. The snapshot holds the result. */
    public void adaptToDroppedMaps() {}

    protected final void visitAllKeys(StateLogic<K, V, S, R> logic) {
        if (state().isBlank()) {
            return;
        }
        changeOutsideBatch(
                () -> KeyedInput.reducing(services.context().<Pair<K, V>>emptyRdd(), origin, (first, last) -> last),
                logic,
                true);
    }

    private <I> void changeOutsideBatch(
            Supplier<KeyedInput<K, I>> input, StateLogic<K, I, S, R> logic, boolean visitsAll) {
        long now = eventTime ? Watermarks.NONE : services.now();
        services.context()
                .withOrigin(
                        origin,
                        () -> next(
                                input.get(), new StateStep<>(logic, now, visitsAll, origin, StateStep.NOT_JOURNALED)));
        state().compute(IllegalStateException::new);
        state().accept();
        state().releaseInput();
    }

    private <I> Rdd<R> next(KeyedInput<K, I> input, StateStep<K, I, S, R> step) {
        Rdd<R> outputs = state().next(input, step);
        services.environment().inspectState(outputs.dependencies().get(0).rdd());
        return outputs;
    }

    @Override
    public long dueAt(long lastBatchTime) {
        return Math.min(super.dueAt(lastBatchTime), eventTime || slide() != EACH_BATCH ? NEVER : totals().nextTimer());
    }

    /** After a window, timers can fire only at its slides. */
    @Override
    public boolean ticks() {
        return slide() != EACH_BATCH && totals().nextTimer() != NEVER;
    }

    @Override
    public final @Nullable String watermarkKey() {
        return eventTime ? Watermarks.keyOfState(identity.name()) : null;
    }

    @Override
    public SortedSet<String> watermarkSources() {
        return eventTime ? new TreeSet<>(Set.of("output/" + identity.name())) : super.watermarkSources();
    }

    @Override
    public final boolean isDueAtWatermark(long watermark) {
        return totals().nextTimer() <= watermark;
    }

    public final KeyedState<R> state() {
        return requireNonNull(state);
    }

    /** For any thread. */
    public final Totals totals() {
        KeyedState<R> open = state;
        return open == null ? Totals.EMPTY : open.totals();
    }

    public final void open(
            DataFiles data, List<List<Manifest.DataFile>> files, List<String> keyTypes, Set<String> droppedMaps) {
        state = new KeyedState<>(
                services.context(), services.config(), data, identity.name(), origin, files, keyTypes, droppedMaps);
    }

    public final void close() {
        if (state != null) {
            Failures.close("State", identity.name(), state);
        }
    }
}
