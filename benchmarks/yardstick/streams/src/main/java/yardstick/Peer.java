package yardstick;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.Stores;

/** Kafka Streams, exactly_once_v2, with cached in-memory stores. */
public final class Peer {
    public static void main(String[] args) {
        Job job = Job.parse(args);
        StreamsBuilder builder = new StreamsBuilder();
        (switch (job.workload()) {
                    case "wordcount" ->
                        wordcount(
                                builder.stream(job.input()),
                                job.get("store", "heap").equals("rocksdb"));
                    case "campaigns" ->
                        campaigns(builder.stream(job.input(), Consumed.with(Serdes.String(), Serdes.ByteArray())), job);
                    case "revenue" -> Revenue.of(builder, job);
                    default -> builder.<String, String>stream(job.input()).mapValues(v -> v.toUpperCase(Locale.ROOT));
                })
                .to(job.output());

        Properties p = new Properties();
        job.consumer().forEach((key, value) -> p.put("consumer." + key, value));
        job.producer().forEach((key, value) -> p.put("producer." + key, value));
        p.putAll(job.with(
                "streams.",
                Map.of(
                        "bootstrap.servers", job.servers(),
                        "application.id", job.output(),
                        "state.dir", job.checkpointDir(),
                        "processing.guarantee", "exactly_once_v2",
                        "num.stream.threads", "2",
                        "commit.interval.ms", Long.toString(job.intervalMs()),
                        "poll.ms", Long.toString(Math.max(1, Math.min(100, job.intervalMs()))),
                        "statestore.cache.max.bytes", Long.toString(256 << 20),
                        "default.key.serde", Serdes.StringSerde.class.getName(),
                        "default.value.serde", Serdes.StringSerde.class.getName())));
        KafkaStreams streams = new KafkaStreams(builder.build(), p);
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> streams.close(CloseOptions.timeout(Duration.ofSeconds(3))
                        // Unless it leaves the group, a standby takes over only when the session times out.
                        .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP))));
        streams.start();
    }

    private static KStream<String, String> wordcount(KStream<String, String> lines, boolean onDisk) {
        return lines.flatMap((key, line) -> {
                    List<KeyValue<String, String>> words = new ArrayList<>(10);
                    Job.words(line, word -> words.add(KeyValue.pair(word, "")));
                    return words;
                })
                .groupByKey()
                .count(Materialized.as(
                        onDisk ? Stores.persistentKeyValueStore("counts") : Stores.inMemoryKeyValueStore("counts")))
                .toStream()
                .mapValues(count -> count.toString());
    }

    private static KStream<String, String> campaigns(KStream<String, byte[]> events, Job job) {
        // The repartition topic mixes partitions that are minutes apart in event time: only a long grace drops nothing.
        Duration size = Duration.ofMillis(AdViews.WINDOW_MS), grace = Duration.ofHours(1);
        return events.process(() -> new ContextualProcessor<String, byte[], String, String>() {
                    private final AdViews views = new AdViews(job, "projected");

                    @Override
                    public void process(Record<String, byte[]> event) {
                        if (views.read(event.value())) context().forward(new Record<>(views.campaign, "", views.time));
                    }
                })
                .repartition()
                .groupByKey(Grouped.with(Serdes.String(), Serdes.String()))
                .windowedBy(TimeWindows.ofSizeAndGrace(size, grace))
                .count(Materialized.as(Stores.inMemoryWindowStore("counts", size.plus(grace), size, false)))
                .toStream()
                .map((key, count) ->
                        KeyValue.pair(key.key() + "@" + key.window().start(), count.toString()));
    }
}
