package dev.freshet.cli;

import static dev.freshet.cli.Program.ROOT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.freshet.fixtures.Programs;
import dev.freshet.fixtures.TestKafka;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the manual's job that calls a service, through outages of that service. */
final class ServiceOutageIT {
    private static final String JOB = """
            import dev.freshet.*;
            import dev.freshet.json.*;
            import dev.freshet.kafka.*;
            import dev.freshet.stream.*;
            import java.io.IOException;
            import java.net.*;
            import java.net.http.*;
            import java.time.Duration;
            import org.apache.kafka.common.serialization.*;

            public final class Scoring implements Job {
                record Payment(String id) {}

                public void define(StreamContext streams) {
                    DStream<Payment> payments = streams.read("in", KafkaSource.topics("%s").values(StringDeserializer::new)).map(Payment::new);
                    %s
                }
            }
            """;

    private final TestKafka kafka = TestKafka.shared();
    private final AtomicInteger refusalsLeft = new AtomicInteger();

    @Test
    void noRecordFailsAndTheLogSaysWhenEachOutageBeginsAndEnds(@TempDir Path directory) throws IOException {
        String payments = kafka.topic("payments", 1);
        String scores = kafka.topic("scores", 1);
        String unscored = kafka.topic("unscored", 1);
        String example = Files.readString(ROOT.resolve("docs/calls.md"))
                .split("```(java)?", 3)[1]
                .replace("topic(\"scores\")", "topic(\"" + scores + "\")")
                .replace("topic(\"unscored\")", "topic(\"" + unscored + "\")");
        Path source = Files.writeString(directory.resolve("Scoring.java"), JOB.formatted(payments, example));
        int port = Programs.freePort();
        Stream<String> settings = Stream.of(
                "kafka.bootstrap.servers=" + kafka.bootstrapServers(),
                "checkpoint.dir=" + directory.resolve("checkpoint"),
                "http.port=0",
                "job.name=" + payments,
                "job.scorer.url=http://127.0.0.1:" + port + "/");

        try (Program job = Program.start(Program.freshet("run", source, Program.set(settings)))) {
            job.awaitOutput("(is running)");
            kafka.send(payments, "a");
            job.awaitOutput("(The scorer cannot be reached)");
            HttpServer scorer = scorerOn(port);
            try {
                job.awaitOutput("(is running again)");
                refusalsLeft.set(7); // With three tries in each, two batches fail.
                kafka.send(payments, "b");
                job.awaitOutput("(?s)says that it is unavailable.*(is running again)");
                kafka.send(payments, "unknown");
                assertThat(TestKafka.values(kafka.await(unscored, 1))).containsExactly("{\"id\":\"unknown\"}");
                assertThat(TestKafka.values(kafka.await(scores, 2))).containsExactly("/a", "/b");
            } finally {
                scorer.stop(0);
            }
            assertThat(job.output())
                    .containsOnlyOnce("is running, after")
                    .containsOnlyOnce("call in 'score' has failed for good with java.io.IOException");
        }
    }

    private HttpServer scorerOn(int port) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                String path = exchange.getRequestURI().getPath();
                int status = path.equals("/unknown") ? 404 : 200;
                exchange.sendResponseHeaders(refusalsLeft.getAndDecrement() > 0 ? 503 : status, 0);
                exchange.getResponseBody().write(path.getBytes(UTF_8));
            }
        });
        server.start();
        return server;
    }
}
