package dev.freshet.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.rdd.Pair;
import dev.freshet.state.MapSpec;
import dev.freshet.state.StateSpec;
import dev.freshet.state.Windows;
import dev.freshet.stream.internal.tools.CheckpointChanges;
import dev.freshet.stream.internal.tools.CheckpointTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ErasureTest {
    record Note(String text) {}

    private static final MapSpec<String, Note> NOTES = MapSpec.of("notes", String.class, Note.class);

    private Rig rig;
    /** Takes "USER NOTE", and a user alone for a removal. */
    private Job notes;

    @BeforeEach
    void keepNotesInSeveralFiles(@TempDir Path directory) {
        rig = new Rig(directory);
        notes = streams -> streams.read("in", rig.in)
                .mapToPair(line -> Pair.of(line.split(" ", -1)[0], line))
                .mapWithState("users", StateSpec.batchTime(Long.class).with(NOTES), (user, line, state) -> {
                    if (line.orElseThrow().equals(user)) {
                        state.remove();
                        return user + " left";
                    }
                    state.map(NOTES).put(line.get(), new Note(line.get()));
                    state.update(state.exists() ? state.get() + 1 : 1);
                    return user + " " + state.get();
                })
                .write("out", rig.out);
        rig.start(notes)
                .batch(IntStream.range(0, 200)
                        .mapToObj(i -> (i < 40 ? "alice" : "user" + i) + " note" + i)
                        .toArray(String[]::new));
        rig.start(notes).batch("alice last", "bobby secret");
        rig.stop();
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void aKeyLeavesEveryFileAndTheOthersStay() throws IOException {
        assertThat(allBytes()).contains("alice");
        assertThat(erase("alice")).contains("Erased");
        assertThat(allBytes()).doesNotContain("alice").contains("bobby");
        assertThat(CheckpointTools.show(rig.checkpoint.toString(), rig.config()))
                .contains("161 keys");
        assertThat(erase("alice")).contains("No file");
        assertThat(rig.start(notes).batch("alice again", "user99 again"))
                .containsExactlyInAnyOrder("alice 1", "user99 2");
    }

    @Test
    void aKeysWindowsGoWithIt() throws IOException {
        rig.settings.put("checkpoint.dir", rig.checkpoint.resolve("windows").toString());
        rig.start(streams -> rig.words(streams)
                        .withWatermark(word -> 1000L, Duration.ofDays(1))
                        .windowedAggregate(
                                "hours",
                                one -> 1000L,
                                Windows.tumbling(Duration.ofHours(1)),
                                () -> 0L,
                                Long::sum,
                                Long::sum)
                        .write("out", rig.out))
                .batch("carol", "david");
        rig.stop();
        CheckpointChanges.erase(rig.settings.get("checkpoint.dir"), rig.config(), "hours", "carol"::equals);
        assertThat(allBytes()).doesNotContain("carol").contains("david");
    }

    @Test
    void aJournalIsRefusedUntilTheJobHasStartedOnce() throws IOException {
        rig.start(notes).batch("alice more");
        rig.close();
        assertThatThrownBy(() -> erase("alice")).hasMessageContaining("start it once");
        rig.start(notes).close();
        erase("alice");
        assertThat(allBytes()).doesNotContain("alice");
    }

    @Test
    void aRemovedValueLeavesAnIdleJobsFilesWithinThePurgeInterval() throws IOException {
        rig.settings.put("checkpoint.purge.interval", "1h");
        rig.start(notes).batch("user99");
        for (int minute = 1; minute <= 61; minute++) {
            rig.now += 60_000;
            rig.driver.step();
            rig.driver.step();
            if (minute == 30) {
                assertThat(allBytes()).contains("note99");
            }
        }
        assertThat(allBytes()).doesNotContain("user99").contains("note98");

        List<Path> purged = rig.files();
        rig.now += Duration.ofDays(9).toMillis();
        rig.driver.step();
        assertThat(rig.files()).isEqualTo(purged);
        assertThat(rig.batch("user98 again")).containsExactly("user98 2");
    }

    private String erase(String user) {
        return CheckpointChanges.erase(rig.checkpoint.toString(), rig.config(), "users", user::equals);
    }

    private String allBytes() throws IOException {
        StringBuilder text = new StringBuilder();
        for (Path file : rig.files()) {
            for (byte stored : Files.readAllBytes(file)) {
                text.append((char) (stored & 0x7f)); // The high bit marks the end of a short string.
            }
        }
        return text.toString();
    }
}
