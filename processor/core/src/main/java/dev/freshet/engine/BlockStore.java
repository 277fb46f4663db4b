package dev.freshet.engine;

import static java.util.Objects.requireNonNull;

import dev.freshet.FreshetException;
import dev.freshet.codec.Codec;
import dev.freshet.internal.Causes;
import dev.freshet.rdd.Engine;
import dev.freshet.rdd.Iterators;
import dev.freshet.rdd.Partition;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.StorageLevel;
import dev.freshet.rdd.TaskContext;
import dev.freshet.storage.Scratch;
import dev.freshet.storage.ValueIterator;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The cached partitions of persisted RDDs. When memory is short, the blocks read longest ago go to disk if their level
 * allows, and are otherwise dropped. An RDD never evicts its own blocks: a scan of it would evict each just before its turn.
 */
final class BlockStore implements AutoCloseable {
    /** What is cached of one RDD. */
    private record Shelf(Reaper.Watch<Rdd<?>> rdd, Map<Integer, Slot> slots) {}

    private static final class Slot {
        final Shelf shelf;
        final ReentrantLock computing = new ReentrantLock();

        @Nullable
        Block block;

        boolean removed;

        Slot(Shelf shelf) {
            this.shelf = shelf;
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(BlockStore.class);

    private final Set<String> warned = ConcurrentHashMap.newKeySet();
    private final LongSupplier capacity;
    /** For blocks on their way in. They evict nothing until they are whole, as they may turn out too large. */
    private final MemoryPool incoming;

    private final Codec codec;
    private final Scratch scratch;
    private final Reaper reaper;
    private final Map<Long, Shelf> shelves = new HashMap<>();
    /** Least recently read first. */
    private final Map<Slot, Block> inMemory = new LinkedHashMap<>(16, 0.75f, true);

    private long memoryBytes;
    private long diskBytes;
    private long hits;
    private long misses;
    private long evictions;

    BlockStore(LongSupplier capacity, Codec codec, Scratch scratch, Reaper reaper) {
        this.capacity = capacity;
        this.incoming = new MemoryPool(capacity);
        this.codec = codec;
        this.scratch = scratch;
        this.reaper = reaper;
    }

    /** Of tasks that want a partition at once, one computes it while the others wait. */
    <T> Iterator<T> getOrCompute(Rdd<T> rdd, Partition partition, StorageLevel level, TaskContext task) {
        Slot slot = slot(rdd, partition.index());
        Workers.lock(slot.computing);
        try {
            Iterator<T> cached = read(slot, task);
            if (cached != null) {
                return cached;
            }
            Iterator<T> records = rdd.computeOrReadCheckpoint(partition, task);
            try (BlockWriter writer = new BlockWriter(level, codec, scratch, incoming, failure -> pins(rdd, failure))) {
                boolean whole = writer.addAll(records);
                Block block = writer.finish();
                Iterator<T> gathered = open(block, task);
                if (!whole) {
                    return Iterators.concat(List.of(gathered, records).iterator(), part -> part);
                }
                put(slot, block, rdd);
                return gathered;
            }
        } finally {
            slot.computing.unlock();
        }
    }

    synchronized void remove(long rdd) {
        Shelf shelf = shelves.remove(rdd);
        if (shelf != null) {
            shelf.rdd().clear();
            for (Slot slot : shelf.slots().values()) {
                slot.removed = true;
                set(slot, null);
            }
        }
    }

    synchronized List<Rdd<?>> rdds() {
        List<Rdd<?>> rdds = new ArrayList<>();
        shelves.forEach((id, shelf) -> {
            Rdd<?> rdd = shelf.rdd().get();
            if (rdd != null && usage(id).partitions() > 0) {
                rdds.add(rdd);
            }
        });
        return rdds;
    }

    synchronized Engine.Usage usage(long rdd) {
        Shelf shelf = shelves.get(rdd);
        if (shelf == null) {
            return Engine.Usage.NONE;
        }
        int partitions = 0;
        long memory = 0;
        long disk = 0;
        for (Slot slot : shelf.slots().values()) {
            partitions += slot.block == null ? 0 : 1;
            memory += memorySize(slot.block);
            disk += diskSize(slot.block);
        }
        return new Engine.Usage(partitions, memory, disk);
    }

    synchronized Engine.CacheTotals totals() {
        return new Engine.CacheTotals(memoryBytes, diskBytes, hits, misses, evictions);
    }

    @Override
    public synchronized void close() {
        List.copyOf(shelves.keySet()).forEach(this::remove);
    }

    private synchronized Slot slot(Rdd<?> rdd, int partition) {
        Shelf shelf = shelves.computeIfAbsent(
                rdd.id(), id -> new Shelf(reaper.<Rdd<?>>watch(rdd, () -> remove(id)), new HashMap<>()));
        return shelf.slots().computeIfAbsent(partition, unused -> new Slot(shelf));
    }

    /** A file is opened under the lock, and can be read to its end even if it is deleted afterwards. */
    private synchronized <T> @Nullable Iterator<T> read(Slot slot, TaskContext task) {
        if (slot.block == null) {
            misses++;
            return null;
        }
        hits++;
        return open(inMemory.getOrDefault(slot, slot.block), task);
    }

    @SuppressWarnings("unchecked") // A block holds its RDD's elements.
    private <T> Iterator<T> open(Block block, TaskContext task) {
        if (block instanceof Block.Values values) {
            return Iterators.over((List<T>) values.values());
        }
        ValueIterator<T> records = new ValueIterator<>(codec.reader(
                block instanceof Block.Bytes bytes
                        ? new ByteArrayInputStream(bytes.bytes())
                        : scratch.read(((Block.OnDisk) block).file(), 0)));
        task.closeAtEnd(records);
        return records;
    }

    private synchronized void put(Slot slot, Block block, Rdd<?> rdd) {
        StorageLevel level = rdd.storageLevel();
        if (slot.removed || level.equals(StorageLevel.NONE)) { // Unpersisted while it was computed.
            set(slot, block);
            set(slot, null);
        } else if (makeRoom(memorySize(block), slot.shelf)) {
            set(slot, block);
        } else if (level.useDisk()) {
            set(slot, toDisk(block, rdd));
        }
    }

    /** Evicts nothing unless that makes enough room. */
    @SuppressWarnings("ReferenceEquality")
    private boolean makeRoom(long bytes, Shelf own) {
        List<Slot> victims = new ArrayList<>();
        long missing = memoryBytes + bytes - capacity.getAsLong();
        for (Iterator<Slot> oldest = inMemory.keySet().iterator(); missing > 0 && oldest.hasNext(); ) {
            Slot slot = oldest.next();
            if (slot.shelf != own && !isPinned(slot.block)) {
                victims.add(slot);
                missing -= memorySize(slot.block);
            }
        }
        if (missing > 0) {
            return false;
        }
        for (Slot victim : victims) {
            Rdd<?> rdd = victim.shelf.rdd().get();
            set(victim, rdd != null && rdd.storageLevel().useDisk() ? toDisk(requireNonNull(victim.block), rdd) : null);
            evictions++;
        }
        return true;
    }

    private static boolean isPinned(@Nullable Block block) {
        return block instanceof Block.Values values && values.pinned();
    }

    /** A batch's own blocks spill only on a backlog, which is no time to find out that their class cannot be stored. */
    private boolean pins(Rdd<?> rdd, Exception failure) {
        boolean refused = failure instanceof FreshetException && !Causes.include(failure, IOException.class);
        if (!refused || !rdd.isRetainedForBatch()) {
            return false;
        }
        if (warned.add(rdd.origin().callSite())) {
            LOG.warn(
                    "The records of {} stay in memory beyond storage.memory, and batches are kept smaller for it. {}",
                    rdd.origin(),
                    failure.getMessage());
        }
        return true;
    }

    /** Values that are to stay in memory come back pinned. */
    private Block toDisk(Block block, Rdd<?> rdd) {
        if (block instanceof Block.OnDisk || isPinned(block)) {
            return block;
        }
        File file = scratch.newFile();
        try (OutputStream out = scratch.write(file)) {
            if (block instanceof Block.Values values) {
                Codec.Writer writer = codec.writer(out);
                values.values().forEach(writer::write);
                writer.flush();
            } else {
                byte[] bytes = ((Block.Bytes) block).bytes();
                out.write(bytes, 0, bytes.length);
            }
        } catch (IOException | RuntimeException e) {
            Scratch.delete(file);
            if (block instanceof Block.Values values && pins(rdd, e)) {
                return new Block.Values(values.values(), values.size(), true);
            }
            throw new FreshetException("Cannot move a cached partition to disk: " + e.getMessage(), e);
        }
        return new Block.OnDisk(file);
    }

    private void set(Slot slot, @Nullable Block block) {
        memoryBytes += memorySize(block) - memorySize(slot.block);
        diskBytes += diskSize(block) - diskSize(slot.block);
        if (slot.block instanceof Block.OnDisk old) {
            Scratch.delete(old.file());
        }
        slot.block = block;
        if (block == null || block instanceof Block.OnDisk) {
            inMemory.remove(slot);
        } else {
            inMemory.put(slot, block);
        }
    }

    private static long memorySize(@Nullable Block block) {
        return block == null || block instanceof Block.OnDisk ? 0 : block.size();
    }

    private static long diskSize(@Nullable Block block) {
        return block instanceof Block.OnDisk ? block.size() : 0;
    }
}
