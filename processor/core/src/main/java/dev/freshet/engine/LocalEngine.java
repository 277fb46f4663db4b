package dev.freshet.engine;

import dev.freshet.Config;
import dev.freshet.codec.Codec;
import dev.freshet.function.Fn2;
import dev.freshet.internal.Setting;
import dev.freshet.rdd.Dependency;
import dev.freshet.rdd.Engine;
import dev.freshet.rdd.Lineage;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.Partition;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.ReportingRdd;
import dev.freshet.rdd.ShuffleDependency;
import dev.freshet.rdd.StorageLevel;
import dev.freshet.rdd.TaskContext;
import dev.freshet.storage.Scratch;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** Runs tasks on the calling thread and a fixed pool. It serializes nothing that fits in memory. */
public final class LocalEngine implements Engine {
    /** The provider of {@code engine=local}. */
    public static final class Provider implements Engine.Provider {
        @Override
        public String name() {
            return "local";
        }

        @Override
        public Engine start(Config config, ClassLoader loader, Codec codec) {
            return new LocalEngine(config, loader, codec);
        }
    }

    private final Codec codec;
    private final LongSupplier taskBudget;
    private final Scratch scratch;
    private final Reaper reaper;
    private final Workers workers;
    private final BlockStore blocks;
    private final LocalShuffle.Space shuffleSpace;
    private final TaskResources resources = new TaskResources();
    private final Map<Long, LocalShuffle> shuffles = new ConcurrentHashMap<>();

    private LocalEngine(Config config, ClassLoader loader, Codec codec) {
        int threads = Setting.ENGINE_THREADS.in(config);

        this.codec = codec;
        // Half holds finished shuffles. The rest is shared evenly, so where a task spills does not depend on timing.
        taskBudget = () -> Setting.SHUFFLE_MEMORY.in(config) / 2 / threads;
        scratch = new Scratch(Path.of(Setting.SCRATCH_DIR.in(config)));
        shuffleSpace =
                new LocalShuffle.Space(new MemoryPool(() -> Setting.SHUFFLE_MEMORY.in(config) / 2), codec, scratch);
        reaper = new Reaper();
        workers = new Workers(threads, loader);
        blocks = new BlockStore(() -> Setting.STORAGE_MEMORY.in(config), codec, scratch, reaper);
    }

    @Override
    public <T, R> List<R> runJob(Rdd<T> rdd, List<Integer> partitions, Fn2<TaskContext, Iterator<T>, R> function) {
        // Earliest first, so that each map side has all threads and none runs within another's task.
        for (Rdd<?> needed : Lineage.parentsFirst(List.of(rdd), this::mayBeComputed, this::isUnwritten)) {
            needed.partitions(); // Here on the driver, not in whichever task asks first.
            if (mayBeComputed(needed)) {
                for (Dependency<?> parent : needed.dependencies()) {
                    if (parent instanceof ShuffleDependency<?, ?, ?> dependency) {
                        write(dependency);
                    }
                }
            }
        }
        return workers.run(partitions.size(), position -> runTask(rdd, partitions.get(position), function));
    }

    @Override
    public void release(Rdd<?> rdd, boolean blocking) {
        blocks.remove(rdd.id());
    }

    @Override
    public void release(ShuffleDependency<?, ?, ?> shuffle) {
        releaseShuffle(shuffle.shuffleId());
    }

    @Override
    public void dropResource(Object key) {
        resources.drop(key);
    }

    @Override
    public List<Rdd<?>> cachedRdds() {
        return blocks.rdds();
    }

    @Override
    public Usage usage(Rdd<?> rdd) {
        return blocks.usage(rdd.id());
    }

    @Override
    public CacheTotals cacheTotals() {
        return blocks.totals();
    }

    @Override
    public boolean isDistributed() {
        return false;
    }

    @Override
    public void close() {
        try (scratch;
                blocks;
                reaper;
                resources) {
            workers.close();
            shuffles.clear();
        }
    }

    private boolean mayBeComputed(Rdd<?> rdd) {
        return !rdd.dependencies().isEmpty()
                && (rdd.storageLevel().equals(StorageLevel.NONE) || usage(rdd).partitions() < rdd.getNumPartitions());
    }

    private boolean isUnwritten(Dependency<?> parent) {
        LocalShuffle shuffle =
                parent instanceof ShuffleDependency<?, ?, ?> dependency ? shuffles.get(dependency.shuffleId()) : null;
        return shuffle == null || !shuffle.isWritten();
    }

    /** Runs the map side unless that is done. A task gets here first only if a block was evicted after its job began. */
    private <K, V, C> LocalShuffle write(ShuffleDependency<K, V, C> dependency) {
        LocalShuffle shuffle = shuffles.computeIfAbsent(
                dependency.shuffleId(),
                id -> new LocalShuffle(
                        shuffleSpace,
                        dependency.partitioner().numPartitions(),
                        reaper.watch(dependency, () -> releaseShuffle(id))));
        shuffle.writeOnce(() -> {
            Rdd<Pair<K, V>> parent = dependency.rdd();
            return workers.run(
                    parent.getNumPartitions(),
                    partition -> runTask(parent, partition, (task, pairs) -> {
                        LocalMapOutput output = shuffle.newOutput(task.memoryBudget());
                        dependency.write(pairs, task, output::add);
                        return output.finish();
                    }));
        });
        return shuffle;
    }

    private void releaseShuffle(long id) {
        LocalShuffle shuffle = shuffles.remove(id);
        if (shuffle != null) {
            shuffle.release();
        }
    }

    private <T, R> R runTask(Rdd<T> rdd, int partition, Fn2<TaskContext, Iterator<T>, R> function) {
        return Engine.asTask(rdd, () -> {
            try (Task task = new Task(partition)) {
                return function.call(task, task.iterator(rdd, rdd.partitions().get(partition)));
            }
        });
    }

    private final class Task extends BaseTask {
        Task(int partition) {
            super(partition, codec, scratch, resources, taskBudget.getAsLong());
        }

        @Override
        public <T> Iterator<T> iterator(Rdd<T> rdd, Partition wanted) {
            StorageLevel level = rdd.storageLevel();
            return level.useMemory() || level.useDisk()
                    ? blocks.getOrCompute(rdd, wanted, level, this)
                    : rdd.computeOrReadCheckpoint(wanted, this);
        }

        @Override
        public <K, V, C> Iterator<Pair<K, C>> shuffle(ShuffleDependency<K, V, C> dependency, int wanted) {
            return write(dependency).read(wanted, this);
        }

        @Override
        public <R> void report(ReportingRdd<?, R> rdd, int reported, R value) {
            rdd.acceptReport(reported, value);
        }
    }
}
