package dev.freshet.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.freshet.UnavailableException;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.RddInfo;
import dev.freshet.rdd.StorageLevel;
import dev.freshet.stream.internal.monitor.Health;
import dev.freshet.stream.internal.monitor.JobStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a job says of itself, under a known load and a manual clock. */
final class HealthTest extends RigTest {
    /** Sends so many records every 100 ms, and returns the status after each second. */
    private List<JobStatus> run(int seconds, int records) {
        List<JobStatus> seen = new ArrayList<>();
        for (int tenth = 1; tenth <= 10 * seconds; tenth++) {
            rig.pass(100);
            rig.in.add(Collections.nCopies(records, "a"));
            rig.driver.step();
            if (tenth % 10 == 0) {
                seen.add(status());
            }
        }
        return seen;
    }

    private JobStatus status() {
        return rig.driver.status();
    }

    private double metric(String name, String... label) {
        return Collections.list(rig.driver.metrics().registry().metricFamilySamples()).stream()
                .flatMap(family -> family.samples.stream())
                .filter(sample -> sample.name.equals(name) && sample.labelValues.containsAll(List.of(label)))
                .findFirst()
                .orElseThrow()
                .value;
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 5000, 120_000})
    void aSteadyLoadHasASteadyRateAtAnyInterval(int interval) {
        rig.settings.put("batch.interval", interval + "ms");
        rig.start(rig.counting());
        assertThat(status().pace().rate()).isNull();
        int seconds = Math.max(12, 3 * interval / 1000);
        run(seconds, 1);
        assertThat(run(seconds, 1)).allSatisfy(status -> {
            assertThat(status.pace().rate()).isCloseTo(10, within(0.5));
            assertThat(status.health()).isEqualTo(Health.RUNNING);
            assertThat(status.pace().catchUpMillis()).isZero();
        });
        assertThat(metric("freshet_records_per_second"))
                .isEqualTo(status().pace().rate());
        run(seconds, 0);
        assertThat(status().pace().rate()).isZero();
    }

    @Test
    void aBacklogHasATimeToCatchUpThatCountsNewInput() {
        rig.settings.put("batch.max.records", "10");
        rig.start(rig.counting());
        rig.in.add(Collections.nCopies(2000, "a"));
        run(10, 5);
        assertThat(status().pace().lag()).isEqualTo(1500);
        assertThat(status().pace().rate()).isCloseTo(100, within(2.0));
        assertThat(metric("freshet_catch_up_seconds")).isCloseTo(30, within(1.0));
        run(35, 11);
        assertThat(status().pace().catchUpMillis()).isInfinite();
    }

    @Test
    void inputThatWaitsLongPutsAJobBehindThoughNoBatchLeavesAnyUnread() {
        rig.start(rig.counting());
        rig.in.unfetched = 50_000;
        assertThat(run(8, 1))
                .allSatisfy(status -> assertThat(status.pace().catchUpMillis()).isZero());
        run(5, 1);
        assertThat(status().pace().catchUpMillis()).isInfinite();
    }

    @Test
    void aShortOutageOfASinkIsOverAtOnceWhateverTheInterval() {
        rig.settings.put("batch.interval", "2m");
        rig.start(rig.counting());
        rig.out.beforeCommit = marker -> {
            throw new UnavailableException("away", null);
        };
        rig.in.add(List.of("a"));
        rig.driver.step();
        assertThat(status().health()).isEqualTo(Health.WAITING);
        rig.out.beforeCommit = marker -> {};
        run(1, 1);
        assertThat(status().health()).isEqualTo(Health.RUNNING);
    }

    @Test
    void aJobIsInTroubleUntilItCommitsAgain() {
        AtomicBoolean away = new AtomicBoolean(true);
        rig.start(streams -> streams.read("in", rig.in)
                .map(word -> {
                    if (away.get()) {
                        throw new UnavailableException("The registry is away.", null);
                    }
                    return word;
                })
                .write("out", rig.out));
        Set<JobStatus.Phase> phases = new HashSet<>();
        for (int step = 0; step < 10; step++) {
            rig.in.add(List.of("a"));
            rig.pass(5000);
            rig.driver.step();
            phases.add(status().phase());
            assertThat(status().problem()).contains("The registry is away.");
            assertThat(metric("freshet_health", "waiting")).isOne();
            assertThat(metric("freshet_ready")).isZero();
        }
        assertThat(phases).containsOnly(JobStatus.Phase.WAITING, JobStatus.Phase.RUNNING);
        away.set(false);
        run(1, 0);
        assertThat(status().health()).isEqualTo(Health.RUNNING);
        assertThat(status().problem()).isEmpty();
    }

    @Test
    void anIdleJobIsWellAgainAfterAnOutage() {
        rig.start(rig.counting());
        rig.in.failure = new UnavailableException("away", null);
        rig.driver.step();
        assertThat(status().health()).isEqualTo(Health.WAITING);
        assertThat(metric("freshet_lag_records")).isNaN();
        rig.in.failure = null;
        run(1, 0);
        assertThat(status().health()).isEqualTo(Health.RUNNING);
    }

    @Test
    void aBatchThatHangsIsSlowAndThenStalled() {
        List<Health> seen = new ArrayList<>();
        rig.start(rig.counting());
        rig.out.beforeCommit = marker -> {
            for (int seconds : List.of(20, 20, 600)) {
                rig.now += 1000L * seconds;
                seen.add(status().health());
            }
        };
        rig.in.add(List.of("a"));
        rig.driver.step();
        assertThat(seen).startsWith(Health.RUNNING, Health.SLOW, Health.STALLED);
        assertThat(status().health()).isEqualTo(Health.RUNNING);
    }

    @Test
    void aProcessThatStartsInAnOutageKnowsNoFigures() {
        rig.start(rig.counting()).batch("a", "b");
        rig.out.away = true;
        rig.start(rig.counting());
        assertThat(status().health()).isEqualTo(Health.WAITING);
        assertThat(status().batch()).isNull();
        assertThat(status().pace()).hasAllNullFieldsOrProperties();
        assertThat(metric("freshet_state_keys")).isNaN();
        rig.out.away = false;
        run(1, 0);
        assertThat(status().states().get(0).keys()).isEqualTo(2);
    }

    @Test
    void whatIsCachedIsShownAsItIsNow() {
        rig.start(streams -> {
            Rdd<String> onDisk = streams.context().parallelize(List.of("x"), 1).persist(StorageLevel.DISK_ONLY);
            DStream<String> shared = streams.read("in", rig.in).transform(words -> words.union(onDisk));
            shared.write("out", rig.out);
            shared.foreachRdd((words, batch) -> {});
        });
        rig.batch("a", "b");
        assertThat(status().lineage())
                .filteredOn(RddInfo::isCached)
                .singleElement()
                .returns(0L, RddInfo::memSize);
        assertThat(metric("freshet_cached_bytes")).isZero();
        assertThat(metric("freshet_cached_disk_bytes")).isPositive();
    }

    @Test
    void aSourceThatIsUnitedWithAnotherHasTheirWatermark() {
        ListSource<String> other = new ListSource<>();
        rig.start(streams -> streams.read("in", rig.in)
                .union(streams.read("other", other))
                .withWatermark(Long::parseLong, Duration.ZERO)
                .write("out", rig.out));
        other.add(List.of("7000"));
        rig.batch("9000");
        rig.batch();
        assertThat(status().sources()).extracting(JobStatus.Source::watermark).containsExactly(7000L, 7000L);
        assertThat(metric("freshet_watermark_timestamp_seconds", "other")).isEqualTo(7);
    }

    @Test
    void eachOperatorHasItsRecordsAndItsShareOfTheTime() {
        rig.start(streams -> streams.read("in", rig.in)
                .flatMap(line -> List.of(line.split(" ", -1)).iterator())
                .filter(word -> !word.equals("the"))
                .mapToPair(word -> Pair.of(word, 1L))
                .runningReduce("counts", Long::sum)
                .write("out", rig.out));
        for (int lines : List.of(3, 5000)) {
            rig.pass(60_000);
            rig.batch(Collections.nCopies(lines, "the a b a").toArray(String[]::new));
            JobStatus.Profile profile = status().profile();
            assertThat(profile.operators())
                    .extracting(JobStatus.Operator::recordsIn)
                    .containsExactly(0L, 1L * lines, 4L * lines, 3L * lines, 3L * lines, 2L);
            assertThat(profile.operators())
                    .extracting(JobStatus.Operator::name)
                    .containsExactly("in", "", "", "", "counts", "out");
            assertThat(profile.operators().get(4).parents()).containsExactly(3);
            assertThat(Stream.of(JobStatus.Work.values())
                            .mapToDouble(profile::shareOf)
                            .sum())
                    .isCloseTo(1, within(1e-6));
        }
    }

    @Test
    void theLongestChainRunsAndALongerOneIsRefused() {
        IntFunction<Job> chainOf = length -> streams -> {
            DStream<String> words = streams.read("in", rig.in);
            for (int i = 1; i < length; i++) {
                words = words.map(String::strip);
            }
            words.write("out", rig.out);
        };
        rig.in.add(List.of("a"));
        try (RunningJob job = RunningJob.startUntilCaughtUp(chainOf.apply(2000), rig.config())) {
            job.awaitTermination();
        }
        assertThat(rig.out.drain()).containsExactly("a");
        assertThatThrownBy(() -> rig.start(chainOf.apply(3000)))
                .hasMessageContainingAll("map at", "more than 2000 operators", "in one map");
    }
}
