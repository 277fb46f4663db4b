package dev.freshet;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Immutable settings. A getter throws {@link SettingsException}, naming the key, for a missing or malformed value. */
public final class Config implements Serializable {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{env:([^}]*)}");
    private static final Pattern QUANTITY = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?) *([a-z]*)");
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
    private static final Map<String, Long> BYTES = Map.ofEntries(
            Map.entry("", 1L),
            Map.entry("b", 1L),
            Map.entry("k", 1L << 10),
            Map.entry("kb", 1L << 10),
            Map.entry("ki", 1L << 10),
            Map.entry("kib", 1L << 10),
            Map.entry("m", 1L << 20),
            Map.entry("mb", 1L << 20),
            Map.entry("mi", 1L << 20),
            Map.entry("mib", 1L << 20),
            Map.entry("g", 1L << 30),
            Map.entry("gb", 1L << 30),
            Map.entry("gi", 1L << 30),
            Map.entry("gib", 1L << 30));

    private final SortedMap<String, String> values;

    private Config(SortedMap<String, String> values) {
        this.values = values;
    }

    /**
     * Copies the settings, replacing each {@code ${env:NAME}} in a value by that environment variable. Line breaks at
     * the variable's end are dropped, except in the job's own settings, under {@code job.}. A variable that stands in quotes
     * in a JAAS setting is escaped. No key or value may be null.
     *
     * @throws SettingsException if such a variable is not set
     */
    public static Config of(Map<String, String> settings) {
        TreeMap<String, String> values = new TreeMap<>();
        settings.forEach((key, value) -> values.put(key, expand(key, value)));
        return new Config(values);
    }

    private static String expand(String key, String value) {
        return VARIABLE.matcher(value).replaceAll(variable -> {
            String found = System.getenv(variable.group(1));
            if (found == null) {
                throw new SettingsException(
                        key + " needs the environment variable " + variable.group(1) + ", which is not set.");
            }
            if (key.startsWith("job.")) {
                return Matcher.quoteReplacement(found);
            }
            // A secret that was made from a file, or with echo, ends in a line break that nobody meant.
            String secret = found.replaceFirst("[\\r\\n]+\\z", "");
            boolean isQuoted = value.startsWith("\"", variable.start() - 1) && value.startsWith("\"", variable.end());
            return Matcher.quoteReplacement(isQuoted && key.endsWith("jaas.config") ? escapeForJaas(secret) : secret);
        });
    }

    /** A secret that has been escaped by hand is left as it is. */
    private static String escapeForJaas(String secret) {
        String unescaped = secret.replaceAll("\\\\[\\\\\"]", "");
        return unescaped.contains("\"") || unescaped.contains("\\")
                ? secret.replace("\\", "\\\\").replace("\"", "\\\"")
                : secret;
    }

    /** Empty only if the key is not set: an empty text is a value. */
    public Optional<String> find(String key) {
        return Optional.ofNullable(values.get(key));
    }

    /** The value of a setting that is required. If it is missing, a {@link SettingsException} names it. */
    public String getString(String key) {
        return find(key)
                .orElseThrow(() -> new SettingsException(
                        "The setting " + key + " is missing. Add it, as in --set " + key + "=VALUE."));
    }

    /** The value, or {@code otherwise} if there is none. */
    public String getString(String key, String otherwise) {
        return values.getOrDefault(key, otherwise);
    }

    /** The value as a whole number, or {@code otherwise} if there is none. */
    public int getInt(String key, int otherwise) {
        return parse(key, otherwise, "a whole number", Integer::valueOf);
    }

    /** The value as a whole number, or {@code otherwise} if there is none. */
    public long getLong(String key, long otherwise) {
        return parse(key, otherwise, "a whole number", Long::valueOf);
    }

    /** Reads {@code true} or {@code false}, in any case, and nothing else. */
    public boolean getBoolean(String key, boolean otherwise) {
        return parse(key, otherwise, "true or false", Map.of("true", true, "false", false)::get);
    }

    /**
     * Reads a number and a unit: {@code ms}, {@code s}, {@code m}, {@code h} or {@code d}. Only 0 needs no unit. What
     * is less than a millisecond is cut off.
     */
    public Duration getDuration(String key, Duration otherwise) {
        return parse(
                key,
                otherwise,
                "a duration such as 100ms, 10s, 5m or 1h",
                text -> Duration.ofMillis(quantity(text, MILLIS)));
    }

    /** Reads a number of bytes, with an optional unit such as {@code k}, {@code MiB} or {@code g}: all powers of 1024. */
    public long getBytes(String key, long otherwise) {
        return parse(key, otherwise, "a size such as 512k, 64m or 2g", text -> quantity(text, BYTES));
    }

    /** The settings whose keys start with the prefix, without it: an unmodifiable map, in the order of its keys. */
    public Map<String, String> withPrefix(String prefix) {
        Map<String, String> found = new TreeMap<>();
        values.subMap(prefix, prefix + Character.MAX_VALUE)
                .forEach((key, value) -> found.put(key.substring(prefix.length()), value));
        return Collections.unmodifiableMap(found);
    }

    /** These settings, overridden by those under the prefix: under {@code sink.out.}, {@code sink.out.a} sets {@code a}. */
    @Internal
    public Config overriddenBy(String prefix) {
        TreeMap<String, String> merged = new TreeMap<>(values);
        merged.putAll(withPrefix(prefix));
        return new Config(merged);
    }

    /** The keys alone, since any value may be a secret. */
    @Override
    public String toString() {
        return "Config" + values.keySet();
    }

    private <T> T parse(String key, T otherwise, String expected, Function<String, @Nullable T> parser) {
        String text = values.get(key);
        if (text == null) {
            return otherwise;
        }
        T value;
        try {
            value = parser.apply(text.strip().toLowerCase(Locale.ROOT));
        } catch (NumberFormatException | ArithmeticException malformed) {
            value = null;
        }
        if (value == null) {
            throw new SettingsException(key + " is '" + text + "', but must be " + expected + ".");
        }
        return value;
    }

    private static long quantity(String text, Map<String, Long> units) {
        if (text.equals("0")) {
            return 0;
        }
        Matcher parts = QUANTITY.matcher(text);
        Long unit = parts.matches() ? units.get(parts.group(2)) : null;
        if (unit == null) {
            throw new NumberFormatException(text);
        }
        return new BigDecimal(parts.group(1))
                .multiply(BigDecimal.valueOf(unit))
                .toBigInteger()
                .longValueExact();
    }
}
