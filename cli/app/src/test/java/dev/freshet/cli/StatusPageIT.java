package dev.freshet.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import dev.freshet.Config;
import dev.freshet.cli.broker.EmbeddedBroker;
import dev.freshet.cli.demo.Example;
import dev.freshet.fixtures.Programs;
import dev.freshet.fixtures.TestKafka;
import dev.freshet.function.Fn;
import dev.freshet.kafka.KafkaSink;
import dev.freshet.kafka.KafkaSource;
import dev.freshet.status.StatusServer;
import dev.freshet.stream.Attempt;
import dev.freshet.stream.Calls;
import dev.freshet.stream.Job;
import dev.freshet.stream.RunningJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a browser shows of jobs whose load is known. */
@Tag("long")
final class StatusPageIT {
    private static final ScheduledExecutorService FEEDER = Executors.newSingleThreadScheduledExecutor();
    private static final List<AutoCloseable> OPEN = new ArrayList<>();
    private static final Map<String, String> STEADY_JOBS = new HashMap<>();

    @TempDir
    static Path directory;

    private static TestKafka kafka;
    private static Browser browser;

    /** These jobs run beside the other tests, since the slowest needs two minutes for a rate. */
    @BeforeAll
    static void feedSteadyJobs() throws Exception {
        Program.require("chromium");
        kafka = TestKafka.shared();
        browser = new Browser(Files.createTempDirectory(Path.of("target"), "chromium"));
        OPEN.add(browser);
        String in = kafka.topic("steady", 2);
        for (String interval : List.of("100ms", "5s", "2m")) {
            Program job = Program.start(
                    Program.freshet("run", RunIT.SUMS, settingsOf(in, 0), "--set", "batch.interval=" + interval));
            OPEN.add(job);
            STEADY_JOBS.put(interval, job.awaitOutput("metrics at (\\S+)"));
            Http.awaitOk(STEADY_JOBS.get(interval) + "readyz");
        }
        Future<?> unused = FEEDER.scheduleAtFixedRate(
                () -> kafka.send(in, Collections.nCopies(100, "apple 1")), 0, 100, TimeUnit.MILLISECONDS);
    }

    @AfterAll
    static void stop() throws Exception {
        FEEDER.shutdown();
        Collections.reverse(OPEN);
        for (AutoCloseable part : OPEN) {
            part.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"100ms", "5s", "2m"})
    void aSteadyLoadShowsItsRateAndGoodHealth(String interval) throws Exception {
        browser.open(STEADY_JOBS.get(interval));
        await().atMost(Duration.ofMinutes(5)).during(Duration.ofSeconds(12)).untilAsserted(() -> {
            assertThat(number("#rate b")).isCloseTo(1000, withinPercentage(15));
            assertThat(browser.texts("#health b.good, #behind b.good")).containsExactly("running", "no");
        });
    }

    @Test
    void aBacklogShowsItsRateItsEndAndTheCallThatHoldsItBack() throws Exception {
        String in = kafka.topic("backlog", 1);
        kafka.send(in, Collections.nCopies(60_000, "a"));
        Job calling = streams -> streams.read("in", KafkaSource.topics(in).values(StringDeserializer::new))
                .mapConcurrently("score", Calls.inFlight(10), value -> {
                    Thread.sleep(50); // The service's time, which allows 200 calls a second.
                    return value;
                })
                .map(Attempt::value)
                .write("out", KafkaSink.topic(kafka.topic("out", 1)).values(StringSerializer::new));
        browser.open(serve(calling, Map.of()));
        eventually(() -> {
            assertThat(number("#rate b")).isBetween(150.0, 205.0);
            assertThat(number("#lag b")).isCloseTo(60_000 - number("#sources td:nth-child(3)"), withinPercentage(5));
            assertThat(text("#behind b")).matches("yes, for [3-6] min.* more");
            assertThat(text("#bottleneck b")).isEqualTo("a call");
            assertThat(text("#calls td")).isEqualTo("score");
        });
        OPEN.remove(OPEN.size() - 1).close();
    }

    @Test
    void aSlowFunctionIsTheBottleneckAndHasItsLine() throws Exception {
        String in = kafka.topic("slow", 1);
        kafka.send(in, Collections.nCopies(100_000, "a"));
        browser.open(serve(
                relay(in, value -> {
                    Thread.sleep(1);
                    return value;
                }),
                Map.of()));
        eventually(() -> {
            assertThat(text("#bottleneck b")).isEqualTo("computing");
            assertThat(text("#bottleneck p")).contains("map at");
            assertThat(text("#operators [role=row]:nth-child(3)")).matches("map .*\\.java:\\d+.*(9\\d|100)%");
        });
        OPEN.remove(OPEN.size() - 1).close();
    }

    @Test
    void aStallIsRedAndItsRecordsCountAsLag() throws Exception {
        String in = kafka.topic("stall", 1);
        CountDownLatch freed = new CountDownLatch(1);
        String url = serve(
                relay(in, value -> {
                    freed.await();
                    return value;
                }),
                Map.of("health.stall.timeout", "3s"));
        browser.open(url);
        kafka.send(in, Collections.nCopies(300, "a"));
        eventually(() -> {
            assertThat(browser.texts("#health b.bad, #behind b.bad, #lag b"))
                    .containsExactly("stalled", "yes, and not catching up", "300");
            assertThat(text("#problem code")).startsWith("recovery.skip.record=");
        });
        assertThat(Http.status(url + "healthz")).isEqualTo(503);
        freed.countDown();
        eventually(() -> assertThat(browser.texts("#health b.good, #lag b")).containsExactly("running", "0"));
    }

    @Test
    void anOutageIsRedAndItsLagUnknown() throws Exception {
        int port = Programs.freePort();
        Path data = directory.resolve("broker");
        String url;
        try (EmbeddedBroker broker = EmbeddedBroker.start(port, data, Map.of());
                TestKafka own = TestKafka.connect(broker.bootstrapServers())) {
            String in = own.topic("in", 1);
            own.send(in, "a");
            url = serve(
                    relay(in, own.topic("out", 1), value -> value),
                    Map.of("kafka.bootstrap.servers", broker.bootstrapServers()));
            browser.open(url);
            eventually(() -> assertThat(browser.texts("#health b, #lag b, #sinks td:last-child"))
                    .containsExactly("running", "0", "1"));
        }
        eventually(() -> assertThat(browser.texts("#health b.bad, #behind b, #rate b, #lag b"))
                .containsExactly("waiting", "unknown", "0", "unknown"));
        assertThat(List.of(Http.status(url + "healthz"), Http.status(url + "readyz")))
                .containsExactly(200, 503);
        EmbeddedBroker back = EmbeddedBroker.start(port, data, Map.of());
        try (back) {
            eventually(() -> assertThat(text("#health b")).isEqualTo("running"));
            OPEN.remove(OPEN.size() - 1).close();
        }
    }

    @Test
    void aProcessThatFailsLeavesItsCauseAndItsDecisionOnShow() throws Exception {
        String in = kafka.topic("orders", 1);
        List<String> settings = settingsOf(in, Programs.freePort());
        try (Program job = Program.start(Program.freshet("run", RunIT.SUMS, settings))) {
            browser.open(job.awaitOutput("metrics at (\\S+)"));
            eventually(() -> assertThat(text("#health b")).isEqualTo("running"));
            kafka.send(in, "apple <i>three</i>");
            assertThat(job.finish().status()).isOne();
        }
        eventually(() -> assertThat(text(".stale #health")).contains("failed", "The process has ended"));
        assertThat(text("#problem")).contains("<i>three</i>", "at offset 0");
        String decision = text("#problem code");
        try (Program job = Program.start(Program.freshet("run", RunIT.SUMS, settings, "--set", "http.linger=1h"))) {
            job.awaitOutput("(shows why)");
            eventually(() -> assertThat(text("body:not(.stale) #health b")).isEqualTo("failed"));
            assertThat(job.stop().status()).isOne();
        }
        try (Program job = Program.start(Program.freshet("run", RunIT.SUMS, settings, "--set", decision))) {
            eventually(() -> assertThat(browser.texts("#health b, #lag b")).containsExactly("running", "0"));
            job.signal("KILL");
        }
        eventually(() -> assertThat(text(".stale #health")).contains("unreachable", "old"));
    }

    @Test
    void anOwnerShowsItsStandbyAndItsSaves() throws Exception {
        String in = kafka.topic("in", 1);
        Job job = relay(in, value -> value);
        Map<String, String> settings = Map.of(
                "standby",
                "true",
                "job.name",
                in,
                "checkpoint.dir",
                directory.resolve(in).toString(),
                "checkpoint.interval",
                "1s",
                "save.dir",
                directory.resolve("saves").toString());
        String owner = serve(job, settings);
        kafka.send(in, "a");
        browser.open(owner);
        eventually(() -> assertThat(text("#health p")).contains("No standby"));
        String standby = serve(job, settings);
        eventually(() -> {
            assertThat(text("#summary")).startsWith("owner");
            assertThat(text("#standbys td:last-child")).isEqualTo("ready");
            assertThat(text("#saves td")).endsWith("ago");
        });
        browser.open(standby);
        eventually(() -> assertThat(browser.texts("#health b, #behind b")).containsExactly("standby", "unknown"));
        OPEN.remove(OPEN.size() - 1).close();
        browser.open(owner);
        eventually(() -> assertThat(text("#health p")).contains("No standby"));
    }

    /** The pictures go to target/screenshots, for a person to look at. */
    @ParameterizedTest
    @EnumSource(Example.class)
    void nothingIsCutOffOrFaint(Example example) throws Exception {
        int port = Programs.freePort();
        try (Program demo =
                Program.start(Program.freshet("demo", example.label(), "--for", "1h", "--set", "http.port=" + port))) {
            Http.awaitOk("http://127.0.0.1:" + port + "/readyz");
            browser.open("http://127.0.0.1:" + port + "/");
            eventually(() -> assertThat(number("#snapshot td:last-child")).isGreaterThan(2));
            for (int width : List.of(1280, 360)) {
                for (String scheme : List.of("light", "dark")) {
                    browser.emulate(width, scheme);
                    String summary = text("#summary");
                    eventually(() -> assertThat(text("#summary")).isNotEqualTo(summary));
                    assertThat(browser.evaluate(Files.readString(Path.of("src/test/resources/flaws.js"))))
                            .as("%s at %d px", scheme, width)
                            .isEmpty();
                    browser.photograph(
                            Path.of("target/screenshots", example.label() + "-" + width + "-" + scheme + ".png"));
                }
            }
            demo.stop().ok();
        }
    }

    private static List<String> settingsOf(String in, int port) {
        String name = TestKafka.unique("job");
        return Program.set(Stream.of(
                "kafka.bootstrap.servers=" + kafka.bootstrapServers(),
                "checkpoint.dir=" + directory.resolve(name),
                "http.port=" + port,
                "job.name=" + name,
                "job.input=" + in,
                "job.output=" + kafka.topic("sums", 1)));
    }

    private static Job relay(String in, Fn<String, String> function) {
        return relay(in, kafka.topic("out", 1), function);
    }

    private static Job relay(String in, String out, Fn<String, String> function) {
        return streams -> streams.read("in", KafkaSource.topics(in).values(StringDeserializer::new))
                .map(function)
                .write("out", KafkaSink.topic(out).values(StringSerializer::new));
    }

    /** Returns the page's address. */
    private static String serve(Job job, Map<String, String> more) {
        String name = TestKafka.unique("job");
        Map<String, String> settings = new HashMap<>(Map.of(
                "kafka.bootstrap.servers",
                kafka.bootstrapServers(),
                "job.name",
                name,
                "checkpoint.dir",
                directory.resolve(name).toString(),
                "http.port",
                "0"));
        settings.putAll(more);
        StatusServer server = StatusServer.start(Config.of(settings));
        RunningJob running = RunningJob.start(job, Config.of(settings));
        server.serve(running);
        OPEN.add(server);
        OPEN.add(running);
        return server.address();
    }

    private static void eventually(ThrowingRunnable check) {
        await().atMost(Program.PATIENCE).untilAsserted(check);
    }

    private static String text(String selector) throws Exception {
        return browser.texts(selector).stream().findFirst().orElse("");
    }

    /** As the page writes it, such as 1,200 or 1.2K. */
    private static double number(String selector) throws Exception {
        String text = text(selector).replace(",", "").replace("K", "e3");
        assertThat(text).matches("[\\d.e]+");
        return Double.parseDouble(text);
    }
}
