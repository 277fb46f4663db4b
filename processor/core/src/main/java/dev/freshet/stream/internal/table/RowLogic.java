package dev.freshet.stream.internal.table;

import dev.freshet.state.internal.Cell;
import dev.freshet.state.internal.StateLogic;
import org.jspecify.annotations.Nullable;

/** The logic of a table that stores one value for each of its keys, from which the row can be had. */
interface RowLogic<K, I, S, V> extends StateLogic<Object, I, S, Change<K, V>> {
    V rowOf(S stored);

    /** Ends a key's turn. Null removes it. */
    @SuppressWarnings("unchecked") // The input was keyed so.
    default void store(@Nullable V before, @Nullable S next, Cell<Object, S, Change<K, V>> cell) {
        if (next == null) {
            cell.remove();
        } else {
            cell.set(next);
        }
        if (cell.isChanged()) {
            cell.emit(new Change<>((K) cell.storedKey(), before, next == null ? null : rowOf(next), Change.Part.WHOLE));
        }
    }

    /** A copy of the row as it is now. */
    default @Nullable V rowIn(Cell<Object, S, Change<K, V>> cell) {
        S stored = cell.get();
        return stored == null ? null : rowOf(stored);
    }

    @Override
    @SuppressWarnings("unchecked") // The input was keyed so.
    default void onVisit(Cell<Object, S, Change<K, V>> cell) {
        if (cell.exists()) {
            cell.emit(new Change<>((K) cell.storedKey(), null, rowIn(cell), Change.Part.PRESENT));
        }
    }
}
