package dev.freshet.rocksdb;

import static java.util.Objects.requireNonNull;

import dev.freshet.state.internal.row.Element;
import dev.freshet.state.internal.row.Row;
import dev.freshet.state.internal.row.RowCodec;
import dev.freshet.state.internal.row.Rows;
import dev.freshet.state.internal.store.StateStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** One partition's rows and timers in a {@link RocksDatabase}, with the small rows last used also kept on the heap. */
final class RocksStore implements StateStore {
    private static final int CACHE_SLOTS =
            Integer.highestOneBit((int) Math.min(Runtime.getRuntime().maxMemory() >> 16, 1 << 15) | 2);
    private static final int MAX_CACHED_ROW = 128;
    private static final byte[] NOTHING = {};

    private final RocksDatabase database;
    private final RowLayout layout;
    private final RowCodec codec;
    private final Runnable release;
    /** Each key has one slot, which its hash picks. Only keys with one form of bytes are here. */
    private final @Nullable Row[] cache = new Row[CACHE_SLOTS];

    private final EmptyRanges noElements = new EmptyRanges();
    /** No timer is earlier. Seeking from here spares a walk over all that have fired, until compaction removes them. */
    private long firstTimer = Row.NEVER;

    RocksStore(RocksDatabase database, int id, RowCodec codec, Runnable release) {
        this.database = database;
        this.layout = new RowLayout(id);
        this.codec = codec;
        this.release = release;
    }

    @Override
    public void load(Iterator<Rows> runs) {
        try (RocksDatabase.Loader loader = database.new Loader();
                WriteBatch batch = new WriteBatch()) {
            NavigableMap<byte[], byte[]> sameHash = new TreeMap<>(Element.ORDER);
            int lastHash = 0;
            while (runs.hasNext()) {
                for (Row row : runs.next()) {
                    if (row.hash() != lastHash || row.isElement()) {
                        drain(sameHash, loader);
                        lastHash = row.hash();
                    }
                    if (row.isElement()) {
                        loader.flush(); // Elements come after all keys, and may have to look theirs up.
                        write(row, batch);
                    } else {
                        byte[] address = layout.address(row);
                        sameHash.put(address, row.body());
                        setAlarm(batch, address, row);
                    }
                }
                database.write(batch);
            }
            drain(sameHash, loader);
            loader.flush();
        } catch (RocksDBException e) {
            throw database.failure(e);
        }
    }

    @Override
    public void getAll(Rows keys, BiConsumer<Row, @Nullable Row> action) {
        try {
            readTogether(keys, action);
        } catch (RocksDBException e) {
            throw database.failure(e);
        }
    }

    @SuppressWarnings("ReferenceEquality") // One array stands for a value that was too large.
    private void readTogether(Rows keys, BiConsumer<Row, @Nullable Row> action) throws RocksDBException {
        List<Row> wanted = new ArrayList<>(keys.count());
        keys.forEach(wanted::add);
        @Nullable Row[] found = new Row[wanted.size()];
        BitSet readAlone = new BitSet();
        List<Integer> together = new ArrayList<>();
        List<byte[]> addresses = new ArrayList<>();
        for (long hashAndIndex : byHash(wanted)) {
            int index = (int) hashAndIndex;
            Row key = wanted.get(index);
            Row cached = cache[slot(key)];
            if (cached != null && cached.hasKeyBytesOf(key)) {
                found[index] = cached;
            } else if (key.isLoose() || key.size() + RowLayout.HASH_END > MultiGet.MAX_KEY_BYTES) {
                readAlone.set(index);
            } else {
                together.add(index);
                addresses.add(layout.address(key));
            }
        }
        List<byte @Nullable []> bodies = database.getAll(addresses);
        for (int i = 0; i < bodies.size(); i++) {
            byte[] body = bodies.get(i);
            if (body == MultiGet.TOO_LARGE) {
                readAlone.set(together.get(i));
            } else if (body != null) {
                found[together.get(i)] = RowLayout.row(addresses.get(i), body);
            }
        }
        for (int index = 0; index < found.length; index++) {
            Row key = wanted.get(index);
            action.accept(key, readAlone.get(index) ? read(key, codec) : found[index]);
        }
    }

    @Override
    public @Nullable Row get(Row key, RowCodec callers) {
        try {
            return read(key, callers);
        } catch (RocksDBException e) {
            throw database.failure(e);
        }
    }

    @Override
    public byte @Nullable [] element(Row key, byte[] sortKey) {
        try {
            return database.get(database.elements, RowLayout.element(layout.address(key), sortKey));
        } catch (RocksDBException e) {
            throw database.failure(e);
        }
    }

    @Override
    public void elements(Row key, byte[] from, byte[] to, boolean descending, Predicate<Element> visitor) {
        try {
            new ElementScan(noElements, layout.address(key), descending, visitor).run(database, from, to);
        } catch (RocksDBException e) {
            throw database.failure(e);
        }
    }

    @Override
    public void apply(Rows changes) {
        List<Row> rows = new ArrayList<>(changes.count());
        changes.forEach(rows::add);
        try (WriteBatch batch = new WriteBatch()) {
            for (long hashAndIndex : byHash(rows)) {
                write(rows.get((int) hashAndIndex), batch);
            }
            database.write(batch);
        } catch (RocksDBException e) {
            throw database.failure(e);
        }
    }

    @Override
    public void forEach(Consumer<Row> action) {
        try {
            database.scan(database.entries, layout.firstAddress(), RowLayout.ID_BYTES, (address, body) -> {
                action.accept(RowLayout.row(address, body));
                return true;
            });
        } catch (RocksDBException e) {
            throw database.failure(e);
        }
    }

    @Override
    public long forEachDue(long time, Consumer<Row> action) {
        if (firstTimer == Row.NEVER) {
            return Row.NEVER;
        }
        long[] firstAndNext = {Row.NEVER, Row.NEVER};
        try {
            database.scan(database.timers, layout.alarm(firstTimer, NOTHING), RowLayout.ID_BYTES, (alarm, nothing) -> {
                long timer = RowLayout.timerOf(alarm);
                firstAndNext[0] = Math.min(firstAndNext[0], timer);
                if (timer > time) {
                    firstAndNext[1] = timer;
                    return false;
                }
                byte[] address = RowLayout.addressOf(alarm);
                action.accept(RowLayout.row(
                        address, requireNonNull(database.get(database.entries, address), "a timer outlived its key")));
                return true;
            });
        } catch (RocksDBException e) {
            throw database.failure(e);
        }
        firstTimer = firstAndNext[0];
        return firstAndNext[1];
    }

    @Override
    public void close() {
        release.run();
    }

    private void write(Row change, WriteBatch batch) throws RocksDBException {
        // A key stays at the address that it came with, though an equal one may have other bytes.
        byte[] address =
                layout.address(change.isLoose() ? Objects.requireNonNullElse(read(change, codec), change) : change);
        if (change.isElement()) {
            byte[] element = RowLayout.element(address, change.sortKey());
            if (change.hasValue()) {
                batch.put(database.elements, element, change.value());
                noElements.written(element);
            } else {
                batch.delete(database.elements, element);
            }
            return;
        }
        if (change.formerTimer() != Row.NEVER) {
            batch.delete(database.timers, layout.alarm(change.formerTimer(), address));
        }
        cache[slot(change)] = null;
        if (!change.hasValue()) {
            batch.delete(address);
            return;
        }
        byte[] body = change.body();
        batch.put(address, body);
        setAlarm(batch, address, change);
        if (!change.isLoose() && change.size() <= MAX_CACHED_ROW) {
            cache[slot(change)] = RowLayout.row(address, body);
        }
    }

    private @Nullable Row read(Row key, RowCodec unpacker) throws RocksDBException {
        byte[] address = layout.address(key);
        byte[] body = database.get(database.entries, address);
        if (body != null || !key.isLoose()) {
            return body == null ? null : RowLayout.row(address, body);
        }
        List<Row> found = new ArrayList<>(1);
        Predicate<Row> isEqual = unpacker.equalTo(key);
        database.scan(
                database.entries, Arrays.copyOf(address, RowLayout.HASH_END), RowLayout.HASH_END, (other, itsBody) -> {
                    Row row = RowLayout.row(other, itsBody);
                    if (isEqual.test(row)) {
                        found.add(row);
                    }
                    return found.isEmpty();
                });
        return found.isEmpty() ? null : found.get(0);
    }

    /** RocksDB reads and takes keys faster in their order. The rows of one key stay in theirs. */
    private static long[] byHash(List<Row> rows) {
        long[] order = new long[rows.size()];
        Arrays.setAll(order, index -> ((long) rows.get(index).hash() << Integer.SIZE) | index);
        Arrays.sort(order);
        return order;
    }

    private static void drain(NavigableMap<byte[], byte[]> sameHash, RocksDatabase.Loader loader)
            throws RocksDBException {
        for (Map.Entry<byte[], byte[]> entry : sameHash.entrySet()) {
            loader.add(entry.getKey(), entry.getValue());
        }
        sameHash.clear();
    }

    private void setAlarm(WriteBatch batch, byte[] address, Row row) throws RocksDBException {
        if (row.timer() != Row.NEVER) {
            batch.put(database.timers, layout.alarm(row.timer(), address), NOTHING);
            firstTimer = Math.min(firstTimer, row.timer());
        }
    }

    /** The keys of a partition share the low bits of their hash. */
    private static int slot(Row row) {
        return (row.hash() * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(CACHE_SLOTS - 1);
    }
}
