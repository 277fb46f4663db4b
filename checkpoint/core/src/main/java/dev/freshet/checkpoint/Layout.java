package dev.freshet.checkpoint;

import java.io.Serializable;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The names of a checkpoint's files. Numbers have a fixed width, so names sort by them. All but the owner files and {@code
 * started} lie below the identity, where a process that outlives a wipe cannot touch its successor's.
 */
record Layout(String identity) implements Serializable {
    static final String OWNERS = "owner/";
    static final String STARTED = "started";

    /** The epoch of the entries of format 1, whose names hold only the batch. */
    static final long NO_EPOCH = 0;

    private static final Pattern NUMBERED = Pattern.compile(
            "(?:owner|[^/]+/(?:journal|manifest|data|beat|standby))/(\\d{12})(?:-(\\d{12})(?:-[0-9a-f]+)?)?");

    static String owner(long epoch) {
        return OWNERS + digits(epoch);
    }

    String journal() {
        return identity + "/journal/";
    }

    String manifests() {
        return identity + "/manifest/";
    }

    String data() {
        return identity + "/data/";
    }

    String beats() {
        return identity + "/beat/";
    }

    String standbys() {
        return identity + "/standby/";
    }

    String beat(long epoch, long number) {
        return beats() + digits(epoch) + "-" + digits(number);
    }

    String entry(long epoch, long batch) {
        return journal() + (epoch == NO_EPOCH ? "" : digits(epoch) + "-") + digits(batch);
    }

    String manifest(long epoch, long batch, long serial) {
        return manifests() + digits(epoch) + "-" + digits(batch) + "-" + digits(serial);
    }

    /** Relative to {@link #data}. */
    static String newDataFile(long epoch, long batch) {
        return digits(epoch) + "-" + digits(batch) + "-"
                + UUID.randomUUID().toString().replace("-", "");
    }

    /** Leaves out what editors, file managers and NFS drop into folders. */
    static List<String> ours(List<String> names) {
        return names.stream().filter(name -> NUMBERED.matcher(name).matches()).toList();
    }

    static long epochOf(String name) {
        Matcher parts = parse(name);
        return parts.group(2) == null && !name.startsWith(OWNERS) ? NO_EPOCH : Long.parseLong(parts.group(1));
    }

    /** The batch of an entry, manifest or data file, or the number of a beat. */
    static long batchOf(String name) {
        Matcher parts = parse(name);
        return Long.parseLong(parts.group(parts.group(2) == null ? 1 : 2));
    }

    private static Matcher parse(String name) {
        Matcher parts = NUMBERED.matcher(name);
        if (!parts.matches()) {
            throw new IllegalArgumentException(name);
        }
        return parts;
    }

    private static String digits(long number) {
        String text = Long.toString(number);
        return "0".repeat(12 - text.length()) + text;
    }
}
