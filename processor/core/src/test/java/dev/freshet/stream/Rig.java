package dev.freshet.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Config;
import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.checkpoint.Store;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.Rdd;
import dev.freshet.stream.internal.environment.Environment;
import dev.freshet.stream.internal.runtime.Driver;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Drives jobs step by step over a real checkpoint, with a manual clock. Its source and sink outlive each job. */
final class Rig implements Environment, AutoCloseable {
    final ListSource<String> in = new ListSource<>();
    final ListSink out = new ListSink();
    final Map<String, String> settings = new HashMap<>(Map.of("parallelism", "2"));
    final Path checkpoint;
    private final NavigableMap<Long, Runnable> timers = new TreeMap<>();
    long now = 1_700_000_000_000L;
    Consumer<Rdd<?>> inspector = rdd -> {};
    Driver driver;

    /** The store is away for the files whose names match. It must be set before the job starts. */
    Predicate<String> awayFor;

    Rig(Path checkpoint) {
        this.checkpoint = checkpoint;
        settings.put("checkpoint.dir", checkpoint.toString());
    }

    PairDStream<String, Long> words(StreamContext streams) {
        return streams.read("in", in).mapToPair(word -> Pair.of(word, 1L));
    }

    Job counting() {
        return streams -> words(streams).runningReduce("counts", Long::sum).write("out", out);
    }

    Config config() {
        return Config.of(settings);
    }

    /** Crashes the job that is running, if any, and recovers with this one. */
    Rig start(Job job) {
        close();
        driver = new Driver(StreamContext.definitionOf(job), config(), this);
        driver.step();
        return this;
    }

    /** Runs one batch and returns what the sink has gained. */
    List<String> batch(String... records) {
        in.add(List.of(records));
        in.ignoresLimits = true;
        try {
            driver.runBatch();
        } finally {
            in.ignoresLimits = false;
        }
        return out.drain();
    }

    /** Journals a batch, then crashes before the sink has it. */
    void crashBeforeCommitOf(String... records) {
        out.beforeCommit = marker -> {
            throw new IOException("crash");
        };
        assertThatThrownBy(() -> batch(records)).hasMessageContaining("crash");
        out.beforeCommit = marker -> {};
    }

    void stop() {
        assertThat(driver.stop(false)).isTrue();
        close();
    }

    /** Takes the way on that a refusal prints at the index. */
    void decide(Throwable refusal, int way) {
        String setting = refusal.getMessage()
                .lines()
                .map(String::strip)
                .filter(line -> line.startsWith("recovery."))
                .toList()
                .get(way);
        settings.put(setting.substring(0, setting.indexOf('=')), setting.substring(setting.indexOf('=') + 1));
    }

    List<Path> files() throws IOException {
        try (Stream<Path> all = Files.walk(checkpoint)) {
            return all.filter(Files::isRegularFile).sorted().toList();
        }
    }

    @Override
    public Store store(Config config) {
        Store real = Environment.super.store(config);
        return awayFor == null
                ? real
                : (Store) Proxy.newProxyInstance(
                        getClass().getClassLoader(), new Class<?>[] {Store.class}, (self, method, arguments) -> {
                            if (arguments != null && arguments[0] instanceof String name && awayFor.test(name)) {
                                throw new CheckpointException.Unavailable("The store is away.", null);
                            }
                            try {
                                return method.invoke(real, arguments);
                            } catch (InvocationTargetException failure) {
                                throw failure.getCause();
                            }
                        });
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
    public void after(long millis, Runnable work) {
        timers.merge(now + millis, work, (first, second) -> () -> {
            first.run();
            second.run();
        });
    }

    /** Moves the clock, and runs what is due. */
    void pass(long millis) {
        now += millis;
        while (!timers.isEmpty() && timers.firstKey() <= now) {
            timers.pollFirstEntry().getValue().run();
        }
    }

    @Override
    public void wake() {}

    @Override
    public void inspect(Rdd<?> rdd) {
        inspector.accept(rdd);
    }

    @Override
    public void close() {
        if (driver != null) {
            driver.close();
            driver = null;
        }
    }
}
