package dev.freshet.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.rdd.Pair;
import dev.freshet.state.StateSpec;
import dev.freshet.state.Windows;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The batches that a running job starts by itself, with no input. */
class DueTest {
    private static final Duration SECOND = Duration.ofSeconds(1);

    private Rig rig;

    @BeforeEach
    void createRig(@TempDir Path checkpoint) {
        rig = new Rig(checkpoint);
    }

    @AfterEach
    void closeRig() {
        rig.close();
    }

    @Test
    void aCountIsDueInEveryInterval() {
        rig.start(streams -> rig.words(streams).count().write("out", rig.out));
        assertThat(runFor(450)).containsExactly("0", "0", "0", "0", "0");
    }

    @Test
    void aWindowGetsABatchAtEachSlideUntilItIsEmpty() {
        long start = rig.now;
        List<Long> times = new ArrayList<>();
        rig.start(streams -> rig.words(streams)
                .reduceByKeyAndWindow("recent", Long::sum, SECOND.multipliedBy(2), SECOND)
                .transformToPair((rdd, time) -> {
                    times.add(time.toEpochMilli() - start);
                    return rdd;
                })
                .values()
                .write("out", rig.out));
        runFor(950);
        rig.in.add(List.of("a"));
        assertThat(runFor(60_000)).containsExactly("1", "1");
        assertThat(times).containsExactly(1000L, 2000L, 3000L);
    }

    @Test
    void aTimeoutGetsABatchAtItsTime() {
        long start = rig.now;
        rig.start(streams -> rig.words(streams)
                .mapWithState(
                        "seen",
                        StateSpec.batchTime(Long.class).timeout(Duration.ofMillis(2345)),
                        (word, one, state) -> {
                            state.update(1L);
                            return state.now() - start;
                        })
                .write("out", rig.out));
        rig.in.add(List.of("a"));
        assertThat(runFor(60_000)).containsExactly("0", "2345");
    }

    @Test
    void aWatermarkThatHasMovedGetsABatch() {
        rig.start(tens()).batch("1", "12");
        assertThat(runFor(200)).containsExactly("0");
    }

    @Test
    void theEndOfInputRunsTheBatchThatTheLastWatermarkMakesDue() {
        assertThat(rig.start(tens()).batch("1", "12", "25")).isEmpty();
        assertThat(rig.driver.stop(true)).isTrue();
        assertThat(rig.out.drain()).containsExactlyInAnyOrder("0", "10");
    }

    @Test
    void aWatermarkThatFollowsTheClockGetsABatchOnlyToCloseAWindow() {
        rig.settings.put("watermark.follow.clock", "true");
        String time = Long.toString(rig.now);
        rig.start(tens()).batch(time);
        assertThat(runFor(120_000)).containsExactly(time);
        assertThat(rig.driver.status().batch()).isEqualTo(2L);
    }

    /** Emits the start of each window of ten milliseconds. */
    private Job tens() {
        return streams -> streams.read("in", rig.in)
                .map(Long::valueOf)
                .withWatermark(time -> time, Duration.ZERO)
                .mapToPair(time -> Pair.of("all", time))
                .windowedAggregate(
                        "tens",
                        time -> time,
                        Windows.tumbling(Duration.ofMillis(10)),
                        () -> 0,
                        (count, time) -> count + 1,
                        Integer::sum)
                .map(window -> window.key().start())
                .write("out", rig.out);
    }

    /** Moves the clock as the driver asks. */
    private List<String> runFor(long millis) {
        long end = rig.now + millis;
        while (rig.now < end) {
            rig.now = Math.min(end, rig.now + rig.driver.step());
        }
        return rig.out.drain();
    }
}
