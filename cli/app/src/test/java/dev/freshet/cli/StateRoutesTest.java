package dev.freshet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.freshet.Config;
import dev.freshet.fixtures.TestKafka;
import dev.freshet.function.Fn;
import dev.freshet.kafka.KafkaSource;
import dev.freshet.rdd.Pair;
import dev.freshet.status.StatusServer;
import dev.freshet.stream.DStream;
import dev.freshet.stream.RunningJob;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** State over HTTP, from a server that a program has started beside its job. */
final class StateRoutesTest {
    record Place(String shop, LocalDate day) {}

    record Takings(long cents, Instant last) {}

    @TempDir
    static Path directory;

    private static StatusServer server;
    private static RunningJob job;

    @BeforeAll
    static void start() {
        TestKafka kafka = TestKafka.shared();
        String in = kafka.topic("sales", 1);
        kafka.send(in, "<b>ä &+ 1");
        Config config = Config.of(Map.of(
                "kafka.bootstrap.servers",
                kafka.bootstrapServers(),
                "checkpoint.dir",
                directory.toString(),
                "job.name",
                in,
                "http.port",
                "0",
                "http.state",
                "byShop, byPlace,byNumber,byDay",
                "http.token",
                "open sesame"));
        LocalDate day = LocalDate.of(2026, 3, 1);
        server = StatusServer.start(config);
        job = RunningJob.start(
                streams -> {
                    DStream<String> shops =
                            streams.read("in", KafkaSource.topics(in).values(StringDeserializer::new));
                    Map.<String, Fn<String, Object>>of(
                                    "byShop",
                                    shop -> shop,
                                    "hidden",
                                    shop -> shop,
                                    "byPlace",
                                    shop -> new Place(shop, day),
                                    "byNumber",
                                    shop -> Pair.of(7L, "x"),
                                    "byDay",
                                    shop -> day)
                            .forEach((name, key) -> shops.mapToPair(
                                            shop -> Pair.of(key.call(shop), new Takings(Long.MAX_VALUE, Instant.EPOCH)))
                                    .runningReduce(name, (one, other) -> other)
                                    .foreachRdd(rdd -> {}));
                },
                config);
        server.serve(job);
        await().atMost(Program.PATIENCE)
                .until(() -> get("byShop", "<b>ä &+ 1", "open sesame").statusCode() == 200);
    }

    @AfterAll
    static void stop() {
        job.close();
        server.close();
    }

    private static HttpResponse<String> get(String state, String key, String token)
            throws IOException, InterruptedException {
        return Http.CLIENT.send(
                HttpRequest.newBuilder(URI.create(
                                server.address() + "api/state/" + state + "?key=" + URLEncoder.encode(key, UTF_8)))
                        .header("Authorization", "Bearer " + token)
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            byShop   | <b>ä &+ 1                               | 200 | {"value":{"cents":9223372036854775807,"last":"1970-01-01T00:00:00Z"},"batchId":1}
            byPlace  | {"shop":"<b>ä &+ 1","day":"2026-03-01"} | 200 | "cents"
            byNumber | {"key":7,"value":"x"}                   | 200 | "cents"
            byDay    | "2026-03-01"                            | 200 | "cents"
            byDay    | 2026-03-01                              | 200 | "cents"
            byDay    | 2026-03-02                              | 404 | "batchId":1
            byShop   | other                                   | 404 | has no value
            byPlace  | {"shop":1,"dai":2}                      | 400 | as JSON
            byNumber | {"key":7.5,"value":"x"}                 | 400 | as JSON
            hidden   | <b>ä &+ 1                               | 404 | http.state
            """)
    void aKeyIsTextOrJson(String state, String key, int status, String body) throws Exception {
        HttpResponse<String> reply = get(state, key, "open sesame");
        assertThat(reply.body()).contains(body);
        assertThat(reply.statusCode()).isEqualTo(status);
    }

    @Test
    void stateNeedsTheTokenAndProbesDoNot() throws Exception {
        assertThat(get("byShop", "<b>ä &+ 1", "open").statusCode()).isEqualTo(401);
        assertThat(Http.status(server.address() + "api/state/byShop?key=a")).isEqualTo(401);
        for (String path : List.of("healthz", "metrics", "api/status", "api/state")) {
            assertThat(Http.text(server.address() + path)).doesNotContain("sesame");
        }
        assertThatThrownBy(() -> StatusServer.start(Config.of(Map.of("http.port", "0", "http.token", ""))))
                .hasMessageContaining("http.token is empty");
    }

    @Test
    void thePageLooksAKeyUp() throws Exception {
        Program.require("chromium");
        try (Browser browser = new Browser(Files.createTempDirectory(Path.of("target"), "chromium"))) {
            browser.open(server.address());
            await().atMost(Program.PATIENCE)
                    .until(() -> browser.texts("#lookup:not([hidden]) option").size() == 4);
            browser.submit("key", "<b>ä &+ 1");
            await().atMost(Program.PATIENCE)
                    .until(() -> browser.texts("#found").get(0).contains("http.token"));
            browser.submit("token", "open sesame");
            await().atMost(Program.PATIENCE)
                    .until(() -> browser.texts("#found").get(0).contains("9223372036854775807"));
        }
    }
}
