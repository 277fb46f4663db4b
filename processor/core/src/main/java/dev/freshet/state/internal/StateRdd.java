package dev.freshet.state.internal;

import dev.freshet.checkpoint.DataFiles;
import dev.freshet.internal.StateLostException;
import dev.freshet.rdd.Iterators;
import dev.freshet.rdd.Partition;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.ReportingRdd;
import dev.freshet.rdd.TaskContext;
import dev.freshet.state.internal.input.KeyedValues;
import dev.freshet.state.internal.input.PushedIterator;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;

/**
 * One batch's deltas. Its parents are the input, the deltas since the last snapshot, newest first, and that snapshot. They
 * are listed flat, so the lineage is no deeper after 200 batches than after one.
 */
final class StateRdd<K, V, S, R> extends ReportingRdd<Delta<R>, StepReport> {
    private final StateVersion before;
    private final StateStep<K, V, S, R> step;

    private final DataFiles data;

    /** For each partition, the token of the computation that counts. Empty until the batch is accepted. */
    private volatile List<Long> tokens = List.of();

    StateRdd(
            Rdd<KeyedValues<V>> input,
            List<Rdd<Delta<R>>> history,
            StateVersion before,
            StateStep<K, V, S, R> step,
            DataFiles data) {
        super(input.context(), StateVersion.parents(List.of(input), history));
        this.before = before;
        this.step = step;

        this.data = data;
    }

    @Override
    public OptionalInt affinity(int partition) {
        return OptionalInt.of(partition);
    }

    @Override
    public Iterator<Delta<R>> compute(Partition partition, TaskContext task) {
        int index = partition.index();
        Rdd<KeyedValues<V>> input = firstParent();
        ChangeWriter journal =
                step.journaledAs() == StateStep.NOT_JOURNALED ? null : new ChangeWriter(data, step.journaledAs(), task);
        return new PushedIterator<>(task, output -> {
            Iterator<KeyedValues<V>> keys =
                    task.iterator(input, input.partitions().get(index));
            CachedPartition cached = CachedPartition.of(before.state(), task, index);
            synchronized (cached) {
                before.open(cached, dependencies().subList(1, dependencies().size()), index, task);
                task.report(this, index, new StepTask<>(step, cached, task, journal, output).run(keys));
            }
        });
    }

    /** From now on no other computation of a partition is read. */
    void accept(List<StepReport> reports) {
        tokens = reports.stream().map(StepReport::token).toList();
    }

    /** Reads one partition of a version of a state. On a cluster, a cached block may be that of a computation that lost. */
    static <R> Iterator<Delta<R>> deltasOf(Rdd<Delta<R>> version, int index, TaskContext task) {
        long token = tokenOf(version, index);
        return Iterators.concat(task.iterator(version, version.partitions().get(index)), part -> {
            if (part.token() != token && part.token() != Delta.STORED) {
                throw new StateLostException(
                        "The changes that a batch made to " + version + " were lost, and computed anew.");
            }
            return List.of(part).iterator();
        });
    }

    static long tokenOf(Rdd<?> version, int index) {
        return version instanceof StateRdd<?, ?, ?, ?> step ? step.tokens.get(index) : Delta.STORED;
    }
}
