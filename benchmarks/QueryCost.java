import dev.freshet.Config;
import dev.freshet.connector.Marker;
import dev.freshet.connector.PlanContext;
import dev.freshet.connector.Progress;
import dev.freshet.connector.Range;
import dev.freshet.connector.Sink;
import dev.freshet.connector.SinkContext;
import dev.freshet.connector.SinkWriter;
import dev.freshet.connector.Slice;
import dev.freshet.connector.SourceReader;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.TaskContext;
import dev.freshet.stream.Job;
import dev.freshet.stream.RunningJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Shows what 1,000 queries a second cost a job on a backlog. One job counts keys without end. Periods with and without queries
 * take turns at random, so that snapshots fall into both kinds alike. The argument is the number of periods.
 *
 * <pre>java -Xmx2g -XX:+UseParallelGC -cp "$(./freshet classpath)" benchmarks/QueryCost.java 80</pre>
 */
@SuppressWarnings("DefaultPackage") // It is run from its source file.
public final class QueryCost {
    private static final int KEYS = 500_000;
    private static final int CLIENTS = 4;
    private static final int WARM_UP_PERIODS = 5;
    private static final long NANOS_APART = TimeUnit.SECONDS.toNanos(1) * CLIENTS / 1000;
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(1);

    record Keys(String partition, long count) implements Slice<String> {
        @Override
        public boolean isBacklog() {
            return true;
        }

        @Override
        public Records<String> read(TaskContext task) {
            Iterator<String> keys = new SplittableRandom()
                    .ints(count, 0, KEYS)
                    .mapToObj(key -> "card-" + key)
                    .iterator();
            return new Records<>() {
                @Override
                public boolean hasNext() {
                    return keys.hasNext();
                }

                @Override
                public String next() {
                    return keys.next();
                }

                @Override
                public Range range() {
                    return Range.of(partition, "", "", count);
                }
            };
        }
    }

    /** The benchmark never recovers, so it needs no positions. */
    static final class Endless implements SourceReader<String> {
        record Planned(long nanos, long recordsBefore) {}

        final BlockingQueue<Planned> plans = new LinkedBlockingQueue<>();
        private long records;

        @Override
        public List<Slice<String>> plan(Map<String, String> positions, PlanContext limits) {
            plans.add(new Planned(System.nanoTime(), records));
            records += limits.maxRecords() / 8 * 8;
            return IntStream.range(0, 8)
                    .<Slice<String>>mapToObj(
                            partition -> new Keys(Integer.toString(partition), limits.maxRecords() / 8))
                    .toList();
        }

        double recordsPerSecond() throws InterruptedException {
            plans.clear();
            Planned first = plans.take();
            Planned last = plans.take();
            while (last.nanos() - first.nanos() < PERIOD_NANOS) {
                last = plans.take();
            }
            return 1e9 * (last.recordsBefore() - first.recordsBefore()) / (last.nanos() - first.nanos());
        }

        @Override
        public Slice<String> replay(Range range) {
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
            return Map.of();
        }

        @Override
        public void close() {}
    }

    private static volatile boolean asking = true;

    public static void main(String[] args) throws Exception {
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "warn");
        Endless input = new Endless();
        Job counts = streams -> streams.<String>read("in", context -> input)
                .mapToPair(key -> Pair.of(key, 1L))
                .runningReduce("counts", Long::sum)
                .write("out", new Nowhere());
        Path directory = Files.createTempDirectory("query-cost");
        try (RunningJob job = RunningJob.start(
                counts,
                Config.of(Map.of(
                        "checkpoint.dir",
                        directory.toString(),
                        "state.store",
                        System.getProperty("state.store", "heap"))))) {
            input.plans.take();
            List<Long> latencies = Collections.synchronizedList(new ArrayList<>());
            for (int client = 0; client < CLIENTS; client++) {
                Thread thread = new Thread(() -> ask(job, latencies));
                thread.setDaemon(true);
                thread.start();
            }
            for (int period = 0; period < WARM_UP_PERIODS; period++) {
                input.recordsPerSecond();
            }
            latencies.clear();
            DoubleSummaryStatistics quiet = new DoubleSummaryStatistics();
            DoubleSummaryStatistics asked = new DoubleSummaryStatistics();
            long askedNanos = 0;
            SplittableRandom turns = new SplittableRandom(1);
            for (int period = Integer.parseInt(args.length > 0 ? args[0] : "80"); period > 0; period--) {
                asking = turns.nextBoolean();
                long began = System.nanoTime();
                (asking ? asked : quiet).accept(input.recordsPerSecond());
                askedNanos += asking ? System.nanoTime() - began : 0;
            }
            long[] micros = List.copyOf(latencies).stream()
                    .mapToLong(nanos -> nanos / 1000)
                    .sorted()
                    .toArray();
            System.out.printf(
                    "%,.0f records/s alone, and %,.0f beside %,.0f queries/s: %.2f. A query takes %,d us, and at p99 %,d us.%n",
                    quiet.getAverage(),
                    asked.getAverage(),
                    1e9 * micros.length / askedNanos,
                    asked.getAverage() / quiet.getAverage(),
                    micros[micros.length / 2],
                    micros[micros.length * 99 / 100]);
            asking = false;
        } finally {
            try (Stream<Path> files = Files.walk(directory)) {
                files.sorted(Comparator.reverseOrder())
                        .forEach(file -> file.toFile().delete());
            }
        }
    }

    /** It makes up for the time in which it had to wait. */
    private static void ask(RunningJob job, List<Long> latencies) {
        for (long due = System.nanoTime();
                job.isHealthy();
                due = asking ? due + NANOS_APART : System.nanoTime() + 25 * NANOS_APART) {
            LockSupport.parkNanos(due - System.nanoTime());
            if (asking) {
                long began = System.nanoTime();
                job.query("counts", "card-" + ThreadLocalRandom.current().nextInt(KEYS), Long.class);
                latencies.add(System.nanoTime() - began);
            }
        }
    }

    /** Reads each record, and keeps only the marker. */
    static final class Nowhere implements Sink<Object>, SinkWriter<Object, Nowhere.Count> {
        record Count(long records, long bytes) implements SinkWriter.Chunk {}

        private transient volatile Marker marker;

        @Override
        public SinkWriter<Object, ?> open(SinkContext context) {
            return this;
        }

        @Override
        public Encoder<Object, Count> encoder() {
            return (records, task) -> {
                long[] count = {0};
                records.forEachRemaining(record -> count[0]++);
                return new Count(count[0], 0);
            };
        }

        @Override
        public Optional<Marker> marker() {
            return Optional.ofNullable(marker);
        }

        @Override
        public void commit(Marker next, List<Count> chunks) {
            marker = next;
        }

        @Override
        public void close() {}
    }
}
