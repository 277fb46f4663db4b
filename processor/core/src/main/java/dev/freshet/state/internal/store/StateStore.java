package dev.freshet.state.internal.store;

import dev.freshet.Config;
import dev.freshet.SettingsException;
import dev.freshet.internal.Setting;
import dev.freshet.rdd.TaskContext;
import dev.freshet.state.internal.row.Element;
import dev.freshet.state.internal.row.Row;
import dev.freshet.state.internal.row.RowCodec;
import dev.freshet.state.internal.row.Rows;
import java.util.Iterator;
import java.util.ServiceLoader;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The rows of one partition of one operator, used by one thread at a time. It is only a cache, so nothing need last. */
public interface StateStore extends AutoCloseable {
    /** Makes the stores of one value of the setting {@code state.store}. Found with {@link ServiceLoader}. */
    interface Provider {
        String name();

        StateStore create(Config config, RowCodec codec, TaskContext task);
    }

    /**
     * Shows the action each of the keys in turn, with its stored row or null. That row is valid until the store next changes.
     * The action may read the store's elements.
     */
    void getAll(Rows keys, BiConsumer<Row, @Nullable Row> action);

    /** A key's row. Another thread may call this, with a codec of its own, while the store is being read but not changed. */
    @Nullable
    Row get(Row key, RowCodec callers);

    /** The value of one element. Here and below, the key is a stored row whose elements are spread. */
    byte @Nullable [] element(Row key, byte[] sortKey);

    /** Gives the elements from one sort key up to but without another in order, for as long as the visitor says to go on. */
    void elements(Row key, byte[] from, byte[] to, boolean descending, Predicate<Element> visitor);

    /** Fills a new store with a snapshot, whose rows come in the order of its files. */
    default void load(Iterator<Rows> runs) {
        runs.forEachRemaining(this::apply);
    }

    /** Makes the changes in turn. A key is there before its elements come, and until they have gone. */
    void apply(Rows changes);

    /** Gives the row of each key, but no elements. */
    void forEach(Consumer<Row> action);

    /** Gives the rows whose timer is not after the time, in any order, and returns the earliest later timer or {@link Row#NEVER}. */
    long forEachDue(long time, Consumer<Row> action);

    @Override
    void close();

    static StateStore create(Config config, RowCodec codec, TaskContext task) {
        String name = Setting.STATE_STORE.in(config);
        if (name.equals("heap")) {
            return new HeapStore(codec);
        }
        for (Provider provider : ServiceLoader.load(Provider.class)) {
            if (provider.name().equals(name)) {
                return provider.create(config, codec, task);
            }
        }
        throw new SettingsException("state.store is " + name + ", but freshet-" + name + " is not on the class path.");
    }
}
