package dev.freshet.stream;

import dev.freshet.connector.PlanContext;
import dev.freshet.connector.Progress;
import dev.freshet.connector.Range;
import dev.freshet.connector.Slice;
import dev.freshet.connector.Source;
import dev.freshet.connector.SourceContext;
import dev.freshet.connector.SourceReader;
import dev.freshet.rdd.TaskContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/** A source of one partition, over a list that a test appends to. */
final class ListSource<T> implements Source<T> {
    private final List<T> log = Collections.synchronizedList(new ArrayList<>());
    private volatile int deleted;
    private volatile Runnable wake = () -> {};

    /** Set while a test wants all that is there in one batch. */
    boolean ignoresLimits;

    /** Records that are known of but do not come, as under a quota. */
    long unfetched;

    /** The positions that a reader adds at its first start, and the partitions that it forgets. */
    Map<String, String> firstPositions = Map.of("0", "0");

    Set<String> forgotten = Set.of();
    Runnable onClose = () -> {};

    /** What a reader throws when it starts or plans. */
    volatile RuntimeException failure;

    /** Any later read of what is there now fails. */
    void deleteAll() {
        deleted = log.size();
    }

    void add(Collection<? extends T> records) {
        log.addAll(records);
        wake.run();
    }

    @Override
    public SourceReader<T> open(SourceContext context) {
        wake = context::wake;
        int end = log.size();

        return new SourceReader<>() {
            private volatile int planned;

            @Override
            public Slice<T> replay(Range range) {
                return new ListSlice(Integer.parseInt(range.from()), Integer.parseInt(range.until()));
            }

            @Override
            public Map<String, String> start(Map<String, String> saved) {
                failIfTold();
                return saved.isEmpty() ? firstPositions : Map.of();
            }

            @Override
            public List<Slice<T>> plan(Map<String, String> positions, PlanContext limits) {
                failIfTold();
                int from = Integer.parseInt(positions.get("0"));
                planned = ignoresLimits ? log.size() : (int) Math.min(log.size(), from + limits.maxRecords());
                return from == planned ? List.of() : List.of(new ListSlice(from, planned));
            }

            @Override
            public boolean hasCaughtUp(Map<String, String> positions) {
                return Integer.parseInt(positions.get("0")) >= end;
            }

            @Override
            public Map<String, Progress> progress() {
                return Map.of("0", planned == log.size() ? Progress.drained() : Progress.behind(log.size() - planned));
            }

            @Override
            public OptionalLong lag() {
                return OptionalLong.of(log.size() - planned + unfetched);
            }

            @Override
            public Set<String> forgotten() {
                return forgotten;
            }

            @Override
            public void close() {
                onClose.run();
            }
        };
    }

    private void failIfTold() {
        if (failure != null) {
            throw failure;
        }
    }

    private final class ListSlice implements Slice<T> {
        private final int from;
        private final int until;

        ListSlice(int from, int until) {
            this.from = from;
            this.until = until;
        }

        @Override
        public String partition() {
            return "0";
        }

        @Override
        public boolean isBacklog() {
            return until < log.size();
        }

        @Override
        public Records<T> read(TaskContext task) {
            if (from < deleted) {
                throw new IllegalStateException("The input is deleted");
            }
            return new Records<>() {
                private int next = from;

                @Override
                public boolean hasNext() {
                    return next < until;
                }

                @Override
                public T next() {
                    return log.get(next++);
                }

                @Override
                public Range range() {
                    return Range.of("0", "" + from, "" + until, until - from);
                }
            };
        }
    }
}
