package dev.freshet.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.stream.internal.tools.CheckpointTools;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What a job that runs for months must not pile up. */
class LeftoversTest extends RigTest {
    @Test
    void aConnectorThatFailsToCloseLeavesNoOtherOpen() {
        List<String> closed = new ArrayList<>();
        Runnable failing = () -> {
            closed.add("failing");
            throw new IllegalStateException("cannot close");
        };
        ListSource<String> otherSource = new ListSource<>();
        ListSink otherSink = new ListSink();
        rig.in.onClose = failing;
        rig.out.onClose = failing;
        otherSource.onClose = () -> closed.add("source");
        otherSink.onClose = () -> closed.add("sink");
        rig.start(streams -> {
            streams.read("a", rig.in).write("a", rig.out);
            streams.read("b", otherSource).write("b", otherSink);
        });

        rig.stop();
        assertThat(closed).containsExactlyInAnyOrder("failing", "failing", "source", "sink");
    }

    @Test
    void aForgottenPartitionLeavesTheCheckpoint() {
        rig.in.firstPositions = Map.of("0", "0", "old", "7");
        rig.start(rig.counting()).batch("a");
        assertThat(show()).contains("old at 7");

        rig.in.forgotten = Set.of("old");
        rig.start(rig.counting());
        assertThat(show()).contains("0 at 1").doesNotContain("old at");
    }

    private String show() {
        return CheckpointTools.show(rig.checkpoint.toString(), rig.config());
    }
}
