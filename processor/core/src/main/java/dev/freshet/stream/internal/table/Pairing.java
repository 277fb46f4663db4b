package dev.freshet.stream.internal.table;

import dev.freshet.rdd.Joined;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.Rdd;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a join puts a left value and its match together.
 *
 * @param <R> the right side of the result: the match itself, or an {@code Optional} of it
 */
public record Pairing<W, R>(boolean isOuter) implements Serializable {
    public static <W> Pairing<W, W> inner() {
        return new Pairing<>(false);
    }

    public static <W> Pairing<W, Optional<W>> leftOuter() {
        return new Pairing<>(true);
    }

    /** Null if an inner join has no match. */
    @SuppressWarnings("unchecked") // The factories fix the type.
    <V> @Nullable Joined<V, R> join(V left, @Nullable W match) {
        if (isOuter) {
            return new Joined<>(left, (R) Optional.ofNullable(match));
        }
        return match == null ? null : new Joined<>(left, (R) match);
    }

    /** Leaves out what has a null key, unless the join keeps that. */
    <K, T> Rdd<Pair<K, T>> candidates(Rdd<Pair<K, T>> keyed) {
        return isOuter ? keyed : keyed.filter(pair -> pair.key() != null);
    }
}
