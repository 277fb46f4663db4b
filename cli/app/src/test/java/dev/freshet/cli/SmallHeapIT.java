package dev.freshet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Config;
import dev.freshet.fixtures.TestKafka;
import dev.freshet.kafka.KafkaSink;
import dev.freshet.kafka.KafkaSource;
import dev.freshet.rdd.Joined;
import dev.freshet.stream.DStream;
import dev.freshet.stream.Job;
import dev.freshet.stream.StreamContext;
import dev.freshet.stream.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Input and output far larger than the heap, on default settings. */
@Tag("long")
final class SmallHeapIT {
    private static final String HEAP = "-Xmx256m -XX:TieredStopAtLevel=1";

    private final TestKafka kafka = TestKafka.shared();
    private final String in = kafka.topic("in", 2);
    private final String out = kafka.topic("out", 1);

    @TempDir
    Path directory;

    /** Gives for each record so many bytes as it says, before or after a shuffle. */
    public static final class Inflating implements Job {
        @Override
        public void define(StreamContext streams) {
            DStream<String> sizes = streams.read(
                            "in",
                            KafkaSource.topics(streams.config().getString("job.in"))
                                    .values(StringDeserializer::new))
                    .map(String::strip);
            if (streams.config().getBoolean("job.shuffle", false)) {
                sizes = sizes.repartition(2);
            }
            sizes.map(size -> new byte[Integer.parseInt(size)])
                    .write(
                            "out",
                            KafkaSink.topic(streams.config().getString("job.out"))
                                    .values(ByteArraySerializer::new));
        }
    }

    /** Writes each order with its customer's tier, and the number of orders in each tier. */
    public static final class Referring implements Job {
        @Override
        public void define(StreamContext streams) {
            Config config = streams.config();
            Table<String, String> customers = streams.table(
                    "customers",
                    KafkaSource.topics(config.getString("job.customers"))
                            .pairs(StringDeserializer::new, StringDeserializer::new));
            Table<String, String> tiers = streams.table(
                            "orders",
                            KafkaSource.topics(config.getString("job.in"))
                                    .pairs(StringDeserializer::new, StringDeserializer::new))
                    .join("withCustomer", customers, customer -> customer)
                    .mapValues(Joined::right);
            tiers.changes()
                    .write(
                            "out",
                            KafkaSink.topic(config.getString("job.out"))
                                    .pairs(StringSerializer::new, StringSerializer::new));
            tiers.groupBy((order, tier) -> tier)
                    .aggregate("counts", () -> 0, (count, tier) -> count + 1, (count, tier) -> count - 1)
                    .mapValues(String::valueOf)
                    .changes()
                    .write(
                            "counts",
                            KafkaSink.topic(config.getString("job.counts"))
                                    .pairs(StringSerializer::new, StringSerializer::new));
        }
    }

    @Test
    void aChangeToARowThatAMillionReferToPassesOnRocksDb() throws IOException {
        String customers = kafka.topic("customers", 1);
        String counts = kafka.topic("counts", 1);
        try (KafkaProducer<byte[], byte[]> producer =
                kafka.producer(Map.of("batch.size", "200000", "linger.ms", "20"))) {
            for (int i = 0; i < 1_000_000; i++) {
                Future<?> unused =
                        producer.send(new ProducerRecord<>(in, ("order-" + i).getBytes(UTF_8), "ann".getBytes(UTF_8)));
            }
        }
        for (String tier : List.of("silver", "gold")) {
            kafka.send(List.of(new ProducerRecord<>(customers, "ann".getBytes(UTF_8), tier.getBytes(UTF_8))));
            run(
                            Referring.class,
                            Program.ROOT.resolve("processor/rocksdb/target/module/*"),
                            "state.store=rocksdb",
                            "job.customers=" + customers,
                            "job.counts=" + counts)
                    .ok();
        }
        assertThat(committed()).isEqualTo(2_000_000);
        assertThat(TestKafka.lastValues(kafka.read(counts)))
                .containsEntry("gold", "1000000")
                .containsEntry("silver", "null"); // A delete.
    }

    /** The small backlog is fetched ahead, and the large one is streamed. */
    @ParameterizedTest
    @ValueSource(ints = {0, 21_000})
    void inputThatInflatesAThousandfoldIsReadInParts(int more) throws IOException {
        byte[] padded = ("1" + " ".repeat(500_000)).getBytes(UTF_8);
        try (KafkaProducer<byte[], byte[]> producer = kafka.producer(Map.of("compression.type", "zstd"))) {
            for (int i = 0; i < 1600; i++) {
                Future<?> unused = producer.send(new ProducerRecord<>(in, 0, null, padded));
            }
        }
        kafka.send(in, 0, Collections.nCopies(more, "1"));

        run().ok();

        assertThat(committed()).isEqualTo(1600 + more);
    }

    @Test
    void aBatchStopsReadingWhenItsRecordsSuddenlyMakeMuchOutput() throws IOException {
        kafka.send(in, 0, Collections.nCopies(30_000, "1"));
        kafka.send(in, 0, Collections.nCopies(5000, "100000"));

        Program.Result result = run();

        result.ok();
        assertThat(result.err()).contains("reads in bulk", "writes in bulk");
        assertThat(committed()).isEqualTo(35_000);
    }

    /** Now and then a record inflates too far for the bulk path, and gives one that barely fits a request. */
    @Test
    void aBacklogLargerThanTheHeapPassesInBulkAndThroughHandOvers() throws IOException {
        Random random = new Random(0);

        try (KafkaProducer<byte[], byte[]> producer =
                kafka.producer(Map.of("compression.type", "lz4", "max.request.size", "4000000"))) {
            for (int i = 0; i < 400_000; i++) {
                boolean large = i > 200_000 && random.nextInt(50_000) == 0;
                Future<?> unused = producer.send(new ProducerRecord<>(
                        in, (large ? "1048450" + " ".repeat(3_000_000) : "1000" + " ".repeat(1000)).getBytes(UTF_8)));
            }
        }

        Program.Result result = run();

        result.ok();
        assertThat(result.err())
                .contains(
                        "reads in bulk",
                        "reads with the standard consumer for a while",
                        "writes with the standard producer for a while");
        assertThat(committed()).isEqualTo(400_000);
    }

    @Test
    void theAdviceAfterAFullHeapWorks() throws IOException {
        kafka.send(in, 0, Collections.nCopies(30_000, "1"));
        kafka.send(in, 0, Collections.nCopies(5000, "100000"));

        Program.Result full = run("job.shuffle=true");

        assertThat(full.err()).contains("ran out of memory", "lower batch.max.records");
        run("job.shuffle=true", "batch.max.records=500").ok();
        assertThat(committed()).isEqualTo(35_000);
    }

    private Program.Result run(String... more) throws IOException {
        return run(Inflating.class, directory, more);
    }

    private Program.Result run(Class<? extends Job> type, Path jars, String... more) throws IOException {
        List<String> settings = Program.set(Stream.concat(
                Stream.of(
                        "kafka.bootstrap.servers=" + kafka.bootstrapServers(),
                        "kafka.compression.type=lz4",
                        "checkpoint.dir=" + directory,
                        "http.port=0",
                        "job.name=job-" + in,
                        "job.in=" + in,
                        "job.out=" + out),
                Stream.of(more)));
        ProcessBuilder job = Program.freshetWith(jars, "run", type.getName(), "--until-caught-up", settings);
        job.environment().put("JDK_JAVA_OPTIONS", HEAP);
        return Program.run(job);
    }

    /** It counts without keeping the records, which would not fit this heap either. */
    private long committed() {
        try (KafkaConsumer<byte[], byte[]> consumer = kafka.consumer(Map.of("max.poll.records", "200"))) {
            TopicPartition partition = new TopicPartition(out, 0);
            consumer.assign(List.of(partition));
            long end = TestKafka.get(kafka.admin()
                            .listOffsets(Map.of(partition, OffsetSpec.latest()))
                            .all())
                    .get(partition)
                    .offset();
            long count = 0;
            while (consumer.position(partition) < end) {
                count += consumer.poll(Duration.ofMillis(100)).count();
            }
            return count;
        }
    }
}
