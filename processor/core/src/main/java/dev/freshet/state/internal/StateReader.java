package dev.freshet.state.internal;

import static java.util.Objects.requireNonNull;

import dev.freshet.codec.StableHash;
import dev.freshet.internal.StateLostException;
import dev.freshet.rdd.FreshetContext;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Partition;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.TaskContext;
import dev.freshet.state.internal.row.Row;
import dev.freshet.state.internal.row.RowCodec;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/** Reads single keys of one state for any thread, beside the batches. Each read is a task, so it finds the store wherever that is. */
public final class StateReader {
    /** The latest version that may be read, and the deltas that lead to it, oldest first. */
    private record Shown(StateVersion latest, List<Rdd<?>> history, int partitions) {}

    private static final class ValueRdd extends Rdd<Object> {
        private final StateVersion version;
        private final byte[] key;

        ValueRdd(FreshetContext context, List<Rdd<?>> history, StateVersion version, byte[] key) {
            super(context, StateVersion.parents(List.of(), history));
            this.version = version;
            this.key = key;
        }

        @Override
        public OptionalInt affinity(int partition) {
            return OptionalInt.of(partition);
        }

        @Override
        public Iterator<Object> compute(Partition partition, TaskContext task) {
            RowCodec codec = RowCodec.of(version.state(), task);
            Row wanted = codec.rowOf(task.codec().fromBytes(key));
            CachedPartition cached = CachedPartition.of(version.state(), task, partition.index());
            byte[] value;
            synchronized (cached.changing) {
                Row row = version.open(cached, dependencies(), partition.index(), task)
                        .get(wanted, codec);
                value = row == null ? null : row.value();
            }
            return value == null
                    ? Collections.emptyIterator()
                    : List.of(requireNonNull(codec.unpack(value))).iterator();
        }
    }

    private final FreshetContext context;
    private final Origin origin;
    /** Readers hold it, so that the deltas and files which they were shown stay. */
    private final ReadWriteLock using = new ReentrantReadWriteLock();

    private volatile @Nullable Shown shown;
    private volatile Set<String> keyTypes = Set.of();

    StateReader(FreshetContext context, Origin origin) {
        this.context = context;
        this.origin = origin;
    }

    /**
     * What a version that was shown has stored for the key, or null.
     *
     * @throws StateLostException if the store has gone on to a later version
     */
    public @Nullable Object read(long version, Object key) {
        using.readLock().lock();
        try {
            Shown now = shown;
            int deltas =
                    now == null ? 0 : now.history().size() - (int) (now.latest().number() - version);
            if (now == null || deltas < 1) {
                throw new StateLostException("The state is no longer at hand as it was.");
            }
            StateVersion wanted =
                    new StateVersion(now.latest().state(), version, now.latest().config());
            byte[] packed = context.codec().toBytes(context.codec().asKey(key));
            Rdd<Object> values = context.withOrigin(
                    origin, () -> new ValueRdd(context, now.history().subList(0, deltas), wanted, packed));
            int partition = Math.floorMod(StableHash.of(key), now.partitions());
            return context.runJob(
                            values,
                            List.of(partition),
                            (task, found) -> found.hasNext() ? Optional.of(found.next()) : Optional.empty())
                    .get(0)
                    .orElse(null);
        } finally {
            using.readLock().unlock();
        }
    }

    /** The types that keys have had, as {@link KeyTypes} names them. */
    public Set<String> keyTypes() {
        return keyTypes;
    }

    /** False only if the key is known to be of another type than the stored ones. */
    public boolean mayHave(Object key) {
        Set<String> types = KeyTypes.of(key);
        return keyTypes.isEmpty() || types.isEmpty() || !Collections.disjoint(keyTypes, types);
    }

    void show(StateVersion latest, List<? extends Rdd<?>> history, int partitions, Set<String> types) {
        shown = new Shown(latest, List.copyOf(history), partitions);
        keyTypes = Set.copyOf(types);
    }

    /** Runs what releases deltas or files, while nothing reads. */
    void pause(Runnable change) {
        using.writeLock().lock();
        try {
            change.run();
        } finally {
            using.writeLock().unlock();
        }
    }

    void withdraw() {
        pause(() -> shown = null);
    }
}
