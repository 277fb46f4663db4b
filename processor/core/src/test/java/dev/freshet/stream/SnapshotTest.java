package dev.freshet.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.rdd.Pair;
import dev.freshet.stream.internal.tools.CheckpointTools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class SnapshotTest extends RigTest {
    @Test
    void aSnapshotWritesWhatChangedAndNotWhatIsHeld() throws IOException {
        rig.start(rig.counting())
                .batch(IntStream.range(0, 10_000).mapToObj(i -> "w" + i).toArray(String[]::new));
        rig.start(rig.counting());
        List<Path> before = rig.files();
        rig.batch("w1");
        rig.stop();
        assertThat(rig.files())
                .filteredOn(file -> !before.contains(file))
                .allMatch(file -> file.toFile().length() < 1000);
        assertThat(rig.start(rig.counting()).batch("w1", "w2")).containsExactlyInAnyOrder("w1=3", "w2=2");
    }

    @Test
    void largeDeltasBringASnapshotForward() {
        rig.settings.put("storage.memory", "100k");
        rig.start(rig.counting())
                .batch(IntStream.range(0, 10_000).mapToObj(i -> "w" + i).toArray(String[]::new));
        assertThat(rig.batch("w1")).containsExactly("w1=2");
        assertThat(CheckpointTools.show(rig.checkpoint.toString(), rig.config()))
                .containsPattern("snapshot +batch 1");
    }

    @Test
    void aFunctionThatChangesItsArgumentsCannotReachStoredState() {
        Job job = streams -> streams.read("in", rig.in)
                .mapToPair(word -> Pair.of("k", new ArrayList<>(List.of(word))))
                .runningReduce("lists", (a, b) -> {
                    a.addAll(b);
                    return a;
                })
                .map(pair -> {
                    String text = pair.value().toString();
                    pair.value().clear();
                    return text;
                })
                .write("out", rig.out);
        rig.start(job).batch("a");
        assertThat(rig.batch("b")).containsExactly("[a, b]");
        assertThat(rig.start(job).batch("c")).containsExactly("[a, b, c]");
    }
}
