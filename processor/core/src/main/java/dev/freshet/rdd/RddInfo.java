package dev.freshet.rdd;

import dev.freshet.Internal;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one RDD is and what is stored of it, as of the moment it was asked for. Ordered by id. */
public final class RddInfo implements Comparable<RddInfo> {
    private final long id;
    private final String name;
    private final int numPartitions;
    private final StorageLevel storageLevel;
    private final List<Long> parentIds;
    private final Origin origin;
    private final Engine.Usage usage;
    private final long externalBlockStoreSize;

    private RddInfo(Rdd<?> rdd) {
        id = rdd.id();
        name = rdd.displayName();
        numPartitions = rdd.getNumPartitions();
        storageLevel = rdd.storageLevel();
        parentIds = rdd.dependencies().stream().map(parent -> parent.rdd().id()).toList();
        origin = rdd.origin();
        usage = rdd.context().engine().usage(rdd);
        externalBlockStoreSize = rdd.checkpointBytes();
    }

    private RddInfo(RddInfo earlier, Engine.Usage usage) {
        id = earlier.id;
        name = earlier.name;
        numPartitions = earlier.numPartitions;
        storageLevel = earlier.storageLevel;
        parentIds = earlier.parentIds;
        origin = earlier.origin;
        this.usage = usage;
        externalBlockStoreSize = earlier.externalBlockStoreSize;
    }

    /** The same, with what a later look has found in the cache. Null stands for nothing. */
    @Internal
    public RddInfo cachedLike(@Nullable RddInfo later) {
        return new RddInfo(this, later == null ? Engine.Usage.NONE : later.usage);
    }

    /** Looks at the RDD now, on the driver. It computes no partition. */
    public static RddInfo fromRdd(Rdd<?> rdd) {
        return new RddInfo(rdd);
    }

    /** The RDD and all its ancestors, each once, by id. */
    public static List<RddInfo> lineageOf(Rdd<?> rdd) {
        return Lineage.parentsFirst(List.of(rdd), parent -> true).stream()
                .map(RddInfo::new)
                .sorted()
                .toList();
    }

    /** The number of RDDs on the longest path from this one to a source. */
    @Internal
    public static int depthOf(Rdd<?> rdd) {
        return Lineage.depth(rdd);
    }

    /** The id of the RDD, which is unique in its context. */
    public long id() {
        return id;
    }

    /** The name that was set, else that of the RDD's class. */
    public String name() {
        return name;
    }

    /** How many partitions the RDD has. */
    public int numPartitions() {
        return numPartitions;
    }

    /** How the RDD is persisted. */
    public StorageLevel storageLevel() {
        return storageLevel;
    }

    /** One id for each dependency, in their order. */
    public List<Long> parentIds() {
        return parentIds;
    }

    /** The operator and the line that called it, such as {@code map at Totals.java:12}. */
    public String callSite() {
        return origin.callSite();
    }

    /** Empty for an RDD that was constructed directly, outside any scope. */
    public Optional<RddOperationScope> scope() {
        return Optional.ofNullable(origin.scope());
    }

    /** How many partitions are in memory or in scratch files. */
    public int numCachedPartitions() {
        return usage.partitions();
    }

    /** Its bytes on the heap: an estimate, unless the level is a serialized one. */
    public long memSize() {
        return usage.memoryBytes();
    }

    /** Its bytes in scratch files. */
    public long diskSize() {
        return usage.diskBytes();
    }

    /** Its bytes in the checkpoint store. */
    public long externalBlockStoreSize() {
        return externalBlockStoreSize;
    }

    /** Whether at least one partition is in memory or in scratch files. A level alone is not enough. */
    public boolean isCached() {
        return memSize() + diskSize() > 0 && numCachedPartitions() > 0;
    }

    @Override
    public int compareTo(RddInfo other) {
        return Long.compare(id, other.id);
    }

    @Override
    public String toString() {
        return "RDD '" + name + "' (" + id + "), " + storageLevel + ": " + numCachedPartitions() + " of "
                + numPartitions
                + " partitions cached, " + memSize() + " B in memory, " + diskSize() + " B on disk, "
                + externalBlockStoreSize + " B in the checkpoint store";
    }
}
