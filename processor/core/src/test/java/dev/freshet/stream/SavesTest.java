package dev.freshet.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.freshet.stream.internal.tools.CheckpointChanges;
import dev.freshet.stream.internal.tools.CheckpointTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class SavesTest {
    @TempDir
    Path directory;

    private Rig rig;
    private String save;

    @BeforeEach
    void saveAfterOneBatch() {
        rig = new Rig(directory.resolve("checkpoint"));
        save = directory.resolve("save").toString();
        rig.start(rig.counting()).batch("a", "b");
        rig.stop();
        assertThat(CheckpointChanges.save(rig.checkpoint.toString(), save, rig.config()))
                .contains("after batch 1");
        assertThat(rig.start(rig.counting()).batch("a")).containsExactly("a=2");
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void aRestoreRepeatsTheOutputSinceUnderNewIdsAndHappensOnce() {
        consent();
        assertThat(rig.start(rig.counting()).batch()).containsExactly("a=2");
        assertThat(rig.out.marker.batch()).isEqualTo(4);
        assertThat(rig.start(rig.counting()).batch("a")).containsExactly("a=3");
    }

    @Test
    void earlierDecisionsMustGoFirst() {
        rig.settings.putAll(Map.of("recovery.restore", save, "recovery.drop.state", "counts@1-00000000"));
        assertThatThrownBy(() -> rig.start(rig.counting())).hasMessageContaining("Leave out recovery.drop.state");
    }

    @Test
    void consentLapsesWhenTheJobHasGoneOn() {
        consent();
        String consent = rig.settings.remove("recovery.restore");
        rig.start(rig.counting()).batch("a");
        rig.settings.put("recovery.restore", consent);
        assertThatThrownBy(() -> rig.start(rig.counting())).hasMessageContaining("has got to batch 3");
    }

    @Test
    void aDamagedCheckpointIsRestored() throws IOException {
        rig.close();
        for (Path file : rig.files()) {
            if (Set.of("manifest", "data", "journal")
                    .contains(file.getParent().getFileName().toString())) {
                Files.writeString(file, "damaged");
            }
        }
        assertThatThrownBy(() -> rig.start(rig.counting())).hasMessageContaining("recovery.restore");
        consent();
        assertThat(rig.start(rig.counting()).batch()).containsExactly("a=2");
    }

    @Test
    void aLostCheckpointIsRestoredAndASecondLossAsksAgain() throws IOException {
        lose();
        rig.now += 5000;
        consent();
        assertThat(rig.start(rig.counting()).batch()).containsExactly("a=2");
        assertThat(rig.out.marker.batch()).isGreaterThan(5000);
        lose();
        assertThatThrownBy(() -> rig.start(rig.counting())).hasMessageContaining("The checkpoint is empty");
    }

    @Test
    void aDamagedSaveChangesNothing() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of(save))) {
            Files.writeString(
                    files.filter(file -> file.getParent().endsWith("data"))
                            .findFirst()
                            .orElseThrow(),
                    "damaged");
        }
        consent();
        assertThatThrownBy(() -> rig.start(rig.counting())).hasMessageContainingAll("damaged", save);
        rig.settings.remove("recovery.restore");
        assertThat(rig.start(rig.counting()).batch("a")).containsExactly("a=3");
    }

    @Test
    void aSaveOverwritesNothingAndCheckTriesIt() {
        assertThatThrownBy(() -> CheckpointChanges.save(rig.checkpoint.toString(), save, rig.config()))
                .hasMessageContaining("is not empty");
        rig.settings.put("recovery.restore", save);
        assertThat(CheckpointTools.check(StreamContext.definitionOf(rig.counting()), rig.config()))
                .contains("checks the save", "snapshot of batch 1 loads");
    }

    @Test
    void scheduledSavesKeepTheirPaceThroughRestartsAndOnlyTheLastStay() throws IOException {
        Path saves = directory.resolve("saves");
        rig.settings.putAll(Map.of("save.dir", saves.toString(), "save.interval", "1h", "save.keep", "2"));
        Files.createFile(Files.createDirectories(saves.resolve("Rig/notes")).resolve("mine"));
        for (int halfHour = 0; halfHour < 6; halfHour++, rig.now += 1_800_000) {
            rig.start(rig.counting()).driver.step();
        }
        try (Stream<Path> folders = Files.list(saves.resolve("Rig"))) {
            assertThat(folders.map(folder -> folder.getFileName().toString()))
                    .containsExactlyInAnyOrder("2023-11-14T23-13-20.000Z", "2023-11-15T00-13-20.000Z", "notes");
        }
    }

    @Test
    void aManifestThatLandedAfterItsSaveWasClearedAwayIsNoSave() throws IOException {
        Path saves = directory.resolve("saves");
        rig.settings.put("save.dir", saves.toString());
        rig.start(rig.counting()).driver.step();
        Path first = saves.resolve("Rig/2023-11-14T22-13-20.000Z");
        Files.delete(first.resolve("started"));
        rig.now += 1000;
        rig.start(rig.counting()).driver.step();
        assertThat(first).doesNotExist();
        assertThat(saves.resolve("Rig/2023-11-14T22-13-21.000Z/started")).exists();
    }

    @Test
    void aSaveThatFailsIsCountedAndTheJobGoesOn() throws IOException {
        rig.settings.put("save.dir", Files.createFile(directory.resolve("file")).toString());
        rig.start(rig.counting()).driver.step();
        assertThat(rig.driver
                        .metrics()
                        .registry()
                        .getSampleValue("freshet_save_failures_total", new String[] {"job_name"}, new String[] {"Rig"}))
                .isOne();
        assertThat(rig.batch("a")).containsExactly("a=3");
    }

    private void consent() {
        rig.settings.put("recovery.restore", save);
        rig.decide(catchThrowable(() -> rig.start(rig.counting())), 0);
    }

    private void lose() throws IOException {
        rig.close();
        for (Path file : rig.files()) {
            Files.delete(file);
        }
    }
}
