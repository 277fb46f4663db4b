package dev.freshet.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.freshet.Config;
import dev.freshet.connector.LimitedRetryException;
import dev.freshet.connector.Marker;
import dev.freshet.connector.PlanContext;
import dev.freshet.connector.Range;
import dev.freshet.connector.Sink;
import dev.freshet.connector.SinkContext;
import dev.freshet.connector.SinkWriter;
import dev.freshet.connector.Slice;
import dev.freshet.connector.SourceContext;
import dev.freshet.connector.SourceReader;
import dev.freshet.fixtures.TestKafka;
import dev.freshet.metrics.Metrics;
import dev.freshet.rdd.FreshetContext;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The source as the engine sees it, where a test must choose the moment of a read. */
class ReaderTest extends JobRig {
    private static final int BACKLOG = 20_000;
    private static final PlanContext ROOMY = new PlanContext(1_000_000, 1 << 30);

    private final FreshetContext tasks = FreshetContext.create(Config.of(Map.of()));
    private final Map<String, String> positions = new HashMap<>();
    private SourceReader<String> reader;

    private record Read(List<String> values, Range range) {}

    @AfterEach
    void close() {
        if (reader != null) {
            reader.close();
        }
        tasks.close();
    }

    private void open(String topic, boolean distributed) throws Exception {
        reader = KafkaSource.topics(topic)
                .values(StringDeserializer::new)
                .open(new SourceContext(name, "in", Config.of(settings), new Metrics(name), distributed, () -> {}));
        positions.putAll(reader.start(positions));
    }

    private List<Slice<String>> plan(PlanContext limits) {
        List<Slice<String>> slices = new ArrayList<>();
        eventually(
                () -> assertThat(slices.addAll(reader.plan(positions, limits))).isTrue());
        return slices;
    }

    private Read read(Slice<String> slice) {
        Read read = tasks.runJob(tasks.parallelize(List.of(0), 1), (task, unused) -> {
                    Slice.Records<String> records = slice.read(task);
                    List<String> values = new ArrayList<>();
                    while (records.hasNext()) {
                        values.add(records.next());
                    }
                    return new Read(values, records.range());
                })
                .get(0);
        positions.put(slice.partition(), read.range().until());
        return read;
    }

    @SuppressWarnings({"unchecked", "BanSerializableRead"})
    private static <T> T shipped(T value) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream stream = new ObjectOutputStream(bytes)) {
            stream.writeObject(value);
        }
        return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    @Test
    void aShippedSliceEndsAtTheSamePlaceEveryTime() throws Exception {
        open(in, true);
        kafka.send(in, "aa", "bb", "cc", "dd");
        eventually(() -> assertThat(reader.progress().get(in + "-0").lag()).isEqualTo(4));
        Slice<String> slice = plan(new PlanContext(100, 3)).get(0);
        Read first = read(shipped(slice));
        assertThat(first.values()).containsExactly("aa", "bb");
        kafka.send(in, "ee");
        assertThat(read(shipped(slice))).isEqualTo(first);
        assertThat(read(shipped(reader.replay(first.range())))).isEqualTo(first);
        assertThat(read(shipped(plan(new PlanContext(1, 100)).get(0))).values()).containsExactly("cc");
    }

    @Test
    void fetchedRecordsAreSplitAtTheLimitAndReadAgainFromKafka() throws Exception {
        kafka.send(in, "a", "b", "c");
        open(in, false);
        Slice<String> slice = plan(new PlanContext(2, 100)).get(0);
        Read first = read(slice);
        assertThat(first.values()).containsExactly("a", "b");
        assertThat(slice.isBacklog()).isTrue();
        assertThat(read(slice)).isEqualTo(first);
        assertThat(read(plan(ROOMY).get(0)).values()).containsExactly("c");

        deleteRecords(in, 0, 1);
        assertThatThrownBy(() -> read(slice)).hasMessageContaining("finds its input changed");
    }

    @Test
    void manyBacklogsTakeTurns() throws Exception {
        String wide = kafka.topic("wide", 17);
        for (int partition = 0; partition < 17; partition++) {
            kafka.send(wide, partition, numbered("", BACKLOG + 1));
        }
        open(wide, false);
        Set<String> served = new HashSet<>();
        for (int batch = 0; batch < 2; batch++) {
            List<Slice<String>> slices = plan(new PlanContext(16, 100));
            assertThat(slices).hasSize(16).allMatch(Slice::isBacklog);
            slices.forEach(slice -> served.add(slice.partition()));
        }
        assertThat(served).hasSize(17);
    }

    @Test
    void aBacklogIsStreamedToItsEndAndThenTailed() throws Exception {
        kafka.send(in, numbered("", BACKLOG + 2));
        open(in, false);
        read(reader.plan(positions, new PlanContext(BACKLOG, 1 << 30)).get(0));
        assertThat(read(reader.plan(positions, ROOMY).get(0)).values()).containsExactly("20000", "20001");
        kafka.send(in, "live");
        assertThat(read(plan(ROOMY).get(0)).values()).containsExactly("live");
    }

    @Test
    void aSliceEndsEarlyOnceItsBatchIsSpentButNotBeforeWhatAPartialReadHasSeen() throws Exception {
        kafka.send(in, numbered("", BACKLOG + 1));
        open(in, false);
        AtomicBoolean spent = new AtomicBoolean();
        Slice<String> slice =
                plan(new PlanContext(1_000_000, 1 << 30, Map.of(), spent::get)).get(0);
        tasks.runJob(tasks.parallelize(List.of(0), 1), (task, unused) -> {
            Slice.Records<String> records = slice.read(task);
            return Stream.generate(records::next).limit(500).toList();
        });
        spent.set(true);

        Read first = read(slice);

        int size = first.values().size();
        assertThat(size).isBetween(500, 600);
        assertThat(read(slice)).isEqualTo(first);
        assertThat(read(plan(ROOMY).get(0)).values())
                .isEqualTo(numbered("", BACKLOG + 1).subList(size, BACKLOG + 1));
    }

    @Test
    void anEndFromAnOlderLeaderIsAnOutageAndADecisionToGoBackWarnsOfRepeats() throws Exception {
        kafka.send(in, "a");
        open(in, false);
        reader.close();
        positions.replaceAll((partition, text) -> text.substring(0, text.indexOf(':')) + ":5:3");

        LimitedRetryException outage = (LimitedRetryException) catchThrowable(() -> open(in, false));

        assertThat(outage).hasMessageContaining("older leader").hasMessageNotContaining("recovery.");
        assertThat(outage.verdict()).contains("recovery.skip.lost=", "are repeated");
    }

    @Test
    void aPreparedBatchShowsOnlyOnceCommittedAndASavedOneIsTheSameBatch() throws Exception {
        Sink<String> sink = KafkaSink.topic(out).values(StringSerializer::new);
        SinkContext context = new SinkContext(name, "out", Config.of(settings));
        List<String> values = numbered("x".repeat(1000), 300);
        try (SinkWriter<String, ?> writer = sink.open(context)) {
            prepareSaved(writer, List.of("never"), false);
        }
        kafka.send(out, "not held up");
        assertThat(output(1)).containsExactly("not held up");
        assertThat(sink.peekMarker(context)).isEmpty();

        try (SinkWriter<String, ?> writer = sink.open(context)) {
            prepareSaved(writer, values, true);
        }

        assertThat(output().subList(1, 301)).isEqualTo(values);
        assertThat(sink.peekMarker(context)).contains(Marker.of("id", 1));
    }

    private <C extends SinkWriter.Chunk> void prepareSaved(
            SinkWriter<String, C> writer, List<String> values, boolean commit) throws Exception {
        SinkWriter.Encoder<String, C> encoder = writer.encoder();
        C chunk = tasks.runJob(tasks.parallelize(values, 1), (task, part) -> encoder.encode(part, task))
                .get(0);
        List<C> restored = List.of(writer.restore(writer.save(chunk).orElseThrow()));
        assertThat(restored.get(0).records()).isEqualTo(values.size());
        writer.prepare(Marker.of("id", 1), restored);
        if (commit) {
            writer.commit(Marker.of("id", 1), restored);
        }
    }

    @Test
    void aPartitionIsNotDrainedBehindAnOpenTransaction() throws Exception {
        try (KafkaProducer<byte[], byte[]> upstream = transactional()) {
            upstream.beginTransaction();
            TestKafka.get(upstream.send(record(in, null, "pending")));
            open(in, false);
            assertThat(reader.plan(positions, ROOMY)).isEmpty();
            assertThat(reader.progress().get(in + "-0").isDrained()).isFalse();
            upstream.commitTransaction();
        }
        assertThat(read(plan(ROOMY).get(0)).values()).containsExactly("pending");
        eventually(
                () -> assertThat(reader.progress().get(in + "-0").isDrained()).isTrue());
    }

    @Test
    void aTopicMadeAgainUnderALiveConsumerGivesNoRecords() throws Exception {
        settings.put("kafka.metadata.max.age.ms", "300000");
        kafka.send(in, "a");
        open(in, true);
        Slice<String> slice = plan(ROOMY).get(0);
        read(shipped(slice));
        recreate(in, "b");
        assertThatThrownBy(() -> read(shipped(slice))).hasMessageContaining("the topic " + in + " was deleted");
    }

    @Test
    void aJournalCanBeReplayedFromATopicThatWasMovedWithItsOffsets() throws Exception {
        kafka.send(in, "a");
        open(in, false);
        Range range = read(plan(ROOMY).get(0)).range();
        reader.close();
        recreate(in, "a");
        positions.clear();
        open(in, false);
        String question = catchThrowable(() -> read(reader.replay(range))).getMessage();
        reader.close();

        assertThat(consent(question.substring(question.indexOf("recovery.replay") + 1)))
                .isEqualTo("recovery.keep.offsets");
        open(in, false);

        assertThat(read(reader.replay(range)).values()).containsExactly("a");
    }

    @Test
    void aLogShorterThanWhatWasReadNeedsADecision() throws Exception {
        kafka.send(in, "a");
        open(in, false);
        reader.close();
        positions.replaceAll((partition, text) -> text.substring(0, text.indexOf(':')) + ":5:0");
        assertThatThrownBy(() -> open(in, false))
                .hasMessageContaining("has read up to offset 5, but the log was cut back to 1")
                .hasMessageContaining("recovery.skip.lost=");
    }

    @Test
    void recordsOfAnotherLeaderAreNotTakenForARangeOfTheJournal() throws Exception {
        kafka.send(in, "a");
        open(in, false);
        Range range = read(plan(ROOMY).get(0)).range();
        assertThat(range.until()).matches("[\\w-]{22}:1:0");
        Range other = Range.of(range.partition(), range.from(), range.until().replaceAll("0$", "7"), 1);
        assertThatThrownBy(() -> read(reader.replay(other))).hasMessageContaining("written again by another leader");
    }

    @Test
    void aLogThatEndsInsideARangeOfTheJournalNeedsADecision() throws Exception {
        kafka.send(in, "a");
        settings.put("kafka.default.api.timeout.ms", "3000");
        open(in, false);
        Range range = read(plan(ROOMY).get(0)).range();
        Range longer = Range.of(range.partition(), range.from(), range.until().replace(":1:", ":2:"), 2);
        assertThatThrownBy(() -> read(reader.replay(longer)))
                .hasMessageContainingAll("now ends at offset 1", "recovery.replay.remaining=");
    }

    @Test
    void recordsAndChunksSurviveBothKindsOfSerialization() throws Exception {
        KafkaRecord<byte[], byte[]> record = KafkaRecord.of(bytes("k"), bytes("v"))
                .withHeader("h", null)
                .withOrigin("t", 1, 2)
                .toPartition(3);
        for (Object value : List.of(record, Decoded.of("a", record), Decoded.failure("bad", record))) {
            assertThat(shipped(value)).isEqualTo(value);
            assertThat(tasks.codec().fromBytes(tasks.codec().toBytes(value))).isEqualTo(value);
        }
        SinkContext context = new SinkContext(name, "out", Config.of(settings));
        try (SinkWriter<String, ?> writer =
                KafkaSink.topic(out).values(StringSerializer::new).open(context)) {
            commitShipped(writer, List.of("", "x".repeat(200_000), "b"));
            assertThat(writer.marker()).contains(Marker.of("id-1", 7));
        }
        assertThat(output()).containsExactly("", "x".repeat(200_000), "b");
    }

    private <C extends SinkWriter.Chunk> void commitShipped(SinkWriter<String, C> writer, List<String> values)
            throws Exception {
        SinkWriter.Encoder<String, C> encoder = shipped(writer.encoder());
        List<C> chunks =
                tasks.runJob(tasks.parallelize(values, 2), (task, part) -> shipped(encoder.encode(part, task)));
        writer.commit(Marker.of("id-1", 7), chunks);
    }
}
