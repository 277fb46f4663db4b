package dev.freshet.stream.internal.environment;

import dev.freshet.Config;
import dev.freshet.SettingsException;
import dev.freshet.checkpoint.Plan;
import dev.freshet.checkpoint.Store;
import dev.freshet.connector.Sink;
import dev.freshet.connector.Source;
import dev.freshet.internal.Setting;
import dev.freshet.rdd.Rdd;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a job runs in. The testkit and the simulation replace the clock, the threads, the store and the connectors. */
public interface Environment {
    /** The steps that a batch passes once it is computed, in their order. */
    enum Milestone {
        COMPUTED,
        JOURNALED,
        PREPARED,
        FIRST_SINK_COMMITTED,
        ALL_SINKS_COMMITTED
    }
    /** Milliseconds since the epoch. It never goes back. */
    long now();

    /** What the machine's clock says. It may step either way, so it is only for show. */
    default long systemTime() {
        return now();
    }

    /** Runs commits, snapshots and the loading of reference data, each in a thread of its own or else at once. */
    Executor executor();

    /** Called before the driver blocks on work that it gave to the executor. */
    default void beforeWaiting(Future<?> work) {}

    /** Asks, from any thread, for {@code Driver.step} to be called soon. */
    void wake();

    /** Runs the work on the executor, later. Where time is a test's, it never runs. */
    default void after(long millis, Runnable work) {}

    default Store store(Config config) {
        return openStore("checkpoint.dir", Setting.CHECKPOINT_DIR.in(config), config);
    }

    /** A place for saves. The name says where the location was given. */
    default Store storeOfSaves(String name, String location, Config config) {
        return openStore(name, location, config);
    }

    default <T extends @Nullable Object> Source<T> source(String name, Source<T> declared) {
        return declared;
    }

    default <T extends @Nullable Object> Sink<T> sink(String name, Sink<T> declared) {
        return declared;
    }

    /** What gives the object that stands in for a resource at the moment, or null. */
    default Supplier<@Nullable Object> replacementOf(String resource) {
        return () -> null;
    }

    /** Sees the RDD of each stream in each batch, before it is computed. */
    default void inspect(Rdd<?> rdd) {}

    /** Sees the persisted RDD of each batch's changes to a state, before it is computed. */
    default void inspectState(Rdd<?> changes) {}

    /** Touches nothing yet. */
    static Store openStore(String name, String location, Config config) {
        if (location.isBlank()) {
            throw new SettingsException(name + " is empty. Give a directory or s3://bucket/prefix.");
        }
        try {
            return Store.open(location, config.withPrefix(""));
        } catch (IllegalArgumentException wrong) {
            throw new SettingsException(name + " cannot be used: " + wrong.getMessage());
        }
    }

    /** Called as a batch passes a step, so that a test can crash the job there. */
    default void reached(Milestone milestone, Plan plan) {}
}
