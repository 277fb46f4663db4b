package dev.freshet.state.internal;

import static java.util.Objects.requireNonNull;

import dev.freshet.Config;
import dev.freshet.internal.StateLostException;
import dev.freshet.rdd.Engine;
import dev.freshet.rdd.Iterators;
import dev.freshet.rdd.TaskContext;
import dev.freshet.state.internal.row.Growth;
import dev.freshet.state.internal.row.RowCodec;
import dev.freshet.state.internal.row.Rows;
import dev.freshet.state.internal.store.HeapStore;
import dev.freshet.state.internal.store.HeapWatch;
import dev.freshet.state.internal.store.StateStore;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One JVM's copy of one partition of a state, at some version. A version counts deltas. The last delta made here is held
 * back until a later batch asks for it, so a task that runs twice sees the same store both times.
 *
 * <p>A batch's tasks hold this object's lock while they work. A query takes only {@link #changing}, so it need not wait for them.
 */
final class CachedPartition implements AutoCloseable {
    /** Names a partition among a JVM's resources. The state's part is new after each recovery and rescaling. */
    record Id(UUID state, int partition) implements Engine.Exclusive {}

    private static final long EMPTY = -1;
    /** What the heap store's table takes for a key, beside its row. */
    private static final int TABLE_BYTES = 24;

    final RowCodec codec;
    /** Held while the store or its version changes, and by a query while it reads. */
    final Object changing = new Object();

    private final HeapWatch heap;
    private @Nullable StateStore store;
    private long version = EMPTY;
    private @Nullable List<Delta<?>> heldBack;
    private Growth size = Growth.NONE;
    private long watchedBytes;

    private CachedPartition(RowCodec codec, HeapWatch heap) {
        this.codec = codec;
        this.heap = heap;
    }

    static CachedPartition of(UUID state, TaskContext task, int partition) {
        return task.resource(
                new Id(state, partition), () -> new CachedPartition(RowCodec.of(state, task), HeapWatch.of(task)));
    }

    /**
     * Brings the store to a version.
     *
     * @param token that of the computation which was accepted as the wanted version
     * @param changes gives the changes that lead to each version; for {@code snapshot}, all rows
     */
    StateStore advance(
            long snapshot,
            long wanted,
            long token,
            LongFunction<Iterator<? extends Delta<?>>> changes,
            Config config,
            TaskContext task) {
        synchronized (changing) {
            return moveTo(snapshot, wanted, token, changes, config, task);
        }
    }

    private StateStore moveTo(
            long snapshot,
            long wanted,
            long token,
            LongFunction<Iterator<? extends Delta<?>>> changes,
            Config config,
            TaskContext task) {
        if (version > wanted) {
            throw lost();
        }
        StateStore current = store;
        if (current != null && version == wanted) {
            return current; // A look-up comes after the step, whose delta must stay held back.
        }
        long reached = version;
        version = EMPTY; // Until the end, lest a failure leave half a delta in a store that is trusted.
        // A delta held back by a computation that lost, or by a batch that was discarded, has another token.
        if (current != null
                && heldBack != null
                && reached != EMPTY
                && reached == wanted - 1
                && heldBack.get(0).token() == token) {
            apply(current, heldBack.iterator());
            reached++;
        }
        heldBack = null;
        if (current == null || reached < snapshot) {
            empty();
            current = StateStore.create(config, codec, task);
            store = current;
            load(current, changes.apply(snapshot));
            reached = snapshot;
        }
        while (reached < wanted) {
            apply(current, changes.apply(++reached));
        }
        version = reached;
        return current;
    }

    /** Applies the last delta, if it was not held back and this JVM made it. */
    void catchUp(long wanted, Iterator<? extends Delta<?>> delta) {
        synchronized (changing) {
            StateStore current = store;
            if (current != null && heldBack == null && version == wanted - 1) {
                version = EMPTY;
                apply(current, delta);
                version = wanted;
            }
        }
    }

    /** Call {@link #advance} first. */
    StateStore store() {
        return requireNonNull(store);
    }

    /** Null if the delta is too large to hold. It is then read from its block. */
    void holdBack(@Nullable List<Delta<?>> parts) {
        synchronized (changing) {
            heldBack = parts;
        }
    }

    boolean isOnHeap() {
        return store instanceof HeapStore;
    }

    /** The totals once a delta with that growth is applied. */
    Totals totals(Growth growth, long nextTimer, long changedBytes, Set<String> keyTypes) {
        Growth after = size.plus(growth);
        return new Totals(
                after.keys(), after.elements(), heapBytes(after), heap.share(), nextTimer, changedBytes, keyTypes);
    }

    @Override
    public synchronized void close() {
        synchronized (changing) {
            empty();
        }
    }

    private void empty() {
        StateStore open = store;
        store = null;
        heldBack = null;
        version = EMPTY;
        size = Growth.NONE;
        watch();
        if (open != null) {
            open.close();
        }
    }

    private void load(StateStore empty, Iterator<? extends Delta<?>> runs) {
        empty.load(Iterators.concat(runs, run -> List.of(take(run)).iterator()));
    }

    private void apply(StateStore to, Iterator<? extends Delta<?>> parts) {
        parts.forEachRemaining(part -> to.apply(take(part)));
    }

    private Rows take(Delta<?> part) {
        size = size.plus(part.growth());
        watch();
        return codec.adopt(part.changes());
    }

    private static long heapBytes(Growth size) {
        return size.bytes() + TABLE_BYTES * size.keys();
    }

    private void watch() {
        long bytes = isOnHeap() ? heapBytes(size) : 0;
        heap.add(bytes - watchedBytes);
        watchedBytes = bytes;
    }

    private static StateLostException lost() {
        return new StateLostException("A batch's changes to state were lost, and later ones are already applied.");
    }
}
