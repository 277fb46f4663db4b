package dev.freshet.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.fixtures.TestKafka;
import dev.freshet.stream.Job;
import dev.freshet.stream.RunningJob;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Topics that are read as pairs, and ahead of the others. */
final class ChangelogTest extends JobRig {
    private String changelog;

    @BeforeEach
    void createChangelog() {
        changelog = kafka.topic("changelog", 2);
    }

    /** Each record names a key of the table, and comes out with that key's row. */
    private Job enrich() {
        return streams -> streams.read("in", KafkaSource.topics(in).values(StringDeserializer::new))
                .leftOuterTableJoin(
                        streams.table(
                                "rows",
                                KafkaSource.topics(changelog).pairs(StringDeserializer::new, StringDeserializer::new)),
                        key -> key)
                .map(match -> match.left() + "=" + match.right().orElse("none"))
                .write("out", KafkaSink.topic(out).values(StringSerializer::new));
    }

    @Test
    void oldRecordsMeetTodaysRowsHoweverLongTheChangelogIs() {
        kafka.send(in, "k0", "k29999", "k5");
        kafka.send(IntStream.range(0, 30_000)
                .mapToObj(i -> record(changelog, "k" + i, "old"))
                .toList());
        kafka.send(List.of(record(changelog, "k0", "new"), record(changelog, "k5", null)));

        catchUp(enrich());

        assertThat(output(3)).containsExactlyInAnyOrder("k0=new", "k29999=old", "k5=none");
    }

    @Test
    void aRecordNeverOvertakesTheRowsThatWereWrittenBeforeIt() {
        settings.put("batch.max.records", "50");
        start(enrich());
        for (int round = 0; round < 20; round++) {
            String key = "k" + round;
            kafka.send(IntStream.rangeClosed(0, 200)
                    .mapToObj(version -> record(changelog, key, "v" + version))
                    .toList());
            kafka.send(in, key);
        }
        assertThat(output(20)).hasSize(20).allMatch(line -> line.endsWith("=v200"));
    }

    @Test
    void aRowBehindAnOpenTransactionIsWaitedFor() {
        RunningJob job = start(enrich());
        try (KafkaProducer<byte[], byte[]> upstream = transactional()) {
            upstream.beginTransaction();
            TestKafka.get(upstream.send(record(changelog, "a", "aborted")));
            kafka.send(List.of(record(changelog, "a", "committed")));
            kafka.send(in, "a");
            eventually(() -> assertThat(fetched(job, "standard")).isPositive());
            upstream.abortTransaction();
        }
        assertThat(output(1)).containsExactly("a=committed");
    }

    /** From the job's first output on, a transaction stays open in the changelog. The small backlog is fetched, the large one streamed. */
    @ParameterizedTest
    @ValueSource(ints = {5000, 25_000})
    void aBacklogWaitsOnlyOnceAndWhatFollowsItWaitsAgain(int backlog) {
        settings.put("batch.max.records", "100");
        kafka.send(in, Collections.nCopies(backlog, "a"));
        try (KafkaProducer<byte[], byte[]> upstream = transactional()) {
            start(enrich());
            output(1);
            upstream.beginTransaction();
            TestKafka.get(upstream.send(record(changelog, "b", "written")));
            kafka.send(in, "b");
            output(backlog);
            upstream.commitTransaction();
        }
        assertThat(output(backlog + 1)).endsWith("a=none", "b=written");
    }

    @Test
    void aRecordWithNoKeyIsBad() {
        kafka.send(
                List.of(record(changelog, null, "keyless"), record(changelog, "a", "1"), record(changelog, "a", null)));
        kafka.send(in, "a");
        String message = failure(enrich());
        assertThat(message).contains("has no key", "tryPairs");
        consent(message);
        catchUp(enrich());
        assertThat(output(1)).containsExactly("a=none");

        settings.put("checkpoint.dir", directory.resolve("other").toString());
        settings.put("job.name", name + "-other");
        catchUp(streams -> streams.read(
                        "in", KafkaSource.topics(changelog).tryPairs(StringDeserializer::new, StringDeserializer::new))
                .map(decoded -> decoded.failed()
                        ? TestKafka.text(decoded.original().value())
                        : decoded.value().toString())
                .write("out", KafkaSink.topic(out).values(StringSerializer::new)));
        assertThat(output(4)).containsExactlyInAnyOrder("a=none", "keyless", "(a, 1)", "(a, null)");
    }
}
