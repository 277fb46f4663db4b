package dev.freshet.spark;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.Internal;
import dev.freshet.codec.Codec;
import dev.freshet.function.Fn2;
import dev.freshet.internal.Causes;
import dev.freshet.rdd.Engine;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.ShuffleDependency;
import dev.freshet.rdd.TaskContext;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has Spark schedule the tasks, carry the shuffles and keep the cache. All records are in Freshet's own encoding. */
@Internal
public final class SparkEngine implements Engine {
    /** The provider of {@code engine=spark}. */
    public static final class Provider implements Engine.Provider {
        @Override
        public String name() {
            return "spark";
        }

        @Override
        public Engine start(Config config, ClassLoader loader, Codec codec) {
            return new SparkEngine(config, loader, codec);
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(SparkEngine.class);

    private final SparkConnection cluster;
    private final JvmResources host;
    private final Mirrors mirrors;
    private final ClosureShipper shipper;
    private final PendingDrops leftovers = new PendingDrops();
    private final AtomicLong hits = new AtomicLong();
    private final AtomicLong misses = new AtomicLong();

    /**
     * Two executors that want a persisted partition at once both compute it, which could cost every batch of a job. After
     * the first such case, what is persisted is cached by a job of its own before anything reads it.
     */
    private volatile boolean cachesFirst;

    private SparkEngine(Config config, ClassLoader loader, Codec codec) {
        cluster = SparkConnection.join(config);
        host = JvmResources.ofDriver(config, loader, codec);
        mirrors = new Mirrors(cluster);
        shipper = new ClosureShipper(cluster.spark, codec);
    }

    @Override
    public <T, R> List<R> runJob(Rdd<T> rdd, List<Integer> partitions, Fn2<TaskContext, Iterator<T>, R> function) {
        if (partitions.isEmpty()) {
            return List.of();
        }
        Map<String, Set<Object>> drops = leftovers.on(cluster::executors);
        if (!drops.isEmpty()) {
            onEachExecutor(new StageWork.Drop(drops)).forEach(executor -> leftovers.dropped(executor, drops));
        }
        if (cachesFirst) {
            new Stages(cluster, mirrors, shipper, host.spec, true)
                    .uncachedBehind(rdd)
                    .forEach(this::cache);
        }
        return run(new StageWork.Result<>(rdd, function), partitions);
    }

    private <T> void cache(Rdd<T> rdd) {
        List<Integer> all = IntStream.range(0, rdd.getNumPartitions()).boxed().toList();
        run(new StageWork.Result<T, Boolean>(rdd, (task, records) -> records.hasNext()), all);
    }

    private <T, R> List<R> run(StageWork.Result<T, R> work, List<Integer> partitions) {
        try {
            return run(work, partitions, true);
        } catch (RuntimeException failure) {
            if (!Causes.include(failure, SparkTask.Evicted.class)) {
                throw failure;
            }
            return run(work, partitions, false);
        }
    }

    @Override
    public void release(Rdd<?> rdd, boolean blocking) {
        mirrors.release(rdd, blocking);
    }

    @Override
    public void release(ShuffleDependency<?, ?, ?> shuffle) {
        mirrors.release(shuffle);
    }

    @Override
    public void dropResource(Object key) {
        host.resources.drop(key);
        leftovers.dropEverywhere(key);
    }

    @Override
    public List<Rdd<?>> cachedRdds() {
        return mirrors.persisted().stream()
                .filter(rdd -> usage(rdd).partitions() > 0)
                .toList();
    }

    @Override
    public Usage usage(Rdd<?> rdd) {
        return mirrors.usage(rdd);
    }

    @Override
    public CacheTotals cacheTotals() {
        List<Usage> all = mirrors.persisted().stream().map(this::usage).toList();
        return new CacheTotals(
                all.stream().mapToLong(Usage::memoryBytes).sum(),
                all.stream().mapToLong(Usage::diskBytes).sum(),
                hits.get(),
                misses.get(),
                cluster.evictions());
    }

    @Override
    public boolean hasComputedTwice(long mark) {
        return mirrors.hasComputedTwice(mark);
    }

    @Override
    public boolean isDistributed() {
        return true;
    }

    @Override
    public void close() {
        boolean interrupted = Thread.interrupted(); // Spark could not stop its threads.
        try {
            if (cluster.isShared()) {
                mirrors.releaseAll();
                onEachExecutor(new StageWork.Close());
            }
        } catch (FreshetException failure) {
            LOG.warn("The executors may keep what this context left there: {}", failure.getMessage());
        } finally {
            cluster.leave();
            host.close();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private <T, R> List<R> run(StageWork.Result<T, R> work, List<Integer> partitions, boolean trustCache) {
        return cluster.asJob(work.rdd().origin().callSite(), host.loader, () -> {
            Stages stages = new Stages(cluster, mirrors, shipper, host.spec, trustCache);
            List<byte[]> results = cluster.run(stages.of(work), partitions);
            stages.events().forEach(event -> accept(event, stages));
            return results.stream().map(result -> work.open(result, host)).toList();
        });
    }

    /** Returns the executors that it reached. Spark may send a busy executor's task to another. */
    private List<String> onEachExecutor(StageWork<String> work) {
        return cluster.asJob("clean-up", host.loader, () -> {
            Stage<String> stage = new Stages(cluster, mirrors, shipper, host.spec, true).onEachExecutor(work);
            return cluster.run(
                    stage, IntStream.range(0, stage.getNumPartitions()).boxed().toList());
        });
    }

    private void accept(TaskEvent event, Stages stages) {
        if (event instanceof TaskEvent.Report report) {
            stages.deliver(report);
        } else if (event instanceof TaskEvent.Read read) {
            if (stages.deliver(read)) {
                cachesFirst = true;
            }
        } else if (event instanceof TaskEvent.Counted counted) {
            shipper.counter(counted.counter()).add(counted.amount());
        } else if (event instanceof TaskEvent.Holds holds) {
            leftovers.moved(holds.key(), holds.executor());
        } else if (event instanceof TaskEvent.CacheUse use) {
            hits.addAndGet(use.hits());
            misses.addAndGet(use.misses());
        }
    }
}
