package dev.freshet.stream;

import dev.freshet.connector.Sink;
import dev.freshet.function.Fn;
import dev.freshet.function.Fn2;
import dev.freshet.function.TimeFn;
import dev.freshet.function.VoidFn;
import dev.freshet.function.VoidFn2;
import dev.freshet.rdd.Joined;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.PairRdd;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.StorageLevel;
import dev.freshet.stream.internal.call.CallsNode;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.LatenessNode;
import dev.freshet.stream.internal.graph.Node;
import dev.freshet.stream.internal.graph.TransformNode;
import dev.freshet.stream.internal.graph.WatermarkNode;
import dev.freshet.stream.internal.operator.ReducedWindowNode;
import dev.freshet.stream.internal.operator.WindowSpec;
import dev.freshet.stream.internal.table.AsOfJoinNode;
import dev.freshet.stream.internal.table.LookupNode;
import dev.freshet.stream.internal.table.Pairing;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The operators that all streams have. A stream is a sequence of RDDs, one for each batch. Operators are called in {@link
 * Job#define}, and return new streams. One that has the name of an {@link Rdd} operator applies that to each batch alone.
 *
 * <p>An operator that takes a name has state, which the checkpoint keeps under that name. A window of batch time has an
 * RDD at each multiple of its slide, with the batches of the length before it. Both are multiples of {@code batch.interval}.
 *
 * <p>A name is 1 to 100 letters, digits, dots, hyphens and underscores. No two stateful operators of a job may share
 * one, nor may two sinks. A wrong name, or a call after {@code define} has returned, throws
 * {@link dev.freshet.FreshetException}.
 *
 * @param <R> the type of a batch's RDD
 */
public abstract sealed class DStreamLike<T extends @Nullable Object, R extends Rdd<T>> permits DStream, PairDStream {
    private static final int PRINTED = 10;

    /** The key under which a whole stream is reduced. It is in checkpoints. */
    private static final int ALL = 0;

    final Graph graph;
    final Node<T> node;

    DStreamLike(Graph graph, Node<T> node) {
        graph.add(node);
        this.graph = graph;
        this.node = node;
    }

    abstract R typed(Rdd<T> rdd);

    /** The result of the function for each record. */
    public <U extends @Nullable Object> DStream<U> map(Fn<? super T, ? extends U> function) {
        return new DStream<>(graph, narrow("map", rdd -> rdd.map(function)));
    }

    /** All that the function gives for each record, in order. */
    public <U extends @Nullable Object> DStream<U> flatMap(Fn<? super T, ? extends Iterator<? extends U>> function) {
        return new DStream<>(graph, narrow("flatMap", rdd -> rdd.flatMap(function)));
    }

    /** Like {@link #map}, for a stream with keys. */
    public <K extends @Nullable Object, V extends @Nullable Object> PairDStream<K, V> mapToPair(
            Fn<? super T, Pair<K, V>> function) {
        return new PairDStream<>(graph, narrow("mapToPair", rdd -> rdd.mapToPair(function)));
    }

    /** Like {@link #flatMap}, for a stream with keys. */
    public <K extends @Nullable Object, V extends @Nullable Object> PairDStream<K, V> flatMapToPair(
            Fn<? super T, ? extends Iterator<Pair<K, V>>> function) {
        return new PairDStream<>(graph, narrow("flatMapToPair", rdd -> rdd.flatMapToPair(function)));
    }

    /** Calls the function once for each partition of each batch, with its records. */
    public <U extends @Nullable Object> DStream<U> mapPartitions(
            Fn<Iterator<T>, ? extends Iterator<? extends U>> function) {
        return new DStream<>(graph, narrow("mapPartitions", rdd -> rdd.mapPartitions(function)));
    }

    /** Like {@link #mapPartitions}, for a stream with keys. */
    public <K extends @Nullable Object, V extends @Nullable Object> PairDStream<K, V> mapPartitionsToPair(
            Fn<Iterator<T>, ? extends Iterator<Pair<K, V>>> function) {
        return new PairDStream<>(graph, narrow("mapPartitionsToPair", rdd -> rdd.mapPartitionsToPair(function)));
    }

    /**
     * Calls a blocking function for each record, many at a time, and gives each record's outcome in the order of the records. A
     * batch waits for all its calls. After a crash a record may be called for again, but only one outcome reaches state and sinks.
     *
     * <p>What the last try throws becomes a failed attempt, except that {@link dev.freshet.UnavailableException} makes the job wait
     * and call again. It cannot be used with {@code checkpoint.journal=input}.
     *
     * @param name labels the metrics, and holds no state
     */
    public <U extends @Nullable Object> DStream<Attempt<T, U>> mapConcurrently(
            String name, Calls calls, Fn<? super T, ? extends U> function) {
        Origin origin = Origin.capture("mapConcurrently");
        graph.claim("call", name, origin);
        return new DStream<>(
                graph,
                new CallsNode<T, U, Attempt<T, U>>(
                        origin, node, calls.limitsOf(name), function, Attempt::of, Attempt::failure));
    }

    /** Each partition of each batch as one list. */
    public DStream<List<T>> glom() {
        return new DStream<>(graph, narrow("glom", Rdd::glom));
    }

    /** The number of records in each batch. It emits 0 too, so a batch runs in every interval. */
    public DStream<Long> count() {
        return new DStream<>(graph, derive(Origin.capture("count"), TransformNode.Kind.TICKING, batch -> {
            PairRdd<Integer, Long> zero = node.services.context().parallelizePairs(List.of(Pair.of(ALL, 0L)), 1);
            return counts(rddIn(batch)).union(zero).reduceByKey(Long::sum, 1).values();
        }));
    }

    /** How often each record is in each batch, with nothing for an empty one. Records must be fit to be keys. */
    public PairDStream<T, Long> countByValue() {
        return new PairDStream<>(
                graph,
                wide(
                        "countByValue",
                        rdd -> rdd.mapToPair(record -> Pair.of(record, 1L)).reduceByKey(Long::sum)));
    }

    /** One record for each batch that has any. The function must be associative. */
    public DStream<T> reduce(Fn2<T, T, T> function) {
        return new DStream<>(
                graph,
                wide("reduce", rdd -> underOneKey(rdd).reduceByKey(function, 1).values()));
    }

    /** The number of records in each window: nothing until a first record has come, and from then on 0 too. */
    public DStream<Long> countByWindow(String name, Duration length, Duration slide) {
        return reduceAll(
                "countByWindow", name, DStreamLike::counts, Long::sum, (total, left) -> total - left, length, slide);
    }

    /** How often each record is in each window. */
    public PairDStream<T, Long> countByValueAndWindow(String name, Duration length, Duration slide) {
        String operator = "countByValueAndWindow";
        Node<Pair<T, Long>> ones = narrow(operator, rdd -> rdd.mapToPair(record -> Pair.of(record, 1L)));
        return new PairDStream<>(
                graph,
                ReducedWindowNode.of(
                        ones.origin,
                        operator,
                        name,
                        ones,
                        length,
                        slide,
                        new ReducedWindowNode.Reducer<T, Long>(
                                Long::sum, (total, left) -> total - left, count -> count.value() != 0)));
    }

    /** One record for each window that has any. The function must be associative. */
    public DStream<T> reduceByWindow(String name, Fn2<T, T, T> reduce, Duration length, Duration slide) {
        return reduceAll("reduceByWindow", name, DStreamLike::underOneKey, reduce, null, length, slide);
    }

    /** Takes what leaves the window out of a total with the inverse, and goes on emitting it when the window is empty. */
    public DStream<T> reduceByWindow(
            String name, Fn2<T, T, T> reduce, Fn2<T, T, T> inverse, Duration length, Duration slide) {
        return reduceAll("reduceByWindow", name, DStreamLike::underOneKey, reduce, inverse, length, slide);
    }

    /** Applies any RDD operators to each batch. The function runs on the driver, perhaps more than once for a batch. */
    public <U extends @Nullable Object> DStream<U> transform(Fn<? super R, ? extends Rdd<U>> function) {
        return new DStream<>(graph, wide("transform", function));
    }

    /** Like {@link #transform(Fn)}, with the batch's time. */
    public <U extends @Nullable Object> DStream<U> transform(Fn2<? super R, Instant, ? extends Rdd<U>> function) {
        return new DStream<>(graph, timed("transform", function));
    }

    /** Like {@link #transform(Fn)}, for a function that returns pairs. */
    public <K extends @Nullable Object, V extends @Nullable Object> PairDStream<K, V> transformToPair(
            Fn<? super R, ? extends Rdd<Pair<K, V>>> function) {
        return new PairDStream<>(graph, wide("transformToPair", function));
    }

    /** Like {@link #transform(Fn2)}, for a function that returns pairs. */
    public <K extends @Nullable Object, V extends @Nullable Object> PairDStream<K, V> transformToPair(
            Fn2<? super R, Instant, ? extends Rdd<Pair<K, V>>> function) {
        return new PairDStream<>(graph, timed("transformToPair", function));
    }

    /** Like {@link #transform(Fn)}, with the same batch of another stream, which must have the same slide. */
    public <W extends @Nullable Object, Q extends Rdd<W>, U extends @Nullable Object> DStream<U> transformWith(
            DStreamLike<W, Q> other, Fn2<? super R, ? super Q, ? extends Rdd<U>> function) {
        return new DStream<>(graph, combine("transformWith", TransformNode.Kind.WIDE, other, function));
    }

    /** Like {@link #transformWith}, for a function that returns pairs. */
    public <W extends @Nullable Object, Q extends Rdd<W>, K extends @Nullable Object, V extends @Nullable Object>
            PairDStream<K, V> transformWithToPair(
                    DStreamLike<W, Q> other, Fn2<? super R, ? super Q, ? extends Rdd<Pair<K, V>>> function) {
        return new PairDStream<>(graph, combine("transformWithToPair", TransformNode.Kind.WIDE, other, function));
    }

    /** The records that are behind the watermark: exactly those that this stream's event-time operators drop. */
    public DStream<T> late(TimeFn<? super T> time) {
        return new DStream<>(graph, LatenessNode.late(Origin.capture("late"), node, time));
    }

    /**
     * The records stamped more than {@code watermark.max.future} after their batch's time. They do not move the
     * watermark, but operators still take them in.
     */
    public DStream<T> future(TimeFn<? super T> time) {
        return new DStream<>(graph, derive(Origin.capture("future"), TransformNode.Kind.NARROW, batch -> {
            long limit = WatermarkNode.futureAfter(node.services, batch);
            return rddIn(batch).filter(record -> time.millis(record) > limit);
        }));
    }

    /**
     * Gives each record the table's row for its key, as that is after the record's own batch. A record with no row, or with a null
     * key, is dropped. It stores nothing, and no record is joined again when the table changes.
     */
    public <K, W> DStream<Joined<T, W>> tableJoin(Table<K, W> table, Fn<? super T, ? extends @Nullable K> key) {
        return new DStream<>(
                graph, new LookupNode<>(Origin.capture("tableJoin"), node, table.relation, key, Pairing.inner()));
    }

    /** A {@link #tableJoin} that keeps the records with no row. */
    public <K, W> DStream<Joined<T, Optional<W>>> leftOuterTableJoin(
            Table<K, W> table, Fn<? super T, ? extends @Nullable K> key) {
        return new DStream<>(
                graph,
                new LookupNode<>(Origin.capture("leftOuterTableJoin"), node, table.relation, key, Pairing.leftOuter()));
    }

    /** Takes each record as a row's version from its time on, for {@link #asOfJoin}. A null value says that the row is deleted. */
    public <K, W> Versions<K, W> versions(TimeFn<? super T> time, Fn<? super T, Pair<K, @Nullable W>> version) {
        return new Versions<>(narrow(
                "versions",
                rdd -> rdd.mapToPair(record -> AsOfJoinNode.version(time.millis(record), version.call(record)))));
    }

    /**
     * Gives each record the last version of its key's row at or before the record's time, and drops it if there is none. Both
     * streams need a watermark, and a record waits until the slower one has passed its time. Late records are dropped. Late
     * versions are kept, but correct nothing.
     */
    public <K, W> DStream<Joined<T, W>> asOfJoin(
            String name, TimeFn<? super T> time, Versions<K, W> versions, Fn<? super T, ? extends @Nullable K> key) {
        return new DStream<>(
                graph,
                AsOfJoinNode.of(Origin.capture("asOfJoin"), name, node, time, key, versions.node, Pairing.inner()));
    }

    /** An {@link #asOfJoin} that keeps the records with no version. */
    public <K, W> DStream<Joined<T, Optional<W>>> leftOuterAsOfJoin(
            String name, TimeFn<? super T> time, Versions<K, W> versions, Fn<? super T, ? extends @Nullable K> key) {
        return new DStream<>(
                graph,
                AsOfJoinNode.of(
                        Origin.capture("leftOuterAsOfJoin"),
                        name,
                        node,
                        time,
                        key,
                        versions.node,
                        Pairing.leftOuter()));
    }

    /** Commits each batch to a sink, exactly once. The checkpoint and the sink's marker know it by the name. */
    public void write(String name, Sink<? super T> sink) {
        Origin origin = Origin.capture("write");
        graph.add(write(name, sink, origin));
    }

    @SuppressWarnings("unchecked") // A sink only consumes.
    private Graph.Write<T> write(String name, Sink<? super T> sink, Origin origin) {
        return new Graph.Write<>(name, node, node.services.environment().sink(name, (Sink<T>) sink), origin);
    }

    /**
     * Calls the function on the driver with each batch's RDD and id, at least once: after a crash the last batch may come
     * again, with the same id and the same records. The RDD is valid only during the call.
     */
    public void foreachRdd(VoidFn2<? super R, Long> function) {
        act(Origin.capture("foreachRdd"), function);
    }

    /** Like {@link #foreachRdd(VoidFn2)}, without the id. */
    public void foreachRdd(VoidFn<? super R> function) {
        act(Origin.capture("foreachRdd"), (rdd, batch) -> function.call(rdd));
    }

    /** Prints the first ten records of each batch that has any. */
    public void print() {
        print(PRINTED);
    }

    /** Prints the first records of each batch that has any to standard output, at least once. */
    public void print(int count) {
        Origin origin = Origin.capture("print");
        if (count < 0) {
            throw origin.misuse("has a negative count. Give how many records of a batch to print.");
        }
        act(origin, (rdd, batch) -> {
            long total = rdd.count();
            if (total > 0) {
                StringBuilder text = new StringBuilder("--- Batch " + batch + " ---\n");
                rdd.take(count).forEach(record -> text.append(record).append('\n'));
                System.out.print(total > count ? text + "... and " + (total - count) + " more\n" : text);
            }
        });
    }

    private void act(Origin origin, VoidFn2<? super R, Long> function) {
        graph.add(new Graph.Action<>(node, (rdd, batch) -> function.call(typed(rdd), batch), origin));
    }

    final R rddIn(Batch batch) {
        return typed(batch.rddOrEmpty(node));
    }

    /** A stream whose records stay in their partitions. */
    final <U extends @Nullable Object> Node<U> narrow(String operator, Fn<? super R, ? extends Rdd<U>> function) {
        return derive(Origin.capture(operator), TransformNode.Kind.NARROW, batch -> function.call(rddIn(batch)));
    }

    final <U extends @Nullable Object> Node<U> wide(String operator, Fn<? super R, ? extends Rdd<U>> function) {
        return derive(Origin.capture(operator), TransformNode.Kind.WIDE, batch -> function.call(rddIn(batch)));
    }

    final <W extends @Nullable Object, Q extends Rdd<W>, U extends @Nullable Object> Node<U> combine(
            String operator,
            TransformNode.Kind kind,
            DStreamLike<W, Q> other,
            Fn2<? super R, ? super Q, ? extends Rdd<U>> function) {
        return new TransformNode<U>(
                Origin.capture(operator),
                List.of(node, other.node),
                kind,
                batch -> function.call(rddIn(batch), other.rddIn(batch)));
    }

    final Node<T> persisted(StorageLevel level) {
        return derive(
                Origin.capture("persist"),
                TransformNode.Kind.NARROW,
                batch -> batch.keep(batch.rddOrEmpty(node)).persist(level));
    }

    final Node<T> watermarked(TimeFn<? super T> time, Duration delay) {
        return new WatermarkNode<>(Origin.capture("withWatermark"), node, time, delay, graph::unique);
    }

    /** The time between this stream's RDDs. */
    final Duration step() {
        return Duration.ofMillis(WindowSpec.stepOf(node));
    }

    private <U extends @Nullable Object> Node<U> timed(
            String operator, Fn2<? super R, Instant, ? extends Rdd<U>> function) {
        return derive(
                Origin.capture(operator),
                TransformNode.Kind.WIDE,
                batch -> function.call(rddIn(batch), Instant.ofEpochMilli(batch.time())));
    }

    private <U extends @Nullable Object> Node<U> derive(
            Origin origin, TransformNode.Kind kind, Fn<Batch, ? extends Rdd<U>> function) {
        return new TransformNode<U>(origin, List.of(node), kind, function);
    }

    private <V> DStream<V> reduceAll(
            String operator,
            String name,
            Fn<Rdd<T>, PairRdd<Integer, V>> keyed,
            Fn2<V, V, V> reduce,
            @Nullable Fn2<V, V, V> inverse,
            Duration length,
            Duration slide) {
        Node<Pair<Integer, V>> input = narrow(operator, keyed);
        PairDStream<Integer, V> totals = new PairDStream<>(
                graph,
                ReducedWindowNode.of(
                        input.origin,
                        operator,
                        name,
                        input,
                        length,
                        slide,
                        ReducedWindowNode.Reducer.of(reduce, inverse)));
        return new DStream<>(graph, totals.narrow(operator, PairRdd::values));
    }

    private static <T> PairRdd<Integer, T> underOneKey(Rdd<T> records) {
        return records.mapToPair(record -> Pair.of(ALL, record));
    }

    /** The size of each partition that has records. */
    private static <T> PairRdd<Integer, Long> counts(Rdd<T> rdd) {
        return rdd.mapPartitionsToPair(records -> {
            long[] count = {0};
            records.forEachRemaining(record -> count[0]++);
            return count[0] == 0
                    ? Collections.<Pair<Integer, Long>>emptyIterator()
                    : List.of(Pair.of(ALL, count[0])).iterator();
        });
    }
}
