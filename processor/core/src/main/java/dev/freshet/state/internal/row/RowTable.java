package dev.freshet.state.internal.row;

import java.util.Arrays;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * A hash table of rows by their keys, made of a few arrays that the collector need not look into. Rows are numbered from 0,
 * in the order they came until one is removed. For one thread.
 */
public final class RowTable {
    /** Is shown rows in turn, and may change the table. */
    public interface Visitor {
        /** The index is that of the table's row with the same key, or a negative number to pass to {@link #add}. */
        void visit(Row row, int index);
    }

    /** So many look-ups wait for memory together. */
    public static final int PREFETCH = 64;

    // A run of probes, and a row, often reach into the next line of the processor's cache.
    private static final int PROBES_AHEAD = 5;
    private static final int BYTES_AHEAD = 16;

    private static final int LEAST_SLOTS = 64;
    /** A larger table grows by half, which wastes less room. */
    private static final int DOUBLE_BELOW = 1 << 18;

    /** Unknown to whoever chooses the keys, who could otherwise make them all collide. */
    private static final long SEED = UUID.randomUUID().getLeastSignificantBits();

    private final RowCodec codec;

    private final RowPages pages = new RowPages();
    /** A key's hash in the high half, its index plus one in the low half. At most three quarters are in use. */
    private long[] slots = new long[LEAST_SLOTS];

    private long[] addresses = new long[capacity(LEAST_SLOTS)];
    private int size;
    private final Row[] ahead = new Row[PREFETCH];
    private final int[] hashes = new int[PREFETCH];
    private final long[] reads = new long[PREFETCH];

    public RowTable(RowCodec codec) {
        this.codec = codec;
    }

    public int size() {
        return size;
    }

    /** Valid until the table next changes. */
    public Row row(int index) {
        long address = addresses[index];
        return new Row(pages.array(address), (int) address);
    }

    /** The index of the row with that key, or a negative number to pass to {@link #add}. */
    public int find(Row key) {
        return find(key, codec);
    }

    /** Like {@link #find(Row)}, for another thread than the table's, which changes nothing meanwhile. */
    public int find(Row key, RowCodec callers) {
        return find(key, hash(key), callers);
    }

    /** Adds a row whose key was not found, and returns its index. */
    public int add(Row row, int notFound) {
        if (size == addresses.length) {
            resize(slots.length < DOUBLE_BELOW ? 2 * slots.length : Math.addExact(slots.length, slots.length / 2));
        }
        addresses[size] = pages.add(row.bytes, row.start, row.end - row.start);
        place((long) ~notFound << Integer.SIZE | (size + 1));
        return size++;
    }

    /** The row's key must equal the one that is there. */
    public void replace(int index, Row row) {
        long address = addresses[index];
        int length = row.end - row.start;
        int former = lengthAt(address);
        if (length == former) {
            System.arraycopy(row.bytes, row.start, pages.array(address), (int) address, length);
        } else {
            addresses[index] = pages.add(row.bytes, row.start, length);
            free(address, former);
        }
    }

    /** The last row takes the index of the removed one. */
    public void remove(int index) {
        long address = addresses[index];
        vacate(slotOf(hash(row(index)), address));
        int last = --size;
        if (index != last) {
            slots[slotOf(hash(row(last)), addresses[last])] += index - last;
            addresses[index] = addresses[last];
        }
        free(address, lengthAt(address));
        if (size < slots.length / 16 && slots.length >= 4 * LEAST_SLOTS) {
            resize(slots.length / 4);
        }
    }

    /**
     * A look-up is a chain of dependent reads, each of which may wait for memory. Here each read is first made for many keys
     * at once, so that the waits overlap.
     */
    public void findAll(Rows run, Visitor visitor) {
        byte[] rows = run.bytes();
        int end = rows.length;
        for (int at = 0; at < end; ) {
            int count = 0;
            for (; count < PREFETCH && at < end; at = ahead[count++].end) {
                ahead[count] = new Row(rows, at);
                hashes[count] = hash(ahead[count]);
            }
            if (size > PREFETCH * PREFETCH) {
                prefetch(count);
            }
            for (int i = 0; i < count; i++) {
                visitor.visit(ahead[i], find(ahead[i], hashes[i], codec));
            }
        }
        Arrays.fill(ahead, null);
    }

    private void prefetch(int count) {
        for (int i = 0; i < count; i++) {
            int home = home(hashes[i]);
            reads[i] = slots[home] + slots[Math.min(home + PROBES_AHEAD, slots.length - 1)];
        }
        for (int i = 0; i < count; i++) {
            reads[i] = slots[candidate(home(hashes[i]), hashes[i])];
        }
        // No branch here waits for a read, or the processor could not run ahead.
        for (int i = 0; i < count; i++) {
            reads[i] = addresses[Math.max(0, (int) reads[i] - 1)];
        }
        for (int i = 0; i < count; i++) {
            byte[] page = pages.array(reads[i]);
            reads[i] = (long) page[(int) reads[i]] + page[Math.min((int) reads[i] + BYTES_AHEAD, page.length - 1)];
        }
    }

    private int find(Row key, int hash, RowCodec unpacker) {
        int first = candidate(home(hash), hash);
        for (int slot = first; slots[slot] != 0; slot = candidate(next(slot), hash)) {
            if (row((int) slots[slot] - 1).hasKeyBytesOf(key)) {
                return (int) slots[slot] - 1;
            }
        }
        // Unpacking is slow, so it waits until the bytes have failed.
        if (key.isLoose() && slots[first] != 0) {
            Predicate<Row> isEqual = unpacker.equalTo(key);
            for (int slot = first; slots[slot] != 0; slot = candidate(next(slot), hash)) {
                if (isEqual.test(row((int) slots[slot] - 1))) {
                    return (int) slots[slot] - 1;
                }
            }
        }
        return ~hash;
    }

    /** The first slot from this one on that is free or has the hash. */
    private int candidate(int slot, int hash) {
        while (slots[slot] != 0 && (int) (slots[slot] >>> Integer.SIZE) != hash) {
            slot = next(slot);
        }
        return slot;
    }

    /** The slot that leads to the address, or else a free one. */
    private int slotOf(int hash, long address) {
        int slot = candidate(home(hash), hash);
        while (slots[slot] != 0 && addresses[(int) slots[slot] - 1] != address) {
            slot = candidate(next(slot), hash);
        }
        return slot;
    }

    /** A look-up ends at a free slot, so keys that had to go past this one move up. */
    private void vacate(int slot) {
        int free = slot;
        for (int later = next(free); slots[later] != 0; later = next(later)) {
            int home = home((int) (slots[later] >>> Integer.SIZE));
            if (Math.floorMod(later - home, slots.length) >= Math.floorMod(later - free, slots.length)) {
                slots[free] = slots[later];
                free = later;
            }
        }
        slots[free] = 0;
    }

    /** If that leaves its page sparse, the rows that remain there move on. */
    private void free(long address, int length) {
        int page = pages.free(address, length);
        if (page == RowPages.NO_PAGE) {
            return;
        }
        byte[] bytes = pages.array(address);
        for (int at = 0; at < pages.filled(page); ) {
            Row row = new Row(bytes, at);
            long held = slots[slotOf(hash(row), RowPages.address(page, at))];
            if (held != 0) {
                addresses[(int) held - 1] = pages.add(bytes, at, row.end - at);
            }
            at = row.end;
        }
        pages.drop(page);
    }

    private int lengthAt(long address) {
        return Varints.skipBlob(pages.array(address), (int) address) - (int) address;
    }

    private void resize(int length) {
        long[] former = slots;
        slots = new long[length];
        addresses = Arrays.copyOf(addresses, capacity(length));
        for (long held : former) {
            if (held != 0) {
                place(held);
            }
        }
    }

    private void place(long held) {
        int slot = home((int) (held >>> Integer.SIZE));
        while (slots[slot] != 0) {
            slot = next(slot);
        }
        slots[slot] = held;
    }

    private int home(int hash) {
        return (int) (((long) hash * slots.length) >>> (Integer.SIZE - 1));
    }

    private int next(int slot) {
        return slot + 1 == slots.length ? 0 : slot + 1;
    }

    private static int capacity(int slots) {
        return slots - slots / 4;
    }

    /** Never negative. It goes by the key's bytes, unless an equal key may have others. */
    private static int hash(Row row) {
        long hash = SEED;
        if (row.isLoose()) {
            hash = mix(hash ^ row.hash());
        } else {
            int at = row.keyAt;
            for (; at + Long.BYTES < row.keyEnd; at += Long.BYTES) {
                hash = mix(hash ^ (long) Row.LONG.get(row.bytes, at));
            }
            // The last eight bytes of the key, or of a short key and the seven bytes of the row that are before it.
            long last = (long) Row.LONG.get(row.bytes, row.keyEnd - Long.BYTES);
            hash = mix(hash ^ (last << (Byte.SIZE * (at + Long.BYTES - row.keyEnd))));
        }
        return (int) (mix(hash) >>> (Integer.SIZE + 1));
    }

    private static long mix(long bits) {
        long product = (bits ^ (bits >>> Integer.SIZE)) * 0x9E3779B97F4A7C15L;
        return product ^ Math.multiplyHigh(bits, SEED | (1L << 62));
    }
}
