package dev.freshet.rdd;

import dev.freshet.codec.Codec;
import dev.freshet.function.Fn;
import dev.freshet.function.Fn2;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An RDD of pairs, with the operators that work by key.
 *
 * <p>Keys are compared with {@code equals}, and must hash the same in every JVM: arrays, and classes without a {@code
 * hashCode} of their own, are refused. A key's values keep their order through every shuffle. An operator that is given no
 * partitioner or number uses a parent's partitioner, else {@link FreshetContext#defaultParallelism}; a parent that is
 * partitioned that way already is not shuffled.
 */
public abstract class PairRdd<K extends @Nullable Object, V extends @Nullable Object> extends Rdd<Pair<K, V>> {
    /** A stream that sorts brings a new partitioner with each batch. */
    private static final int MAX_JOIN_SIDES = 4;

    private transient @Nullable Map<Partitioner, JoinSide<K, V>> joinSides;

    /** An RDD with these parents, or with none for a source. It cannot be made inside a task. */
    protected PairRdd(FreshetContext context, List<? extends Dependency<?>> dependencies) {
        super(context, dependencies);
    }

    /** An RDD with a one-to-one dependency on its only parent. */
    protected PairRdd(Rdd<?> parent) {
        super(parent);
    }

    PairRdd(Rdd<Pair<K, V>> body, long id) {
        super(body, id);
    }

    /** The RDD itself if it is a {@code PairRdd}, else a child with the same pairs and partitioner. */
    public static <K, V> PairRdd<K, V> from(Rdd<Pair<K, V>> rdd) {
        return rdd instanceof PairRdd<K, V> pairs
                ? pairs
                : adopt(rdd.<Pair<K, V>>narrow("from", true, (pairs, call) -> pairs));
    }

    /** The key of each pair, so a key comes as often as it has values. */
    public final Rdd<K> keys() {
        return operator("keys", () -> map(Pair::key));
    }

    /** The value of each pair. */
    public final Rdd<V> values() {
        return operator("values", () -> map(Pair::value));
    }

    /** Keeps the partitioner, as does {@link #flatMapValues}. */
    public final <U> PairRdd<K, U> mapValues(Fn<? super V, ? extends U> function) {
        return adopt(this.<Pair<K, U>>narrow(
                "mapValues",
                true,
                (pairs, call) -> Iterators.map(
                        pairs, pair -> Pair.<K, U>of(pair.key(), function.call(pair.value())), call.origin())));
    }

    /** Gives each result of the function the key of its value. It keeps the partitioner. */
    public final <U> PairRdd<K, U> flatMapValues(Fn<? super V, ? extends Iterator<? extends U>> function) {
        return adopt(this.<Pair<K, U>>narrow(
                "flatMapValues",
                true,
                (pairs, call) -> Iterators.flatMap(
                        pairs,
                        pair -> Iterators.map(
                                function.call(pair.value()), value -> Pair.<K, U>of(pair.key(), value), call.origin()),
                        call.origin())));
    }

    /** This RDD itself if it has an equal partitioner. */
    public final PairRdd<K, V> partitionBy(Partitioner partitioner) {
        return operator(
                "partitionBy",
                () -> isPartitionedBy(partitioner)
                        ? this
                        : new ShuffledRdd<K, V, V>(ShuffleDependency.of(this, partitioner), (pairs, task) -> pairs));
    }

    /** See {@link #combineByKey(Fn, Fn2, Fn2, Partitioner)}. */
    public final <C> PairRdd<K, C> combineByKey(Fn<? super V, C> create, Fn2<C, V, C> add, Fn2<C, C, C> merge) {
        return combineByKey(create, add, merge, Partitioner.defaultFor(this, this));
    }

    /** Like {@link #combineByKey(Fn, Fn2, Fn2, Partitioner)}, hashed into this many partitions. */
    public final <C> PairRdd<K, C> combineByKey(
            Fn<? super V, C> create, Fn2<C, V, C> add, Fn2<C, C, C> merge, int numPartitions) {
        return combineByKey(create, add, merge, Partitioner.hash(numPartitions));
    }

    /**
     * Makes one result per key: created from its first value in a partition, added to, and merged across partitions.
     * The functions may change and return their result argument.
     */
    public final <C> PairRdd<K, C> combineByKey(
            Fn<? super V, C> create, Fn2<C, V, C> add, Fn2<C, C, C> merge, Partitioner partitioner) {
        return operator("combineByKey", () -> combine((codec, value) -> create.call(value), add, merge, partitioner));
    }

    /** See {@link #reduceByKey(Fn2, Partitioner)}. */
    public final PairRdd<K, V> reduceByKey(Fn2<V, V, V> function) {
        return reduceByKey(function, Partitioner.defaultFor(this, this));
    }

    /** Like {@link #reduceByKey(Fn2, Partitioner)}, hashed into this many partitions. */
    public final PairRdd<K, V> reduceByKey(Fn2<V, V, V> function, int numPartitions) {
        return reduceByKey(function, Partitioner.hash(numPartitions));
    }

    /** The function must be associative. It may change and return its first argument. */
    public final PairRdd<K, V> reduceByKey(Fn2<V, V, V> function, Partitioner partitioner) {
        return operator("reduceByKey", () -> this.<V>combine(Codec::copy, function, function, partitioner));
    }

    /** See {@link #aggregateByKey(Object, Fn2, Fn2, Partitioner)}. */
    public final <U> PairRdd<K, U> aggregateByKey(U zero, Fn2<U, V, U> add, Fn2<U, U, U> merge) {
        return aggregateByKey(zero, add, merge, Partitioner.defaultFor(this, this));
    }

    /** Like {@link #aggregateByKey(Object, Fn2, Fn2, Partitioner)}, hashed into this many partitions. */
    public final <U> PairRdd<K, U> aggregateByKey(U zero, Fn2<U, V, U> add, Fn2<U, U, U> merge, int numPartitions) {
        return aggregateByKey(zero, add, merge, Partitioner.hash(numPartitions));
    }

    /** Like {@link #combineByKey}, starting from a copy of {@code zero} for each key in each partition. */
    public final <U> PairRdd<K, U> aggregateByKey(
            U zero, Fn2<U, V, U> add, Fn2<U, U, U> merge, Partitioner partitioner) {
        Broadcast<U> start = context().broadcast(zero);
        return operator(
                "aggregateByKey",
                () -> combine((codec, value) -> add.call(codec.copy(start.value()), value), add, merge, partitioner));
    }

    /** See {@link #foldByKey(Object, Fn2, Partitioner)}. */
    public final PairRdd<K, V> foldByKey(V zero, Fn2<V, V, V> function) {
        return foldByKey(zero, function, Partitioner.defaultFor(this, this));
    }

    /** Like {@link #foldByKey(Object, Fn2, Partitioner)}, hashed into this many partitions. */
    public final PairRdd<K, V> foldByKey(V zero, Fn2<V, V, V> function, int numPartitions) {
        return foldByKey(zero, function, Partitioner.hash(numPartitions));
    }

    /** {@link #aggregateByKey} with one function for both steps. */
    public final PairRdd<K, V> foldByKey(V zero, Fn2<V, V, V> function, Partitioner partitioner) {
        return operator("foldByKey", () -> aggregateByKey(zero, function, function, partitioner));
    }

    /** See {@link #groupByKey(Partitioner)}. */
    public final PairRdd<K, List<V>> groupByKey() {
        return groupByKey(Partitioner.defaultFor(this, this));
    }

    /** Like {@link #groupByKey(Partitioner)}, hashed into this many partitions. */
    public final PairRdd<K, List<V>> groupByKey(int numPartitions) {
        return groupByKey(Partitioner.hash(numPartitions));
    }

    /** Each key with its values, which must fit in memory. */
    public final PairRdd<K, List<V>> groupByKey(Partitioner partitioner) {
        return operator("groupByKey", () -> group(partitioner));
    }

    /** See {@link #cogroup(PairRdd, Partitioner)}. */
    public final <W> PairRdd<K, Joined<List<V>, List<W>>> cogroup(PairRdd<K, W> other) {
        return cogroup(other, Partitioner.defaultFor(this, other));
    }

    /** Like {@link #cogroup(PairRdd, Partitioner)}, hashed into this many partitions. */
    public final <W> PairRdd<K, Joined<List<V>, List<W>>> cogroup(PairRdd<K, W> other, int numPartitions) {
        return cogroup(other, Partitioner.hash(numPartitions));
    }

    /** Each key of either RDD with its values in both. */
    public final <W> PairRdd<K, Joined<List<V>, List<W>>> cogroup(PairRdd<K, W> other, Partitioner partitioner) {
        return operator("cogroup", () -> {
            requireCombinable(other);
            return new CoGroupedRdd<>(this, other, partitioner);
        });
    }

    /** See {@link #join(PairRdd, Partitioner)}. */
    public final <W> PairRdd<K, Joined<V, W>> join(PairRdd<K, W> other) {
        return join(other, Partitioner.defaultFor(this, other));
    }

    /** Like {@link #join(PairRdd, Partitioner)}, hashed into this many partitions. */
    public final <W> PairRdd<K, Joined<V, W>> join(PairRdd<K, W> other, int numPartitions) {
        return join(other, Partitioner.hash(numPartitions));
    }

    /** A row for each two values with equal keys. A persisted side is shuffled and indexed once, for all its joins. */
    public final <W> PairRdd<K, Joined<V, W>> join(PairRdd<K, W> other, Partitioner partitioner) {
        return operator("join", () -> JoinedRdd.of(this, other, partitioner, false, false, Joined::new));
    }

    /** See {@link #leftOuterJoin(PairRdd, Partitioner)}. */
    public final <W> PairRdd<K, Joined<V, Optional<W>>> leftOuterJoin(PairRdd<K, W> other) {
        return leftOuterJoin(other, Partitioner.defaultFor(this, other));
    }

    /** Like {@link #leftOuterJoin(PairRdd, Partitioner)}, hashed into this many partitions. */
    public final <W> PairRdd<K, Joined<V, Optional<W>>> leftOuterJoin(PairRdd<K, W> other, int numPartitions) {
        return leftOuterJoin(other, Partitioner.hash(numPartitions));
    }

    /** A join that keeps this RDD's unmatched values. A null value on the other side shows as empty too. */
    public final <W> PairRdd<K, Joined<V, Optional<W>>> leftOuterJoin(PairRdd<K, W> other, Partitioner partitioner) {
        return operator(
                "leftOuterJoin",
                () -> JoinedRdd.of(
                        this, other, partitioner, true, false, (v, w) -> new Joined<>(v, Optional.ofNullable(w))));
    }

    /** See {@link #rightOuterJoin(PairRdd, Partitioner)}. */
    public final <W> PairRdd<K, Joined<Optional<V>, W>> rightOuterJoin(PairRdd<K, W> other) {
        return rightOuterJoin(other, Partitioner.defaultFor(this, other));
    }

    /** Like {@link #rightOuterJoin(PairRdd, Partitioner)}, hashed into this many partitions. */
    public final <W> PairRdd<K, Joined<Optional<V>, W>> rightOuterJoin(PairRdd<K, W> other, int numPartitions) {
        return rightOuterJoin(other, Partitioner.hash(numPartitions));
    }

    /** A join that keeps the other RDD's unmatched values. */
    public final <W> PairRdd<K, Joined<Optional<V>, W>> rightOuterJoin(PairRdd<K, W> other, Partitioner partitioner) {
        return operator(
                "rightOuterJoin",
                () -> JoinedRdd.of(
                        this, other, partitioner, false, true, (v, w) -> new Joined<>(Optional.ofNullable(v), w)));
    }

    /** See {@link #fullOuterJoin(PairRdd, Partitioner)}. */
    public final <W> PairRdd<K, Joined<Optional<V>, Optional<W>>> fullOuterJoin(PairRdd<K, W> other) {
        return fullOuterJoin(other, Partitioner.defaultFor(this, other));
    }

    /** Like {@link #fullOuterJoin(PairRdd, Partitioner)}, hashed into this many partitions. */
    public final <W> PairRdd<K, Joined<Optional<V>, Optional<W>>> fullOuterJoin(
            PairRdd<K, W> other, int numPartitions) {
        return fullOuterJoin(other, Partitioner.hash(numPartitions));
    }

    /** A join that keeps the unmatched values of both. */
    public final <W> PairRdd<K, Joined<Optional<V>, Optional<W>>> fullOuterJoin(
            PairRdd<K, W> other, Partitioner partitioner) {
        return operator(
                "fullOuterJoin",
                () -> JoinedRdd.of(
                        this,
                        other,
                        partitioner,
                        true,
                        true,
                        (v, w) -> new Joined<>(Optional.ofNullable(v), Optional.ofNullable(w))));
    }

    /** The pairs whose keys the other RDD lacks. */
    public final <W> PairRdd<K, V> subtractByKey(PairRdd<K, W> other) {
        return operator(
                "subtractByKey",
                () -> cogroup(other)
                        .filter(groups -> groups.value().right().isEmpty())
                        .flatMapValues(groups -> groups.left().iterator()));
    }

    /** Sorts by the keys' natural order, smallest first. See {@link #sortByKey(Comparator, boolean, int)}. */
    public final PairRdd<K, V> sortByKey() {
        return sortByKey(true);
    }

    /** Sorts by the keys' natural order. See {@link #sortByKey(Comparator, boolean, int)}. */
    public final PairRdd<K, V> sortByKey(boolean ascending) {
        return sortByKey(ascending, Partitioner.defaultFor(this, this).numPartitions());
    }

    /** Sorts by the keys' natural order. */
    public final PairRdd<K, V> sortByKey(boolean ascending, int numPartitions) {
        return sortByKey(CompositeOperators.naturalOrder(), ascending, numPartitions);
    }

    /** A stable sort into at most this many partitions. For more than one, it computes the RDD now to sample the keys. */
    public final PairRdd<K, V> sortByKey(Comparator<? super K> order, boolean ascending, int numPartitions) {
        Comparator<? super K> directed = ascending ? order : Collections.reverseOrder(order);
        return operator(
                "sortByKey",
                () -> CompositeOperators.sort(this, Partitioner.range(numPartitions, this, directed), directed));
    }

    /** An action: the number of values of each key. The map must fit in the driver's memory. */
    public final Map<K, Long> countByKey() {
        return operator(
                "countByKey",
                () -> mapValues(value -> 1L).reduceByKey(Long::sum).collectAsMap());
    }

    /** Of a key's values the last one is kept. */
    public final Map<K, V> collectAsMap() {
        Map<K, V> map = new LinkedHashMap<>();
        collect().forEach(pair -> map.put(pair.key(), pair.value()));
        return map;
    }

    // The same as for any RDD, but the result is still a PairRdd.

    @Override
    public final PairRdd<K, V> filter(Fn<? super Pair<K, V>, Boolean> predicate) {
        return adopt(super.filter(predicate));
    }

    @Override
    public final PairRdd<K, V> union(Rdd<Pair<K, V>> other) {
        return adopt(super.union(other));
    }

    @Override
    public final PairRdd<K, V> intersection(Rdd<Pair<K, V>> other) {
        return adopt(super.intersection(other));
    }

    @Override
    public final PairRdd<K, V> subtract(Rdd<Pair<K, V>> other) {
        return adopt(super.subtract(other));
    }

    @Override
    public final PairRdd<K, V> distinct() {
        return adopt(super.distinct());
    }

    @Override
    public final PairRdd<K, V> distinct(int numPartitions) {
        return adopt(super.distinct(numPartitions));
    }

    @Override
    public final PairRdd<K, V> coalesce(int numPartitions) {
        return adopt(super.coalesce(numPartitions));
    }

    @Override
    public final PairRdd<K, V> repartition(int numPartitions) {
        return adopt(super.repartition(numPartitions));
    }

    @Override
    public final PairRdd<K, V> sample(boolean withReplacement, double fraction, long seed) {
        return adopt(super.sample(withReplacement, fraction, seed));
    }

    @Override
    public final PairRdd<K, V> setName(String name) {
        super.setName(name);
        return this;
    }

    @Override
    public final PairRdd<K, V> persist(StorageLevel newLevel) {
        super.persist(newLevel);
        return this;
    }

    @Override
    public final PairRdd<K, V> cache() {
        super.cache();
        return this;
    }

    @Override
    public final PairRdd<K, V> checkpoint() {
        super.checkpoint();
        return this;
    }

    @Override
    public final PairRdd<K, V> localCheckpoint() {
        super.localCheckpoint();
        return this;
    }

    @Override
    public final PairRdd<K, V> unpersist() {
        super.unpersist();
        return this;
    }

    @Override
    public final synchronized PairRdd<K, V> unpersist(boolean blocking) {
        super.unpersist(blocking);
        if (joinSides != null) {
            joinSides.values().forEach(side -> side.release(context().engine(), blocking));
            joinSides = null;
        }
        return this;
    }

    /** Like {@link #from}, for an RDD that was just made and that nothing else holds. */
    static <K, V> PairRdd<K, V> adopt(Rdd<Pair<K, V>> fresh) {
        return fresh instanceof PairRdd<K, V> pairs ? pairs : new AdoptedRdd<>(fresh);
    }

    final boolean isPartitionedBy(Partitioner wanted) {
        return wanted.equals(partitioner().orElse(null));
    }

    /** The dependency through which a join or cogroup reads this RDD. */
    final Dependency<?> asSide(Partitioner partitioner) {
        if (isPartitionedBy(partitioner)) {
            return new OneToOneDependency<>(this);
        }
        return isPersisted()
                ? new OneToOneDependency<>(joinSide(partitioner).partitioned())
                : ShuffleDependency.of(this, partitioner);
    }

    final synchronized JoinSide<K, V> joinSide(Partitioner partitioner) {
        if (joinSides == null) {
            joinSides = new LinkedHashMap<>(MAX_JOIN_SIDES, 1, true);
        }
        if (joinSides.size() == MAX_JOIN_SIDES && !joinSides.containsKey(partitioner)) {
            Iterator<JoinSide<K, V>> leastRecent = joinSides.values().iterator();
            leastRecent.next().release(context().engine(), false);
            leastRecent.remove();
        }
        return joinSides.computeIfAbsent(partitioner, unused -> JoinSide.of(this, partitioner));
    }

    private <C> PairRdd<K, C> combine(
            Fn2<Codec, V, C> create, Fn2<C, V, C> add, Fn2<C, C, C> merge, Partitioner partitioner) {
        Aggregator<V, C> aggregator = new Aggregator<>(context().origin("combineByKey", true), create, add, merge);
        return isPartitionedBy(partitioner)
                ? combineInPlace(aggregator)
                : new ShuffledRdd<K, C, C>(
                        new ShuffleDependency<>(this, partitioner, aggregator), aggregator::mergeParts);
    }

    /** Grouping before the shuffle would not make it smaller. */
    private PairRdd<K, List<V>> group(Partitioner partitioner) {
        Aggregator<V, List<V>> aggregator = Aggregator.grouping(context().origin("groupByKey", true));
        return isPartitionedBy(partitioner)
                ? combineInPlace(aggregator)
                : new ShuffledRdd<K, V, List<V>>(ShuffleDependency.of(this, partitioner), aggregator::combine);
    }

    private <C> PairRdd<K, C> combineInPlace(Aggregator<V, C> aggregator) {
        return adopt(new MapPartitionsRdd<Pair<K, V>, Pair<K, C>>(
                this, true, (pairs, call) -> aggregator.combine(pairs, call.task())));
    }
}
