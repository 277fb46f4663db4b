package dev.freshet.stream;

import dev.freshet.Config;
import dev.freshet.Internal;
import dev.freshet.codec.Conversion;
import dev.freshet.connector.Source;
import dev.freshet.function.Fn;
import dev.freshet.function.Fn0;
import dev.freshet.function.VoidFn;
import dev.freshet.metrics.Counter;
import dev.freshet.rdd.Broadcast;
import dev.freshet.rdd.FreshetContext;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.stream.internal.call.SharedObject;
import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.ReferenceData;
import dev.freshet.stream.internal.graph.SourceNode;
import dev.freshet.stream.internal.graph.Times;
import dev.freshet.stream.internal.runtime.JobDefinition;
import dev.freshet.stream.internal.table.ChangelogNode;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Job#define} builds a job from. Sources, broadcasts, resources, counters and ways to store a class can be added only until that returns.
 *
 * <p>A name is 1 to 100 letters, digits, dots, hyphens and underscores, and two of one kind cannot share one. A wrong
 * name, or a late call, throws {@link dev.freshet.FreshetException}.
 */
public final class StreamContext {
    private final Graph graph;
    private final JobServices services;

    private StreamContext(Graph graph) {
        this.graph = graph;
        this.services = graph.services();
    }

    /** The job as the run-time takes it, which knows nothing of this package. */
    @Internal
    public static JobDefinition definitionOf(Job job) {
        return new JobDefinition(job.getClass(), graph -> job.define(new StreamContext(graph)));
    }

    /** Makes RDDs that belong to the job, such as a table to join each batch with. They are rebuilt at every start. */
    public FreshetContext context() {
        return services.context();
    }

    /** All the job's settings. Its own belong under {@code job.}, since unknown keys are refused. */
    public Config config() {
        return services.config();
    }

    /** Reads a source. The checkpoint keeps its positions under the name. */
    public <T extends @Nullable Object> DStream<T> read(String name, Source<T> source) {
        return new DStream<>(graph, source(Origin.capture("read"), name, source, false));
    }

    /**
     * Reads a source ahead of those that {@link #read} adds. Before the job processes a record from one of those, it reads all that
     * this source held when that record was found. So the record meets a table that is up to date, and waits while this source is away.
     */
    public <T extends @Nullable Object> DStream<T> readFirst(String name, Source<T> source) {
        return new DStream<>(graph, source(Origin.capture("readFirst"), name, source, true));
    }

    /** The table of a changelog: {@link #readFirst} and {@link PairDStream#toTable} under one name. A null value deletes its key. */
    public <K, V> Table<K, V> table(String name, Source<Pair<K, @Nullable V>> changelog) {
        Origin origin = Origin.capture("table");
        return new Table<>(graph, new ChangelogNode<>(origin, name, source(origin, name, changelog, true)));
    }

    private <T extends @Nullable Object> SourceNode<T> source(
            Origin origin, String name, Source<T> source, boolean isFirst) {
        return new SourceNode<>(services, origin, name, services.environment().source(name, source), isFirst);
    }

    /**
     * Reference data that is loaded before the first batch and again after each period. A batch sees one version,
     * which the checkpoint keeps, so that a replay sees it too. When a later load fails or hangs, the job goes on with the
     * value it has.
     *
     * <p>The loader runs on the driver, perhaps beside a batch. Its result must not be null, and must be of a class
     * that state can hold. Call {@link Broadcast#value} inside a function: in {@code define} it throws.
     */
    public <T> Broadcast<T> broadcast(String name, Duration every, Fn0<T> loader) {
        Origin origin = Origin.capture("broadcast");
        graph.claim("broadcast", name, origin);
        ReferenceData<T> data =
                new ReferenceData<>(services, origin, name, Times.positive("period", every, origin), loader);
        graph.add(data);
        return data.handle();
    }

    /**
     * Stores a class and its subclasses as what {@code write} makes of them, which is any value that state can hold, such as
     * a {@code byte[]}. This holds for state, broadcasts, spills and shuffles, on every engine. It does not apply to keys.
     *
     * <p>Both functions run whenever a value is stored or copied, on any thread. {@code read} must give back an equal
     * value, for all that {@code write} has ever made. If several calls cover a class, that of its nearest supertype applies.
     *
     * @throws dev.freshet.FreshetException if the class has been named before, or is as wide as {@code Object} or {@code List}
     */
    public <T, P extends @Nullable Object> void storeAs(
            Class<T> type, Fn<? super T, ? extends P> write, Fn<? super P, ? extends T> read) {
        Origin origin = Origin.capture("storeAs");
        graph.requireDefining(origin);
        try {
            services.context().codec().add(new Conversion<T, P>(type, write, read));
        } catch (IllegalArgumentException wrong) {
            throw origin.misuse(String.valueOf(wrong.getMessage()));
        }
    }

    /**
     * A client or another object that the job's functions share. It is opened at its first {@link Resource#get}, once in each JVM, and
     * closed when the job stops if it is {@link AutoCloseable}. A test can replace it by its name.
     */
    public <T> Resource<T> resource(String name, Fn0<? extends T> open) {
        return resource(name, open, opened -> {
            if (opened instanceof AutoCloseable closeable) {
                closeable.close();
            }
        });
    }

    /** The same, for an object that is closed in another way. */
    public <T> Resource<T> resource(String name, Fn0<? extends T> open, VoidFn<? super T> close) {
        graph.claim("resource", name, Origin.capture("resource"));
        SharedObject<T> shared =
                new SharedObject<>(name, open, close, services.environment().replacementOf(name));
        graph.atClose(shared::close);
        return new Resource<>(shared);
    }

    /** A counter of the job's own, served as {@code freshet_job_events_total{name="NAME"}}. */
    public Counter counter(String name) {
        graph.claim("counter", name, Origin.capture("counter"));
        return services.metrics().counter("freshet_job_events_total", "The job's own counters.", Map.of("name", name));
    }
}
