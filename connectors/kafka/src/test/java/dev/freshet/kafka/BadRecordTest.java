package dev.freshet.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.fixtures.TestKafka;
import dev.freshet.rdd.Pair;
import dev.freshet.state.StateSpec;
import dev.freshet.stream.DStream;
import dev.freshet.stream.Job;
import dev.freshet.stream.RunningJob;
import dev.freshet.stream.StreamContext;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

/** One record that the job cannot get past is named, and can be passed. */
final class BadRecordTest extends JobRig {
    private static final CountDownLatch NEVER = new CountDownLatch(1);

    @Test
    void aFunctionThatThrowsAfterAShuffleAndOnEachOfTwoRecords() {
        addPartitions(in, 2);
        kafka.send(in, 0, numbered("1", 500));
        kafka.send(in, 1, numbered("2", 300));
        kafka.send(in, 1, List.of("bad", "7", "worse"));
        Job sums = streams -> lines(streams)
                .mapToPair(line -> Pair.of(line.length(), line))
                .mapWithState(
                        "parsed",
                        StateSpec.batchTime(Long.class),
                        (length, line, state) -> "" + Long.parseLong(line.orElseThrow()))
                .write("out", KafkaSink.topic(out).values(StringSerializer::new));

        passRecord(sums, "partition 1, at offset 300", "For input string: \"bad\"");
        passRecord(sums, "partition 1, at offset 302", "For input string: \"worse\"");
        assertThat(skipped(catchUp(sums), "decided")).isPositive();
        assertThat(output()).hasSize(801).doesNotHaveDuplicates();
    }

    @Test
    void anEventTimeOutOfRange() {
        kafka.send(in, "1000", "" + Long.MIN_VALUE, "2000");
        Job firsts = streams -> lines(streams)
                .withWatermark(Long::parseLong, Duration.ZERO)
                .mapToPair(line -> Pair.of(line, line))
                .dropDuplicates("firsts", Long::parseLong, Duration.ofSeconds(1))
                .write("out", KafkaSink.topic(out).pairs(StringSerializer::new, StringSerializer::new));
        passRecord(firsts, "partition 0, at offset 1", "out of range");
        catchUp(firsts);
        assertThat(output()).containsExactlyInAnyOrder("1000", "2000");
    }

    @Test
    void anOutputThatIsTooLargeInTheMiddleOfABacklog() {
        kafka.send(in, numbered("a", 700));
        kafka.send(in, "large");
        kafka.send(in, numbered("b", 700));
        settings.put("batch.max.records", "64");
        passRecord(inflating(), "partition 0, at offset 700", "cannot write a record");
        catchUp(inflating());
        assertThat(output()).hasSize(1400).doesNotHaveDuplicates();
    }

    @Test
    void aFunctionThatHangs() {
        kafka.send(in, "a", "hang", "b");
        settings.putAll(Map.of("health.stall.timeout", "1s", "shutdown.timeout", "1ms"));
        Job hanging = streams -> lines(streams)
                .map(line -> {
                    if (line.equals("hang")) {
                        NEVER.await();
                    }
                    return line;
                })
                .write("out", KafkaSink.topic(out).values(StringSerializer::new));
        try (RunningJob running = start(hanging)) {
            eventually(() -> assertThat(running.status().problem()).contains("partition 0, at offset 1"));
            assertThat(running.isHealthy()).isFalse();
            consent(running.status().problem());
        }
        catchUp(hanging);
        assertThat(output()).containsExactly("a", "b");
    }

    @Test
    void aFailureThatNoRecordCausesBlamesNone() {
        kafka.send(in, "a");
        assertThat(failure(streams -> lines(streams)
                        .transform(rdd -> rdd.union(
                                rdd.context().parallelize(List.of("x"), 1).map(x -> "" + Long.parseLong(x))))
                        .write("out", KafkaSink.topic(out).values(StringSerializer::new))))
                .doesNotContain("recovery.skip.record");
    }

    @Test
    void aSinkSendsWhatItCannotWriteToDeadLetters() {
        String letters = kafka.topic("letters", 1);
        settings.put("sink.out.dead.letters", letters + "-misspelt");
        assertThat(failure(inflating())).contains("does not exist");

        kafka.send(in, "a", "large", "unwritable", "b");
        settings.put("sink.out.dead.letters", letters);
        catchUp(inflating());
        assertThat(output()).containsExactly("a", "b");
        List<ConsumerRecord<byte[], byte[]>> dead = kafka.read(letters);
        assertThat(dead).hasSize(2);
        assertThat(TestKafka.text(
                        dead.get(0).headers().lastHeader("freshet.truncated").value()))
                .isEqualTo("2000000");
        assertThat(TestKafka.text(dead.get(1).value())).isEqualTo("unwritable");
        assertThat(TestKafka.text(
                        dead.get(1).headers().lastHeader("freshet.error").value()))
                .contains("has no bytes");
    }

    private void passRecord(Job job, String place, String cause) {
        String message = failure(job);
        assertThat(message).contains("topic " + in + ", " + place + ".", cause);
        assertThat(consent(message)).isEqualTo("recovery.skip.record");
    }

    private DStream<String> lines(StreamContext streams) {
        return streams.read("in", KafkaSource.topics(in).values(StringDeserializer::new));
    }

    private Job inflating() {
        Serializer<String> picky = (topic, line) -> {
            if (line.equals("unwritable")) {
                throw new IllegalArgumentException("It has no bytes.");
            }
            return line.equals("large") ? new byte[2_000_000] : bytes(line);
        };
        return streams -> lines(streams).write("out", KafkaSink.topic(out).values(() -> picky));
    }
}
