package dev.freshet.stream.internal.runtime;

import dev.freshet.FreshetException;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Rdd;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.monitor.BatchTiming;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A batch's {@code foreachRdd} calls. Their RDDs are computed first, so that the plan is whole before any of them runs. */
final class ForeachCalls {
    private record Call(Origin origin, Runnable work) {}

    private final List<Call> calls = new ArrayList<>();

    ForeachCalls(Graph graph, Batch batch) {
        graph.actions().forEach(action -> prepare(graph, action, batch));
    }

    private <T extends @Nullable Object> void prepare(Graph graph, Graph.Action<T> action, Batch batch) {
        Rdd<T> rdd = batch.rddOf(action.input());
        if (rdd == null) {
            return;
        }
        Rdd<T> kept = action.input().consumers() > 1
                ? rdd
                : graph.services().context().withOrigin(action.origin(), () -> batch.keep(rdd));
        batch.computeAll(kept);
        calls.add(new Call(action.origin(), () -> {
            try {
                action.function().call(kept, batch.id());
            } catch (FreshetException explained) {
                throw explained;
            } catch (Exception failure) {
                throw action.origin().failure(failure);
            }
        }));
    }

    void run() {
        calls.forEach(call -> call.work().run());
    }

    void run(BatchTiming timing) {
        calls.forEach(call -> timing.spend(call.origin(), call.work()));
    }
}
