package dev.freshet.state.internal;

import dev.freshet.FreshetException;
import dev.freshet.codec.Codec;
import dev.freshet.rdd.TaskContext;
import dev.freshet.state.internal.input.KeyedValues;
import dev.freshet.state.internal.row.Growth;
import dev.freshet.state.internal.row.Row;
import dev.freshet.state.internal.row.RowCodec;
import dev.freshet.state.internal.row.RowTable;
import dev.freshet.state.internal.store.StateStore;
import dev.freshet.storage.ExternalSorter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a step over one partition, and gives its delta part by part. It reads the store and never writes it. */
final class StepTask<K, V, S, R> {
    /** A stored row, copied. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Woken(long timer, int hash, byte[] row) {}

    /** Carries a failure of what takes the parts through the operator's logic, which is not to blame for it. */
    private static final class DownstreamFailure extends RuntimeException {
        final RuntimeException failure;

        DownstreamFailure(RuntimeException failure) {
            super(failure);
            this.failure = failure;
        }
    }

    final RowCodec rows;
    final Codec codec;
    final StateStore store;
    final DeltaBuilder<R> delta;
    final long now;

    private final StateStep<K, V, S, R> step;
    private final CachedPartition cached;
    private final TaskContext task;
    private final @Nullable ChangeWriter journal;
    private final Consumer<? super Delta<R>> output;
    private final long token = ThreadLocalRandom.current().nextLong(Delta.STORED + 1, Long.MAX_VALUE);
    /** Keys that are woken, but had their turn with their input. */
    private final RowTable done;

    private @Nullable List<Delta<?>> held = new ArrayList<>();
    private long heldBytes;
    private @Nullable Set<String> keyTypes;
    private Growth growth = Growth.NONE;
    private long nextTimer = Row.NEVER;

    /**
     * The caller holds the partition's lock until {@link #run} returns.
     *
     * @param journal none if the step is not journaled
     */
    StepTask(
            StateStep<K, V, S, R> step,
            CachedPartition cached,
            TaskContext task,
            @Nullable ChangeWriter journal,
            Consumer<? super Delta<R>> output) {
        this.step = step;
        this.cached = cached;
        this.task = task;
        this.journal = journal;
        this.output = output;
        this.rows = cached.codec;
        this.codec = task.codec();
        this.store = cached.store();
        this.now = step.now();
        this.done = new RowTable(rows);
        this.delta = new DeltaBuilder<>(rows, token, part -> {
            try {
                pass(part);
            } catch (RuntimeException failure) {
                throw new DownstreamFailure(failure);
            }
        });
    }

    /** @param input holds each key once */
    StepReport run(Iterator<KeyedValues<V>> input) {
        try {
            input.forEachRemaining(this::takeInput);
            for (Iterator<Woken> woken = wake(); woken.hasNext(); ) {
                Row stored = new Row(woken.next().row(), 0);
                if (done.find(stored) < 0) {
                    process(new Cell<>(this, stored, stored, false), null);
                }
            }
        } catch (DownstreamFailure passed) {
            throw passed.failure;
        }
        pass(delta.take());
        cached.holdBack(held);
        Totals totals = cached.totals(growth, nextTimer, delta.heapBytes(), keyTypes == null ? Set.of() : keyTypes);
        return new StepReport(totals, token, journal == null ? List.of() : journal.finish());
    }

    private void takeInput(KeyedValues<V> run) {
        Iterator<V> values = run.values().iterator();
        store.getAll(rows.adopt(run.keys()), (key, stored) -> {
            if (keyTypes == null) {
                keyTypes = KeyTypes.of(rows.key(key));
            }
            if (stored != null && (step.visitsAll() || stored.timer() <= now)) {
                done.add(key, done.find(key));
            }
            process(new Cell<>(this, key, stored, true), values.next());
        });
    }

    @SuppressWarnings("NullAway") // The input is null only if there is none, or if V allows it.
    private void process(Cell<K, S, R> cell, @Nullable V input) {
        StateLogic<K, V, S, R> logic = step.logic();
        try {
            if (cell.hasInput()) {
                logic.onInput(input, cell);
            }
            if (cell.timer() <= now && cell.timer() != Row.NEVER) {
                cell.fire();
                logic.onTimer(cell);
            }
            if (step.visitsAll()) {
                logic.onVisit(cell);
            }
        } catch (DownstreamFailure passed) {
            throw passed;
        } catch (Exception failure) {
            Exception cause = withWayOut(failure, cell);
            throw cell.hasInput() || cause instanceof FreshetException
                    ? step.origin().failure(cause)
                    : step.origin()
                            .failure(
                                    cause,
                                    ". That was for the key " + cell.key()
                                            + ", with no input. Mend the code, or remove the key with freshet checkpoint erase.");
        }
        cell.finish(logic.emitsChanges());
        nextTimer = Math.min(nextTimer, cell.exists() ? cell.timer() : Row.NEVER);
    }

    private void pass(Delta<R> part) {
        growth = growth.plus(part.growth());
        heldBytes += part.changes().bytes().length;
        // A store on the heap is about to hold these rows anyway.
        if (held != null && (cached.isOnHeap() || heldBytes <= task.memoryBudget())) {
            held.add(new Delta<>(part.changes(), part.growth(), List.of(), token));
        } else {
            held = null;
        }
        if (journal != null) {
            journal.add(part);
        }
        output.accept(part);
    }

    /** The rows that the logic must see even without input. They may be all, so they are sorted on disk if need be. */
    private Iterator<Woken> wake() {
        // A store's own order depends on its history, which a replay does not repeat. So do the numbers of classes in a
        // key's bytes.
        ExternalSorter<Woken> sorter = task.sorter(Comparator.comparingLong(Woken::timer)
                .thenComparingInt(Woken::hash)
                .thenComparing(
                        woken -> codec.toBytes(codec.asKey(rows.key(new Row(woken.row(), 0)))), Arrays::compare));
        Consumer<Row> add = row -> sorter.add(new Woken(row.timer(), row.hash(), row.toBytes()));
        if (step.visitsAll()) {
            store.forEach(add);
        } else {
            nextTimer = Math.min(nextTimer, store.forEachDue(now, add));
        }
        return sorter.sorted();
    }

    /** An operator with no declared class for its state shows a change of that class only here. */
    private static Exception withWayOut(Exception failure, Cell<?, ?, ?> cell) {
        if (!(failure instanceof ClassCastException) || !cell.exists()) {
            return failure;
        }
        // Beside elements, the value is the operator's own.
        Object stored = cell.hasElements() ? null : cell.get();
        String what = stored == null
                ? "The key has stored state"
                : "The key's stored state is a " + stored.getClass().getName();
        return new FreshetException(
                failure + ". " + what
                        + ". If the job has changed that type, change it back, or give the operator a new name to start it empty.",
                failure);
    }
}
