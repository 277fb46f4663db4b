package dev.freshet.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.SettingsException;
import dev.freshet.UnavailableException;
import dev.freshet.function.Fn;
import dev.freshet.internal.StateLostException;
import dev.freshet.metrics.Counter;
import dev.freshet.metrics.Metrics;
import dev.freshet.rdd.Broadcast;
import dev.freshet.rdd.Engine;
import dev.freshet.rdd.FreshetContext;
import dev.freshet.rdd.Joined;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.PairRdd;
import dev.freshet.rdd.Partition;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.RddInfo;
import dev.freshet.rdd.ReportingRdd;
import dev.freshet.rdd.StorageLevel;
import dev.freshet.rdd.TaskContext;
import dev.freshet.stream.Job;
import dev.freshet.testkit.JobTester;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.BlockId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import scala.runtime.AbstractFunction1;

/** What differs when tasks run in other JVMs. All tests share one cluster of two executor processes. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("long")
class SparkEngineTest {
    /** Not serializable, like most of a job's data. */
    record Point(int x, Color color) {}

    enum Color {
        RED,
        GREEN,
        BLUE
    }

    static final class Refused extends IOException {
        @SuppressWarnings("UnusedVariable") // With it, Spark could not carry the exception.
        private final Point where = new Point(1, Color.RED);
    }

    static final class Greeter implements Fn<Integer, String> {
        private final Point origin = new Point(0, Color.RED);

        @Override
        public String call(Integer number) {
            return origin + " " + number;
        }
    }

    static final class IsCached extends AbstractFunction1<BlockId, Object> implements Serializable {
        @Override
        public Object apply(BlockId block) {
            return block.isRDD();
        }
    }

    record Store(String name) implements Engine.Exclusive {}

    /** These are per JVM. */
    private static final Set<Object> OPEN = ConcurrentHashMap.newKeySet();

    private static final AtomicInteger COMPUTED = new AtomicInteger();
    private static final String SECRET = "hunter2";

    private static FreshetContext context;

    @TempDir
    Path directory;

    @BeforeAll
    static void startCluster() {
        context = FreshetContext.create(config("spark.driver.maxResultSize=8m", "kafka.ssl.key.password=" + SECRET));
        awaitBothExecutors();
    }

    @AfterAll
    static void stopCluster() {
        context.close();
    }

    @Test
    void aKeyKeepsItsOrderThroughAShuffleThatSpills() {
        try (FreshetContext small = FreshetContext.create(config("shuffle.memory=64k"))) {
            Map<Integer, List<Integer>> groups = small.parallelize(numbers(8), 8)
                    .flatMap(part ->
                            IntStream.range(part * 10_000, (part + 1) * 10_000).iterator())
                    .groupBy(number -> number % 3)
                    .collectAsMap();

            assertThat(groups).isEqualTo(numbers(80_000).stream().collect(Collectors.groupingBy(n -> n % 3)));
        }
    }

    @Test
    void dataNeedNotBeSerializable() {
        Broadcast<Point> offset = context.broadcast(new Point(100, Color.RED));
        Rdd<Point> points = context.parallelize(
                        List.of(new Point(1, Color.RED), new Point(2, Color.BLUE), new Point(3, Color.RED)))
                .persist(StorageLevel.DISK_ONLY);

        assertThat(points.keyBy(Point::color)
                        .foldByKey(new Point(0, Color.GREEN), (a, b) -> new Point(a.x() + b.x(), b.color()))
                        .values()
                        .map(point -> new Point(point.x() + offset.value().x(), point.color()))
                        .collect())
                .containsExactlyInAnyOrder(new Point(104, Color.RED), new Point(102, Color.BLUE));
    }

    @Test
    void aJobsConversionsReachTheExecutors() {
        Job job = streams -> {
            streams.storeAs(Pattern.class, Pattern::pattern, text -> Pattern.compile(text));
            streams.<Pattern>read("in", context -> null)
                    .mapToPair(pattern -> Pair.of("all", pattern))
                    .runningReduce("any", (one, other) -> Pattern.compile(one + "|" + other))
                    .values()
                    .write("out", context -> null);
        };
        try (JobTester tester = JobTester.start(() -> job, config())) {
            tester.send("in", List.of(Pattern.compile("a"))).runBatch().restart();
            assertThat(tester.send("in", List.of(Pattern.compile("b")))
                            .runBatch()
                            .drain("out"))
                    .hasToString("[a, a|b]");
        }
    }

    /** Its hash differs between the two executors, and so does its partition. */
    record Local(int number) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Local that && number == that.number;
        }

        @Override
        public int hashCode() {
            return number + Integer.parseInt(SparkEnv.get().executorId());
        }
    }

    @Test
    void aKeyThatEachExecutorHashesItsOwnWayIsRefused() {
        Rdd<Pair<Local, Integer>> counts = new Pinned(context, 0, 1)
                .mapToPair(unused -> Pair.of(new Local(0), 1))
                .reduceByKey(Integer::sum, 2)
                .coalesce(1);
        assertThatThrownBy(counts::collect).hasMessageContainingAll("SparkEngineTest$Local", "differs between JVMs");
    }

    @Test
    void aBroadcastIsDecodedOncePerExecutor() {
        Broadcast<List<Integer>> table = context.broadcast(numbers(1000));
        Set<List<Long>> copies = new HashSet<>();
        for (int job = 0; job < 3; job++) {
            copies.addAll(onEach(context, task -> List.of(pid(), (long) System.identityHashCode(table.value()))));
        }
        assertThat(copies).hasSize(2);
    }

    @Test
    void aCachedPartitionIsComputedOnceAndReadFromAnyExecutor() {
        Rdd<Point> cached = new Pinned(context, 0, 1)
                .map(number -> new Point(COMPUTED.incrementAndGet(), Color.RED))
                .cache();
        List<Point> first = cached.collect();
        long hits = context.cacheTotals().hits();

        assertThat(cached.coalesce(1).collect()).isEqualTo(first);
        assertThat(context.cacheTotals().hits()).isEqualTo(hits + 2);
        RddInfo info = RddInfo.fromRdd(cached);
        assertThat(info.numCachedPartitions()).isEqualTo(2);
        assertThat(info.memSize()).isPositive();
        assertThat(context.rddInfos()).extracting(RddInfo::id).contains(cached.id());

        cached.unpersist(true);
        assertThat(context.rddInfos()).extracting(RddInfo::id).doesNotContain(cached.id());
        assertThat(cached.collect()).isNotEqualTo(first);
    }

    @Test
    void aBlockThatGoesWhileAJobRunsIsComputedAgainThroughItsShuffle() {
        Rdd<Integer> cached = context.parallelize(numbers(4)).repartition(1).cache();
        new Pinned(context, 0).union(cached).coalesce(1).count();
        Rdd<Integer> evicting = new Pinned(context, 0).map(number -> dropCachedBlocks());

        assertThat(evicting.union(cached).coalesce(1).collect()).containsExactlyInAnyOrder(-1, 0, 1, 2, 3);
    }

    @Test
    void aRetainedPartitionThatIsComputedAgainIsNoticed() {
        long mark = context.mark();
        Rdd<Integer> retained = new Pinned(context, 0).retain();
        assertThat(retained.count() + retained.count()).isEqualTo(2);
        assertThat(context.hasComputedTwice(mark)).isFalse();

        onEach(context, task -> dropCachedBlocks());
        assertThat(retained.count()).isEqualTo(1);
        assertThat(context.hasComputedTwice(mark)).isTrue();
        assertThat(context.hasComputedTwice(context.mark()))
                .as("for a later batch")
                .isFalse();

        // From now on, two executors that want one partition at once do not both compute it.
        long next = context.mark();
        Rdd<Integer> shared = context.parallelize(numbers(1), 1).retain();
        assertThat(new Pinned(context, 0)
                        .union(shared)
                        .coalesce(1)
                        .union(new Pinned(context, 1).union(shared).coalesce(1))
                        .count())
                .isEqualTo(4);
        assertThat(context.hasComputedTwice(next)).isFalse();
    }

    @Test
    void aJoinIndexFromAnotherExecutorFindsEnumKeys() {
        PairRdd<Color, Integer> table = context.parallelize(List.of(Color.values()))
                .mapToPair(color -> Pair.of(color, color.name().length()))
                .cache();
        PairRdd<Color, Joined<Integer, Integer>> joined = context.parallelize(List.of(Color.values()))
                .mapToPair(color -> Pair.of(color, 0))
                .join(table, 1);

        for (int executor = 0; executor < 2; executor++) {
            assertThat(new Pinned(context, executor)
                            .map(number -> Pair.of(Color.RED, new Joined<>(0, 0)))
                            .union(joined)
                            .coalesce(1)
                            .count())
                    .isEqualTo(1 + 3);
        }
    }

    @Test
    void exceptionsKeepTheirTypes() {
        Rdd<Integer> numbers = context.parallelize(numbers(1), 1);

        assertThatThrownBy(() -> numbers.keyBy(number -> {
                            throw new Refused();
                        })
                        .groupByKey()
                        .count())
                .isInstanceOf(FreshetException.class)
                .hasMessageContaining("keyBy at SparkEngineTest.java:")
                .hasCauseInstanceOf(Refused.class);
        assertThatThrownBy(() -> context.runJob(numbers, (task, records) -> {
                    throw new UnavailableException("The broker is away.", null);
                }))
                .isInstanceOf(UnavailableException.class)
                .hasMessage("The broker is away.");
    }

    @Test
    void aFunctionThatCannotBeSentNamesItsOperatorAndField() {
        Point captured = new Point(1, Color.RED);
        Rdd<Integer> numbers = context.parallelize(numbers(2));

        assertThatThrownBy(() -> numbers.map(new Greeter()).filter(text -> true).count())
                .hasMessageStartingWith("map at SparkEngineTest.java:")
                .hasMessageContaining("Greeter.origin holds a " + Point.class.getName());
        assertThatThrownBy(() -> numbers.keyBy(n -> n)
                        .reduceByKey((a, b) -> captured.x())
                        .count())
                .hasMessageStartingWith("reduceByKey at SparkEngineTest.java:")
                .hasMessageContaining("captures a " + Point.class.getName());
    }

    @Test
    void aResultPastTheLimitNamesTheSettings() {
        assertThatThrownBy(() -> context.parallelize(numbers(1), 1)
                        .map(n -> new byte[9 << 20])
                        .collect())
                .isExactlyInstanceOf(FreshetException.class)
                .hasMessageContaining("spark.driver.maxResultSize")
                .hasMessageContaining("batch.max.records");
    }

    @Test
    void countersReachTheDriver() {
        Metrics metrics = new Metrics("job");
        Counter seen = metrics.counter("seen_total", "Seen.", Map.of());

        context.parallelize(numbers(10), 4).foreach(number -> seen.add(number));

        assertThat(metrics.registry().getSampleValue("seen_total", new String[] {"job_name"}, new String[] {"job"}))
                .isEqualTo(45);
    }

    @Test
    void aReportSurvivesARetryThatFindsItsBlock() {
        Pinned reporting = new Pinned(context, 0);
        reporting.cache();

        context.runJob(reporting, (task, records) -> {
            if (org.apache.spark.TaskContext.get().attemptNumber() == 0) {
                throw new IOException("The first attempt fails.");
            }
            return records.hasNext();
        });

        assertThat(reporting.reports()).containsExactly("computed");
    }

    @Test
    void resourcesAreDroppedOnEveryExecutor() {
        try (FreshetContext other = FreshetContext.create(config())) {
            onEach(other, task -> open(task, "dropped") && open(task, "kept"));
            other.dropResource("dropped");
            assertThat(onEach(other, task -> List.of(OPEN.contains("dropped"), OPEN.contains("kept"))))
                    .containsOnly(List.of(false, true));
        }
        assertThat(onEach(context, task -> OPEN.contains("kept"))).containsOnly(false);
    }

    @Test
    void aStoreThatMovesLeavesNoCopyBehind() {
        Store store = new Store("moves");
        context.runJob(new Pinned(context, 0), (task, records) -> open(task, store));
        context.runJob(new Pinned(context, 1), (task, records) -> open(task, store));

        assertThat(onEach(context, task -> OPEN.contains(store))).containsExactly(false, true);
    }

    @Test
    void anInterruptEndsTheJobAndItsTasks() throws Exception {
        String started = directory.resolve("started").toString();
        CompletableFuture<Throwable> failure = new CompletableFuture<>();
        Thread caller = new Thread(() -> failure.complete(catchThrowable(() -> onEach(context, task -> {
            Files.writeString(Path.of(started + task.partitionIndex()), "");
            new CountDownLatch(1).await();
            return true;
        }))));
        caller.start();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> Files.exists(Path.of(started + 0)) && Files.exists(Path.of(started + 1)));

        caller.interrupt();

        assertThat(failure.get()).hasMessage("The job was interrupted.");
        assertThat(onEach(context, task -> pid())).doesNotHaveDuplicates();
    }

    @Test
    void sparkSeesNoOtherSettingsAndServesNoPage() {
        var conf = SparkEnv.get().conf();

        assertThat(conf.getAll()).noneMatch(setting -> setting._2().contains(SECRET));
        assertThat(conf.get("spark.ui.enabled")).isEqualTo("false");
    }

    @Test
    void aMissingOrSecondMasterIsRefused() {
        assertThatThrownBy(() -> FreshetContext.create(Config.of(Map.of("engine", "spark"))))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining("spark.master is missing");
        assertThatThrownBy(() -> FreshetContext.create(TestSpark.config("local[1]")))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining("one per JVM");
    }

    @Test
    void aCheckpointThatExecutorsDoNotSeeIsRefused() {
        // Each process has its own working directory, as each machine has its own disk.
        String ownDisk = "/proc/self/cwd/target/checkpoint-" + UUID.randomUUID();
        assumeTrue(Files.exists(Path.of("/proc/self/cwd")), "Needs Linux.");
        Job totals = streams -> streams.<String>read("in", unused -> null)
                .mapToPair(word -> Pair.of(word, 1))
                .runningReduce("totals", Integer::sum)
                .write("out", unused -> null);

        try (JobTester job = JobTester.start(() -> totals, config("checkpoint.dir=" + ownDisk))) {
            assertThatThrownBy(job::runBatch)
                    .hasMessageContaining("An executor does not see the job's checkpoint")
                    .hasMessageContaining("s3://bucket/prefix");
        }
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aLostExecutorIsAnOutageOnlyForBlocksThatCannotBeComputedAgain() {
        Rdd<Integer> retained = new Pinned(context, 0, 1).retain();
        long mark = context.mark();
        Rdd<Integer> shuffled = new Pinned(context, 0, 1).repartition(2).cache();
        assertThat(retained.union(shuffled).count()).isEqualTo(4);
        retained.cutToBlocks();
        assertThat(context.hasComputedTwice(mark)).isFalse();

        ProcessHandle executor =
                ProcessHandle.of(onEach(context, task -> pid()).get(0)).orElseThrow();
        executor.destroyForcibly();
        executor.onExit().join();

        assertThatThrownBy(retained::count).isInstanceOf(StateLostException.class);
        assertThat(shuffled.unpersist(true).collect()).containsExactlyInAnyOrder(0, 1);
        assertThat(context.hasComputedTwice(mark)).as("the map stage ran again").isTrue();
    }

    /** One partition on each of the given executors, which holds that executor's number. */
    private static final class Pinned extends ReportingRdd<Integer, String> {
        private final List<Integer> executors;

        Pinned(FreshetContext context, Integer... executors) {
            super(context, List.of());
            this.executors = List.of(executors);
        }

        @Override
        protected List<Partition> getPartitions() {
            return IntStream.range(0, executors.size()).mapToObj(Partition::of).toList();
        }

        @Override
        public OptionalInt affinity(int partition) {
            return OptionalInt.of(executors.get(partition));
        }

        @Override
        public Iterator<Integer> compute(Partition partition, TaskContext task) {
            task.report(this, partition.index(), "computed");
            return List.of(executors.get(partition.index())).iterator();
        }
    }

    private static int dropCachedBlocks() {
        var blocks = SparkEnv.get().blockManager();
        List<BlockId> here = ScalaConversions.list(blocks.getMatchingBlockIds(new IsCached()));
        here.forEach(block -> blocks.removeBlock(block, true));
        return -1;
    }

    private static Config config(String... settings) {
        // A task that is pinned waits for its executor, however slow the machine is.
        return TestSpark.config(
                TestSpark.TWO_EXECUTORS,
                Stream.concat(Stream.of("spark.locality.wait=1m"), Stream.of(settings))
                        .toArray(String[]::new));
    }

    private static void awaitBothExecutors() {
        await().atMost(Duration.ofMinutes(3))
                .until(() -> Set.copyOf(onEach(context, task -> pid())).size() == 2);
    }

    private static <R> List<R> onEach(FreshetContext context, Fn<TaskContext, R> function) {
        return context.runJob(new Pinned(context, 0, 1), (task, records) -> function.call(task));
    }

    private static boolean open(TaskContext task, Object key) {
        task.<AutoCloseable>resource(key, () -> () -> OPEN.remove(key));
        return OPEN.add(key);
    }

    private static long pid() {
        return ProcessHandle.current().pid();
    }

    private static List<Integer> numbers(int count) {
        return IntStream.range(0, count).boxed().toList();
    }
}
