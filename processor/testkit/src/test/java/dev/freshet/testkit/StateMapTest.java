package dev.freshet.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.freshet.FreshetException;
import dev.freshet.rdd.Pair;
import dev.freshet.state.MapSpec;
import dev.freshet.state.StateMap;
import dev.freshet.state.StateSpec;
import dev.freshet.stream.Job;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class StateMapTest {
    private static final MapSpec<Long, String> SEEN = MapSpec.of("seen", Long.class, String.class);
    private static final MapSpec<Long, String> OTHER = MapSpec.of("other", Long.class, String.class);
    private static final StateSpec<Long> SPEC = StateSpec.batchTime(Long.class);

    @TempDir
    Path checkpoint;

    /** Puts each number into the maps, and emits for each call whether there is a value, and the maps' sizes. */
    private static Job counting(StateSpec<Long> spec, List<MapSpec<Long, String>> maps) {
        return streams -> streams.read("in", Jobs.<Long>source())
                .mapToPair(number -> Pair.of("key", number))
                .flatMapGroupsWithState("state", spec, (key, numbers, state) -> {
                    String sizes = state.hasTimedOut() ? "timed out" : String.valueOf(state.exists());
                    for (MapSpec<Long, String> map : maps) {
                        numbers.forEach(number -> state.map(map).put(number, "value " + number));
                        sizes += " "
                                + StreamSupport.stream(
                                                state.map(map).range(null, null).spliterator(), false)
                                        .count();
                    }
                    return List.of(sizes).iterator();
                })
                .write("out", Jobs.sink());
    }

    private static List<Long> upTo(long count) {
        return LongStream.range(0, count).boxed().toList();
    }

    @ParameterizedTest
    @ValueSource(longs = {2, 100})
    void theTimeToLiveEmptiesTheMaps(long count) {
        try (JobTester job = Jobs.start(counting(SPEC.with(SEEN).ttl(Duration.ofMinutes(1)), List.of(SEEN)))) {
            job.send("in", upTo(count)).runBatch().advanceTime(Duration.ofSeconds(59));
            job.send("in", List.of(-1L)).runBatch().advanceTime(Duration.ofSeconds(61));
            job.send("in", List.of(-2L)).runBatch().restart();
            assertThat(job.<String>drain("out")).containsExactly("false " + count, "false " + (count + 1), "false 1");
            job.advanceTime(Duration.ofSeconds(61)).runBatch();
            assertThat(Jobs.metric(job, "freshet_state_keys")).isZero();
            assertThat(Jobs.metric(job, "freshet_state_bytes")).isZero();
        }
    }

    @Test
    void aKeyWithOnlyElementsTimesOut() {
        try (JobTester job =
                Jobs.start(counting(SPEC.timeout(Duration.ofMinutes(1)).with(SEEN), List.of(SEEN)))) {
            job.send("in", upTo(3))
                    .runBatch()
                    .advanceTime(Duration.ofMinutes(2))
                    .runBatch();
            assertThat(job.<String>drain("out")).containsExactly("false 3", "timed out 3");
        }
    }

    @Test
    void aDescendingRangeWithSwappedBoundsIsRefusedAndNotEmpty() {
        Job descending = streams -> streams.read("in", Jobs.<Pair<Long, Long>>source())
                .mapToPair(bounds -> Pair.of("key", bounds))
                .flatMapGroupsWithState("state", SPEC.with(SEEN), (key, bounds, state) -> {
                    upTo(5).forEach(number -> state.map(SEEN).put(number, "value " + number));
                    return state.map(SEEN)
                            .descendingRange(bounds.get(0).key(), bounds.get(0).value())
                            .iterator();
                })
                .map(Pair::key)
                .write("out", Jobs.sink());
        try (JobTester job = Jobs.start(descending)) {
            job.send("in", List.of(Pair.of(1L, 4L))).runBatch();
            assertThat(job.<Long>drain("out")).containsExactly(3L, 2L, 1L);
            assertThatThrownBy(job.send("in", List.of(Pair.of(4L, 1L)))::runBatch)
                    .hasMessageContaining("Swap its arguments");
        }
    }

    @Test
    void oneElementOfManyIsJournaledAndSnapshottedAlone() throws IOException {
        try (JobTester job = Jobs.start(counting(SPEC.with(SEEN), List.of(SEEN)), "checkpoint.dir=" + checkpoint)) {
            job.send("in", upTo(20_000)).runBatch().restart();
            long before = checkpointBytes();
            assertThat(before).isGreaterThan(400_000);
            job.send("in", List.of(-1L)).runBatch();
            assertThat(checkpointBytes() - before).isBetween(1L, 2000L);
            job.restart();
            assertThat(checkpointBytes() - before).isBetween(1L, 2000L);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {2, 100})
    void droppingAMapIsADecisionThatLeavesTheOthers(long count) {
        Job both = counting(SPEC.with(SEEN).with(OTHER), List.of(SEEN, OTHER));
        Job one = counting(SPEC.with(SEEN), List.of(SEEN));
        String directory = "checkpoint.dir=" + checkpoint;
        try (JobTester job = Jobs.start(both, directory)) {
            job.send("in", upTo(count)).runBatch();
        }
        String question = refusal(one, directory);
        assertThat(question).contains("'other'", "no longer declares");
        String consent = consentIn(question);
        Jobs.start(one, directory, consent).close();
        try (JobTester job = Jobs.start(both, directory, consent)) {
            job.send("in", List.of(-1L))
                    .runBatch()
                    .restart()
                    .send("in", List.of(-2L))
                    .runBatch();
            assertThat(job.<String>drain("out"))
                    .containsExactly("false " + (count + 1) + " 1", "false " + (count + 2) + " 2");
        }
        assertThatThrownBy(() -> Jobs.start(one, directory, consent))
                .as("the old consent")
                .hasMessageContaining("no longer declares");
    }

    @Test
    void aKeyThatHadOnlyADroppedMapGoesWithIt() {
        String directory = "checkpoint.dir=" + checkpoint;
        try (JobTester job = Jobs.start(counting(SPEC.with(SEEN), List.of(SEEN)), directory)) {
            assertThat(Jobs.metric(job.send("in", upTo(3)).runBatch(), "freshet_state_keys"))
                    .isOne();
        }
        Job without = counting(SPEC, List.of());
        try (JobTester job = Jobs.start(without, directory, consentIn(refusal(without, directory)))) {
            assertThat(Jobs.metric(job.runBatch(), "freshet_state_keys")).isZero();
        }
    }

    @Test
    void anIteratorNeverGivesWhatWasRemovedSinceItWasAsked() {
        Job job = streams -> streams.read("in", Jobs.<Long>source())
                .mapToPair(number -> Pair.of("key", number))
                .mapWithState("state", SPEC.with(SEEN), (key, number, state) -> {
                    StateMap<Long, String> map = state.map(SEEN);
                    upTo(3).forEach(element -> map.put(element, ""));
                    Iterator<Pair<Long, String>> all = map.range(null, null).iterator();
                    assertThat(all.hasNext()).isTrue();
                    map.remove(0L);
                    return all.next().key();
                })
                .write("out", Jobs.sink());
        try (JobTester tester = Jobs.start(job)) {
            assertThat(tester.send("in", List.of(0L)).runBatch().<Long>drain("out"))
                    .containsExactly(1L);
        }
    }

    @Test
    void anotherTypeOfElementOrValueIsADecision() {
        String directory = "checkpoint.dir=" + checkpoint;
        Jobs.start(counting(SPEC.with(SEEN), List.of()), directory).close();
        assertThat(refusal(counting(SPEC.with(MapSpec.of("seen", Integer.class, String.class)), List.of()), directory))
                .contains("sorted by Long and now is by Integer", "recovery.drop.state=state/seen@");
        assertThat(refusal(counting(SPEC.with(MapSpec.of("seen", Long.class, Long.class)), List.of()), directory))
                .contains("was java.lang.String and now is java.lang.Long");
    }

    @Test
    void aMapMustBeDeclaredOnceAndSortable() {
        assertThat(refusal(counting(SPEC.with(SEEN).with(SEEN), List.of()))).contains("two maps named 'seen'");
        assertThat(refusal(counting(SPEC.with(MapSpec.of("days", DayOfWeek.class, Long.class)), List.of())))
                .contains("'days'", "a record of these");
        try (JobTester job = Jobs.start(counting(SPEC.with(SEEN), List.of(OTHER)))) {
            assertThatThrownBy(() -> job.send("in", List.of(1L)).runBatch())
                    .hasMessageContainingAll("'other'", "spec.with(map)");
        }
    }

    private static String consentIn(String question) {
        return question.lines()
                .map(String::strip)
                .filter(line -> line.startsWith("recovery.drop.state="))
                .findFirst()
                .orElseThrow();
    }

    private static String refusal(Job job, String... settings) {
        return catchThrowableOfType(
                        FreshetException.class, () -> Jobs.start(job, settings).close())
                .getMessage();
    }

    private long checkpointBytes() throws IOException {
        try (Stream<Path> files = Files.walk(checkpoint)) {
            return files.map(Path::toFile)
                    .filter(File::isFile)
                    .mapToLong(File::length)
                    .sum();
        }
    }
}
