package dev.freshet.state.internal.store;

import dev.freshet.state.internal.row.Element;
import dev.freshet.state.internal.row.Row;
import dev.freshet.state.internal.row.RowCodec;
import dev.freshet.state.internal.row.RowTable;
import dev.freshet.state.internal.row.Rows;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps rows in large arrays, so that the collector has little to do however many there are. */
public final class HeapStore implements StateStore {
    private final RowTable table;
    private final Timers timers = new Timers();
    /** By the index of a row, for the few keys whose elements are spread. */
    private final Map<Integer, SortedElements> spread = new HashMap<>();

    HeapStore(RowCodec codec) {
        table = new RowTable(codec);
    }

    @Override
    public void getAll(Rows keys, BiConsumer<Row, @Nullable Row> action) {
        table.findAll(keys, (key, index) -> action.accept(key, index < 0 ? null : table.row(index)));
    }

    @Override
    public @Nullable Row get(Row key, RowCodec callers) {
        int index = table.find(key, callers);
        return index < 0 ? null : table.row(index);
    }

    @Override
    public byte @Nullable [] element(Row key, byte[] sortKey) {
        SortedElements elements = spread.get(table.find(key));
        return elements == null ? null : elements.get(sortKey);
    }

    @Override
    public void elements(Row key, byte[] from, byte[] to, boolean descending, Predicate<Element> visitor) {
        SortedElements elements = spread.get(table.find(key));
        if (elements != null && descending) {
            elements.descend(from, to, visitor);
        } else if (elements != null) {
            elements.ascend(from, to, visitor);
        }
    }

    @Override
    public void apply(Rows changes) {
        table.findAll(changes, this::apply);
    }

    private void apply(Row change, int index) {
        if (change.isElement()) {
            if (index < 0) {
                throw new IllegalStateException("An element came without its key.");
            }
            spread.computeIfAbsent(index, first -> new SortedElements())
                    .set(change.sortKey(), change.hasValue() ? change.value() : null);
        } else if (!change.hasValue()) {
            if (index >= 0) {
                remove(index);
            }
        } else if (index < 0) {
            timers.set(table.add(change.settled(), index), change.timer());
        } else {
            table.replace(index, change.settled());
            timers.set(index, change.timer());
        }
    }

    private void remove(int index) {
        table.remove(index);
        int last = table.size();
        timers.replace(index, last);
        if (!spread.isEmpty()) {
            spread.remove(index);
            SortedElements moved = spread.remove(last);
            if (moved != null) {
                spread.put(index, moved);
            }
        }
    }

    @Override
    public void forEach(Consumer<Row> action) {
        for (int index = 0; index < table.size(); index++) {
            action.accept(table.row(index));
        }
    }

    @Override
    public long forEachDue(long time, Consumer<Row> action) {
        return timers.forEachDue(time, index -> action.accept(table.row(index)));
    }

    @Override
    public void close() {}
}
