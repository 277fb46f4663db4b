package dev.freshet.cli.demo;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The few results that a demo shows: the largest if the values are counts, else the latest. */
final class TopResults {
    private static final int SIZE = 10;
    private static final Comparator<Result> BEST_FIRST =
            Comparator.comparingLong(Result::rank).reversed().thenComparing(Result::key);

    record Result(String key, String value, long rank) {}

    private final List<Result> best = new ArrayList<>();
    private long seen;

    void add(String key, String value) {
        boolean count = !value.isEmpty() && value.length() < 19 && value.chars().allMatch(c -> c >= '0' && c <= '9');
        Result result = new Result(key, value, count ? Long.parseLong(value) : Long.MIN_VALUE + seen++);
        best.removeIf(earlier -> earlier.key().equals(key));
        if (best.size() == SIZE && BEST_FIRST.compare(result, best.get(SIZE - 1)) > 0) {
            return;
        }
        best.add(result);
        best.sort(BEST_FIRST);
        if (best.size() > SIZE) {
            best.remove(SIZE);
        }
    }

    List<Result> list() {
        return List.copyOf(best);
    }
}
