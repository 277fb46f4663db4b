package dev.freshet.state.internal.input;

import dev.freshet.codec.Codec;
import dev.freshet.function.Fn;
import dev.freshet.function.Fn2;
import dev.freshet.rdd.Aggregator;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.Rdd;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A batch's input to a state, and how the values of one key become one. Each key is packed once, before the shuffle, and those
 * bytes then serve the store, the journal and the snapshot.
 *
 * @param <C> what the operator gets for a key
 */
public interface KeyedInput<K extends @Nullable Object, C extends @Nullable Object> {
    /** Each key once, in the partition that its hash gives. */
    Rdd<KeyedValues<C>> route(UUID state, int partitions);

    /** Like {@code combineByKey}. */
    static <K extends @Nullable Object, V extends @Nullable Object, C> KeyedInput<K, C> combining(
            Rdd<Pair<K, V>> pairs, Origin origin, Fn<V, C> create, Fn2<C, V, C> add, Fn2<C, C, C> merge) {
        return combining(pairs, new Aggregator<V, C>(origin, (codec, value) -> create.call(value), add, merge));
    }

    /** Like {@code reduceByKey}. */
    static <K extends @Nullable Object, V> KeyedInput<K, V> reducing(
            Rdd<Pair<K, V>> pairs, Origin origin, Fn2<V, V, V> reduce) {
        return combining(pairs, new Aggregator<V, V>(origin, Codec::copy, reduce, reduce));
    }

    /** Like {@code groupByKey}. Grouping before the shuffle would not make it smaller. */
    static <K extends @Nullable Object, V extends @Nullable Object> KeyedInput<K, List<V>> grouping(
            Rdd<Pair<K, V>> pairs, Origin origin) {
        return (state, partitions) -> new CombinedRdd<V, List<V>>(
                RoutingRdd.ofPairs(pairs, origin, state, partitions), state, codec -> Aggregator.grouping(origin));
    }

    /** Like {@link #grouping}, but a key's values need not fit in memory. The operator must read them once, to their end. */
    static <K extends @Nullable Object, V> KeyedInput<K, Iterable<V>> streaming(Rdd<Pair<K, V>> pairs, Origin origin) {
        return (state, partitions) ->
                new StreamedGroupsRdd<>(RoutingRdd.ofPairs(pairs, origin, state, partitions), state);
    }

    private static <K, V, C> KeyedInput<K, C> combining(Rdd<Pair<K, V>> pairs, Aggregator<V, C> aggregator) {
        RoutingRdd.Source<Pair<K, V>, C> source = (input, codec, task, output) ->
                aggregator.combinePartly(input, task, new KeyPacker<>(codec, aggregator.origin(), output));
        return (state, partitions) ->
                new CombinedRdd<>(RoutingRdd.shuffle(pairs, state, partitions, source), state, aggregator::ofParts);
    }
}
