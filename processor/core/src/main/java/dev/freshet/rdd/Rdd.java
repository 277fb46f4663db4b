package dev.freshet.rdd;

import dev.freshet.Internal;
import dev.freshet.function.Fn;
import dev.freshet.function.Fn2;
import dev.freshet.function.VoidFn;
import dev.freshet.metrics.Counter;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable, partitioned collection that knows how to compute itself. Operators make new RDDs and compute nothing,
 * unless they say so; actions run tasks. Both may be called only on the driver, from any of its threads.
 *
 * <p>A partition may be computed again, so an action has one result only if its functions are deterministic. They must not change or reuse the
 * elements that they get or have returned, since caches and shuffles hold those very objects. If a function throws,
 * the action throws a {@link dev.freshet.FreshetException} that has the exception as its cause, or is that exception.
 *
 * <p>A subclass implements {@link #compute}, and {@link #getPartitions} unless it follows its first parent. It reads
 * parents through the {@link TaskContext}, and finds them in {@link #dependencies}: a field would keep a cut lineage
 * alive. It may override only {@code compute} and the protected methods. Later releases may add operators.
 */
public abstract class Rdd<T extends @Nullable Object> implements Serializable {
    // Not per context, so that the RDDs of two contexts can meet in one cache.
    private static final AtomicLong IDS = new AtomicLong();

    private final transient @Nullable FreshetContext context;
    private final long id;
    private final Origin origin;
    private List<Dependency<?>> given;
    private volatile @Nullable List<Dependency<?>> dependencies;
    private volatile @Nullable List<Partition> partitions;
    private volatile @Nullable String name;
    private volatile StorageLevel level = StorageLevel.NONE;
    private volatile Checkpointer.@Nullable Kind pendingCheckpoint;
    private volatile @Nullable Rdd<T> checkpoint;
    private volatile boolean cut;
    private boolean retained;
    private volatile boolean retainedForBatch;
    private volatile @Nullable Counter produced;

    /** An RDD with these parents, or with none for a source. It cannot be made inside a task. */
    protected Rdd(FreshetContext context, List<? extends Dependency<?>> dependencies) {
        if (ThreadScope.current().isTask()) {
            throw Misuse.inTask("The constructor of " + kindOf(getClass()));
        }
        this.context = context;
        this.id = nextId();
        Origin inForce = ThreadScope.current().origin();
        this.origin = inForce != null ? inForce : context.origin(kindOf(getClass()), false);
        this.given = List.copyOf(dependencies);
        given.forEach(parent -> requireCombinable(parent.rdd()));
    }

    /** An RDD with a one-to-one dependency on its only parent. */
    protected Rdd(Rdd<?> parent) {
        this(parent.context(), List.of(new OneToOneDependency<>(parent)));
    }

    /** Takes the place of another, for {@link AdoptedRdd}. */
    Rdd(Rdd<T> body, long id) {
        this.context = body.context;
        this.id = id;
        this.origin = body.origin;
        this.given = List.of();
    }

    // What a subclass defines.

    /** Computes one partition, in a task. It may be called again for the same one, and for several at once. */
    public abstract Iterator<T> compute(Partition partition, TaskContext task);

    /** Called once, when first needed. Each partition's index must be its position. By default, the first parent's. */
    protected List<Partition> getPartitions() {
        return firstParent().partitions();
    }

    /** Called once, when first needed. By default, those given to the constructor. */
    protected List<Dependency<?>> getDependencies() {
        return given;
    }

    /** The hosts on which the partition is best computed. By default, none. */
    protected List<String> getPreferredLocations(Partition partition) {
        return List.of();
    }

    /** Called when the lineage is cut. A subclass that holds parents in fields lets go of them here. */
    protected void clearDependencies() {}

    /** How the keys are spread over the partitions, if that is known. */
    public Optional<Partitioner> partitioner() {
        return Optional.empty();
    }

    /** The RDD of the first dependency. */
    @SuppressWarnings("unchecked") // The subclass knows what it gave.
    protected final <U> Rdd<U> firstParent() {
        if (dependencies().isEmpty()) {
            throw new IllegalStateException(
                    kind() + " has no parent, so it must override getPartitions and read none.");
        }
        return (Rdd<U>) dependencies().get(0).rdd();
    }

    // What it is.

    /** Throws inside a task, and for an RDD that is foreign to the running stream operation or was deserialized. */
    public final FreshetContext context() {
        ThreadScope frame = ThreadScope.current();
        if (frame.isTask()) {
            throw Misuse.inTask(Misuse.describe(this));
        }
        if (context == null || (frame.job() != null && !belongsTo(frame.job()))) {
            throw Misuse.foreign(this);
        }
        return context;
    }

    /** Ids rise in order of creation, with gaps. */
    public final long id() {
        return id;
    }

    /** Null until {@link #setName}. */
    public final @Nullable String name() {
        return name;
    }

    /** Labels this RDD itself, for {@link RddInfo} and in messages, and returns it. */
    public Rdd<T> setName(String name) {
        this.name = name;
        return this;
    }

    /** Once it is checkpointed, one {@link OneToOneDependency} on the RDD that reads the checkpoint. */
    public final List<Dependency<?>> dependencies() {
        List<Dependency<?>> known = dependencies;
        return known != null ? known : resolveDependencies();
    }

    /** An unmodifiable list in the order of the indexes, worked out at the first call. */
    public final List<Partition> partitions() {
        List<Partition> known = partitions;
        return known != null ? known : resolvePartitions();
    }

    /** How many partitions this RDD has. */
    public final int getNumPartitions() {
        return partitions().size();
    }

    /** What {@link #getPreferredLocations} gives or, once it is checkpointed, the checkpoint's hosts. */
    public final List<String> preferredLocations(Partition partition) {
        Rdd<T> stored = checkpoint;
        if (stored != null) {
            return stored.preferredLocations(stored.partitions().get(partition.index()));
        }
        return cut ? List.of() : getPreferredLocations(partition);
    }

    /** The lineage as text, one RDD per line. */
    public final String toDebugString() {
        return Lineage.describe(this);
    }

    @Override
    public String toString() {
        return (name == null ? "" : name + " ") + kind() + "[" + id + "] at " + origin.callSite();
    }

    // Storage.

    /** The level that was asked for, whether or not anything is cached yet. {@code NONE} if it is not persisted. */
    public final StorageLevel storageLevel() {
        return level;
    }

    /** Persists at {@link StorageLevel#MEMORY_ONLY}. */
    public Rdd<T> cache() {
        return persist(StorageLevel.MEMORY_ONLY);
    }

    /**
     * Keeps each partition once it is computed. After {@link #localCheckpoint} the level replaces the old one, with disk added.
     *
     * @throws UnsupportedOperationException if it is persisted at another level
     */
    public Rdd<T> persist(StorageLevel newLevel) {
        context();
        synchronized (this) {
            if (!retained && isPersisted() && !level.equals(newLevel)) {
                throw new UnsupportedOperationException(Misuse.describe(this) + " is persisted at " + level
                        + ", which cannot change to " + newLevel + ". Unpersist it first.");
            }
            level = retained ? newLevel.withDisk() : newLevel;
        }
        return this;
    }

    /** Drops what is cached and sets the level to {@code NONE}, without waiting for other machines. */
    public Rdd<T> unpersist() {
        return unpersist(false);
    }

    /**
     * Like {@link #unpersist()}. With {@code blocking}, it waits until other machines have dropped their parts too.
     */
    public Rdd<T> unpersist(boolean blocking) {
        Engine engine = context().engine();
        synchronized (this) {
            level = StorageLevel.NONE;
            retained = pendingCheckpoint == Checkpointer.Kind.LOCAL;
        }
        engine.release(this, blocking);
        return this;
    }

    /**
     * Marks it to be written below {@code checkpoint.dir} by the next action on it or on a descendant, after which its
     * parents are released. In a streaming job, whose recovery rebuilds its RDDs, this is {@link #localCheckpoint}.
     */
    public Rdd<T> checkpoint() {
        return context().isOfJob() ? localCheckpoint() : mark(Checkpointer.Kind.RELIABLE);
    }

    /** Like {@link #checkpoint}, but keeps the partitions in the cache, with disk added to the level. Unpersisting loses them. */
    public Rdd<T> localCheckpoint() {
        return cut ? this : mark(Checkpointer.Kind.LOCAL).retain();
    }

    /** Whether a checkpoint of either kind has been made, and not just asked for. */
    public final boolean isCheckpointed() {
        return checkpoint != null;
    }

    // Operators.

    /** Replaces each element by what the function returns for it. */
    public final <U> Rdd<U> map(Fn<? super T, ? extends U> function) {
        return narrow("map", false, (elements, call) -> Iterators.map(elements, function, call.origin()));
    }

    /** Like {@link #map}, for a function that gives a key and a value. It must not return null. */
    public final <K, V> PairRdd<K, V> mapToPair(Fn<? super T, Pair<K, V>> function) {
        return PairRdd.adopt(this.<Pair<K, V>>narrow(
                "mapToPair", false, (elements, call) -> Iterators.map(elements, function, call.origin())));
    }

    /** The elements of each iterator in turn. For none, the function returns an empty iterator and not null. */
    public final <U> Rdd<U> flatMap(Fn<? super T, ? extends Iterator<? extends U>> function) {
        return narrow("flatMap", false, (elements, call) -> Iterators.flatMap(elements, function, call.origin()));
    }

    /** Like {@link #flatMap}, for a function that gives keys and values. */
    public final <K, V> PairRdd<K, V> flatMapToPair(Fn<? super T, ? extends Iterator<Pair<K, V>>> function) {
        return operator("flatMapToPair", () -> PairRdd.adopt(this.<Pair<K, V>>flatMap(function)));
    }

    /** The elements for which the predicate is true. It keeps the partitioner. */
    public Rdd<T> filter(Fn<? super T, Boolean> predicate) {
        return narrow("filter", true, (elements, call) -> Iterators.filter(elements, predicate, call.origin()));
    }

    /**
     * Calls the function in a task each time a partition is computed, also for an empty one. It drops the partitioner.
     */
    public final <U> Rdd<U> mapPartitions(Fn<Iterator<T>, ? extends Iterator<? extends U>> function) {
        return mapPartitions(function, false);
    }

    /** {@code preservesPartitioning} promises that the function leaves the keys as they are. */
    public final <U> Rdd<U> mapPartitions(
            Fn<Iterator<T>, ? extends Iterator<? extends U>> function, boolean preservesPartitioning) {
        return operator(
                "mapPartitions",
                () -> this.<U>mapPartitionsWithIndex(
                        (index, elements) -> function.call(elements), preservesPartitioning));
    }

    /** Like {@link #mapPartitions(Fn)}, for a function that returns pairs. */
    public final <K, V> PairRdd<K, V> mapPartitionsToPair(Fn<Iterator<T>, ? extends Iterator<Pair<K, V>>> function) {
        return mapPartitionsToPair(function, false);
    }

    /** Like {@link #mapPartitions(Fn, boolean)}, for a function that returns pairs. */
    public final <K, V> PairRdd<K, V> mapPartitionsToPair(
            Fn<Iterator<T>, ? extends Iterator<Pair<K, V>>> function, boolean preservesPartitioning) {
        return operator(
                "mapPartitionsToPair",
                () -> PairRdd.adopt(this.<Pair<K, V>>mapPartitions(function, preservesPartitioning)));
    }

    /** Like {@link #mapPartitions(Fn)}, with the partition's index, from 0. */
    public final <U> Rdd<U> mapPartitionsWithIndex(
            Fn2<Integer, Iterator<T>, ? extends Iterator<? extends U>> function) {
        return mapPartitionsWithIndex(function, false);
    }

    /** Like {@link #mapPartitions(Fn, boolean)}, with the partition's index, from 0. */
    public final <U> Rdd<U> mapPartitionsWithIndex(
            Fn2<Integer, Iterator<T>, ? extends Iterator<? extends U>> function, boolean preservesPartitioning) {
        return narrow(
                "mapPartitionsWithIndex",
                preservesPartitioning,
                (elements, call) -> Iterators.guard(function.call(call.partition(), elements), call.origin()));
    }

    /** Each partition as one list. */
    public final Rdd<List<T>> glom() {
        return narrow(
                "glom",
                false,
                (elements, call) -> List.of(Iterators.<T>toList(elements)).iterator());
    }

    /** Pairs each element with the key that the function gives for it. */
    public final <K> PairRdd<K, T> keyBy(Fn<? super T, ? extends K> key) {
        return operator("keyBy", () -> this.<K, T>mapToPair(element -> Pair.of(key.call(element), element)));
    }

    /** Each key with its elements, in order, with a shuffle. The elements of one key must fit in memory. */
    public final <K> PairRdd<K, List<T>> groupBy(Fn<? super T, ? extends K> key) {
        return operator("groupBy", () -> this.<K>keyBy(key).groupByKey());
    }

    /** Pairs each element with its position. It counts all partitions but the last now. */
    public final PairRdd<T, Long> zipWithIndex() {
        return operator("zipWithIndex", () -> CompositeOperators.zipWithIndex(this));
    }

    /** This RDD's elements, then the other's. If both have the same partitioner it is kept, and partitions are merged by index. */
    public Rdd<T> union(Rdd<T> other) {
        return context().union(List.of(this, other));
    }

    /** Each element once. Elements must be fit to be keys. */
    public Rdd<T> distinct() {
        return distinct(Partitioner.defaultFor(this, this).numPartitions());
    }

    /** Like {@link #distinct()}, in this many partitions. */
    public Rdd<T> distinct(int numPartitions) {
        return operator("distinct", () -> CompositeOperators.distinct(this, numPartitions));
    }

    /** Each element that is in both, once. */
    public Rdd<T> intersection(Rdd<T> other) {
        return operator(
                "intersection",
                () -> CompositeOperators.occurrences(this, other)
                        .filter(found ->
                                found.value().left() > 0 && found.value().right() > 0)
                        .keys());
    }

    /** The elements that are not in the other, as often as they are here. */
    public Rdd<T> subtract(Rdd<T> other) {
        return operator(
                "subtract",
                () -> CompositeOperators.occurrences(this, other)
                        .filter(found -> found.value().right() == 0)
                        .flatMap(found -> LongStream.range(0, found.value().left())
                                .mapToObj(unused -> found.key())
                                .iterator()));
    }

    /** Merges neighbouring partitions, without a shuffle, until there are at most this many. */
    public Rdd<T> coalesce(int numPartitions) {
        return operator("coalesce", () -> new CoalescedRdd<>(this, numPartitions));
    }

    /** Deals the elements evenly into this many partitions, with a shuffle. */
    public Rdd<T> repartition(int numPartitions) {
        return operator("repartition", () -> CompositeOperators.repartition(this, numPartitions));
    }

    /** Sorts as {@link PairRdd#sortByKey} does. */
    public final <K extends Comparable<? super K>> Rdd<T> sortBy(
            Fn<? super T, ? extends K> key, boolean ascending, int numPartitions) {
        return operator(
                "sortBy",
                () -> this.<K>keyBy(key).sortByKey(ascending, numPartitions).values());
    }

    /**
     * A random sample, the same for the same seed and partitions.
     *
     * @param fraction each element's chance to be taken or, with replacement, how often it is taken on average
     */
    public Rdd<T> sample(boolean withReplacement, double fraction, long seed) {
        return operator("sample", () -> CompositeOperators.sample(this, withReplacement, fraction, seed));
    }

    // Actions.

    /** All elements, in partition order. They must fit in the driver's memory. */
    public final List<T> collect() {
        return RddActions.collect(this);
    }

    /** Computes the RDD, and returns how many elements it has. */
    public final long count() {
        return context().runJob(this, (task, elements) -> RddActions.count(elements)).stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    /** How often each element occurs. Elements must be fit to be keys, and the map must fit in the driver's memory. */
    public final Map<T, Long> countByValue() {
        return operator(
                "countByValue",
                () -> mapToPair(element -> Pair.of(element, true)).countByKey());
    }

    /** The first elements. It computes few partitions beyond those that hold them. */
    public final List<T> take(int count) {
        return RddActions.take(this, count);
    }

    /** Throws {@link UnsupportedOperationException} if the RDD is empty, as do {@link #reduce}, {@link #min} and {@link #max}. */
    public final T first() {
        return RddActions.only(take(1), this, action("first"));
    }

    /** An action: it computes partitions until it finds an element. */
    public final boolean isEmpty() {
        return take(1).isEmpty();
    }

    /** The largest elements in their natural order, largest first. */
    public final List<T> top(int count) {
        return top(count, CompositeOperators.naturalOrder());
    }

    /** The largest elements, largest first. Tasks use the comparator, so on Spark it must be serializable. */
    public final List<T> top(int count, Comparator<? super T> order) {
        return RddActions.smallest(this, count, Collections.reverseOrder(order), action("top"));
    }

    /** The smallest elements in their natural order, smallest first. */
    public final List<T> takeOrdered(int count) {
        return takeOrdered(count, CompositeOperators.naturalOrder());
    }

    /** The smallest elements, smallest first. Tasks use the comparator, so on Spark it must be serializable. */
    public final List<T> takeOrdered(int count, Comparator<? super T> order) {
        return RddActions.smallest(this, count, order, action("takeOrdered"));
    }

    /**
     * The first of the smallest elements. Tasks use the comparator, so on Spark it must be serializable.
     *
     * @throws UnsupportedOperationException if the RDD is empty
     */
    public final T min(Comparator<? super T> order) {
        Origin call = action("min");
        return RddActions.only(RddActions.smallest(this, 1, order, call), this, call);
    }

    /**
     * The first of the largest elements. Tasks use the comparator, so on Spark it must be serializable.
     *
     * @throws UnsupportedOperationException if the RDD is empty
     */
    public final T max(Comparator<? super T> order) {
        Origin call = action("max");
        return RddActions.only(RddActions.smallest(this, 1, Collections.reverseOrder(order), call), this, call);
    }

    /**
     * The function must be associative. It gets the elements in order, and may change and return its first argument.
     */
    public final T reduce(Fn2<T, T, T> function) {
        return RddActions.reduce(this, function, action("reduce"));
    }

    /** {@link #aggregate} with one function for both steps. */
    public final T fold(T zero, Fn2<T, T, T> function) {
        return RddActions.aggregate(this, zero, function, function, action("fold"));
    }

    /** Adds each partition's elements to a copy of {@code zero}, then merges the results into another copy, in order. */
    public final <U> U aggregate(U zero, Fn2<U, ? super T, U> add, Fn2<U, U, U> merge) {
        return RddActions.aggregate(this, zero, add, merge, action("aggregate"));
    }

    /** Calls the action in the tasks, so on several threads at once. */
    public final void foreach(VoidFn<? super T> action) {
        Origin call = action("foreach");
        context()
                .runJob(
                        this,
                        (task, elements) -> RddActions.count(Iterators.map(
                                elements,
                                element -> {
                                    action.call(element);
                                    return true;
                                },
                                call)));
    }

    /** Calls the action in the tasks, once for each partition, also an empty one. Returns when all have ended. */
    public final void foreachPartition(VoidFn<Iterator<T>> action) {
        Origin call = action("foreachPartition");
        context().runJob(this, (task, elements) -> {
            try {
                action.call(elements);
                return true;
            } catch (Exception e) {
                throw call.explain(e);
            }
        });
    }

    // For engines and streams.

    @Internal
    public final Origin origin() {
        return origin;
    }

    /** What an engine calls for a partition that is not cached. */
    @Internal
    public final Iterator<T> computeOrReadCheckpoint(Partition partition, TaskContext task) {
        if (!cut) {
            // If another thread cuts the lineage meanwhile, compute may have taken the checkpoint for its parent.
            try {
                Counter nanos = origin.nanos;
                Iterator<T> computed = nanos == null
                        ? compute(partition, task)
                        : new MeteredIterator<>(() -> compute(partition, task), nanos, produced, task);
                if (!cut) {
                    return computed;
                }
            } catch (RuntimeException e) {
                if (!cut) {
                    throw origin.explain(e);
                }
            }
        }
        Rdd<T> stored = checkpoint;
        if (stored == null) {
            throw Misuse.lost(Misuse.describe(this), partition.index());
        }
        return stored.iterator(partition.index(), task);
    }

    /** Has tasks count its records, if its operator is timed. Returns the counter that does, which an earlier call may have given. */
    @Internal
    public final synchronized Counter countInto(Counter counter) {
        Counter earlier = produced;
        if (earlier != null) {
            return earlier;
        }
        produced = counter;
        return counter;
    }

    /** Persists it so that no block is dropped until {@link #unpersist}: under pressure they go to disk. */
    @Internal
    public final synchronized Rdd<T> retain() {
        retained = true;
        level = isPersisted() ? level.withDisk() : StorageLevel.MEMORY_AND_DISK;
        return this;
    }

    /** Like {@link #retain}, for records that the user never asked to store: those that cannot go to disk stay in memory. */
    @Internal
    public final void retainForBatch() {
        retainedForBatch = true;
        retain();
    }

    @Internal
    public final boolean isRetainedForBatch() {
        return retainedForBatch;
    }

    /** Replaces the parents by an RDD with the same partitions, which is read from now on for whatever is not cached. */
    @Internal
    public final synchronized void cutLineage(Rdd<T> checkpointRdd) {
        if (checkpointRdd.getNumPartitions() != getNumPartitions()) {
            throw new IllegalArgumentException(checkpointRdd + " does not have the partitions of " + this);
        }
        checkpoint = checkpointRdd;
        cutTo(List.of(new OneToOneDependency<>(checkpointRdd)));
    }

    /** Drops the parents and retains the blocks computed so far. Reading any other partition is an error. */
    @Internal
    public final synchronized void cutToBlocks() {
        if (!cut) {
            retain().cutTo(List.of());
        }
    }

    /** Whether {@link #cutToBlocks} has left the cache as the only source of its partitions. */
    @Internal
    public final boolean isOnlyInBlocks() {
        return cut && checkpoint == null;
    }

    /**
     * For a partition whose task keeps something in its JVM, such as a consumer or a store: a number that is the same in
     * every batch. An engine with several JVMs sends equal numbers to the same one.
     */
    @Internal
    public OptionalInt affinity(int partition) {
        return OptionalInt.empty();
    }

    /** Its bytes in the checkpoint store. An RDD that reads from there overrides this. */
    @Internal
    protected long checkpointBytes() {
        Rdd<T> stored = checkpoint;
        return stored == null ? 0 : stored.checkpointBytes();
    }

    static long nextId() {
        return IDS.getAndIncrement();
    }

    final boolean isPersisted() {
        StorageLevel now = level;
        return now.useMemory() || now.useDisk();
    }

    final boolean belongsTo(FreshetContext owner) {
        return owner.equals(context);
    }

    final Checkpointer.@Nullable Kind pendingCheckpoint() {
        return pendingCheckpoint;
    }

    String kind() {
        return kindOf(getClass());
    }

    final String displayName() {
        String set = name;
        return set != null ? set : kind();
    }

    final Iterator<T> iterator(int partition, TaskContext task) {
        return task.iterator(this, partitions().get(partition));
    }

    /** What a one-to-one or shuffle dependency holds for the partition. */
    @SuppressWarnings("unchecked") // The subclass knows what it gave.
    final <U> Iterator<U> readParent(int parent, Partition partition, TaskContext task) {
        Dependency<?> dependency = dependencies().get(parent);
        return (Iterator<U>)
                (dependency instanceof ShuffleDependency<?, ?, ?> shuffle
                        ? task.shuffle(shuffle, partition.index())
                        : dependency.rdd().iterator(partition.index(), task));
    }

    /** A job's RDDs mix with no others. The error blames the one that is not the running job's, on whichever side it is. */
    final void requireCombinable(Rdd<?> other) {
        FreshetContext mine = context();
        FreshetContext theirs = other.context();
        if (!mine.equals(theirs) && (mine.isOfJob() || theirs.isOfJob())) {
            throw Misuse.foreign(mine.isOfJob() && !mine.isClosed() ? other : this);
        }
    }

    final <R> R operator(String operator, Supplier<R> body) {
        return context().operator(operator, body);
    }

    final <U> Rdd<U> narrow(String operator, boolean keepsKeys, MapPartitionsRdd.PartitionFunction<T, U> step) {
        return operator(operator, () -> new MapPartitionsRdd<>(this, keepsKeys, step));
    }

    private Origin action(String action) {
        return context().origin(action, false);
    }

    private synchronized Rdd<T> mark(Checkpointer.Kind kind) {
        context().checkpointer().expect(kind);
        if (!cut && pendingCheckpoint != Checkpointer.Kind.LOCAL) {
            pendingCheckpoint = kind;
        }
        return this;
    }

    private void cutTo(List<Dependency<?>> parents) {
        partitions = NumberedPartition.upTo(getNumPartitions());
        cut = true;
        pendingCheckpoint = null;
        dependencies = parents;
        given = List.of();
        clearDependencies();
    }

    private synchronized List<Dependency<?>> resolveDependencies() {
        List<Dependency<?>> known = dependencies;
        if (known == null) {
            known = List.copyOf(getDependencies());
            if (context != null && context.isOfJob()) {
                known.forEach(parent -> context.requireOwn(parent.rdd()));
            }
            dependencies = known;
        }
        return known;
    }

    private synchronized List<Partition> resolvePartitions() {
        List<Partition> known = partitions;
        if (known == null) {
            known = List.copyOf(getPartitions());
            for (int position = 0; position < known.size(); position++) {
                if (known.get(position).index() != position) {
                    throw new IllegalArgumentException(kind() + ".getPartitions gave index "
                            + known.get(position).index() + " at position " + position + ". The two must be equal.");
                }
            }
            partitions = known;
        }
        return known;
    }

    /** A copy has no context, and so could work out neither. */
    private void writeObject(ObjectOutputStream out) throws IOException {
        dependencies();
        partitions();
        out.defaultWriteObject();
    }

    private static String kindOf(Class<?> type) {
        return type.isAnonymousClass() ? type.getName() : type.getSimpleName();
    }
}
