package dev.freshet.connector;

import dev.freshet.Config;
import dev.freshet.Internal;
import dev.freshet.codec.Codec;
import dev.freshet.metrics.Counter;
import dev.freshet.metrics.Metrics;
import java.util.Map;

/** What a job tells a sink. */
public final class SinkContext {
    private final String jobName;
    private final String name;
    private final Config config;
    private final Counter encodedBytes;
    private final Codec codec;
    private final Metrics metrics;

    @Internal
    public SinkContext(String jobName, String name, Config config) {
        this(
                jobName,
                name,
                config,
                Counter.unregistered(),
                new Codec(Thread.currentThread().getContextClassLoader(), config.withPrefix("state.rename.")),
                new Metrics(jobName));
    }

    @Internal
    public SinkContext(String jobName, String name, Config config, Counter encodedBytes, Codec codec, Metrics metrics) {
        this.metrics = metrics;
        this.codec = codec;
        this.encodedBytes = encodedBytes;
        this.jobName = jobName;
        this.name = name;
        this.config = config;
    }

    /** The same at every start from one checkpoint. With {@link #name()}, it is the key of the sink's marker. */
    public String jobName() {
        return jobName;
    }

    /** The name that the job gave to {@code write}. */
    public String name() {
        return name;
    }

    /** The job's settings, overridden by those under {@code sink.NAME.}. */
    public Config config() {
        return config;
    }

    /**
     * An encoder may add to this as its chunk grows, and so let a batch stop reading once its output is large. Otherwise
     * only the next batch shrinks.
     */
    public Counter encodedBytes() {
        return encodedBytes;
    }

    /** Counts the records that the sink cannot write, and sends to the place that its setting {@code dead.letters} names. */
    @Internal
    public Counter deadLetters() {
        return metrics.counter(
                "freshet_dead_letters_total",
                "Records that a sink could not write, and sent to its dead letters.",
                Map.of("sink", name));
    }

    @Internal
    public Metrics metrics() {
        return metrics;
    }

    /** The job's, with its renames and conversions. */
    @Internal
    public Codec codec() {
        return codec;
    }
}
