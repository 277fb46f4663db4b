import com.sun.net.httpserver.HttpServer;
import dev.freshet.Config;
import dev.freshet.kafka.KafkaSink;
import dev.freshet.kafka.KafkaSource;
import dev.freshet.stream.Calls;
import dev.freshet.stream.Job;
import dev.freshet.stream.Resource;
import dev.freshet.stream.RunningJob;
import dev.freshet.stream.StreamContext;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Works through a backlog with 64 calls in flight to a service that takes 50 ms, which allows 1,280 calls a second. The time runs
 * from the first call to the job's stop. The arguments are the brokers and the input's partitions.
 *
 * <pre>java -cp "$(./freshet classpath)" benchmarks/CallRate.java localhost:9092 8</pre>
 */
@SuppressWarnings("DefaultPackage") // It is run from its source file.
public final class CallRate {
    private static final int RECORDS = 30_000;
    private static final List<String> TOPICS = List.of("input", "output");

    static final class Scores implements Job {
        @Override
        public void define(StreamContext streams) {
            Config config = streams.config();
            URI service = URI.create(config.getString("job.service"));
            Resource<HttpClient> http = streams.resource("http", HttpClient::newHttpClient);
            streams.read("in", KafkaSource.topics(config.getString("job.input")).values(StringDeserializer::new))
                    .mapConcurrently("score", Calls.inFlight(64).timeout(Duration.ofSeconds(2)), payment -> {
                        HttpRequest request = HttpRequest.newBuilder(service)
                                .POST(HttpRequest.BodyPublishers.ofString(payment))
                                .build();
                        return http.get()
                                .send(request, HttpResponse.BodyHandlers.ofString())
                                .body();
                    })
                    .map(attempt -> attempt.input() + " " + attempt.value())
                    .write(
                            "out",
                            KafkaSink.topic(config.getString("job.output")).values(StringSerializer::new));
        }
    }

    private CallRate() {}

    public static void main(String[] args) throws Exception {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        ScheduledExecutorService replies = Executors.newSingleThreadScheduledExecutor();
        AtomicLong firstCall = new AtomicLong();
        HttpServer service = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 512);
        service.createContext("/", exchange -> {
            firstCall.compareAndSet(0, System.nanoTime());
            Future<?> unused = replies.schedule(
                    () -> {
                        try (exchange) {
                            exchange.getRequestBody().readAllBytes();
                            exchange.sendResponseHeaders(200, 1);
                            exchange.getResponseBody().write('7');
                        }
                        return null;
                    },
                    50,
                    TimeUnit.MILLISECONDS);
        });
        service.start();
        Map<String, String> settings = new HashMap<>(makeTopics(args[0], Integer.parseInt(args[1])));
        settings.put("kafka.bootstrap.servers", args[0]);
        settings.put("checkpoint.dir", Files.createTempDirectory("call-rate").toString());
        settings.put("job.name", "calls-" + UUID.randomUUID());
        settings.put("job.service", "http://127.0.0.1:" + service.getAddress().getPort());
        try (RunningJob job = RunningJob.startUntilCaughtUp(new Scores(), Config.of(settings))) {
            job.awaitTermination();
            double rate = RECORDS * 1e9 / (System.nanoTime() - firstCall.get());
            System.out.printf("%.0f calls/s, %.1f%% of what the service allows%n", rate, rate / 12.8);
        } finally {
            service.stop(0);
            replies.shutdown();
        }
    }

    /** Returns the settings that name them. */
    private static Map<String, String> makeTopics(String servers, int partitions) throws Exception {
        Map<String, Object> client = Map.of("bootstrap.servers", servers);
        Map<String, String> topics = new HashMap<>();
        TOPICS.forEach(role -> topics.put("job." + role, role + "-" + UUID.randomUUID()));
        try (Admin admin = Admin.create(client);
                KafkaProducer<String, String> producer =
                        new KafkaProducer<>(client, new StringSerializer(), new StringSerializer())) {
            admin.createTopics(topics.values().stream()
                            .map(name -> new NewTopic(name, partitions, (short) 1))
                            .toList())
                    .all()
                    .get();
            for (int i = 0; i < RECORDS; i++) {
                Future<?> unused = producer.send(
                        new ProducerRecord<>(topics.get("job.input"), "card" + i % 100, "card" + i % 100 + " " + i));
            }
        }
        return topics;
    }
}
