package dev.freshet.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Config;
import dev.freshet.fixtures.TestKafka;
import dev.freshet.stream.Job;
import dev.freshet.stream.RunningJob;
import dev.freshet.stream.internal.tools.CheckpointTools;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Input that Kafka no longer has stops the job, and one decision excuses one loss. */
class LossTest extends JobRig {
    @Test
    void offsetsLostInSeveralPartitionsNeedOneDecisionWhichExcusesNoLaterLoss() {
        addPartitions(in, 2);
        catchUp(relay());
        kafka.send(in, 0, List.of("lost", "lost", "a"));
        kafka.send(in, 1, List.of("lost"));
        deleteRecords(in, 0, 2);
        deleteRecords(in, 1, 1);
        String message = failure(relay());
        assertThat(message).contains(in + "-0: offsets 0 to 1", in + "-1: offsets 0 to 0");
        assertThat(output()).isEmpty();

        assertThat(consent(message)).isEqualTo("recovery.skip.lost");
        assertThat(skipped(catchUp(relay()), "lost")).isEqualTo(3);
        assertThat(output()).containsExactly("a");

        kafka.send(in, 1, List.of("lost", "b"));
        deleteRecords(in, 1, 2);
        assertThat(failure(relay())).contains(in + "-1: offsets 1 to 1");
    }

    @Test
    void aDecisionSurvivesRetentionMovingOnBeforeTheRead() {
        catchUp(relay());
        kafka.send(in, "lost", "crash", "a");
        deleteRecords(in, 0, 1);
        consent(failure(relay()));
        crashing = true;
        assertThat(failure(relay())).contains("crashing");

        deleteRecords(in, 0, 2);
        catchUp(relay());
        assertThat(output()).containsExactly("a");
    }

    @Test
    void aTopicMadeAgainIsNotTakenForTheOldOne() {
        kafka.send(in, "a");
        catchUp(relay());
        recreate(in, "b", "c");
        String message = failure(relay());
        assertThat(message).contains(in + "-0: the topic was deleted and made again");

        consent(message);
        catchUp(relay());
        assertThat(output()).containsExactly("a", "b", "c");
    }

    @Test
    void aTopicThatWasMovedWithItsOffsetsCanBeReadOnFromThem() {
        kafka.send(in, "a");
        catchUp(relay());
        recreate(in, "a", "b");

        String message = failure(relay());

        assertThat(consent(message.substring(message.indexOf("recovery.skip.lost") + 1)))
                .isEqualTo("recovery.keep.offsets");
        catchUp(relay());
        assertThat(output()).containsExactly("a", "b");
    }

    @Test
    void aJournalWhoseInputIsGoneNeedsOneDecision() {
        settings.put("checkpoint.journal", "input");
        Job job = counts(in, out);
        RunningJob running = start(job);
        for (int count = 1; count <= 3; count++) {
            kafka.send(in, "a");
            output(count);
        }
        crash(running);
        deleteRecords(in, 0, 2);
        String message = failure(job);
        assertThat(message).contains("must read offsets 0 to 0 of " + in + "-0 again");

        assertThat(consent(message)).isEqualTo("recovery.replay.remaining");
        kafka.send(in, "a");
        assertThat(skipped(catchUp(job), "lost")).isEqualTo(2);
        assertThat(TestKafka.lastValues(kafka.read(out))).containsEntry("a", "2");
    }

    @Test
    void compactionLeavesGapsThatAreNormalUnlessTheJournalNamesThem() {
        settings.put("checkpoint.journal", "input");
        in = kafka.createTopic(
                TestKafka.unique("compacted"),
                1,
                Map.of("cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0"));
        Job job = counts(in, out);
        RunningJob running = start(job);
        kafka.send(List.of(record(in, "stays", "first"), record(in, "key", "old")));
        output(2);
        crash(running);
        eventually(() -> {
            kafka.send(List.of(record(in, "key", "new")));
            assertThat(TestKafka.values(kafka.read(in))).doesNotContain("old");
        });
        assertThat(failure(job)).contains("as after compaction", "recovery.replay.remaining=");

        settings.put("job.name", TestKafka.unique("fresh"));
        settings.put("checkpoint.dir", directory.resolve("fresh").toString());
        out = kafka.topic("out", 1);
        catchUp(relay());
        assertThat(output()).startsWith("first", "crash", "new");
    }

    @Test
    void recordsDeletedFromAPartitionThatWasAddedMeanwhileAreALoss() {
        catchUp(relay());
        addPartitions(in, 2);
        kafka.send(in, 1, List.of("lost", "a"));
        deleteRecords(in, 1, 1);
        String message = failure(relay());
        assertThat(message).contains(in + "-1: offsets 0 to 0");

        consent(message);
        assertThat(skipped(catchUp(relay()), "lost")).isEqualTo(1);
        assertThat(output()).containsExactly("a");
    }

    @Test
    void aPatternForgetsADeletedTopicAndReadsItsSuccessorWhole() {
        String day = in + "-monday";
        Job job = relay(KafkaSource.pattern(in + ".*"), out);
        kafka.createTopic(day, 1, Map.of());
        kafka.send(day, 0, List.of("a"));
        catchUp(job);
        assertThat(positions()).contains(day);

        deleteTopic(day);
        consent(failure(job));
        catchUp(job);
        assertThat(positions()).contains(in + "-0").doesNotContain(day);

        settings.put("source.in.start", "latest");
        kafka.createTopic(day, 1, Map.of());
        kafka.send(day, 0, List.of("b"));
        catchUp(job);
        assertThat(output()).containsExactly("a", "b");
    }

    private String positions() {
        return CheckpointTools.show(settings.get("checkpoint.dir"), Config.of(Map.of()));
    }
}
