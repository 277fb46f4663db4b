package dev.freshet.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.freshet.FreshetException;
import dev.freshet.connector.Marker;
import dev.freshet.rdd.Pair;
import dev.freshet.state.StateSpec;
import dev.freshet.stream.internal.tools.CheckpointTools;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class CheckpointToolsTest extends RigTest {
    @BeforeEach
    void runAJob() {
        rig.start(rig.counting()).batch("a", "a");
        rig.start(rig.counting()).batch("b");
    }

    @Test
    void checkReplaysBesideALiveJobAndChangesNothing() throws IOException {
        List<Path> files = rig.files();
        assertThat(CheckpointTools.check(
                        StreamContext.definitionOf(streams -> rig.words(streams)
                                .runningReduce("counts", Long::sum)
                                .write("renamed", rig.out)),
                        rig.config()))
                .contains(
                        "source 'in' is kept",
                        "state 'counts' is kept",
                        "sink 'renamed' is new",
                        "sink 'out' is unclaimed",
                        "1 later plans replay");
        assertThat(rig.files()).isEqualTo(files);
        assertThat(rig.batch("b")).containsExactly("b=2");
    }

    @Test
    void checkFailsWhereARunWould() {
        assertThatThrownBy(() -> CheckpointTools.check(
                        StreamContext.definitionOf(streams -> rig.words(streams).write("out", rig.out)), rig.config()))
                .hasMessageContainingAll("state 'counts' is unclaimed", "recovery.drop.state=counts@1");
        assertThatThrownBy(() -> CheckpointTools.check(
                        StreamContext.definitionOf(streams -> rig.words(streams)
                                .filter(word -> Integer.parseInt(word.key()) > 0)
                                .runningReduce("counts", Long::sum)
                                .write("out", rig.out)),
                        rig.config()))
                .hasRootCauseInstanceOf(NumberFormatException.class);
    }

    @Test
    void showAndDumpTellWhatIsStored() {
        assertThat(CheckpointTools.show(rig.checkpoint.toString(), rig.config()))
                .contains("counts: runningReduce, 1 keys", "0 at 3", "1 later plans");
        List<Map<String, Object>> rows = new ArrayList<>();
        CheckpointTools.dump(rig.checkpoint.toString(), rig.config(), null, key -> true, rows::add);
        assertThat(rows)
                .containsExactlyInAnyOrder(
                        Map.of("state", "counts", "key", "a", "value", 2L),
                        Map.of("state", "counts", "key", "b", "value", 1L));
    }

    @Test
    void verifyNamesADamagedFile() throws IOException {
        assertThat(CheckpointTools.verify(rig.checkpoint.toString(), rig.config()))
                .contains("1 data files");
        Path data = rig.files().stream()
                .filter(file -> file.getParent().endsWith("data"))
                .findFirst()
                .orElseThrow();
        Files.writeString(data, "something else");
        assertThatThrownBy(() -> CheckpointTools.verify(rig.checkpoint.toString(), rig.config()))
                .isInstanceOf(FreshetException.class)
                .hasMessageContaining(data.toString());
    }

    @Test
    void aDirectoryWithNoCheckpointIsSaidToHaveNone() {
        Path absent = directory.resolve("absent");
        assertThatThrownBy(() -> CheckpointTools.show(absent.toString(), rig.config()))
                .hasMessageContaining("no checkpoint in " + absent);
        rig.settings.put("checkpoint.dir", absent.toString());
        assertThatThrownBy(() -> CheckpointTools.check(StreamContext.definitionOf(rig.counting()), rig.config()))
                .hasMessageContaining("no checkpoint in " + absent);
        assertThat(absent).doesNotExist();
    }

    @Test
    void checkSaysWhatItCouldNotCheck() {
        assertThat(check(rig.counting(), true))
                .contains(
                        "Not checked: the marker of sink 'out'",
                        "Not checked: input that no batch has read yet",
                        "Batch 2 is in doubt. If sink 'out' has it");
        rig.out.showsMarker = true;
        assertThat(check(rig.counting(), true)).doesNotContain("the marker of sink", "in doubt");
    }

    @Test
    void checkFailsOnAnOldCopyAndOnALostMarker() {
        rig.out.showsMarker = true;
        rig.out.marker = Marker.of(rig.out.marker.checkpoint(), 3);
        assertThatThrownBy(() -> check(rig.counting(), false))
                .hasMessageContainingAll("would not recover", "older copy");
        rig.out.marker = null;
        Throwable refusal = catchThrowable(() -> check(rig.counting(), false));
        assertThat(refusal).hasMessageContainingAll("would not recover", "recovery.resend=out@2");

        rig.decide(refusal, 1);
        assertThat(check(rig.counting(), false)).contains("would recover");
        assertThat(rig.start(rig.counting()).batch("b")).containsExactly("b=2");
    }

    @Test
    void checkNeedsNoInputOfABatchThatIsDecidedButStillSeesAnotherKeyClass() {
        rig.out.showsMarker = true;
        Job byLength = streams -> rig.words(streams)
                .mapToPair(word -> Pair.of(word.key().length(), 1L))
                .runningReduce("counts", Long::sum)
                .write("out", rig.out);
        assertThatThrownBy(() -> check(byLength, false)).hasMessageContaining("recovery.drop.state=");
        rig.in.deleteAll();
        assertThat(check(rig.counting(), true))
                .contains("Not checked: the code on the input of batch 2", "would recover");
    }

    @Test
    void aStrictCheckFailsOnALostFieldUntilThatIsRenamed() {
        storeARide();
        Job respelled = keeping(new Respelled(1));
        takeTheOfferedRename(respelled);
        assertThat(check(respelled, false)).containsPattern("Loss: .*Respelled.meters");
        assertThatThrownBy(() -> check(respelled, true)).hasMessageContaining("Respelled.meters");

        rig.settings.put("state.rename." + Respelled.class.getName() + ".meters", "metres");
        assertThat(check(respelled, true)).contains("would recover");
    }

    @Test
    void aStrictCheckFailsOnStateThatIsDroppedByConsent() {
        Job stateless = streams -> rig.words(streams).write("out", rig.out);
        rig.decide(catchThrowable(() -> check(stateless, false)), 0);
        assertThat(check(stateless, false)).contains("would recover");
        assertThatThrownBy(() -> check(stateless, true)).hasMessageContaining("the state 'counts' is dropped");
    }

    private String check(Job job, boolean strict) {
        return CheckpointTools.check(StreamContext.definitionOf(job), rig.config(), strict);
    }

    record Ride(long meters) {}

    record Respelled(long metres) {}

    record Narrowed(int meters) {}

    @Test
    void dumpGivesAStateFunctionsOwnValue() {
        storeARide();
        List<Map<String, Object>> rows = new ArrayList<>();
        CheckpointTools.dump(rig.checkpoint.toString(), rig.config(), "rides", key -> true, rows::add);
        assertThat(rows).contains(Map.of("state", "rides", "key", "c", "value", Map.of("meters", 7L)));
    }

    @Test
    void theSettingThatCheckOffersForARenamedClassWorksAndALostFieldIsNamed() {
        storeARide();
        takeTheOfferedRename(keeping(new Respelled(1)));
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream err = System.err;
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            assertThat(CheckpointTools.check(StreamContext.definitionOf(keeping(new Respelled(1))), rig.config()))
                    .contains("would recover");
        } finally {
            System.setErr(err);
        }
        assertThat(log.toString(UTF_8)).containsOnlyOnce("Respelled no longer has the field 'meters'");
    }

    @Test
    void aRefusalNamesTheJobsOwnField() {
        storeARide();
        takeTheOfferedRename(keeping(new Narrowed(1)));
        assertThatThrownBy(
                        () -> CheckpointTools.check(StreamContext.definitionOf(keeping(new Narrowed(1))), rig.config()))
                .hasMessageContaining("field 'meters' of " + Narrowed.class.getName())
                .hasMessageNotContaining("is kept");
    }

    private void storeARide() {
        rig.start(keeping(new Ride(7))).batch("c");
        rig.start(keeping(new Ride(7)));
    }

    private void takeTheOfferedRename(Job job) {
        Matcher offer = Pattern.compile("(state\\.rename\\.[\\w.]+)=([\\w.]+)\n")
                .matcher(catchThrowable(() -> CheckpointTools.check(StreamContext.definitionOf(job), rig.config()))
                        .getMessage());
        assertThat(offer.find()).isTrue();
        rig.settings.put(offer.group(1), offer.group(2));
    }

    private <S> Job keeping(S value) {
        @SuppressWarnings("unchecked")
        StateSpec<S> spec = StateSpec.batchTime((Class<S>) value.getClass());
        return streams -> rig.words(streams)
                .runningReduce("counts", Long::sum)
                .mapWithState("rides", spec, (word, count, state) -> {
                    state.update(value);
                    return Pair.of(word, 1L);
                })
                .write("out", rig.out);
    }
}
