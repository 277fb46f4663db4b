package dev.freshet.cli.demo;

import dev.freshet.stream.internal.monitor.JobStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;

/** Shows a demo: redrawn in place on a terminal, and otherwise as a line each second. */
final class DemoScreen {
    // A line that wrapped would be counted as one when the cursor goes back up.
    private static final String NO_WRAP = "\033[?7l";
    private static final String WRAP = "\033[?7h";
    private static final int WIDEST_KEY_COLUMN = 40;

    // The launcher tells: from Java 22 on there may be a console without a terminal.
    private final boolean terminal = Boolean.getBoolean("freshet.terminal");
    private final Duration period = Duration.ofMillis(terminal ? 250 : 1000);
    private long drawnAt = System.nanoTime();
    private int drawnLines;

    static long recordsIn(JobStatus status) {
        return status.sources().stream().mapToLong(JobStatus.Source::records).sum();
    }

    boolean isDue() {
        return System.nanoTime() - drawnAt >= period.toNanos();
    }

    void draw(JobStatus status, List<TopResults.Result> results) {
        drawnAt = System.nanoTime();
        if (terminal) {
            List<String> lines = new ArrayList<>(List.of("", progress(status), ""));
            lines.addAll(table(results));
            System.out.print(erase() + NO_WRAP + String.join("\n", lines) + "\n" + WRAP);
            drawnLines = lines.size();
        } else {
            System.out.println(progress(status)
                    + results.stream()
                            .limit(1)
                            .map(top -> " | top: " + printable(top.key() + "=" + top.value()))
                            .collect(Collectors.joining()));
        }
    }

    void finish(JobStatus status, List<TopResults.Result> results) {
        System.out.print(erase());
        System.out.printf(
                Locale.ROOT,
                "%nRead %,d records in %,d batches, with %,d snapshots. %s%n",
                recordsIn(status),
                Objects.requireNonNullElse(status.batch(), 0L),
                snapshots(status),
                results.isEmpty() ? "There are no results." : "Top results:");
        table(results).forEach(System.out::println);
    }

    private String erase() {
        return drawnLines == 0 ? "" : "\033[" + drawnLines + "F\033[J";
    }

    private static String progress(JobStatus status) {
        JobStatus.Pace pace = status.pace();
        return String.format(
                Locale.ROOT,
                "%,d records | %,.0f/s | batch %,d in %.1f ms | %,d snapshots",
                recordsIn(status),
                Objects.requireNonNullElse(pace.rate(), 0.0),
                Objects.requireNonNullElse(status.batch(), 0L),
                Objects.requireNonNullElse(pace.batchMillis(), 0.0),
                snapshots(status));
    }

    private static long snapshots(JobStatus status) {
        JobStatus.Snapshot last = status.snapshot();
        return last == null ? 0 : last.count();
    }

    private static List<String> table(List<TopResults.Result> results) {
        int width = Math.min(
                WIDEST_KEY_COLUMN,
                results.stream().mapToInt(result -> result.key().length()).max().orElse(0));
        return results.stream()
                .map(result -> printable(result.key()
                        + " ".repeat(2 + Math.max(0, width - result.key().length()))
                        + result.value()))
                .toList();
    }

    /** A terminal would obey the control characters in a user's text. */
    private static String printable(String text) {
        return text.replaceAll("\\p{Cc}", "\uFFFD");
    }
}
