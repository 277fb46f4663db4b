package dev.freshet.stream;

import dev.freshet.function.Fn;
import dev.freshet.function.Fn0;
import dev.freshet.function.Fn2;
import dev.freshet.function.TimeFn;
import dev.freshet.rdd.Joined;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.PairRdd;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.StorageLevel;
import dev.freshet.state.Interval;
import dev.freshet.state.MappingFn;
import dev.freshet.state.StateFn;
import dev.freshet.state.StateSpec;
import dev.freshet.state.Windowed;
import dev.freshet.state.Windows;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.LatenessNode;
import dev.freshet.stream.internal.graph.Node;
import dev.freshet.stream.internal.graph.Times;
import dev.freshet.stream.internal.graph.TransformNode;
import dev.freshet.stream.internal.operator.Aggregate;
import dev.freshet.stream.internal.operator.DropDuplicatesNode;
import dev.freshet.stream.internal.operator.GroupStateLogic;
import dev.freshet.stream.internal.operator.GroupStateNode;
import dev.freshet.stream.internal.operator.IntervalJoinNode;
import dev.freshet.stream.internal.operator.ReducedWindowNode;
import dev.freshet.stream.internal.operator.RunningReduceNode;
import dev.freshet.stream.internal.operator.UpdateStateNode;
import dev.freshet.stream.internal.operator.WindowNode;
import dev.freshet.stream.internal.table.ChangelogNode;
import dev.freshet.stream.internal.table.TotalsNode;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A stream of keys and values. An operator that takes a {@link TimeFn} works in event time, and drops late records. */
public final class PairDStream<K extends @Nullable Object, V extends @Nullable Object>
        extends DStreamLike<Pair<K, V>, PairRdd<K, V>> {
    PairDStream(Graph graph, Node<Pair<K, V>> node) {
        super(graph, node);
    }

    @Override
    PairRdd<K, V> typed(Rdd<Pair<K, V>> rdd) {
        return PairRdd.from(rdd);
    }

    // Each batch alone.

    /** The pairs for which the function is true. */
    public PairDStream<K, V> filter(Fn<? super Pair<K, V>, Boolean> keep) {
        return new PairDStream<>(graph, narrow("filter", rdd -> rdd.filter(keep)));
    }

    /** The key of each pair, with repeats. */
    public DStream<K> keys() {
        return new DStream<>(graph, narrow("keys", PairRdd::keys));
    }

    /** The value of each pair. */
    public DStream<V> values() {
        return new DStream<>(graph, narrow("values", PairRdd::values));
    }

    /** Replaces each value, and keeps its key. */
    public <U extends @Nullable Object> PairDStream<K, U> mapValues(Fn<? super V, ? extends U> function) {
        return new PairDStream<>(graph, narrow("mapValues", rdd -> rdd.<U>mapValues(function)));
    }

    /** Gives each result of the function the key of its value. */
    public <U extends @Nullable Object> PairDStream<K, U> flatMapValues(
            Fn<? super V, ? extends Iterator<? extends U>> function) {
        return new PairDStream<>(graph, narrow("flatMapValues", rdd -> rdd.<U>flatMapValues(function)));
    }

    /** See {@link DStream#union}. */
    public PairDStream<K, V> union(PairDStream<K, V> other) {
        return new PairDStream<>(
                graph, combine("union", TransformNode.Kind.NARROW, other, (mine, theirs) -> mine.union(theirs)));
    }

    /** See {@link DStream#repartition}. It does not bring equal keys together. */
    public PairDStream<K, V> repartition(int numPartitions) {
        return new PairDStream<>(graph, wide("repartition", rdd -> rdd.repartition(numPartitions)));
    }

    /** See {@link DStream#cache}. */
    public PairDStream<K, V> cache() {
        return persist(StorageLevel.MEMORY_ONLY_SER);
    }

    /** See {@link DStream#persist}. */
    public PairDStream<K, V> persist(StorageLevel level) {
        return new PairDStream<>(graph, persisted(level));
    }

    /**
     * Reduces each batch alone, with an associative function. For a total across batches, use {@link #runningReduce}.
     */
    public PairDStream<K, V> reduceByKey(Fn2<V, V, V> function) {
        return new PairDStream<>(graph, wide("reduceByKey", rdd -> rdd.reduceByKey(function)));
    }

    /** Each key of a batch with its values in that batch, in order. The values of one key must fit in memory. */
    public PairDStream<K, List<V>> groupByKey() {
        return new PairDStream<>(graph, wide("groupByKey", rdd -> rdd.groupByKey()));
    }

    /** Applies {@link PairRdd#combineByKey(Fn, Fn2, Fn2)} to each batch alone. */
    public <C> PairDStream<K, C> combineByKey(Fn<? super V, C> create, Fn2<C, V, C> add, Fn2<C, C, C> merge) {
        return new PairDStream<>(graph, wide("combineByKey", rdd -> rdd.combineByKey(create, add, merge)));
    }

    /** Each key with its values in the same batch of both streams, which must have the same slide. */
    public <W extends @Nullable Object> PairDStream<K, Joined<List<V>, List<W>>> cogroup(PairDStream<K, W> other) {
        return joined("cogroup", other, (mine, theirs) -> mine.cogroup(theirs));
    }

    /** Joins records of the same batch only. To join across batches, use {@link #tableJoin}, {@link Table#join} or {@link #intervalJoin}. */
    public <W extends @Nullable Object> PairDStream<K, Joined<V, W>> join(PairDStream<K, W> other) {
        return joined("join", other, (mine, theirs) -> mine.join(theirs));
    }

    /** A {@link #join} that keeps this stream's values that have no match in the same batch. */
    public <W extends @Nullable Object> PairDStream<K, Joined<V, Optional<W>>> leftOuterJoin(PairDStream<K, W> other) {
        return joined("leftOuterJoin", other, (mine, theirs) -> mine.leftOuterJoin(theirs));
    }

    /** A {@link #join} that keeps the other stream's values that have no match in the same batch. */
    public <W extends @Nullable Object> PairDStream<K, Joined<Optional<V>, W>> rightOuterJoin(PairDStream<K, W> other) {
        return joined("rightOuterJoin", other, (mine, theirs) -> mine.rightOuterJoin(theirs));
    }

    /** A {@link #join} that keeps the values of both streams that have no match in the same batch. */
    public <W extends @Nullable Object> PairDStream<K, Joined<Optional<V>, Optional<W>>> fullOuterJoin(
            PairDStream<K, W> other) {
        return joined("fullOuterJoin", other, (mine, theirs) -> mine.fullOuterJoin(theirs));
    }

    // Windows of batch time.

    /** See {@link DStream#window(String, Duration)}. */
    public PairDStream<K, V> window(String name, Duration length) {
        return window(name, length, step());
    }

    /** See {@link DStream#window(String, Duration, Duration)}. */
    public PairDStream<K, V> window(String name, Duration length, Duration slide) {
        return new PairDStream<>(graph, WindowNode.of(Origin.capture("window"), name, node, length, slide));
    }

    /** Each key in the window with its values, in the order they came. */
    public PairDStream<K, List<V>> groupByKeyAndWindow(String name, Duration length, Duration slide) {
        return window(name, length, slide).groupByKey();
    }

    /** Each key in the window with its values reduced. The function must be associative, and must not return null. */
    public PairDStream<K, V> reduceByKeyAndWindow(String name, Fn2<V, V, V> reduce, Duration length, Duration slide) {
        return reduceWindow(name, ReducedWindowNode.Reducer.of(reduce, null), length, slide);
    }

    /** Takes what leaves the window out of a key's total with the inverse. A key that has left is still emitted, for ever. */
    public PairDStream<K, V> reduceByKeyAndWindow(
            String name, Fn2<V, V, V> reduce, Fn2<V, V, V> inverse, Duration length, Duration slide) {
        return reduceWindow(name, ReducedWindowNode.Reducer.of(reduce, inverse), length, slide);
    }

    /** With an inverse, and emits only the totals to keep. Any other key is forgotten once it has left the window. */
    public PairDStream<K, V> reduceByKeyAndWindow(
            String name,
            Fn2<V, V, V> reduce,
            Fn2<V, V, V> inverse,
            Duration length,
            Duration slide,
            Fn<? super Pair<K, V>, Boolean> keep) {
        return reduceWindow(name, new ReducedWindowNode.Reducer<>(reduce, inverse, keep), length, slide);
    }

    // State by key.

    /**
     * Keeps a total of each key's values for ever, and emits, once per batch, each key that had input with its new total.
     * The function must be associative, and must not return null.
     */
    public PairDStream<K, V> runningReduce(String name, Fn2<V, V, V> reduce) {
        return new PairDStream<>(graph, new RunningReduceNode<>(Origin.capture("runningReduce"), name, node, reduce));
    }

    /**
     * In every interval, calls the function for each key that has values or state, and emits the whole state. An empty
     * result removes the key. A batch costs as much as there are keys.
     */
    public <S> PairDStream<K, S> updateStateByKey(String name, Fn2<List<V>, Optional<S>, Optional<S>> update) {
        return new PairDStream<>(
                graph, new UpdateStateNode<>(Origin.capture("updateStateByKey"), name, node, update, null));
    }

    /** The same, from an initial state, which is read only if the checkpoint has no state of this name. */
    public <S> PairDStream<K, S> updateStateByKey(
            String name, PairRdd<K, S> initial, Fn2<List<V>, Optional<S>, Optional<S>> update) {
        return new PairDStream<>(
                graph, new UpdateStateNode<>(Origin.capture("updateStateByKey"), name, node, update, initial));
    }

    /** Calls the function for each record with its key's state, and a last time for a key that times out. Emits each result. */
    public <S, U extends @Nullable Object> MapWithStateDStream<K, S, U> mapWithState(
            String name, StateSpec<S> spec, MappingFn<K, V, S, U> function) {
        return new MapWithStateDStream<>(
                graph, groupState(GroupStateNode.Operator.MAP, name, spec, GroupStateLogic.eachValue(function), null));
    }

    /** The same, from an initial state, which is read only if the checkpoint has no state of this name. */
    public <S, U extends @Nullable Object> MapWithStateDStream<K, S, U> mapWithState(
            String name, StateSpec<S> spec, PairRdd<K, S> initial, MappingFn<K, V, S, U> function) {
        return new MapWithStateDStream<>(
                graph,
                groupState(GroupStateNode.Operator.MAP, name, spec, GroupStateLogic.eachValue(function), initial));
    }

    /**
     * Calls the function for each key that has values in a batch or whose timeout has come, and emits what it returns. It
     * is given late records too, since only the function knows their times.
     */
    public <S, U extends @Nullable Object> DStream<U> flatMapGroupsWithState(
            String name, StateSpec<S> spec, StateFn<K, V, S, U> function) {
        return new DStream<>(
                graph,
                groupState(GroupStateNode.Operator.FLAT_MAP_GROUPS, name, spec, function, null)
                        .results());
    }

    // Tables.

    /** The table of each key's last value. A null value deletes its key, and a null key fails the job. */
    public Table<K, V> toTable(String name) {
        return new Table<>(graph, new ChangelogNode<>(Origin.capture("toTable"), name, node));
    }

    /**
     * The table of each key's total, as {@link #runningReduce} keeps it, whose state it takes over under the same name. A null
     * value removes the total, and later values begin a new one.
     */
    public Table<K, V> reduceToTable(String name, Fn2<V, V, V> reduce) {
        return new Table<>(graph, new TotalsNode<>(Origin.capture("reduceToTable"), name, node, reduce, 0));
    }

    /** The same, and a total is also removed when its key has had no input for so much batch time. */
    public Table<K, V> reduceToTable(String name, Fn2<V, V, V> reduce, Duration ttl) {
        Origin origin = Origin.capture("reduceToTable");
        return new Table<>(graph, new TotalsNode<>(origin, name, node, reduce, Times.positive("ttl", ttl, origin)));
    }

    // Event time.

    /** See {@link DStream#withWatermark}. */
    public PairDStream<K, V> withWatermark(TimeFn<? super V> time, Duration delay) {
        return new PairDStream<>(graph, watermarked(pair -> time.millis(pair.value()), delay));
    }

    /** Drops a record whose event time is within the span of one with the same key that was passed on before. */
    public PairDStream<K, V> dropDuplicates(String name, TimeFn<V> time, Duration within) {
        Origin origin = Origin.capture("dropDuplicates");
        return new PairDStream<>(
                graph,
                new DropDuplicatesNode<>(origin, name, LatenessNode.onTime(origin, name, node, time), time, within));
    }

    /**
     * Aggregates each key's records by window. A window closes when the watermark reaches its end. Parts of a window are
     * added up apart and merged in any order. Both functions may change and return their first argument, but not return null.
     */
    public <A> PairDStream<Windowed<K>, A> windowedAggregate(
            String name, TimeFn<V> time, Windows windows, Fn0<A> zero, Fn2<A, V, A> add, Fn2<A, A, A> merge) {
        Origin origin = Origin.capture("windowedAggregate");
        Node<Pair<K, V>> input = LatenessNode.onTime(origin, name, node, time);
        return new PairDStream<>(graph, new Aggregate<V, A>(zero, add, merge).over(windows, origin, name, input, time));
    }

    /** Emits each two records with equal keys whose event times fit the interval, as soon as both have come. */
    public <W extends @Nullable Object> PairDStream<K, Joined<V, W>> intervalJoin(
            String name, TimeFn<V> time, PairDStream<K, W> other, TimeFn<W> otherTime, Interval interval) {
        return intervalJoin(Origin.capture("intervalJoin"), name, time, other, otherTime, interval, false);
    }

    /** An {@link #intervalJoin} that also emits each of this stream's records that had no match, once none can come. */
    public <W extends @Nullable Object> PairDStream<K, Joined<V, Optional<W>>> leftOuterIntervalJoin(
            String name, TimeFn<V> time, PairDStream<K, W> other, TimeFn<W> otherTime, Interval interval) {
        return intervalJoin(Origin.capture("leftOuterIntervalJoin"), name, time, other, otherTime, interval, true)
                .mapValues(match -> new Joined<>(match.left(), Optional.ofNullable(match.right())));
    }

    private <W> PairDStream<K, Joined<V, W>> intervalJoin(
            Origin origin,
            String name,
            TimeFn<V> time,
            PairDStream<K, W> other,
            TimeFn<W> otherTime,
            Interval interval,
            boolean outer) {
        IntervalJoinNode.Logic<K, V, W> logic = new IntervalJoinNode.Logic<>(
                time,
                otherTime,
                Times.millis("lower bound", interval.lower(), origin),
                Times.millis("upper bound", interval.upper(), origin),
                outer);
        return new PairDStream<>(
                graph,
                new IntervalJoinNode<>(
                        origin,
                        name,
                        LatenessNode.onTimeSide(origin, name, node, pair -> time.millis(pair.value())),
                        LatenessNode.onTimeSide(origin, name, other.node, pair -> otherTime.millis(pair.value())),
                        logic));
    }

    private <W, U> PairDStream<K, U> joined(
            String operator, PairDStream<K, W> other, Fn2<PairRdd<K, V>, PairRdd<K, W>, PairRdd<K, U>> join) {
        return new PairDStream<>(graph, combine(operator, TransformNode.Kind.WIDE, other, join));
    }

    private PairDStream<K, V> reduceWindow(
            String name, ReducedWindowNode.Reducer<K, V> reducer, Duration length, Duration slide) {
        String operator = "reduceByKeyAndWindow";
        return new PairDStream<>(
                graph, ReducedWindowNode.of(Origin.capture(operator), operator, name, node, length, slide, reducer));
    }

    private <S> GroupStateNode<K, V, S> groupState(
            GroupStateNode.Operator operator,
            String name,
            StateSpec<S> spec,
            StateFn<K, V, S, ?> function,
            @Nullable PairRdd<K, S> initial) {
        return new GroupStateNode<>(Origin.capture(operator.method), operator, name, node, spec, function, initial);
    }
}
