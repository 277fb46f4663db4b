package dev.freshet.rdd;

import dev.freshet.Config;
import dev.freshet.Internal;
import dev.freshet.SettingsException;
import dev.freshet.codec.Codec;
import dev.freshet.function.Fn0;
import dev.freshet.function.Fn2;
import dev.freshet.internal.Setting;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes RDDs and runs their actions. Safe for many threads. A job gets its own from {@code StreamContext.context()}; any
 * other program calls {@link #create}.
 */
public final class FreshetContext implements AutoCloseable {
    private final boolean ofJob;
    private final Codec codec;
    private final Config config;
    private final Checkpointer checkpointer;
    private final Engine engine;
    private final AtomicBoolean closed = new AtomicBoolean();

    @SuppressWarnings("ThreadLocalUsage") // Per context on purpose.
    private final ThreadLocal<@Nullable String> callSite = new ThreadLocal<>();

    private volatile int defaultParallelism;

    private FreshetContext(Config config, ClassLoader loader, boolean ofJob) {
        this.ofJob = ofJob;
        codec = new Codec(loader, config.withPrefix("state.rename."));
        this.config = config;
        defaultParallelism = Setting.PARALLELISM.in(config);
        checkpointer = new Checkpointer(config);
        engine = provider(Setting.ENGINE.in(config)).start(config, loader, codec);
    }

    /** Starts a context with no streams. It needs no setting, except {@code checkpoint.dir} for {@link Rdd#checkpoint}. */
    public static FreshetContext create(Config config) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        return new FreshetContext(config, loader != null ? loader : FreshetContext.class.getClassLoader(), false);
    }

    /** Starts the context of a streaming job, whose RDDs mix with no other context's. */
    @Internal
    public static FreshetContext forJob(Config config, ClassLoader loader) {
        return new FreshetContext(config, loader, true);
    }

    /** A copy of the list, in {@link #defaultParallelism} slices. */
    public <T> Rdd<T> parallelize(List<T> elements) {
        return parallelize(elements, defaultParallelism);
    }

    /** A copy of the list, in slices of nearly equal size. */
    public <T> Rdd<T> parallelize(List<T> elements, int numSlices) {
        return operator("parallelize", () -> new ParallelCollectionRdd<>(this, elements, numSlices));
    }

    /** Like {@link #parallelize(List)}. The pairs are sliced by position, not by key. */
    public <K, V> PairRdd<K, V> parallelizePairs(List<Pair<K, V>> pairs) {
        return parallelizePairs(pairs, defaultParallelism);
    }

    /** Like {@link #parallelize(List, int)}. The pairs are sliced by position, not by key. */
    public <K, V> PairRdd<K, V> parallelizePairs(List<Pair<K, V>> pairs, int numSlices) {
        return operator("parallelizePairs", () -> PairRdd.adopt(parallelize(pairs, numSlices)));
    }

    /** An RDD with no partitions. */
    public <T> Rdd<T> emptyRdd() {
        return operator("emptyRdd", () -> new UnionRdd<T>(this, List.of()));
    }

    /** The elements of all the RDDs, as one step of lineage however many they are. See {@link Rdd#union}. */
    public <T> Rdd<T> union(List<? extends Rdd<T>> rdds) {
        return operator("union", () -> new UnionRdd<T>(this, rdds));
    }

    /**
     * Wraps a value for tasks to read. It is not copied here, so it must not change afterwards. For one that a job
     * loads anew from time to time, use {@code StreamContext.broadcast}.
     */
    public <T> Broadcast<T> broadcast(T value) {
        return new Constant<>(value);
    }

    /** The number of partitions where none is asked for or inherited: the setting {@code parallelism}. */
    public int defaultParallelism() {
        return defaultParallelism;
    }

    /** Runs one task per partition, and returns their results in partition order. An interrupt ends it with an exception. */
    public <T, R> List<R> runJob(Rdd<T> rdd, Fn2<TaskContext, Iterator<T>, R> function) {
        return runJob(rdd, allPartitions(rdd), function);
    }

    /** The RDDs of which something is cached, by id. */
    public List<RddInfo> rddInfos() {
        return engine.cachedRdds().stream().map(RddInfo::fromRdd).sorted().toList();
    }

    /** Runs the body so that the scopes of the operators that it calls have a scope of this name as their parent. */
    public <T> T withScope(String name, Fn0<T> body) {
        return withScope(name, true, body);
    }

    /** With {@code allowNesting} off, the RDDs made by the body take this scope itself. */
    public <T> T withScope(String name, boolean allowNesting, Fn0<T> body) {
        ThreadScope outer = ThreadScope.current();
        ThreadScope inner = outer.nesting()
                ? new ThreadScope(outer.job(), outer.origin(), new RddOperationScope(name, outer.scope()), allowNesting)
                : outer;
        return inner.run(() -> call(body, () -> new Origin(Origin.locate(name), null)));
    }

    /** Gives this text as the call site of the RDDs that this thread makes, until {@link #clearCallSite}. */
    public void setCallSite(String text) {
        callSite.set(text);
    }

    /** Undoes {@link #setCallSite} for this thread. */
    public void clearCallSite() {
        callSite.remove();
    }

    /**
     * Stops the engine, and deletes what is cached and this context's RDD checkpoints. A later action throws
     * {@link IllegalStateException}, and a second call does nothing. A job closes its own context.
     */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            try (checkpointer) {
                engine.close();
            }
        }
    }

    /**
     * Runs a stream operation: RDDs made in it take the origin, and in a job's context any other context's are refused.
     * An unchecked exception passes as it is, and a checked one becomes the origin's failure.
     */
    @Internal
    public <T> T withOrigin(Origin origin, Fn0<T> body) {
        return new ThreadScope(ofJob ? this : null, origin, null, false).run(() -> call(body, () -> origin));
    }

    /** Throws unless the RDD was made from this context. */
    @Internal
    public void requireOwn(Rdd<?> rdd) {
        if (!rdd.belongsTo(this)) {
            throw Misuse.foreign(rdd);
        }
    }

    /** Every RDD made from now on has at least this id. */
    @Internal
    public long mark() {
        return Rdd.nextId();
    }

    /**
     * Frees the shuffles of the RDDs made since the mark that the roots reach, except those that persisted RDDs keep for
     * joins. Call it before any of their lineage is cut: what it cannot reach waits for the garbage collector.
     */
    @Internal
    public void releaseShuffles(Collection<? extends Rdd<?>> roots, long mark) {
        Lineage.parentsFirst(roots, rdd -> rdd.id() >= mark, parent -> {
            if (parent instanceof ShuffleDependency<?, ?, ?> shuffle && !shuffle.isShared()) {
                engine.release(shuffle);
            }
            return parent.rdd().id() >= mark;
        });
    }

    /** See {@link Engine#hasComputedTwice}. */
    @Internal
    public boolean hasComputedTwice(long mark) {
        return engine.hasComputedTwice(mark);
    }

    @Internal
    public void dropResource(Object key) {
        engine.dropResource(key);
    }

    @Internal
    public void setDefaultParallelism(int partitions) {
        defaultParallelism = Partitioner.requirePositive(partitions);
    }

    @Internal
    public Codec codec() {
        return codec;
    }

    @Internal
    public boolean isDistributed() {
        return engine.isDistributed();
    }

    @Internal
    public Engine.CacheTotals cacheTotals() {
        return engine.cacheTotals();
    }

    @Internal
    public <T, R> List<R> runJob(Rdd<T> rdd, List<Integer> partitions, Fn2<TaskContext, Iterator<T>, R> function) {
        if (rdd.context().ofJob || ofJob) {
            requireOwn(rdd);
        }
        if (closed.get()) {
            throw new IllegalStateException(
                    Misuse.describe(rdd) + " cannot be computed, because its context is closed.");
        }
        checkpointer.before(rdd);
        return engine.runJob(rdd, partitions, function);
    }

    static List<Integer> allPartitions(Rdd<?> rdd) {
        Integer[] indexes = new Integer[rdd.getNumPartitions()];
        Arrays.setAll(indexes, index -> index);
        return Arrays.asList(indexes);
    }

    /** Runs an operator's body. All RDDs that it makes, through other operators too, get one origin. */
    <R> R operator(String name, Supplier<R> body) {
        ThreadScope frame = ThreadScope.current();
        if (frame.isTask()) {
            throw Misuse.inTask("The context");
        }
        return frame.origin() != null
                ? body.get()
                : new ThreadScope(frame.job(), origin(name, true), null, false).run(body);
    }

    /** The origin in force, else that of the user's call which is on the stack. */
    Origin origin(String operator, boolean opensScope) {
        ThreadScope frame = ThreadScope.current();
        if (frame.origin() != null) {
            return frame.origin();
        }
        String site = callSite.get();
        return new Origin(
                site != null ? site : Origin.locate(operator),
                opensScope && frame.nesting() ? new RddOperationScope(operator, frame.scope()) : frame.scope());
    }

    Engine engine() {
        return engine;
    }

    Checkpointer checkpointer() {
        return checkpointer;
    }

    long storageMemory() {
        return Setting.STORAGE_MEMORY.in(config);
    }

    boolean isOfJob() {
        return ofJob;
    }

    boolean isClosed() {
        return closed.get();
    }

    private static <T> T call(Fn0<T> body, Supplier<Origin> origin) {
        try {
            return body.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw origin.get().failure(e);
        }
    }

    private static Engine.Provider provider(String name) {
        for (Engine.Provider provider : ServiceLoader.load(Engine.Provider.class, Engine.class.getClassLoader())) {
            if (provider.name().equals(name)) {
                return provider;
            }
        }
        throw new SettingsException(
                "engine is '" + name
                        + "', but no such engine is on the class path. Add its jar; if you merge jars, merge their META-INF/services too.");
    }

    private static final class Constant<T> extends Broadcast<T> {
        private final T value;

        Constant(T value) {
            this.value = value;
        }

        @Override
        public T value() {
            return value;
        }
    }
}
