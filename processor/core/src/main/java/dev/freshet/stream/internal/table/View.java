package dev.freshet.stream.internal.table;

import dev.freshet.function.Fn2;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.Rdd;
import dev.freshet.state.internal.Match;
import dev.freshet.stream.internal.graph.Node;
import dev.freshet.stream.internal.graph.StateNode;
import dev.freshet.stream.internal.graph.TransformNode;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A table whose rows are a function of another's. It stores nothing, so the function runs on old rows too. */
public final class View<K, V, U> implements Relation<K, U> {
    private final Origin origin;
    private final Relation<K, V> input;
    private final Fn2<K, V, @Nullable U> function;
    private final Node<Change<K, U>> changes;

    /** The function gives null to leave a row out. */
    @SuppressWarnings("NullAway") // The nulls are filtered out.
    public View(Origin origin, Relation<K, V> input, Fn2<K, V, @Nullable U> function) {
        this.origin = origin;
        this.input = input;
        this.function = function;
        this.changes = new TransformNode<Change<K, U>>(
                origin,
                List.of(input.changes()),
                TransformNode.Kind.WIDE,
                batch -> batch.rddOrEmpty(input.changes())
                        .<Change<K, U>>map(change -> change.map(function))
                        .filter(Objects::nonNull));
    }

    @Override
    public Node<Change<K, U>> changes() {
        return changes;
    }

    @Override
    public TableNode<K, ?, ?, ?> stored() {
        return input.stored();
    }

    @Override
    public boolean splitsChanges() {
        return input.splitsChanges();
    }

    @Override
    public <T> Rdd<Match<K, T, U>> lookUp(Rdd<Pair<K, T>> probes, Origin call) {
        Rdd<Match<K, T, V>> matches = input.lookUp(probes, call);
        return matches.context().withOrigin(origin, () -> mapFound(matches, function));
    }

    @Override
    @SuppressWarnings("unchecked") // It has found a row.
    public @Nullable U answer(Object key, StateNode.Committed batch) throws Exception {
        V row = input.answer(key, batch);
        return row == null ? null : function.call((K) key, row);
    }

    static <K, T, V, U> Rdd<Match<K, T, U>> mapFound(Rdd<Match<K, T, V>> matches, Fn2<K, V, @Nullable U> function) {
        return matches.map(match -> new Match<K, T, U>(
                match.key(), match.probe(), match.found() == null ? null : function.call(match.key(), match.found())));
    }
}
