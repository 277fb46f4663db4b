package dev.freshet.rdd;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Where a persisted RDD keeps its partitions. */
public final class StorageLevel implements Serializable {
    /** Not kept: each use computes the partition again. */
    public static final StorageLevel NONE = new StorageLevel("NONE", false, false, false);
    /** As objects on the heap. What does not fit is computed again. */
    public static final StorageLevel MEMORY_ONLY = new StorageLevel("MEMORY_ONLY", true, false, true);
    /** As bytes on the heap: smaller, and each read gets its own copies. What does not fit is computed again. */
    public static final StorageLevel MEMORY_ONLY_SER = new StorageLevel("MEMORY_ONLY_SER", true, false, false);
    /** As objects on the heap. What does not fit goes to disk. */
    public static final StorageLevel MEMORY_AND_DISK = new StorageLevel("MEMORY_AND_DISK", true, true, true);
    /** As bytes on the heap. What does not fit goes to disk. */
    public static final StorageLevel MEMORY_AND_DISK_SER = new StorageLevel("MEMORY_AND_DISK_SER", true, true, false);
    /** In scratch files. */
    public static final StorageLevel DISK_ONLY = new StorageLevel("DISK_ONLY", false, true, false);

    private final String name;
    private final boolean memory;
    private final boolean disk;
    private final boolean deserialized;

    private StorageLevel(String name, boolean memory, boolean disk, boolean deserialized) {
        this.name = name;
        this.memory = memory;
        this.disk = disk;
        this.deserialized = deserialized;
    }

    /** Whether partitions are kept on the heap. */
    public boolean useMemory() {
        return memory;
    }

    /** Whether partitions may go to scratch files. */
    public boolean useDisk() {
        return disk;
    }

    /** Whether memory holds objects and not bytes. */
    public boolean deserialized() {
        return deserialized;
    }

    StorageLevel withDisk() {
        if (!memory) {
            return DISK_ONLY;
        }
        return deserialized ? MEMORY_AND_DISK : MEMORY_AND_DISK_SER;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof StorageLevel that && name.equals(that.name);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public String toString() {
        return name;
    }
}
