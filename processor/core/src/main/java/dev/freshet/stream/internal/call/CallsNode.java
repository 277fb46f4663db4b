package dev.freshet.stream.internal.call;

import dev.freshet.function.Fn;
import dev.freshet.function.Fn2;
import dev.freshet.internal.Setting;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Rdd;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Node;
import dev.freshet.stream.internal.graph.SourceNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a call for each record. A batch keeps them, so that all who read it see the same ones.
 *
 * @param <A> an attempt, as the API has it
 */
public final class CallsNode<T extends @Nullable Object, U extends @Nullable Object, A> extends Node<A> {
    private final Node<T> input;
    private final CallsRdd.Work<T, U, A> work;

    public CallsNode(
            Origin origin,
            Node<T> input,
            CallLimits limits,
            Fn<? super T, ? extends U> function,
            Fn2<T, U, A> success,
            Fn2<T, String, A> failure) {
        super(input.services, origin, List.of(input));
        if (services.setting(Setting.CHECKPOINT_JOURNAL).equals("input")) {
            throw origin.misuse(
                    "cannot run with checkpoint.journal=input, under which a recovery would call again and could get other"
                            + " answers than the sinks have. Remove that setting.");
        }
        this.input = input;
        this.work = new CallsRdd.Work<>(
                limits, CallCounters.register(services.metrics(), limits.operator()), function, success, failure);
    }

    public String name() {
        return work.limits().operator();
    }

    public CallCounters counters() {
        return work.counters();
    }

    @Override
    public @Nullable Rdd<A> compute(Batch batch) {
        Rdd<T> records = batch.rddOf(input);
        return records == null ? null : batch.keep(new CallsRdd<>(records, work));
    }

    @Override
    public List<SourceNode<?>> partitionedLike() {
        return input.partitionedLike();
    }
}
