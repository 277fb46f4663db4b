import dev.freshet.Config;
import dev.freshet.connector.PlanContext;
import dev.freshet.connector.Progress;
import dev.freshet.connector.Range;
import dev.freshet.connector.Slice;
import dev.freshet.connector.SourceContext;
import dev.freshet.connector.SourceReader;
import dev.freshet.function.Fn;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.TaskContext;
import dev.freshet.state.Interval;
import dev.freshet.state.StateSpec;
import dev.freshet.state.Windows;
import dev.freshet.stream.DStreamLike;
import dev.freshet.stream.Job;
import dev.freshet.stream.PairDStream;
import dev.freshet.stream.RunningJob;
import dev.freshet.stream.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Shows that a batch costs what it touches. For each operator it fills the state with some keys and with ten times as
 * many, and takes the median time of the same batches on both. Then it moves the watermark past all keys, and shows what
 * is left in the heap and the checkpoint. The arguments are the smaller number of keys and, for only some rows, a
 * regular expression. The system property {@code state.store} chooses the store.
 *
 * <pre>java -Xmx4g -XX:+UseParallelGC -cp "$(./freshet classpath)" benchmarks/StateCost.java 200000</pre>
 */
@SuppressWarnings("DefaultPackage") // It is run from its source file.
public final class StateCost {
    private static final int TOUCHED = 10_000;
    private static final int WARM_BATCHES = 10;
    private static final int TIMED_BATCHES = 30;
    private static final int FILL = 50_000;
    private static final long START = 1_000_000_000_000L;
    private static final Duration DAY = Duration.ofDays(1);

    /** One batch's input: a record at this time for each of so many keys, evenly spaced. */
    record Burst(long first, long count, long stride, long time) implements Slice<Pair<Long, Long>> {
        @Override
        public String partition() {
            return "0";
        }

        @Override
        public boolean isBacklog() {
            return false;
        }

        @Override
        public Records<Pair<Long, Long>> read(TaskContext task) {
            Iterator<Long> keys =
                    LongStream.range(0, count).map(i -> first + i * stride).iterator();
            return new Records<>() {
                @Override
                public boolean hasNext() {
                    return keys.hasNext();
                }

                @Override
                public Pair<Long, Long> next() {
                    return Pair.of(keys.next(), time);
                }

                @Override
                public Range range() {
                    return Range.of("0", "", "", count);
                }
            };
        }
    }

    /** Gives each batch one burst. The benchmark never recovers, so it needs no positions. */
    static final class Bursts implements SourceReader<Pair<Long, Long>> {
        final List<Burst> waiting = new CopyOnWriteArrayList<>();
        final List<Long> plannedAt = new CopyOnWriteArrayList<>();
        volatile SourceContext context;
        volatile boolean isDone;

        /** Returns once the last of them is committed. */
        void run(List<Burst> bursts) throws InterruptedException {
            plannedAt.clear();
            waiting.addAll(bursts);
            if (context != null) {
                context.wake();
            }
            await(() -> plannedAt.size() == bursts.size() && isDone);
        }

        @Override
        public List<Slice<Pair<Long, Long>>> plan(Map<String, String> positions, PlanContext limits) {
            isDone = waiting.isEmpty();
            if (isDone) {
                return List.of();
            }
            plannedAt.add(System.nanoTime());
            return List.of(waiting.remove(0));
        }

        @Override
        public Slice<Pair<Long, Long>> replay(Range range) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Map<String, String> start(Map<String, String> saved) {
            return Map.of();
        }

        @Override
        public boolean hasCaughtUp(Map<String, String> positions) {
            return false;
        }

        @Override
        public Map<String, Progress> progress() {
            return Map.of("0", Progress.behind(0));
        }

        @Override
        public void close() {}
    }

    record Size(long heap, long checkpoint) {}

    record Result(double millis, Size full, Size emptied) {}

    interface Operator extends Fn<PairDStream<Long, Long>, DStreamLike<?, ?>> {}

    private static Map<String, Operator> operators() {
        Map<String, Operator> operators = new LinkedHashMap<>();
        operators.put("runningReduce", in -> in.runningReduce("s", Long::max));
        operators.put(
                "timeouts",
                in -> in.flatMapGroupsWithState("s", StateSpec.eventTime(Long.class), (key, times, state) -> {
                    if (!state.hasTimedOut()) {
                        state.setTimeoutTimestamp(times.get(0) + DAY.toMillis());
                    }
                    return times.iterator();
                }));
        operators.put(
                "ttl",
                in -> in.mapWithState("s", StateSpec.eventTime(Long.class).ttl(DAY), (key, time, state) -> {
                    state.update(time.orElseThrow());
                    return key;
                }));
        operators.put("tumbling windows", count(Windows.tumbling(DAY)));
        operators.put("sliding windows", count(Windows.sliding(DAY.multipliedBy(2), DAY)));
        operators.put("sessions", count(Windows.session(DAY)));
        operators.put("dropDuplicates", in -> in.dropDuplicates("s", time -> time, Duration.ZERO));
        operators.put("intervalJoin", StateCost::join);
        operators.put("join, one hot key", in -> join(in.mapToPair(pair -> Pair.of(0L, pair.value()))));
        operators.put("table join", in -> {
            Table<Long, Long> rows = in.toTable("rows");
            return rows.join(
                            "s",
                            in.filter(pair -> pair.key() == 0)
                                    .mapValues(time -> "shared")
                                    .toTable("one"),
                            time -> 0L)
                    .changes();
        });
        operators.put(
                "table aggregate",
                in -> in.toTable("rows")
                        .groupBy((key, time) -> key % 1000)
                        .aggregate("s", () -> 0L, Long::sum, (sum, time) -> sum - time)
                        .changes());
        operators.put(
                "table top",
                in -> in.toTable("rows")
                        .groupBy((key, time) -> key % 100)
                        .top("s", 10, time -> time)
                        .changes());
        return operators;
    }

    private static Operator count(Windows windows) {
        return in -> in.windowedAggregate("s", time -> time, windows, () -> 0L, (count, time) -> count + 1, Long::sum);
    }

    /** Every record is held and looked up, and none matches. */
    private static DStreamLike<?, ?> join(PairDStream<Long, Long> in) {
        return in.intervalJoin("s", time -> time, in, time -> time, Interval.between(Duration.ofHours(1), DAY));
    }

    public static void main(String[] args) throws Exception {
        long keys = args.length > 0 ? Long.parseLong(args[0]) : 200_000;
        if (keys < TOUCHED) {
            throw new IllegalArgumentException("Give at least " + TOUCHED + " keys, the number that a batch touches.");
        }
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "warn");
        System.out.printf("%,d records a batch, on %,d and %,d keys%n", TOUCHED, keys, 10 * keys);
        System.out.printf("%-18s %8s %8s %6s %20s %20s%n", "", "ms", "ms x10", "ratio", "heap MiB", "checkpoint KiB");
        for (Map.Entry<String, Operator> operator : operators().entrySet()) {
            if (args.length > 1 && !operator.getKey().matches(args[1])) {
                continue;
            }
            measure(operator.getValue(), keys, keys); // For the JIT compiler.
            Result few = measure(operator.getValue(), keys, keys);
            Result many = measure(operator.getValue(), 10 * keys, keys);
            System.out.printf(
                    "%-18s %8.1f %8.1f %6.2f %,10d -> %,6d %,10d -> %,6d%n",
                    operator.getKey(),
                    few.millis(),
                    many.millis(),
                    many.millis() / few.millis(),
                    many.full().heap() >> 20,
                    many.emptied().heap() >> 20,
                    many.full().checkpoint() >> 10,
                    many.emptied().checkpoint() >> 10);
        }
    }

    /** The timed batches touch keys below {@code span}. */
    private static Result measure(Operator operator, long keys, long span) throws Exception {
        Bursts input = new Bursts();
        Job job = streams -> operator.call(streams.<Pair<Long, Long>>read("in", context -> {
                            input.context = context;
                            return input;
                        })
                        .withWatermark(Pair::value, DAY)
                        .mapToPair(pair -> pair))
                .foreachRdd((results, batch) -> {});
        Path directory = Files.createTempDirectory("state-cost");
        Config config = Config.of(Map.of(
                "checkpoint.dir",
                directory.toString(),
                "checkpoint.interval",
                "2s",
                "batch.interval",
                "0",
                "state.store",
                System.getProperty("state.store", "heap")));
        try (RunningJob running = RunningJob.start(job, config)) {
            input.run(LongStream.iterate(0, first -> first < keys, first -> first + FILL)
                    .mapToObj(first -> new Burst(first, Math.min(FILL, keys - first), 1, START))
                    .toList());
            Size full = sizeAtRest(running);

            long stride = span / TOUCHED;
            input.run(LongStream.rangeClosed(1, WARM_BATCHES + TIMED_BATCHES + 1)
                    .mapToObj(batch -> new Burst(batch % stride, TOUCHED, stride, START + batch))
                    .toList());
            List<Long> starts = input.plannedAt.subList(WARM_BATCHES, input.plannedAt.size());
            long[] nanos = IntStream.range(0, TIMED_BATCHES)
                    .mapToLong(i -> starts.get(i + 1) - starts.get(i))
                    .sorted()
                    .toArray();

            Burst end = new Burst(0, 1, 1, START + 10 * DAY.toMillis());
            // The second batch has the first one's watermark, and a store takes a batch's changes in with the next.
            input.run(List.of(end, end, end));
            return new Result(nanos[TIMED_BATCHES / 2] / 1e6, full, sizeAtRest(running));
        } finally {
            try (Stream<Path> files = Files.walk(directory)) {
                files.sorted(Comparator.reverseOrder())
                        .forEach(file -> file.toFile().delete());
            }
        }
    }

    /** Once a snapshot covers every batch. */
    private static Size sizeAtRest(RunningJob job) throws InterruptedException {
        await(() -> metric(job, "freshet_snapshot_age_seconds") == 0 && metric(job, "freshet_cached_bytes") == 0);
        System.gc();
        Runtime runtime = Runtime.getRuntime();
        return new Size(runtime.totalMemory() - runtime.freeMemory(), (long) metric(job, "freshet_snapshot_bytes"));
    }

    private static double metric(RunningJob job, String name) {
        return Collections.list(job.metrics().registry().metricFamilySamples()).stream()
                .flatMap(family -> family.samples.stream())
                .filter(sample -> sample.name.equals(name))
                .mapToDouble(sample -> sample.value)
                .sum();
    }

    private static void await(BooleanSupplier condition) throws InterruptedException {
        long deadline = System.nanoTime() + Duration.ofMinutes(5).toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("The job made no progress for five minutes.");
            }
            Thread.sleep(20);
        }
    }
}
