package dev.freshet.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.freshet.Config;
import dev.freshet.SettingsException;
import dev.freshet.UnavailableException;
import dev.freshet.connector.Marker;
import dev.freshet.stream.internal.tools.CheckpointTools;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;

final class RunningJobTest extends RigTest {
    @Test
    void aBacklogIsWorkedOffInBoundedBatches() {
        rig.settings.put("batch.max.records", "50");
        rig.in.add(Collections.nCopies(500, "a"));
        try (RunningJob job = RunningJob.startUntilCaughtUp(rig.counting(), rig.config())) {
            job.awaitTermination();
            assertThat(rig.out.drain())
                    .isEqualTo(IntStream.rangeClosed(1, 10)
                            .mapToObj(batch -> "a=" + 50 * batch)
                            .toList());
            assertThat(job.status().sources().get(0).records()).isEqualTo(500);
            assertThat(job.status().sinks().get(0).records()).isEqualTo(10);
        }
    }

    @Test
    void closingTakesASnapshotAndLeavesNoThread() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        RunningJob job = RunningJob.start(rig.counting(), rig.config());
        rig.in.add(List.of("a"));
        patiently().until(rig.out::drain, List.of("a=1")::equals);
        job.close();
        job.awaitTermination();
        assertThat(job.hasStoppedCleanly()).isTrue();
        assertThat(CheckpointTools.show(rig.checkpoint.toString(), rig.config()))
                .contains("0 later plans");
        patiently()
                .until(() -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().startsWith("freshet") && !before.contains(thread)));
    }

    @Test
    void aStuckBatchFailsTheHealthCheckAndIsAbandonedAtClose() {
        rig.settings.putAll(Map.of("health.stall.timeout", "50ms", "shutdown.timeout", "10ms"));
        CountDownLatch stuck = new CountDownLatch(1);
        rig.out.beforeCommit = marker -> {
            if (marker.batch() == 1) {
                stuck.countDown();
                new CountDownLatch(1).await();
            }
        };
        rig.in.add(List.of("a"));
        RunningJob job = RunningJob.start(rig.counting(), rig.config());
        patiently().until(() -> stuck.getCount() == 0 && !job.isHealthy());
        job.close();
        job.awaitTermination();
        rig.out.beforeCommit = marker -> {};
        assertThat(job.hasStoppedCleanly()).isFalse();
        assertThat(rig.start(rig.counting()).batch()).containsExactly("a=1");
    }

    @Test
    void aStopDuringAnOutageIsNotCalledClean() {
        RunningJob job = RunningJob.start(rig.counting(), rig.config());
        patiently().until(job::isReady);
        rig.out.away = true;
        rig.out.beforeCommit = RunningJobTest::beAway;
        rig.in.add(List.of("a"));
        patiently().until(() -> job.status().problem().equals("away"));

        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream err = System.err;
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            job.close();
            job.awaitTermination();
        } finally {
            System.setErr(err);
        }
        assertThat(job.hasStoppedCleanly()).isFalse();
        assertThat(log.toString(UTF_8)).contains("stopped without a snapshot");
    }

    @Test
    void anOutageIsWaitedOutInGoodHealth() {
        try (RunningJob job = RunningJob.start(rig.counting(), rig.config())) {
            patiently().until(job::isReady);
            rig.out.beforeCommit = RunningJobTest::beAway;
            rig.in.add(List.of("a"));
            patiently().until(() -> job.status().problem().equals("away"));
            assertThat(job.isHealthy()).isTrue();
            rig.out.beforeCommit = marker -> {};
            patiently().until(rig.out::drain, List.of("a=1")::equals);
        }
    }

    @Test
    void anOutageAtTheVeryFirstStartStopsTheJob() {
        rig.out.beforeCommit = RunningJobTest::beAway;
        try (RunningJob job = RunningJob.start(rig.counting(), rig.config())) {
            assertThatThrownBy(job::awaitTermination).hasMessage("away");
            assertThat(job.isHealthy()).isFalse();
        }
    }

    private static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(1));
    }

    private static void beAway(Marker marker) {
        throw new UnavailableException("away", null);
    }

    @Test
    void allWrongSettingsAreNamedAtOnce() {
        assertThatThrownBy(() -> RunningJob.start(
                        rig.counting(),
                        Config.of(Map.of("batch.intervall", "1s", "parallelism", "0", "job.name", "a b"))))
                .isInstanceOf(SettingsException.class)
                .hasMessageContainingAll(
                        "checkpoint.dir is missing",
                        "Did you mean batch.interval?",
                        "parallelism is 0",
                        "job.name is 'a b'");
        rig.settings.put("source.inn.start", "latest");
        assertThatThrownBy(() -> RunningJob.start(rig.counting(), rig.config()))
                .isInstanceOf(SettingsException.class)
                .hasMessageContainingAll("source.inn.start", "source.in.");
    }
}
