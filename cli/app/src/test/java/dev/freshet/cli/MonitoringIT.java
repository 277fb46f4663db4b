package dev.freshet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.fixtures.Programs;
import dev.freshet.fixtures.TestKafka;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One job under steady input, as Prometheus, a browser and a kubelet see it. */
final class MonitoringIT {
    private static final String SECRET = "correct-horse";

    @TempDir
    static Path directory;

    private static final ScheduledExecutorService FEEDER = Executors.newSingleThreadScheduledExecutor();
    private static Future<?> feeding;
    private static Program job;
    private static String url;

    @BeforeAll
    static void startJob() throws IOException {
        TestKafka kafka = TestKafka.shared();
        String input = kafka.topic("orders", 2);
        feeding = FEEDER.scheduleWithFixedDelay(
                () -> kafka.send(input, "apple 1", "pear 2"), 0, 200, TimeUnit.MILLISECONDS);
        job = Program.start(Program.freshet(
                "run",
                RunIT.SUMS,
                "--config",
                Files.write(
                        directory.resolve("job.properties"),
                        List.of(
                                "kafka.bootstrap.servers=" + kafka.bootstrapServers(),
                                "kafka.ssl.key.password=" + SECRET,
                                "checkpoint.dir=" + directory.resolve("checkpoint"),
                                "checkpoint.interval=1s",
                                "http.port=0",
                                "job.name=watched",
                                "job.input=" + input,
                                "job.output=" + kafka.topic("sums", 1)))));
        url = job.awaitOutput("Status page and metrics at (http://127.0.0.1:\\d+/)");
        awaitBatchAfter(2);
    }

    @AfterAll
    static void stopJob() throws IOException {
        feeding.cancel(false);
        FEEDER.shutdown();
        job.close();
    }

    @Test
    void servesProbesAndRddsAndOnlyReads() throws Exception {
        assertThat(Http.status(url + "healthz")).isEqualTo(200);
        assertThat(Http.status(url + "readyz")).isEqualTo(200);
        assertThat(Http.status(url + "other")).isEqualTo(404);
        assertThat(Http.send("POST", url + "api/status").statusCode()).isEqualTo(405);

        JsonNode table = Http.json(url + "api/rdds")
                .valueStream()
                .filter(rdd -> rdd.get("name").asText().contains("goods"))
                .findFirst()
                .orElseThrow();
        assertThat(table.fieldNames())
                .toIterable()
                .containsExactly(
                        "id",
                        "name",
                        "numPartitions",
                        "storageLevel",
                        "parentIds",
                        "callSite",
                        "scope",
                        "numCachedPartitions",
                        "memSize",
                        "diskSize",
                        "externalBlockStoreSize",
                        "isCached");
        assertThat(table.get("isCached").asBoolean()).isTrue();
        assertThat(table.get("callSite").asText()).contains("Sums.java:");
    }

    @Test
    void theLogIsShortAndNothingShowsASecret() throws Exception {
        assertThat(job.output().lines()).hasSizeLessThan(15);
        assertThat(job.output()
                        + Http.text(url + "api/status")
                        + Http.text(url + "api/rdds")
                        + Http.text(url + "metrics"))
                .doesNotContain(SECRET);
    }

    @Test
    void clientsThatNeverFinishHoldUpNeitherProbesNorBatches() throws Exception {
        List<Socket> slow = new ArrayList<>();
        try {
            for (int i = 0; i < 1100; i++) {
                slow.add(new Socket(
                        InetAddress.getLoopbackAddress(), URI.create(url).getPort()));
                slow.get(i)
                        .getOutputStream()
                        .write((i % 2 == 0 ? "" : "GET /metrics HTTP/1.1\r\nHost").getBytes(UTF_8));
            }
            // On a new connection, as a kubelet asks.
            assertThat(HttpClient.newHttpClient()
                            .send(
                                    HttpRequest.newBuilder(URI.create(url + "healthz"))
                                            .build(),
                                    HttpResponse.BodyHandlers.ofString())
                            .body())
                    .startsWith("ok");
            awaitBatchAfter(Http.json(url + "api/status").get("batch").asLong());
        } finally {
            for (Socket socket : slow) {
                socket.close();
            }
        }
    }

    @Test
    void promtoolAcceptsTheMetrics() throws Exception {
        Program.require("promtool");
        String metrics = Http.text(url + "metrics");
        Path file = Files.writeString(directory.resolve("metrics.txt"), metrics);
        Program.run(Program.command("promtool", "check", "metrics").redirectInput(file.toFile()))
                .ok();

        List<String> names = Pattern.compile("# TYPE (freshet_\\w+)")
                .matcher(metrics)
                .results()
                .map(match -> match.group(1))
                .toList();
        assertThat(names)
                .contains(
                        "freshet_records_in_total",
                        "freshet_records_out_total",
                        "freshet_source_lag_records",
                        "freshet_state_keys",
                        "freshet_batches_total",
                        "freshet_batch_duration_seconds",
                        "freshet_lineage_depth");
    }

    @Test
    void theAlertRulesPassTheirTests() throws Exception {
        Program.require("helm", "promtool");
        Chart.YAML.writeValue(
                directory.resolve("rules.yaml").toFile(),
                Chart.render(Chart.EXTRAS).first("PrometheusRule").get("spec"));
        Path tests = Files.copy(Path.of("src/test/resources/alerts-test.yaml"), directory.resolve("alerts-test.yaml"));

        assertThat(Program.run(Program.command("promtool", "test", "rules", tests))
                        .ok())
                .contains("SUCCESS");
    }

    @Test
    void prometheusScrapesTheJobAndEveryQueryOfTheChartFindsData() throws Exception {
        Program.require("helm", "prometheus");
        Chart chart = Chart.render(Chart.EXTRAS);
        List<String> queries = new ArrayList<>(Http.JSON
                .readTree(chart.all("ConfigMap").get(1).at("/data/freshet.json").asText())
                .findValuesAsText("expr"));
        assertThat(queries).hasSizeGreaterThan(15);
        // The alerts are silent, so ask for the series that they watch.
        for (String rule : chart.first("PrometheusRule").findValuesAsText("expr")) {
            Pattern.compile("\\w+\\{[^}]*}").matcher(rule).results().forEach(series -> queries.add(series.group()));
        }
        String address = "127.0.0.1:" + Programs.freePort();
        Path config = Files.writeString(directory.resolve("prometheus.yaml"), """
                global: {scrape_interval: 1s}
                scrape_configs:
                  - job_name: freshet
                    static_configs: [{targets: ["%s"], labels: {namespace: default, service: orders-freshet}}]
                """.formatted(
                        URI.create(url).getAuthority()));
        try (Program prometheus = Program.start(Program.command(
                "prometheus",
                "--config.file",
                config,
                "--storage.tsdb.path",
                directory.resolve("tsdb"),
                "--web.listen-address",
                address))) {
            prometheus.awaitOutput("(Server is ready)");
            for (String query : queries) {
                String request = "http://" + address + "/api/v1/query?query="
                        + URLEncoder.encode(query.replace("$job", "watched").replace("$__rate_interval", "1m"), UTF_8);
                await().atMost(Program.PATIENCE)
                        .pollDelay(Duration.ZERO)
                        .untilAsserted(() -> assertThat(Http.json(request)
                                        .at("/data/result/0/value/1")
                                        .asText())
                                .as(query)
                                .isNotIn("", "NaN"));
            }
        }
    }

    @Test
    void aBrowserSeesLiveNumbersAndTheLineage() throws Exception {
        Program.require("chromium");
        try (Browser browser = new Browser(Files.createTempDirectory(Path.of("target"), "chromium"))) {
            browser.open(url);
            await().atMost(Program.PATIENCE).untilAsserted(() -> {
                assertThat(browser.texts("#name, #health b")).containsExactly("watched", "running");
                assertThat(browser.texts(".curve")).hasSize(3);
                assertThat(browser.texts("#rdds .cached b")).contains("<b>goods</b>");
                assertThat(browser.texts("#rdds .checkpoint")).isNotEmpty();
                assertThat(browser.texts("#operators b")).contains("read orders", "runningReduce sums", "write out");
                assertThat(browser.texts("#states td")).contains("sums", "2");
                assertThat(browser.texts("#storage td")).anyMatch(cell -> cell.startsWith("<b>goods</b>"));
            });
            long read = recordsRead(browser);
            await().atMost(Program.PATIENCE).until(() -> recordsRead(browser) > read);
        }
    }

    private static long recordsRead(Browser browser) throws Exception {
        return Long.parseLong(browser.texts("#sources td").get(2).replace(",", ""));
    }

    private static void awaitBatchAfter(long batch) {
        await().atMost(Program.PATIENCE)
                .until(() -> Http.json(url + "api/status").get("batch").asLong() > batch);
    }
}
