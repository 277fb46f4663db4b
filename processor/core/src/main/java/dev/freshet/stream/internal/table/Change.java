package dev.freshet.stream.internal.table;

import dev.freshet.function.Fn2;
import org.jspecify.annotations.Nullable;

/**
 * What a batch has done to one row of a table. Null stands for a row that is not there.
 *
 * <p>Whatever is built on a table takes out the old row and puts in the new one, so all table operators pass each other these.
 */
public record Change<K, V>(
        K key, @Nullable V before, @Nullable V after, Part part) {
    /** How much of the row's story a change tells. */
    public enum Part {
        /** It is the key's only change in this batch. */
        WHOLE,
        /** It has only the old row or only the new one. The other half may be in another partition. */
        HALF,
        /** It is no change, but shows a row as the batch leaves it, for a table that is being built. */
        PRESENT
    }

    /** The change of a table whose rows are a function of this one's. Null if it has no row before or after. */
    <U> @Nullable Change<K, U> map(Fn2<K, V, @Nullable U> view) throws Exception {
        U from = before == null ? null : view.call(key, before);
        U to = after == null ? null : view.call(key, after);
        return from == null && to == null ? null : new Change<>(key, from, to, part);
    }

    /** The old row alone, of a change that has one. */
    Change<K, V> removal() {
        return after == null ? this : new Change<>(key, before, null, Part.HALF);
    }

    /** The new row alone, of a change that has one. */
    Change<K, V> addition() {
        return before == null ? this : new Change<>(key, null, after, Part.HALF);
    }
}
