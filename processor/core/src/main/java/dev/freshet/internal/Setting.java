package dev.freshet.internal;

import dev.freshet.Config;
import dev.freshet.SettingsException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** One of Freshet's own settings: its key, and how its value is read and checked. All of them are listed here. */
public final class Setting<T> {
    private static final List<Setting<?>> ALL = new ArrayList<>();

    private static final int CORES = Runtime.getRuntime().availableProcessors();

    public static final Setting<String> CHECKPOINT_DIR = new Setting<>("checkpoint.dir", Config::getString);
    public static final Setting<Duration> CHECKPOINT_INTERVAL = duration("checkpoint.interval", Duration.ofSeconds(10));
    public static final Setting<String> CHECKPOINT_JOURNAL = choice("checkpoint.journal", "results", "input");
    public static final Setting<Duration> PURGE_INTERVAL = duration("checkpoint.purge.interval", Duration.ofDays(1));
    public static final Setting<Boolean> STANDBY = flag("standby");
    public static final Setting<Duration> STANDBY_TIMEOUT =
            atLeast("standby.timeout", Duration.ofSeconds(5), Duration.ofMillis(100));
    public static final Setting<Duration> STANDBY_RETENTION = duration("standby.retention", Duration.ofMinutes(1));
    public static final Setting<String> SAVE_DIR = text("save.dir", "");
    public static final Setting<Duration> SAVE_INTERVAL =
            atLeast("save.interval", Duration.ofHours(6), Duration.ofMillis(100));
    public static final Setting<Integer> SAVE_KEEP = number("save.keep", 8, 1, 10_000);
    public static final Setting<Duration> BATCH_INTERVAL = duration("batch.interval", Duration.ofMillis(100));
    public static final Setting<Long> BATCH_MAX_BYTES =
            bytes("batch.max.bytes", () -> Math.min(HeapShare.bytes() / 8, 256 << 20));
    public static final Setting<Integer> BATCH_MAX_RECORDS =
            number("batch.max.records", 4_000_000, 1, Integer.MAX_VALUE);
    public static final Setting<Integer> PARALLELISM = number("parallelism", CORES, 1, 10_000);
    public static final Setting<String> ENGINE = choice("engine", "local", "spark");
    public static final Setting<Integer> ENGINE_THREADS = number("engine.threads", CORES, 1, 1024);
    public static final Setting<Long> STORAGE_MEMORY = bytes("storage.memory", () -> HeapShare.bytes() / 4);
    public static final Setting<Long> SHUFFLE_MEMORY = bytes("shuffle.memory", () -> HeapShare.bytes() / 4);
    public static final Setting<String> SCRATCH_DIR = text("scratch.dir", System.getProperty("java.io.tmpdir"));
    public static final Setting<String> STATE_STORE = choice("state.store", "heap", "rocksdb");
    public static final Setting<Long> ROCKSDB_MEMORY = new Setting<>(
            "state.rocksdb.memory",
            (config, key) -> within(key, config.getBytes(key, 256 << 20), 16 << 20, Long.MAX_VALUE));
    public static final Setting<Duration> WATERMARK_IDLE_TIMEOUT =
            duration("watermark.idle.timeout", Duration.ofSeconds(30));
    public static final Setting<Duration> WATERMARK_MAX_FUTURE = duration("watermark.max.future", Duration.ofHours(1));
    public static final Setting<Boolean> WATERMARK_FOLLOW_CLOCK = flag("watermark.follow.clock");
    public static final Setting<Duration> SHUTDOWN_TIMEOUT = duration("shutdown.timeout", Duration.ofSeconds(20));
    public static final Setting<Duration> STALL_TIMEOUT = duration("health.stall.timeout", Duration.ofMinutes(10));
    public static final Setting<String> HTTP_HOST = text("http.host", "127.0.0.1");
    public static final Setting<Integer> HTTP_PORT = number("http.port", 9464, 0, 65_535);
    public static final Setting<Duration> HTTP_LINGER = duration("http.linger", Duration.ZERO);
    public static final Setting<List<String>> HTTP_STATE = new Setting<>(
            "http.state",
            (config, key) -> Stream.of(config.getString(key, "").split(",", -1))
                    .map(String::strip)
                    .filter(name -> !name.isEmpty())
                    .toList());
    public static final Setting<Optional<String>> HTTP_TOKEN = new Setting<>("http.token", (config, key) -> {
        if (config.find(key).filter(String::isBlank).isPresent()) {
            throw new SettingsException(
                    key + " is empty, which would let anyone in. Give a token, or leave the setting out.");
        }
        return config.find(key);
    });

    private final String key;
    private final BiFunction<Config, String, T> reader;

    private Setting(String key, BiFunction<Config, String, T> reader) {
        this.key = key;
        this.reader = reader;
        ALL.add(this);
    }

    public static List<Setting<?>> all() {
        return List.copyOf(ALL);
    }

    public String key() {
        return key;
    }

    public T in(Config config) {
        return reader.apply(config, key);
    }

    private static Setting<String> text(String key, String otherwise) {
        return new Setting<>(key, (config, name) -> config.getString(name, otherwise));
    }

    private static Setting<Duration> duration(String key, Duration otherwise) {
        return new Setting<>(key, (config, name) -> config.getDuration(name, otherwise));
    }

    private static Setting<Duration> atLeast(String key, Duration otherwise, Duration least) {
        return new Setting<>(key, (config, name) -> {
            Duration value = config.getDuration(name, otherwise);
            if (value.compareTo(least) < 0) {
                throw new SettingsException(name + " must be at least " + least.toMillis() + "ms.");
            }
            return value;
        });
    }

    private static Setting<Boolean> flag(String key) {
        return new Setting<>(key, (config, name) -> config.getBoolean(name, false));
    }

    /** The default changes as jobs start and stop in this JVM, so the value must not be kept. */
    private static Setting<Long> bytes(String key, LongSupplier otherwise) {
        return new Setting<>(
                key, (config, name) -> within(name, config.getBytes(name, otherwise.getAsLong()), 1, Long.MAX_VALUE));
    }

    private static Setting<Integer> number(String key, int otherwise, int least, int most) {
        return new Setting<>(key, (config, name) -> (int) within(name, config.getInt(name, otherwise), least, most));
    }

    /** The first choice is the default. */
    private static Setting<String> choice(String key, String... choices) {
        return new Setting<>(key, (config, name) -> {
            String value = config.getString(name, choices[0]).strip().toLowerCase(Locale.ROOT);
            if (!List.of(choices).contains(value)) {
                throw new SettingsException(
                        name + " is '" + value + "', but must be " + String.join(" or ", choices) + ".");
            }
            return value;
        });
    }

    private static long within(String key, long value, long least, long most) {
        if (value < least || value > most) {
            throw new SettingsException(key + " is " + value + ", but must be "
                    + (value < least ? "at least " + least : "at most " + most) + ".");
        }
        return value;
    }
}
