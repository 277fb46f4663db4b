package dev.freshet.stream.internal.operator;

import dev.freshet.rdd.Origin;
import dev.freshet.stream.internal.graph.Node;
import dev.freshet.stream.internal.graph.StateNode;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Windows of event time, which emit either as they close or whenever they change. An upgrade may switch between the two. */
abstract class WindowAggregateNode<K extends @Nullable Object, V, S, R> extends StateNode<K, V, S, R> {
    final boolean onChange;

    /** The input holds no late records. */
    WindowAggregateNode(Origin origin, String name, String arguments, Node<?> input, boolean onChange) {
        super(origin, List.of(input), new Identity(name, "windowedAggregate(" + arguments + ")", Object.class), true);
        this.onChange = onChange;
    }

    @Override
    public final Optional<String> mode() {
        return Optional.of(onChange ? "emitOnChange" : "emitOnClose");
    }

    /** The open windows have not been emitted, and may never change again. So the logic emits each when it is woken. */
    @Override
    public final void adaptToMode(String stored) {
        if (onChange) {
            wakeAllKeys();
        }
    }
}
