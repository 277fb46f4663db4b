package yardstick;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/**
 * Runs Freshet and its peer in turn on each query, and prints a line of JSON for each run whose result is the oracle's. A run is
 * timed from when the system is ready to read until its last output is committed. The script nexmark starts this.
 */
public final class Judge {
    private static final Pattern READY = Pattern.compile("is running|Adding split|REBALANCING to RUNNING");
    private static final long PATIENCE = TimeUnit.MINUTES.toMillis(5);

    /** What one group of queries reads. Those that read no bids get ten times the events, or they would end at once. */
    private enum Input {
        ALL,
        NO_BIDS,
        CHANGELOGS;

        static Input of(String query) {
            return query.equals("revenue") ? CHANGELOGS : query.equals("q3") || query.equals("q8") ? NO_BIDS : ALL;
        }

        List<String> topics() {
            return this == CHANGELOGS ? List.of("orders", "customers") : List.of("bid", "person", "auction", "side");
        }
    }

    private record Sample(long time, Map<TopicPartition, Long> committed) {}

    private final String servers = "127.0.0.1:" + System.getenv("KAFKA_PORT");
    private final Admin admin = Admin.create(Map.of("bootstrap.servers", servers));
    private final ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor();
    private final Path work;
    private final String launcher;
    private boolean failed;

    private Judge(Path work, String launcher) {
        this.work = work;
        this.launcher = launcher;
    }

    /** The arguments are a scratch folder, the script that launches a system, the events, the rounds, the systems, and any queries. */
    public static void main(String[] args) throws Exception {
        Judge judge = new Judge(Path.of(args[0]), args[1]);
        Map<String, Queries.Query> queries = Queries.in("oracle.sql");
        if (args.length > 5) {
            queries.keySet().retainAll(List.of(args).subList(5, args.length));
        }
        for (Input input : Input.values()) {
            Map<String, Queries.Query> some = new LinkedHashMap<>(queries);
            some.keySet().removeIf(query -> Input.of(query) != input);
            if (!some.isEmpty()) {
                judge.runAll(
                        input,
                        some,
                        Long.parseLong(args[2]) * (input == Input.NO_BIDS ? 10 : 1),
                        Integer.parseInt(args[3]),
                        List.of(args[4].split(",", -1)));
            }
        }
        System.exit(judge.failed ? 1 : 0);
    }

    private void runAll(Input input, Map<String, Queries.Query> queries, long events, int rounds, List<String> systems)
            throws Exception {
        String prefix = "nexmark-" + UUID.randomUUID();
        List<String> topics =
                input.topics().stream().map(topic -> prefix + "-" + topic).toList();
        create(topics);
        try (Events generator = new Events(servers, work, prefix)) {
            if (input == Input.CHANGELOGS) {
                generator.revenue(events);
            } else {
                generator.nexmark(events, input == Input.ALL);
            }
        }
        try (Oracle oracle = new Oracle(servers, work, input.topics())) {
            for (Map.Entry<String, Queries.Query> query : queries.entrySet()) {
                oracle.ask(query.getKey(), query.getValue().sql());
                for (int round = 0; round < rounds; round++) {
                    for (String system : systems) {
                        run(
                                system.equals("peer") ? input == Input.CHANGELOGS ? "streams" : "flink-sql" : system,
                                query.getKey(),
                                prefix,
                                topics.get(0),
                                events,
                                oracle);
                    }
                }
            }
        }
        admin.deleteTopics(topics).all().get();
    }

    private void run(String system, String query, String input, String longestTopic, long events, Oracle oracle)
            throws Exception {
        String output = "out-" + UUID.randomUUID();
        create(List.of(output));
        Path log = work.resolve("system.log");
        List<Sample> samples = new CopyOnWriteArrayList<>();
        boolean endsByItself = !query.equals("q12") && !system.equals("streams");
        Process process = new ProcessBuilder(
                        launcher,
                        "launch",
                        system,
                        query,
                        input,
                        output,
                        Files.createTempDirectory(work, "checkpoint").toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Future<?> sampling = null;
        try {
            long deadline = now() + PATIENCE;
            while (process.isAlive()
                    && now() < deadline
                    && !READY.matcher(Files.readString(log)).find()) {
                Thread.sleep(20);
            }
            long began = now();
            sampling = sampler.scheduleWithFixedDelay(() -> samples.add(sample(output)), 0, 50, TimeUnit.MILLISECONDS);
            while (!process.waitFor(100, TimeUnit.MILLISECONDS)
                    && now() < deadline
                    && (endsByItself || !hasRead(output, longestTopic))) {}
            long read = now();
            Optional<String> difference = oracle.difference(output);
            for (;
                    difference.isPresent() && now() < (process.isAlive() ? deadline : read + 2000);
                    difference = oracle.difference(output)) {
                Thread.sleep(process.isAlive() ? 3000 : 500); // Rarely, since the system may still be at work.
            }
            if (difference.isPresent()) {
                failed = true;
                System.err.println(
                        lastLines(log) + "\nno figure for " + system + " " + query + ": " + difference.get());
                return;
            }
            samples.add(sample(output));
            // A window of the clock ends up to ten seconds after the input, which says nothing of speed.
            long ended = query.equals("q12")
                    ? read
                    : samples.stream()
                            .filter(sample -> oracle.lastOffsets.entrySet().stream()
                                    .allMatch(last -> sample.committed().get(last.getKey()) > last.getValue()))
                            .findFirst()
                            .orElseThrow()
                            .time();
            System.out.println("{\"query\": \"" + query + "\", \"system\": \"" + system + "\", \"events\": " + events
                    + ", \"millis\": " + (ended - began) + "}");
        } finally {
            if (sampling != null) {
                sampling.cancel(false);
            }
            process.destroyForcibly().waitFor();
            admin.deleteTopics(admin.listTopics().names().get().stream()
                            .filter(topic -> topic.startsWith(output))
                            .toList())
                    .all()
                    .get();
        }
    }

    private Sample sample(String topic) {
        try {
            Map<TopicPartition, Long> committed = ends(topic);
            return new Sample(now(), committed);
        } catch (ExecutionException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private boolean hasRead(String group, String topic) throws ExecutionException, InterruptedException {
        Map<TopicPartition, Long> positions = new HashMap<>();
        admin.listConsumerGroupOffsets(group)
                .partitionsToOffsetAndMetadata()
                .get()
                .forEach((partition, offset) -> positions.put(partition, offset.offset()));
        return positions.entrySet().containsAll(ends(topic).entrySet());
    }

    private Map<TopicPartition, Long> ends(String topic) throws ExecutionException, InterruptedException {
        Map<TopicPartition, Long> ends = new HashMap<>();
        admin.listOffsets(
                        Oracle.partitionsOf(topic).stream()
                                .collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.latest())),
                        new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
                .all()
                .get()
                .forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }

    private void create(List<String> topics) throws ExecutionException, InterruptedException {
        admin.createTopics(topics.stream()
                        .map(topic -> new NewTopic(topic, Events.PARTITIONS, (short) 1))
                        .toList())
                .all()
                .get();
    }

    private static String lastLines(Path log) throws IOException {
        List<String> lines = new ArrayList<>(Files.readAllLines(log));
        lines.removeIf(line -> line.startsWith("\t"));
        return String.join("\n", lines.subList(Math.max(0, lines.size() - 12), lines.size()));
    }

    private static long now() {
        return System.nanoTime() / 1_000_000;
    }
}
