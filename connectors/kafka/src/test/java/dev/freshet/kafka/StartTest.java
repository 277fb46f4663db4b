package dev.freshet.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.fixtures.TestKafka;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Where a source starts, and how it is moved. */
final class StartTest extends JobRig {
    @Test
    void itStartsWhereAGroupEndedAndReadsThePartitionsThatTheGroupDidNot() {
        addPartitions(in, 2);
        kafka.send(in, 0, List.of("a", "b", "c"));
        kafka.send(in, 1, List.of("x"));
        settings.put("source.in.start", "group:" + name + "-old");
        assertThat(failure(relay())).contains("has no offsets in the topic " + in);

        TestKafka.get(kafka.admin()
                .alterConsumerGroupOffsets(name + "-old", Map.of(new TopicPartition(in, 0), new OffsetAndMetadata(2)))
                .all());
        catchUp(relay());
        assertThat(output()).containsExactlyInAnyOrder("c", "x");
    }

    @Test
    void givenOffsetsMustNameEachPartitionAndBeThere() {
        addPartitions(in, 2);
        kafka.send(in, 0, List.of("a", "b"));
        kafka.send(in, 1, List.of("x", "y"));
        settings.put("source.in.start", "offsets:" + in + "-0");
        assertThat(failure(relay())).contains("Give each partition once");
        settings.put("source.in.start", "offsets:" + in + "-0=1");
        assertThat(failure(relay())).contains(in + "-0, " + in + "-1");
        settings.put("source.in.start", "offsets:" + in + "-0=1," + in + "-1=3");
        assertThat(failure(relay())).contains("offset 3 of " + in + "-1, which goes from 0 to 2");

        settings.put("source.in.start", "Offsets: " + in + "-0 = 1, " + in + "-1=2");
        catchUp(relay());
        assertThat(output()).containsExactly("b");
    }

    @Test
    void anIgnoredStartLogsTheConsentThatMovesTheSourceOnce() {
        kafka.send(in, "a");
        catchUp(relay());
        settings.put("source.in.start", "earliest");
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream err = System.err;
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            catchUp(relay());
        } finally {
            System.setErr(err);
        }
        assertThat(output()).containsExactly("a");

        assertThat(consent(log.toString(UTF_8))).isEqualTo("recovery.move");
        catchUp(relay());
        catchUp(relay());
        assertThat(output()).containsExactly("a", "a");
    }
}
