package dev.freshet.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Config;
import dev.freshet.stream.StreamContext;
import dev.freshet.stream.internal.tools.CheckpointTools;
import dev.freshet.testkit.JobTester;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checkpoints of format 1 whose keys were hashed otherwise, and whose values were stored by their fields alone. */
class FormerKeysTest {
    private static final List<String> WORDS =
            IntStream.range(0, 20).mapToObj(i -> "w" + i).toList();

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"heap, 3", "rocksdb, 3", "rocksdb, 2"})
    void everyKeyIsFoundAgainAndEveryValueIsWhatItWas(String store, String parallelism) throws IOException {
        Config config = copy("checkpoint-1-keys", store, parallelism);
        assertThat(CheckpointTools.check(StreamContext.definitionOf(new FormerKeysJob()), config))
                .contains("would recover");
        try (JobTester job = JobTester.start(FormerKeysJob::new, config)) {
            for (long count = 2; count <= 5; count++) {
                job.send("in", WORDS).runBatch();
                assertThat(job.drain("messages")).hasSize(20).containsOnly(count);
                assertThat(job.drain("records")).hasSize(20).containsOnly(count);
                assertThat(job.drain("values")).hasSize(20).containsOnly(true);
                if (count % 2 == 0) {
                    job.crashAndRecover();
                } else {
                    job.restart();
                }
            }
        }
    }

    @Test
    void aKeyThatWasLostAndStoredAgainStopsTheStart() throws IOException {
        Config config = copy("checkpoint-1-split", "heap", "3");
        assertThatThrownBy(() -> JobTester.start(FormerKeysJob::new, config))
                .hasMessageContainingAll("'messages'", "StringValue", "stored it twice");
    }

    @ParameterizedTest
    @ValueSource(strings = {"heap", "rocksdb"})
    void operatorsThatKeptOneValueForAKeyGoOnAsIfTheyHadAlwaysHadMaps(String store) throws IOException {
        String former = copy("checkpoint-1-values", store, "2").getString("checkpoint.dir");
        String fresh = directory.resolve("fresh").toString();
        FormerValuesJob.main(new String[] {fresh});
        Instant later = FormerValuesJob.START.plusSeconds(20);
        Set<String> withOutput = new HashSet<>();
        try (JobTester migrated = FormerValuesJob.start(former, store, later);
                JobTester expected = FormerValuesJob.start(fresh, "heap", later)) {
            // The first goes back in event time, and so meets what the checkpoint holds.
            for (int batch : List.of(18, 20, 21, 22, 60, 61)) {
                FormerValuesJob.runBatch(migrated, batch);
                FormerValuesJob.runBatch(expected, batch);
                for (String sink : FormerValuesJob.SINKS) {
                    List<Object> output = migrated.drain(sink);
                    assertThat(output)
                            .as("%s in batch %d", sink, batch)
                            .containsExactlyInAnyOrderElementsOf(expected.drain(sink));
                    output.forEach(some -> withOutput.add(sink));
                }
                if (batch == 20) {
                    migrated.crashAndRecover();
                }
            }
        }
        assertThat(withOutput).containsAll(FormerValuesJob.SINKS);
    }

    private Config copy(String fixture, String store, String parallelism) throws IOException {
        Path from = Path.of("src/test/resources", fixture);
        Path to = directory.resolve("checkpoint");
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        }
        return Config.of(Map.of("checkpoint.dir", to.toString(), "state.store", store, "parallelism", parallelism));
    }
}
