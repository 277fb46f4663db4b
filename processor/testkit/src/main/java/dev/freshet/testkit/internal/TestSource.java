package dev.freshet.testkit.internal;

import dev.freshet.FreshetException;
import dev.freshet.codec.Codec;
import dev.freshet.connector.PlanContext;
import dev.freshet.connector.Progress;
import dev.freshet.connector.Range;
import dev.freshet.connector.Slice;
import dev.freshet.connector.Source;
import dev.freshet.connector.SourceReader;
import dev.freshet.rdd.TaskContext;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Partitions of records in memory. A position is the number of records before it. */
public final class TestSource {
    private static final int MAX_PARTITIONS = 10_000;

    private record Part(Range range, Parcel parcel) implements Slice<@Nullable Object> {
        @Override
        public String partition() {
            return range.partition();
        }

        @Override
        public boolean isBacklog() {
            return false;
        }

        @Override
        public Records<@Nullable Object> read(TaskContext task) {
            Iterator<@Nullable Object> records = parcel.open(task.codec()).iterator();
            return new Records<>() {
                @Override
                public boolean hasNext() {
                    return records.hasNext();
                }

                @Override
                public @Nullable Object next() {
                    return records.next();
                }

                @Override
                public Range range() {
                    return range;
                }
            };
        }
    }

    private final class Log {
        final String partition = Integer.toString(logs.size());
        final List<@Nullable Object> records = new ArrayList<>();
        /** What an earlier tester sent to the same checkpoint. */
        int before;

        int planned;

        int end() {
            return before + records.size();
        }

        Part part(int from, int until) {
            Range range = Range.of(partition, Integer.toString(from), Integer.toString(until), until - from);
            return new Part(
                    range,
                    new Parcel(records.subList(from - before, until - before).iterator(), codec));
        }
    }

    private final class Reader implements SourceReader<@Nullable Object> {
        @Override
        public Slice<@Nullable Object> replay(Range range) {
            for (Log log : logs) {
                if (log.partition.equals(range.partition()) && Integer.parseInt(range.until()) <= log.end()) {
                    return log.part(Integer.parseInt(range.from()), Integer.parseInt(range.until()));
                }
            }
            throw new FreshetException("The checkpoint's journal needs " + range + " of the source '" + name
                    + "', which this tester was not sent. Test on a checkpoint of a job that stopped cleanly.");
        }

        @Override
        public Map<String, String> start(Map<String, String> saved) {
            saved.forEach((partition, position) -> {
                if (partition.matches("\\d+")) { // Otherwise it is one of the real source's.
                    Log log = log(Integer.parseInt(partition));
                    log.planned = Integer.parseInt(position);
                    log.before += Math.max(0, log.planned - log.end());
                }
            });
            return Map.of();
        }

        @Override
        public List<Slice<@Nullable Object>> plan(Map<String, String> positions, PlanContext context) {
            List<Slice<@Nullable Object>> slices = new ArrayList<>();
            for (Log log : logs) {
                int from = position(log, positions);
                log.planned = log.end();
                if (from < log.end()) {
                    slices.add(log.part(from, log.end()));
                }
            }
            return slices;
        }

        /** What is planned counts, since a batch reads all of it. So sources that are read first need no batch of their own. */
        @Override
        public boolean hasCaughtUp(Map<String, String> positions) {
            return logs.stream().allMatch(log -> log.planned == log.end());
        }

        @Override
        public Map<String, Progress> progress() {
            return logs.stream()
                    .collect(Collectors.toMap(
                            log -> log.partition,
                            log -> log.planned == log.end()
                                    ? Progress.drained()
                                    : Progress.behind(log.end() - log.planned)));
        }

        @Override
        public void close() {}

        private static int position(Log log, Map<String, String> positions) {
            return Integer.parseInt(positions.getOrDefault(log.partition, "0"));
        }
    }

    private final String name;
    private final Supplier<Codec> codec;
    private final List<Log> logs = new ArrayList<>();

    TestSource(String name, Supplier<Codec> codec) {
        this.codec = codec;
        this.name = name;
        log(0);
    }

    public void append(int partition, List<?> records) {
        if (partition < 0 || partition >= MAX_PARTITIONS) {
            throw new IllegalArgumentException(
                    "A partition is from 0 to " + (MAX_PARTITIONS - 1) + ", not " + partition + ".");
        }
        log(partition).records.addAll(records);
    }

    @SuppressWarnings("unchecked") // The test knows what its job reads.
    <T extends @Nullable Object> Source<T> typed() {
        return context -> (SourceReader<T>) new Reader();
    }

    private Log log(int partition) {
        while (logs.size() <= partition) {
            logs.add(new Log());
        }
        return logs.get(partition);
    }
}
