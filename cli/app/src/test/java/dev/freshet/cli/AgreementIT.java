package dev.freshet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.fixtures.TestKafka;
import dev.freshet.fixtures.TestPostgres;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * A job whose function is random is killed again and again. Its state, two Kafka sinks and a PostgreSQL sink must tell one
 * story. See docs/fault-tests.md for the system properties.
 */
@Tag("long")
@Timeout(value = 1, unit = TimeUnit.DAYS) // A run may be of any length; each wait has its own limit.
final class AgreementIT {
    private final SplittableRandom random = new SplittableRandom(Long.getLong("agreement.seed", 0));
    private final TestKafka kafka = TestKafka.shared();
    private final String topics = TestKafka.unique("lottery");
    private final AtomicLong sent = new AtomicLong();
    private final ScheduledExecutorService feed = Executors.newSingleThreadScheduledExecutor();
    private final StringBuilder logs = new StringBuilder();

    @TempDir
    Path directory;

    private TestPostgres database;
    private KafkaProducer<byte[], byte[]> producer;

    @BeforeEach
    void startFeeding() throws Exception {
        database = TestPostgres.newDatabase();
        database.execute("CREATE TABLE taxed (ticket bigint, winner int, prize bigint)");
        List.of("-tickets", "-draws", "-winnings").forEach(suffix -> kafka.createTopic(topics + suffix, 2, Map.of()));
        String[] jar = {"cf", directory.resolve("job.jar").toString(), "-C", "target/test-classes", "dev"};
        assertThat(ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, jar))
                .isZero();
        producer = kafka.producer(Map.of());
        Future<?> unused = feed.scheduleWithFixedDelay(this::sendATicket, 0, 10, TimeUnit.MILLISECONDS);
    }

    @AfterEach
    void stopFeeding() {
        feed.shutdownNow();
        producer.close();
    }

    @Test
    void stateAndSinksAgreeAfterTheJobIsKilled() throws Exception {
        int kills = Integer.getInteger("agreement.kills", 4);
        for (int kill = 0; kill < kills; kill++) {
            try (Program job = Program.start(job("parallelism=" + random.nextInt(1, 4)))) {
                job.awaitOutput("(starts afresh|recovers from)");
                if (kill == 0 || random.nextInt(4) > 0) { // Otherwise the kill strikes the recovery from the last one.
                    awaitProgress(job);
                }
                dawdle();
                assertThat(job.isAlive()).as(job.output()).isTrue();
                logs.append(job.output());
            }
        }
        finishAndCompare(kills + " kills of the job");
    }

    @Test
    void stateAndSinksAgreeAfterThreeReplicasAreKilledPausedAndStopped() throws Exception {
        int faults = Integer.getInteger("agreement.replica.faults", 6);
        List<Program> replicas = new ArrayList<>();
        try {
            for (int fault = 0; fault < faults; fault++) {
                while (replicas.size() < 3) {
                    replicas.add(Program.start(job("standby=true", "standby.timeout=1s", "parallelism=2")));
                }
                awaitProgress(replicas.get(0));
                dawdle();
                Program victim = random.nextInt(5) == 0 ? replicas.get(random.nextInt(3)) : ownerAmong(replicas);
                assertThat(replicas)
                        .allSatisfy(replica -> assertThat(replica.isAlive())
                                .as(replica.output())
                                .isTrue());
                if (fault % 5 == 1 || fault % 5 == 3) {
                    victim.signal("STOP");
                    awaitProgress(victim);
                    victim.signal("CONT");
                    continue;
                }
                replicas.remove(victim);
                try (victim) {
                    if (fault % 10 == 4) {
                        victim.awaitOutput("(Status page)");
                        victim.stop().ok();
                    }
                    logs.append(victim.output());
                }
            }
        } finally {
            for (Program replica : replicas) {
                logs.append(replica.output());
                replica.close();
            }
        }
        finishAndCompare(faults + " faults among three replicas and " + count("takes over") + " takeovers");
    }

    /** The one that has most lately become the owner, as far as its log tells. */
    private static Program ownerAmong(List<Program> replicas) {
        return replicas.stream()
                .filter(replica -> replica.output().lastIndexOf("is running")
                        > replica.output().lastIndexOf("becomes a standby"))
                .findFirst()
                .orElse(replicas.get(0));
    }

    @Test
    void stateAndSinksAgreeAfterSparksExecutorsAreKilled() throws Exception {
        int kills = Integer.getInteger("agreement.executor.kills", 1);
        try (SparkCluster spark = new SparkCluster(directory);
                Program job = Program.start(spark.onLoopback(job(
                        "engine=spark",
                        "parallelism=2",
                        "spark.master=" + spark.master,
                        "spark.executor.memory=512m",
                        "spark.executor.extraJavaOptions=" + SparkCluster.SMALL_JVM)))) {
            for (int kill = 0; kill < kills; kill++) {
                await().atMost(Program.PATIENCE).until(() -> spark.executors().size() == 2);
                awaitProgress(job);
                dawdle();
                ProcessHandle executor = spark.executors().get(random.nextInt(2));
                executor.destroyForcibly();
                executor.onExit().join();
            }
            awaitProgress(job);
            logs.append(job.output());
        }
        finishAndCompare(kills + " kills of an executor");
    }

    private void finishAndCompare(String faults) throws Exception {
        feed.shutdown();
        assertThat(feed.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        producer.flush();
        ProcessBuilder last = job();
        Program.run(last.command(
                        Program.command(last.command(), "--until-caught-up").command()))
                .ok();

        List<String> draws = TestKafka.values(kafka.read(topics + "-draws"));
        assertThat(draws.stream().map(draw -> field(draw, 0)).sorted().toList())
                .as("each ticket is drawn once")
                .isEqualTo(LongStream.range(0, sent.get()).boxed().toList());
        assertThat(database.query("SELECT ticket || ' ' || winner || ' ' || prize FROM taxed ORDER BY ticket"))
                .isEqualTo(draws.stream()
                        .filter(draw -> field(draw, 2) % LotteryJob.TAXED_ONE_IN == 0)
                        .sorted(Comparator.comparing(draw -> field(draw, 0)))
                        .toList());
        compareWinningsWith(draws);
        System.out.println(sent + " tickets agree after " + faults + ", with " + count("is void") + " void batches, "
                + count("gets its saved output") + " saved outputs sent, and " + count("recovers from")
                + " recoveries");
    }

    /** Each total must be the one before it plus the published prize, so state that ever differed would show. */
    private void compareWinningsWith(List<String> draws) {
        Map<Long, String> unseen = new HashMap<>();
        draws.forEach(draw -> unseen.put(field(draw, 0), draw));
        Map<Long, String> last = new HashMap<>();
        for (ConsumerRecord<byte[], byte[]> record : kafka.read(topics + "-winnings")) {
            long winner = Long.parseLong(TestKafka.text(record.key()));
            String winnings = TestKafka.text(record.value());
            String draw = unseen.remove(field(winnings, 0));
            String before = last.getOrDefault(winner, "0 0 0");
            assertThat(draw).as("the draw for %s", winnings).isNotNull();
            assertThat(winner + ": " + winnings)
                    .isEqualTo(field(draw, 1) + ": " + field(draw, 0) + " " + (field(before, 1) + 1) + " "
                            + (field(before, 2) + field(draw, 2)));
            last.put(winner, winnings);
        }
        assertThat(unseen).as("draws that state lacks").isEmpty();
    }

    private ProcessBuilder job(String... more) {
        Map<String, String> settings = new TreeMap<>(database.settings());
        settings.putAll(Map.of(
                "kafka.bootstrap.servers",
                kafka.bootstrapServers(),
                "job.name",
                topics,
                "job.topics",
                topics,
                "checkpoint.dir",
                directory.resolve("checkpoint").toString(),
                "checkpoint.journal",
                System.getProperty("agreement.journal", "results"),
                "checkpoint.interval",
                random.nextBoolean() ? "200ms" : "10s",
                "batch.interval",
                "10ms",
                "scratch.dir",
                directory.toString(),
                "http.port",
                "0"));
        List<String> options =
                Program.set(Stream.concat(settings.entrySet().stream().map(Object::toString), Stream.of(more)));
        return Program.freshet("run", LotteryJob.class.getName(), "--jar", directory.resolve("job.jar"), options);
    }

    private void sendATicket() {
        long ticket = sent.getAndIncrement();
        Future<?> unused = producer.send(new ProducerRecord<>(
                topics + "-tickets",
                (int) (ticket % 2),
                null,
                Long.toString(ticket).getBytes(UTF_8)));
    }

    /** Waits until the table has a ticket that was sent after this call began. */
    private void awaitProgress(Program job) {
        String newer = "SELECT ticket FROM taxed WHERE ticket >= " + sent.get() + " LIMIT 1";
        await().atMost(Program.PATIENCE)
                .pollInterval(Duration.ofMillis(200))
                .failFast(() -> assertThat(job.isAlive()).as(job.output()).isTrue())
                .untilAsserted(
                        () -> assertThat(database.query(newer)).as(job.output()).isNotEmpty());
    }

    /** Waits for nothing: it spreads the kills over the steps of a batch or a recovery. */
    private void dawdle() {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(random.nextInt(800)));
    }

    private long count(String words) {
        return Pattern.compile(words).matcher(logs).results().count();
    }

    private static long field(String line, int index) {
        return Long.parseLong(line.split(" ", -1)[index]);
    }
}
