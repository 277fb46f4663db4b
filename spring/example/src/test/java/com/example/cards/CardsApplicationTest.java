package com.example.cards;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.spring.FreshetJobs;
import dev.freshet.stream.RunningJob;
import io.micrometer.core.instrument.MeterRegistry;
import io.prometheus.client.Collector.MetricFamilySamples;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Needs Prometheus on the PATH, and a broker whose address is in KAFKA_SERVERS. */
final class CardsApplicationTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final String servers = System.getenv("KAFKA_SERVERS");
    private final String prefix = "cards-" + UUID.randomUUID();
    private final HttpClient http = HttpClient.newHttpClient();

    @TempDir
    Path directory;

    private String address;

    @Test
    void twoJobsRunWithTheApplicationAndShowInItsHealthAndMetrics() throws Exception {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", servers))) {
            admin.createTopics(Stream.of("payments", "totals", "alerts")
                            .map(name -> new NewTopic(prefix + "-" + name, 2, (short) 1))
                            .toList())
                    .all()
                    .get();
        }
        pay("ann 250", "ann 100000", "bob 5");
        RunningJob totals;
        try (ConfigurableApplicationContext application = start()) {
            totals = application.getBean(FreshetJobs.class).get("totals");
            eventually(address + "/cards/ann", "100250");
            eventually(address + "/actuator/health/freshet", "\"status\":\"UP\"");
            await().atMost(PATIENCE)
                    .ignoreExceptions()
                    .until(() -> application
                                    .getBean(MeterRegistry.class)
                                    .get("freshet_records_out_total")
                                    .tag("job_name", prefix + "-alerts")
                                    .functionCounter()
                                    .count()
                            == 1);
            for (MetricFamilySamples family :
                    Collections.list(totals.metrics().registry().metricFamilySamples())) {
                family.samples.forEach(
                        sample -> eventually(address + "/actuator/prometheus", "\n" + sample.name + "{"));
            }
            scrapeWithPrometheus();
        }
        assertThat(totals.hasStoppedCleanly()).isTrue();

        try (ConfigurableApplicationContext application = start()) {
            pay("ann 1");
            eventually(address + "/cards/ann", "100251");
            pay("ann a lot");
            eventually(address + "/actuator/health/freshet", "NumberFormatException");
            eventually(address + "/actuator/health/freshet", "\"status\":\"DOWN\"");
            eventually(address + "/actuator/health/liveness", "DOWN");
            assertThat(application.isRunning()).isTrue();
        }
    }

    private void scrapeWithPrometheus() throws IOException {
        String prometheus;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            prometheus = "127.0.0.1:" + free.getLocalPort();
        }
        Path config = Files.writeString(
                directory.resolve("prometheus.yaml"),
                "scrape_configs: [{job_name: cards, scrape_interval: 1s,"
                        + " metrics_path: /actuator/prometheus, static_configs: [{targets: ['"
                        + URI.create(address).getAuthority() + "']}]}]");
        Process server = new ProcessBuilder(
                        "prometheus",
                        "--config.file=" + config,
                        "--storage.tsdb.path=" + directory.resolve("tsdb"),
                        "--web.listen-address=" + prometheus)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            String query = "http://" + prometheus + "/api/v1/query?query=";
            eventually(query + URLEncoder.encode("sum(freshet_records_in_total)", UTF_8), ",\"6\"]");
            eventually(
                    query
                            + URLEncoder.encode(
                                    "count(histogram_quantile(0.5, sum by (le, job_name) (freshet_batch_duration_seconds_bucket)) > 0)",
                                    UTF_8),
                    ",\"2\"]");
        } finally {
            server.destroyForcibly().onExit().join();
        }
    }

    private ConfigurableApplicationContext start() {
        ConfigurableApplicationContext application = SpringApplication.run(
                CardsApplication.class, "--server.port=0", "--cards.prefix=" + prefix, "--cards.data=" + directory);
        address = "http://127.0.0.1:" + application.getEnvironment().getProperty("local.server.port");
        return application;
    }

    private void pay(String... payments) throws Exception {
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", servers), new StringSerializer(), new StringSerializer())) {
            for (String payment : payments) {
                producer.send(new ProducerRecord<>(prefix + "-payments", payment))
                        .get();
            }
        }
    }

    private void eventually(String url, String expected) {
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .ignoreExceptionsInstanceOf(IOException.class)
                .untilAsserted(() -> assertThat(http.send(
                                        HttpRequest.newBuilder(URI.create(url)).build(),
                                        HttpResponse.BodyHandlers.ofString())
                                .body())
                        .contains(expected));
    }
}
