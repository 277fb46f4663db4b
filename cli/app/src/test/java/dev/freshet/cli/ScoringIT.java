package dev.freshet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.freshet.fixtures.TestKafka;
import dev.freshet.kafka.KafkaSink;
import dev.freshet.kafka.KafkaSource;
import dev.freshet.rdd.Pair;
import dev.freshet.stream.Attempt;
import dev.freshet.stream.Calls;
import dev.freshet.stream.DStream;
import dev.freshet.stream.Job;
import dev.freshet.stream.PairDStream;
import dev.freshet.stream.Resource;
import dev.freshet.stream.StreamContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * A job that calls an unreliable service is killed again and again, while its state is queried. See docs/fault-tests.md for the
 * system properties.
 */
@Tag("long")
@Timeout(value = 1, unit = TimeUnit.DAYS) // A run may be of any length; each wait has its own limit.
final class ScoringIT {
    private static final int CARDS = 20;

    /** Has a service score each payment "CARD ID", and keeps each card's total. */
    public static final class Scores implements Job {
        @Override
        public void define(StreamContext streams) {
            String topics = streams.config().getString("job.topics");
            URI service = URI.create(streams.config().getString("job.service"));
            Resource<HttpClient> http = streams.resource("http", HttpClient::newHttpClient);
            DStream<Attempt<String, Long>> scored = streams.read(
                            "payments", KafkaSource.topics(topics + "-payments").values(StringDeserializer::new))
                    .mapConcurrently(
                            "score",
                            Calls.inFlight(64).timeout(Duration.ofMillis(300)).retries(1),
                            payment -> Long.valueOf(http.get()
                                    .send(HttpRequest.newBuilder(service).build(), HttpResponse.BodyHandlers.ofString())
                                    .body()));
            scored.filter(Attempt::failed)
                    .map(Attempt::input)
                    .write("failures", KafkaSink.topic(topics + "-failures").values(StringSerializer::new));
            PairDStream<String, Long> scores = scored.filter(attempt -> !attempt.failed())
                    .mapToPair(attempt -> Pair.of(attempt.input(), attempt.value()));
            scores.mapValues(String::valueOf)
                    .write(
                            "scores",
                            KafkaSink.topic(topics + "-scores").pairs(StringSerializer::new, StringSerializer::new));
            scores.mapToPair(score -> Pair.of(cardOf(score.key()), score.value()))
                    .runningReduce("risk", Long::sum)
                    .mapValues(String::valueOf)
                    .write(
                            "totals",
                            KafkaSink.topic(topics + "-totals").pairs(StringSerializer::new, StringSerializer::new));
        }
    }

    private final TestKafka kafka = TestKafka.shared();
    private final String topics = TestKafka.unique("scoring");
    private final Random random = new Random(0);
    private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(2);
    private final List<String> payments = new ArrayList<>();
    private final Set<String> answers = new HashSet<>();

    @TempDir
    Path directory;

    @Test
    void eachPaymentIsScoredOrFailedOnceAndNoAnswerIsUndone() throws Exception {
        List.of("-payments", "-failures", "-scores", "-totals")
                .forEach(suffix -> kafka.createTopic(topics + suffix, 2, Map.of()));
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer service = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 512);
        service.createContext("/", this::score);
        service.start();
        int kills = Integer.getInteger("scoring.kills", 4);
        try {
            for (int kill = 0; kill < kills; kill++) {
                try (Program job = Program.start(job(service))) {
                    payAndAsk(job, job.awaitOutput("Status page and metrics at (\\S+)"));
                }
            }
            Program.run(Program.command(job(service).command(), "--until-caught-up"))
                    .ok();
        } finally {
            service.stop(0);
            threads.shutdownNow();
        }
        List<String> failed = TestKafka.values(kafka.read(topics + "-failures"));
        List<ConsumerRecord<byte[], byte[]>> scores = kafka.read(topics + "-scores");
        assertThat(Stream.concat(failed.stream(), scores.stream().map(score -> TestKafka.text(score.key())))
                        .sorted())
                .containsExactlyElementsOf(payments.stream().sorted().toList());
        assertThat(failed).isNotEmpty().hasSizeLessThan(scores.size());
        Map<String, String> sums = new HashMap<>();
        scores.forEach(score -> sums.merge(
                cardOf(TestKafka.text(score.key())),
                TestKafka.text(score.value()),
                (one, other) -> Long.toString(Long.parseLong(one) + Long.parseLong(other))));
        List<ConsumerRecord<byte[], byte[]>> totals = kafka.read(topics + "-totals");
        assertThat(TestKafka.lastValues(totals)).isEqualTo(sums);
        // Scores are random, so a total of a batch that did not count would be in no record.
        assertThat(answers)
                .isNotEmpty()
                .isSubsetOf(totals.stream()
                        .map(total -> TestKafka.text(total.key()) + " " + TestKafka.text(total.value()))
                        .toList());
        System.out.println(payments.size() + " payments, of which " + failed.size() + " failed, and " + answers.size()
                + " different answers agree after " + kills + " kills");
    }

    /** Returns a random number of queries after the job has committed a batch. */
    private void payAndAsk(Program job, String address) throws Exception {
        List<String> more = IntStream.range(0, 600)
                .mapToObj(i -> "card" + random.nextInt(CARDS) + " " + (payments.size() + i))
                .toList();
        payments.addAll(more);
        kafka.send(topics + "-payments", more);
        Set<Long> batches = new HashSet<>();
        await().atMost(Program.PATIENCE)
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(5))
                .untilAsserted(() -> {
                    ask(address).ifPresent(batches::add);
                    assertThat(batches).as(job.output()).hasSizeGreaterThan(1);
                });
        for (int left = random.nextInt(400); left > 0; left--) {
            ask(address);
        }
    }

    private Optional<Long> ask(String address) throws IOException, InterruptedException {
        String card = "card" + random.nextInt(CARDS);
        JsonNode answer = Http.JSON.readTree(
                Http.send("GET", address + "api/state/risk?key=" + card).body());
        if (answer.has("value")) {
            answers.add(card + " " + answer.get("value"));
        }
        return Optional.ofNullable(answer.get("batchId")).map(JsonNode::asLong);
    }

    /** One call in fifty is never answered, one in five gets no score, and no two scores are alike. */
    private void score(HttpExchange exchange) {
        int dice = ThreadLocalRandom.current().nextInt(50);
        byte[] body = (dice < 10
                        ? "busy"
                        : Integer.toString(ThreadLocalRandom.current().nextInt(1 << 30)))
                .getBytes(UTF_8);
        if (dice < 49) {
            Future<?> unused = threads.schedule(
                    () -> {
                        try (exchange) {
                            exchange.sendResponseHeaders(dice < 10 ? 503 : 200, body.length);
                            exchange.getResponseBody().write(body);
                        }
                        return null;
                    },
                    dice,
                    TimeUnit.MILLISECONDS);
        }
    }

    private ProcessBuilder job(HttpServer service) {
        return Program.freshetWith(
                directory,
                "run",
                Scores.class.getName(),
                Program.set(Stream.of(
                        "kafka.bootstrap.servers=" + kafka.bootstrapServers(),
                        "checkpoint.dir=" + directory,
                        "checkpoint.interval=300ms",
                        "batch.interval=10ms",
                        "parallelism=" + random.nextInt(1, 4),
                        "http.port=0",
                        "http.state=risk",
                        "job.name=" + topics,
                        "job.topics=" + topics,
                        "job.service=http://127.0.0.1:" + service.getAddress().getPort())));
    }

    private static String cardOf(String payment) {
        return payment.substring(0, payment.indexOf(' '));
    }
}
