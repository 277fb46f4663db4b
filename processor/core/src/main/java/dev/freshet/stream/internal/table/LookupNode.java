package dev.freshet.stream.internal.table;

import dev.freshet.function.Fn;
import dev.freshet.rdd.Joined;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.Rdd;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Node;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Joins a stream with a table's present rows. Each record goes to the partition that has its key's row. */
public final class LookupNode<T extends @Nullable Object, K, W, R> extends Node<Joined<T, R>> {
    private final Node<T> input;
    private final Relation<K, W> table;
    private final Fn<? super T, ? extends @Nullable K> keyOf;
    private final Pairing<W, R> pairing;

    public LookupNode(
            Origin origin,
            Node<T> input,
            Relation<K, W> table,
            Fn<? super T, ? extends @Nullable K> keyOf,
            Pairing<W, R> pairing) {
        super(input.services, origin, List.of(input));
        this.input = input;
        this.table = table;
        this.keyOf = keyOf;
        this.pairing = pairing;
    }

    @Override
    public List<Node<?>> lookedUp() {
        return List.of(table.changes());
    }

    @Override
    public @Nullable Rdd<Joined<T, R>> compute(Batch batch) {
        batch.rddOf(table.changes()); // The table takes in its changes, whether or not a record asks.
        Rdd<T> records = batch.rddOf(input);
        return records == null ? null : join(records, keyOf, pairing);
    }

    @SuppressWarnings("NullAway") // The nulls are filtered out.
    private Rdd<Joined<T, R>> join(Rdd<T> records, Fn<? super T, ? extends @Nullable K> key, Pairing<W, R> pairs) {
        Rdd<Pair<K, T>> probes = records.map(record -> Pair.of(key.call(record), record));
        return table.lookUp(pairs.candidates(probes), origin)
                .map(match -> pairs.join(match.probe(), match.found()))
                .filter(Objects::nonNull);
    }
}
