package dev.freshet.testkit.internal;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.checkpoint.Plan;
import dev.freshet.codec.Codec;
import dev.freshet.connector.Sink;
import dev.freshet.connector.Source;
import dev.freshet.rdd.Rdd;
import dev.freshet.stream.Job;
import dev.freshet.stream.StreamContext;
import dev.freshet.stream.internal.environment.Environment;
import dev.freshet.stream.internal.runtime.Driver;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The world around a job under test. It outlasts the job's restarts, as a broker would. */
public final class TestEnvironment implements Environment {
    /** Stands for the death of the process. */
    private static final class Crash extends FreshetException {
        final long batchTime;

        Crash(long batchTime) {
            super("The tester crashed the job.");
            this.batchTime = batchTime;
        }
    }

    private final Map<String, TestSource> sources = new TreeMap<>();
    private final Map<String, TestSink> sinks = new TreeMap<>();
    private final Map<String, AtomicReference<@Nullable Object>> replacements = new TreeMap<>();
    private final RoundTrips roundTrips = new RoundTrips();
    private long now;
    private BiPredicate<Milestone, Plan> crashing = (milestone, plan) -> false;
    /** The running job's. */
    private volatile @Nullable Codec codec;

    public TestEnvironment(long now) {
        this.now = now;
    }

    public Driver define(Job job, Config config) {
        roundTrips.setForSpark(config.getBoolean(RoundTrips.SPARK_SETTING, true));
        Map<String, String> ofJob = new HashMap<>(config.withPrefix(""));
        ofJob.remove(RoundTrips.SPARK_SETTING);
        Driver driver = new Driver(StreamContext.definitionOf(job), Config.of(ofJob), this);
        codec = driver.services().context().codec();
        return driver;
    }

    public void advance(long millis) {
        now = Math.addExact(now, millis);
    }

    public TestSource source(String name) {
        return named("source", name, sources);
    }

    public TestSink sink(String name) {
        return named("sink", name, sinks);
    }

    public void replace(String resource, Object replacement) {
        named("resource", resource, replacements).set(replacement);
    }

    @Override
    public Supplier<@Nullable Object> replacementOf(String resource) {
        return replacements.computeIfAbsent(resource, unused -> new AtomicReference<>())::get;
    }

    /** Runs the work until it ends or a batch reaches the place, and then returns that batch's time. */
    public OptionalLong crashDuring(Runnable work, BiPredicate<Milestone, Plan> place) {
        crashing = place;
        try {
            work.run();
            return OptionalLong.empty();
        } catch (Crash crash) {
            return OptionalLong.of(crash.batchTime);
        } finally {
            crashing = (milestone, plan) -> false;
        }
    }

    @Override
    public void reached(Milestone milestone, Plan plan) {
        if (crashing.test(milestone, plan)) {
            throw new Crash(plan.context().time());
        }
    }

    @Override
    public long now() {
        return now;
    }

    @Override
    public Executor executor() {
        return Runnable::run;
    }

    @Override
    public void wake() {}

    @Override
    public <T extends @Nullable Object> Source<T> source(String name, Source<T> declared) {
        roundTrips.checkForSpark("The source '" + name + "'", declared, part -> false);
        return sources.computeIfAbsent(name, unused -> new TestSource(name, this::codec))
                .typed();
    }

    @Override
    public <T extends @Nullable Object> Sink<T> sink(String name, Sink<T> declared) {
        roundTrips.checkForSpark("The sink '" + name + "'", declared, part -> false);
        return sinks.computeIfAbsent(name, unused -> new TestSink(this::codec)).typed();
    }

    @Override
    public void inspect(Rdd<?> rdd) {

        roundTrips.checkLineage(rdd);
    }

    @Override
    public void inspectState(Rdd<?> changes) {
        roundTrips.checkLineage(changes);
        RoundTrips.checkElements(changes);
    }

    private Codec codec() {
        return Objects.requireNonNull(codec);
    }

    private static <T> T named(String kind, String name, Map<String, T> all) {
        T found = all.get(name);
        if (found == null) {
            throw new IllegalArgumentException(
                    "The job has no " + kind + " '" + name + "'. It has " + all.keySet() + ".");
        }
        return found;
    }
}
