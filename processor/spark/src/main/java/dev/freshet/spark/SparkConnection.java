package dev.freshet.spark;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.SettingsException;
import dev.freshet.rdd.Engine;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerBlockUpdated;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.StorageStatus;
import org.jspecify.annotations.Nullable;
import scala.runtime.AbstractFunction2;

/**
 * The connection to Spark. A JVM can have only one, so the contexts in it share it.
 *
 * <p>Spark's public API tells of executors and blocks only late, through listeners, so this class asks the block manager.
 */
final class SparkConnection {
    record Executor(String host, String id) {
        /** How Spark's scheduler is told to prefer this very executor. */
        String location() {
            return "executor_" + host + "_" + id;
        }
    }

    private record Inventory(Map<Integer, Engine.Usage> byRdd, long takenAt) {}

    private static final long INVENTORY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static @Nullable SparkConnection current;

    final SparkContext spark;
    private final BlockManager blocks;
    private final AtomicLong evictions = new AtomicLong();
    private final AtomicLong jobs = new AtomicLong();
    private final Object counting = new Object();
    private @Nullable Inventory inventory;
    private int users;

    private SparkConnection(SparkConf conf) {
        try {
            // In a container the user often has no name, and Hadoop's login fails without one.
            if (System.getProperty("user.name").equals("?") && !UserGroupInformation.isInitialized()) {
                UserGroupInformation.setLoginUser(UserGroupInformation.createRemoteUser("freshet"));
            }
            spark = new SparkContext(conf);
        } catch (Exception failure) { // Scala declares none of its checked exceptions.
            throw new FreshetException(
                    "Spark cannot start: " + ExceptionUtils.getRootCauseMessage(failure)
                            + ". Check spark.master and the other spark.* settings; the log above may say more.",
                    failure);
        }
        blocks = SparkEnv.get().blockManager();
        spark.addSparkListener(new SparkListener() {
            @Override
            public void onBlockUpdated(SparkListenerBlockUpdated update) {
                // Spark announces a block that was pushed out of memory, but not one that was unpersisted.
                var block = update.blockUpdatedInfo();
                if (block.blockId().isRDD() && !block.storageLevel().useMemory() && block.memSize() > 0) {
                    evictions.incrementAndGet();
                }
            }
        });
    }

    static synchronized SparkConnection join(Config config) {
        SparkConf conf = SparkSettings.of(config);
        if (current == null) {
            current = new SparkConnection(conf);
        } else if (!current.spark.master().equals(conf.get("spark.master"))) {
            throw new SettingsException("spark.master differs from that of a context which is open in this JVM, and"
                    + " Spark allows one per JVM. Close that context first, or use another process.");
        }
        current.users++;
        return current;
    }

    boolean isShared() {
        synchronized (SparkConnection.class) {
            return users > 1;
        }
    }

    void leave() {
        synchronized (SparkConnection.class) {
            if (--users == 0) {
                current = null;
                spark.stop();
            }
        }
    }

    /** Runs a body that makes and runs one job, and turns Spark's failures into Freshet's. */
    <R> R asJob(String callSite, ClassLoader loader, Supplier<R> body) {
        Properties outer = (Properties) spark.getLocalProperties().clone();
        String group = "freshet-" + jobs.incrementAndGet();
        spark.setJobGroup(group, callSite, true);
        // With both forms given, Spark does not walk the stack for each RDD.
        spark.setLocalProperty("callSite.short", callSite);
        spark.setLocalProperty("callSite.long", callSite);
        try {
            return body.get();
        } catch (Exception failure) { // Scala declares none of its checked exceptions.
            if (spark.isStopped()) {
                throw SparkFailures.stopped(failure);
            } else if (failure instanceof InterruptedException) {
                spark.cancelJobGroup(group);
                Thread.currentThread().interrupt();
                throw new FreshetException("The job was interrupted.", failure);
            }
            throw SparkFailures.translate(failure, loader);
        } finally {
            spark.setLocalProperties(outer);
            forgetInventory();
        }
    }

    /** The one element of each of these partitions. */
    @SuppressWarnings("unchecked")
    <T> List<T> run(Stage<T> stage, List<Integer> partitions) {
        Object results = spark.runJob(
                stage, new Only<T>(), ScalaConversions.<Object>seq(partitions), ScalaConversions.<T>anyTag());
        return (List<T>) Arrays.asList((Object[]) results);
    }

    /** Oldest first. With a {@code local} master there are none. */
    List<Executor> executors() {
        return ScalaConversions.list(blocks.master().getPeers(blocks.blockManagerId())).stream()
                .map(SparkConnection::executorOf)
                .sorted(Comparator.comparingInt(
                                (Executor executor) -> executor.id().length())
                        .thenComparing(Executor::id))
                .toList();
    }

    /** For each partition, the executors that have its block. */
    List<List<Executor>> holdersOf(CachedBlocks cached) {
        BlockId[] ids = new BlockId[cached.getNumPartitions()];
        Arrays.setAll(ids, partition -> new RDDBlockId(cached.id(), partition));
        return ScalaConversions.list(blocks.master().getLocations(ids)).stream()
                .map(holders -> ScalaConversions.list(holders).stream()
                        .map(SparkConnection::executorOf)
                        .toList())
                .toList();
    }

    /** One request serves all RDDs, until the next job ends or a second has passed. */
    Engine.Usage usageOf(CachedBlocks cached) {
        synchronized (counting) {
            if (inventory == null || System.nanoTime() - inventory.takenAt() > INVENTORY_NANOS) {
                inventory = new Inventory(spark.isStopped() ? Map.of() : countBlocks(), System.nanoTime());
            }
            return inventory.byRdd().getOrDefault(cached.id(), Engine.Usage.NONE);
        }
    }

    long evictions() {
        return evictions.get();
    }

    /** Left alone, Spark would keep the files until the collector finds the shuffle. */
    void removeShuffle(int id) {
        if (!spark.isStopped() && spark.cleaner().isDefined()) {
            spark.cleaner().get().doCleanupShuffle(id, false);
        }
    }

    private void forgetInventory() {
        synchronized (counting) {
            inventory = null;
        }
    }

    private Map<Integer, Engine.Usage> countBlocks() {
        Map<Integer, Engine.Usage> byRdd = new HashMap<>();
        Set<BlockId> seen = new HashSet<>();
        for (StorageStatus executor : blocks.master().getStorageStatus()) {
            ScalaConversions.map(executor.rddBlocks())
                    .forEach((block, status) -> byRdd.merge(
                            ((RDDBlockId) block).rddId(),
                            new Engine.Usage(seen.add(block) ? 1 : 0, status.memSize(), status.diskSize()),
                            (a, b) -> new Engine.Usage(
                                    a.partitions() + b.partitions(),
                                    a.memoryBytes() + b.memoryBytes(),
                                    a.diskBytes() + b.diskBytes())));
        }
        return byRdd;
    }

    private static Executor executorOf(BlockManagerId manager) {
        return new Executor(manager.host(), manager.executorId());
    }

    /** Not a lambda, which Spark would take apart with a bytecode reader for every job. */
    private static final class Only<T>
            extends AbstractFunction2<org.apache.spark.TaskContext, scala.collection.Iterator<T>, T>
            implements Serializable {
        @Override
        public T apply(org.apache.spark.TaskContext task, scala.collection.Iterator<T> elements) {
            return elements.next();
        }
    }
}
