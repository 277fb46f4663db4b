package dev.freshet.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.fixtures.BulkFaults;
import dev.freshet.fixtures.TestCluster;
import dev.freshet.fixtures.TestKafka;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToIntFunction;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Kills and pauses a job's process, and breaks its three brokers in turn, under live input. See docs/fault-tests.md. */
@Tag("long")
@Timeout(value = 1, unit = TimeUnit.DAYS) // A run may be of any length; each wait has its own limit.
final class ChaosIT {
    private enum Fault {
        KILL,
        PAUSE,
        BROKER_KILL,
        BROKER_PAUSE,
        QUOTA,
        DEPOSED_COORDINATOR,
        DEPOSED_LEADER,
        RESTART_BESIDE_DEPOSED
    }

    /** Each as often as it should come. */
    private static final List<Fault> MIX = List.of(
            Fault.KILL,
            Fault.PAUSE,
            Fault.BROKER_KILL,
            Fault.BROKER_PAUSE,
            Fault.QUOTA,
            Fault.DEPOSED_COORDINATOR,
            Fault.DEPOSED_LEADER,
            Fault.KILL,
            Fault.KILL,
            Fault.KILL,
            Fault.KILL,
            Fault.KILL,
            Fault.KILL,
            Fault.PAUSE,
            Fault.PAUSE,
            Fault.PAUSE);

    private static final String CLAIMED = "(starts afresh|recovers from)";
    private static final String CLIENT_ID = "chaos-job";
    private static final long NO_QUOTA = 1L << 40;

    private final long seed = Long.getLong("chaos.seed", 0);
    private final SplittableRandom random = new SplittableRandom(seed);
    private final BulkFaults bulkFaults = new BulkFaults(seed, 10);
    private final Map<Fault, Integer> counts = new EnumMap<>(Fault.class);

    @TempDir
    Path directory;

    private ServerSocket deadHost;
    private TestCluster brokers;
    private Program job;
    private ChaosTraffic traffic;
    private Path olderClient;
    private long burstEnd;

    @Test
    void nothingIsLostDoubledOrReordered() throws IOException {
        brokers = TestCluster.start(directory.resolve("kafka"));
        int faults = Integer.getInteger("chaos.faults", 0);
        begin();

        for (Fault fault : new LinkedHashSet<>(MIX)) {
            strike(fault);
        }
        while (struck() < faults) {
            strike(MIX.get(random.nextInt(MIX.size())));
        }

        end();
        assertThat(bulkFaults.fetches()).isPositive();
        assertThat(bulkFaults.writes()).isPositive();
    }

    @Test
    void norOnTheOldestBrokersWithTheOldestClientAndTheNewest() throws IOException {
        Path jars = Program.oldKafka();
        brokers = TestCluster.start(directory.resolve("kafka"), jars.resolve("broker-3.9") + "/*");
        begin();

        while (struck() < Integer.getInteger("chaos.kills", 4)) {
            olderClient = struck() % 2 == 0 ? jars.resolve("kafka-clients-3.9.2.jar") : null;
            strike(Fault.KILL);
            awaitOutputOf(traffic.sent());
        }

        end();
    }

    private void begin() throws IOException {
        deadHost = new ServerSocket(0, 1000, InetAddress.getLoopbackAddress());
        packJob();
        try (TestKafka kafka = brokers.connect()) {
            traffic = new ChaosTraffic(kafka);
        }
        startJob();
        awaitOutputOf(1);
    }

    private void end() {
        traffic.endInput();
        awaitOutputOf(traffic.sent());
        job.stop().ok();
        traffic.endReading();

        assertThat(traffic.received()).isEqualTo(traffic.sent());
        System.out.println("Seed " + seed + ", " + counts + ": " + traffic.records()
                + " records came through once and in order. " + bulkFaults);
    }

    private int struck() {
        return counts.values().stream().mapToInt(Integer::intValue).sum();
    }

    private void strike(Fault fault) throws IOException {
        awaitSomeMoment();
        counts.merge(fault, 1, Integer::sum);
        System.out.println("Fault " + struck() + ": " + fault + ", with " + traffic.records() + " records sent");
        int anyBroker = random.nextInt(1, TestCluster.BROKERS + 1);
        switch (fault) {
            case KILL, RESTART_BESIDE_DEPOSED -> restartJob(struck() == 1 || random.nextBoolean());
            case PAUSE -> pauseAndTakeOver();
            case BROKER_KILL -> {
                brokers.kill(anyBroker);
                goOnWithout(anyBroker);
            }
            case BROKER_PAUSE -> {
                brokers.pause(anyBroker);
                goOnWithout(anyBroker);
            }
            case QUOTA -> {
                awaitOutputOf(burstEnd); // It would take minutes.
                brokers.throttle(CLIENT_ID, 20_000, 20_000);
                restartJob(false);
                awaitOutputOf(traffic.sent());
                brokers.throttle(CLIENT_ID, NO_QUOTA, NO_QUOTA);
            }
            case DEPOSED_COORDINATOR ->
                restartBeside(
                        kafka -> kafka.coordinatorOf(random.nextBoolean() ? "ChaosJob.copies" : "ChaosJob.spans"));
            case DEPOSED_LEADER -> restartBeside(kafka -> kafka.leaderOf("numbers", anyBroker - 1));
        }
    }

    private void goOnWithout(int broker) throws IOException {
        if (random.nextInt(4) == 0) {
            restartJob(false);
        }
        awaitOutputOf(traffic.sent() + 1);
        brokers.mend(broker);
    }

    /** The job first gets ahead of what the deposed broker knows. */
    private void restartBeside(ToIntFunction<TestKafka> choice) throws IOException {
        int broker;
        try (TestKafka kafka = brokers.connect()) {
            broker = choice.applyAsInt(kafka);
        }
        brokers.depose(broker);
        awaitOutputOf(traffic.sent() + 1);
        for (int restarts = Integer.getInteger("chaos.faults", 0) > 0 ? 5 : 1; restarts > 0; restarts--) {
            strike(Fault.RESTART_BESIDE_DEPOSED);
            awaitOutputOf(traffic.sent());
        }
        brokers.mend(broker);
    }

    /** Amid a burst if there is one. Else mostly amid batches and snapshots, and otherwise in the recovery from the last fault. */
    private void awaitSomeMoment() {
        job.awaitOutput(CLAIMED);
        long received = traffic.received();
        if (received < burstEnd) {
            awaitOutputOf(random.nextLong(received, received + (burstEnd - received + 1) / 2) + 1);
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(random.nextInt(100)));
            return;
        }
        if (random.nextInt(3) > 0) {
            awaitOutputOf(traffic.sent());
        }
        dawdle();
    }

    /** After a burst the job reads and writes in bulk, so the next fault meets that path. */
    private void restartJob(boolean afterBurst) throws IOException {
        assertThat(job.isAlive()).as("running after %s", job.output()).isTrue();
        job.close();
        if (afterBurst) {
            burstEnd = traffic.burst();
        }
        startJob();
    }

    private void pauseAndTakeOver() throws IOException {
        try (Program old = job) {
            old.signal("STOP");
            startJob();
            awaitSomeMoment();
            old.signal("CONT");

            Program.Result result = old.finish();
            assertThat(result.err()).contains("A newer process has taken over");
            assertThat(result.status()).isEqualTo(1);
        }
    }

    /** A job that asks for a decision has ended, which fails the test. */
    private void awaitOutputOf(long number) {
        await().atMost(Program.PATIENCE.multipliedBy(2))
                .pollInterval(Duration.ofMillis(20))
                .until(() -> !job.isAlive() || traffic.received() >= number);
        assertThat(job.isAlive()).as("running after %s", job.output()).isTrue();
    }

    /** Waits for nothing: it spreads the faults over the steps of a batch or a recovery. */
    private void dawdle() {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(random.nextInt(800)));
    }

    private void startJob() throws IOException {
        String dead = random.nextBoolean() ? "127.0.0.1:" + deadHost.getLocalPort() + "," : "";
        String servers = traffic.received() < burstEnd
                ? brokers.bootstrapServersThrough(bulkFaults)
                : brokers.bootstrapServers();
        List<String> settings = Program.set(Stream.of(
                "kafka.bootstrap.servers=" + dead + servers,
                "kafka.max.partition.fetch.bytes=" + (random.nextBoolean() ? 50_000 : 1_000_000),
                "kafka.client.id=" + CLIENT_ID,
                "checkpoint.dir=" + directory.resolve("checkpoint"),
                "checkpoint.interval=" + (random.nextBoolean() ? "200ms" : "10s"),
                "batch.interval=" + (random.nextBoolean() ? "10ms" : "100ms"),
                "batch.max.records=" + (random.nextBoolean() ? 2000 : 100_000),
                "parallelism=" + random.nextInt(1, 5),
                "http.port=0"));
        String name = ChaosJob.class.getName();
        job = Program.start(
                olderClient == null
                        ? Program.freshet("run", name, "--jar", directory.resolve("job.jar"), settings)
                        : Program.freshetWith(olderClient, "run", name, settings));
    }

    /** A class starts faster than a source file. */
    private void packJob() {
        String[] arguments = {"cf", directory.resolve("job.jar").toString(), "-C", "target/test-classes", "dev"};
        assertThat(ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    @AfterEach
    void endEverything() throws Exception {
        if (job != null && job.isAlive()) {
            System.out.println("The job's last log:\n" + job.output());
        }
        for (AutoCloseable running : Arrays.asList(traffic, job, brokers, deadHost)) {
            if (running != null) {
                running.close();
            }
        }
    }
}
