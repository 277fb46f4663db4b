package dev.freshet.state.internal;

import dev.freshet.rdd.Pair;
import dev.freshet.rdd.PairRdd;
import dev.freshet.rdd.Partition;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.TaskContext;
import dev.freshet.state.internal.input.KeyedValues;
import dev.freshet.state.internal.input.PushedIterator;
import dev.freshet.state.internal.row.Row;
import dev.freshet.state.internal.row.RowCodec;
import dev.freshet.state.internal.row.RowTable;
import dev.freshet.state.internal.store.StateStore;
import dev.freshet.storage.Sizes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a state as it is after the batch under way: a key's row in that batch's delta if it has one, and else the stored one. */
final class LookupRdd<K, T, S> extends Rdd<Match<K, T, S>> {
    private final StateVersion before;
    private final boolean hasDelta;

    /** @param delta none if the batch leaves the state alone, as between a window's slides */
    LookupRdd(
            PairRdd<Integer, KeyedValues<T>> probes,
            @Nullable Rdd<?> delta,
            List<? extends Rdd<?>> history,
            StateVersion before) {
        super(
                probes.context(),
                StateVersion.parents(delta == null ? List.of(probes) : List.of(probes, delta), history));
        this.before = before;
        this.hasDelta = delta != null;
    }

    @Override
    public OptionalInt affinity(int partition) {
        return OptionalInt.of(partition);
    }

    @Override
    public Iterator<Match<K, T, S>> compute(Partition partition, TaskContext task) {
        return new PushedIterator<>(task, output -> {
            RowCodec codec = RowCodec.of(before.state(), task);
            Iterator<Pair<Integer, KeyedValues<T>>> runs = task.iterator(firstParent(), partition);
            while (runs.hasNext()) {
                // The delta may be larger than the heap, so it is searched once for as many probes as fit.
                List<KeyedValues<T>> probes = new ArrayList<>();
                for (long bytes = 0; runs.hasNext() && bytes < task.memoryBudget(); ) {
                    KeyedValues<T> run = runs.next().value();
                    probes.add(new KeyedValues<>(codec.adopt(run.keys()), run.values()));
                    bytes += Sizes.estimate(run);
                }
                answer(probes, changesTo(probes, codec, partition.index(), task), partition.index(), task, output);
            }
        });
    }

    @SuppressWarnings("unchecked") // The constructor fixes each parent's type.
    private RowTable changesTo(List<KeyedValues<T>> probes, RowCodec codec, int index, TaskContext task) {
        RowTable changed = new RowTable(codec);
        if (!hasDelta) {
            return changed;
        }
        Rdd<Delta<?>> delta = (Rdd<Delta<?>>) dependencies().get(1).rdd();
        RowTable wanted = new RowTable(codec);
        task.iterator(delta, delta.partitions().get(index)).forEachRemaining(part -> {
            if (part.changes().count() > 0 && wanted.size() == 0) {
                probes.forEach(run -> wanted.findAll(run.keys(), (key, found) -> {
                    if (found < 0) {
                        wanted.add(key, found);
                    }
                }));
            }
            wanted.findAll(codec.adopt(part.changes()), (row, found) -> {
                if (found >= 0 && !row.isElement()) {
                    changed.add(row, changed.find(row));
                }
            });
        });
        return changed;
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // A key is null only if K allows it.
    private void answer(
            List<KeyedValues<T>> probes,
            RowTable changed,
            int index,
            TaskContext task,
            Consumer<? super Match<K, T, S>> output) {
        RowCodec codec = RowCodec.of(before.state(), task);
        CachedPartition cached = CachedPartition.of(before.state(), task, index);
        synchronized (cached) {
            StateStore store = before.open(
                    cached,
                    dependencies().subList(hasDelta ? 2 : 1, dependencies().size()),
                    index,
                    task);
            for (KeyedValues<T> run : probes) {
                Iterator<T> values = run.values().iterator();
                store.getAll(run.keys(), (key, stored) -> {
                    int change = changed.size() == 0 ? -1 : changed.find(key);
                    Row row = change >= 0 ? changed.row(change) : stored;
                    output.accept(
                            new Match<>((K) codec.key(key), values.next(), row == null ? null : (S) codec.value(row)));
                });
            }
        }
    }
}
