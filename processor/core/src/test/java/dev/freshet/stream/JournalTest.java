package dev.freshet.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.freshet.UnavailableException;
import dev.freshet.connector.Marker;
import dev.freshet.rdd.Pair;
import dev.freshet.stream.internal.tools.CheckpointTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a journal of results adds: one result everywhere, whatever the functions do and whatever became of the input. */
final class JournalTest extends RigTest {
    record Before(int count) {}

    record After(long count) {}

    private final AtomicLong draws = new AtomicLong();
    private final ListSink later = new ListSink();

    /** Each computation of a word draws the next number. Both sinks get the word's total. */
    private Job drawing() {
        return streams -> {
            PairDStream<String, Long> totals = streams.read("in", rig.in)
                    .mapToPair(word -> Pair.of(word, draws.incrementAndGet()))
                    .runningReduce("totals", Long::sum);
            totals.write("out", rig.out);
            totals.write("later", later);
        };
    }

    @Test
    void stateAndALaterSinkGetTheResultThatTheFirstSinkCommitted() {
        rig.start(drawing()).batch("a");
        failBeforeLaterHas("a");
        rig.in.deleteAll();

        assertThat(rig.start(drawing()).out.drain()).containsExactly("a=3");
        assertThat(later.drain()).containsExactly("a=1", "a=3");
        assertThat(rig.batch("a")).containsExactly("a=6");
    }

    @Test
    void changesAndOutputTooLargeForTheEntryComeBackFromFiles() {
        String[] words =
                IntStream.range(0, 20_000).mapToObj(i -> i + "w".repeat(50)).toArray(String[]::new);
        rig.settings.put("shuffle.memory", "4m");
        rig.start(drawing());
        failBeforeLaterHas(words);
        assertThat(CheckpointTools.verify(rig.checkpoint.toString(), rig.config()))
                .containsPattern("and [3-9] data files");

        List<String> published = rig.out.drain();
        rig.start(drawing());
        assertThat(later.drain()).hasSize(words.length).isEqualTo(published);
        assertThat(draws).hasValue(words.length);
        assertThat(dump()).hasSize(words.length);
    }

    @Test
    void aRowThatTheFirstSinkRejectsBecomesADeadLetterUnderMendedCode() {
        rig.out.refuses = "bad";
        rig.start(routing(false)).batch("good");
        assertThatThrownBy(() -> rig.batch("bad", "good")).hasMessageContaining("rejects bad");

        assertThat(rig.start(routing(true)).batch()).containsExactly("good=2");
        assertThat(later.drain()).containsExactly("bad");
        assertThat(dump()).containsExactly("good=2");
    }

    @Test
    void withAJournalOfInputTooThatRowBecomesADeadLetter() {
        rig.settings.put("checkpoint.journal", "input");
        rig.out.refuses = "bad";
        assertThatThrownBy(() -> rig.start(routing(false)).batch("bad", "good")).hasMessageContaining("rejects bad");

        assertThat(rig.start(routing(true)).out.drain()).containsExactly("good=1");
        assertThat(later.drain()).containsExactly("bad");
    }

    private Job routing(boolean mended) {
        return streams -> {
            PairDStream<String, Long> words = rig.words(streams);
            words.keys().filter(word -> mended && word.equals("bad")).write("dead", later);
            words.filter(word -> !mended || !word.key().equals("bad"))
                    .runningReduce("counts", Long::sum)
                    .write("out", rig.out);
        };
    }

    @Test
    void aSinkThatCanPrepareRefusesABatchBeforeAnySinkHasIt() {
        later.prepares = true;
        later.refuses = "a";
        assertThatThrownBy(() -> rig.start(drawing()).batch("a"))
                .hasMessageContaining("rejects a")
                .hasMessageNotContaining("recovery.");
        assertThat(rig.out.drain()).isEmpty();

        later.refuses = null;
        assertThat(rig.start(drawing()).batch()).containsExactly("a=2");
        assertThat(later.drain()).containsExactly("a=2");
    }

    @Test
    void theFirstSinkIsTheEarliestThatCannotPrepareOrElseTheLargest() {
        List<String> order = new ArrayList<>();
        Job job = streams -> {
            DStream<String> words = streams.read("in", rig.in);
            words.write("out", rig.out);
            words.map(word -> word.repeat(2)).write("later", later);
        };
        rig.start(job).batch("a");
        rig.out.beforeCommit = marker -> order.add("small");
        later.beforeCommit = marker -> order.add("large");
        rig.batch("a");
        rig.out.prepares = true;
        rig.batch("a");
        later.prepares = true;
        rig.batch("a");
        assertThat(order).containsExactly("small", "large", "large", "small", "large", "small");
    }

    @ParameterizedTest
    @CsvSource({"0, bad", "1, ''"})
    void aLaterSinkThatRefusesItsSavedOutputNeedsADecision(int way, String deadLetters) {
        ListSink dead = new ListSink();
        Function<Boolean, Job> job = mended -> streams -> {
            DStream<String> words = streams.read("in", rig.in);
            words.write("out", rig.out);
            words.filter(word -> !mended || !word.equals("bad")).write("later", later);
            words.filter(word -> mended && word.equals("bad")).write("dead", dead);
        };
        later.refuses = "bad";
        String[] offer = {
            "rejects bad", "is committed to 'out'", "recovery.recompute=later@1", "recovery.skip.batch=later@1"
        };
        assertThatThrownBy(() -> rig.start(job.apply(false)).batch("bad", "good"))
                .hasMessageContainingAll(offer);
        Throwable again = catchThrowable(() -> rig.start(job.apply(true)));
        assertThat(again).hasMessageContainingAll(offer);

        rig.decide(again, way);
        assertThat(rig.start(job.apply(true)).out.drain()).containsExactly("bad", "good");
        assertThat(String.join("", dead.drain())).isEqualTo(deadLetters);
        assertThat(later.drain()).isEqualTo(way == 0 ? List.of("good") : List.of());
    }

    @Test
    void aLaterSinkOfTheFirstReleaseGetsTheBatchComputedAgainAndStateKeepsItsResult() {
        later.saves = false;
        rig.start(drawing());
        failBeforeLaterHas("a");

        rig.start(drawing());
        assertThat(later.drain()).containsExactly("a=2");
        assertThat(dump()).containsExactly("a=1");
    }

    @Test
    void ifThatGivesAnotherNumberOfRecordsItNeedsADecision() {
        later.saves = false;
        Job job = streams -> {
            DStream<String> words = streams.read("in", rig.in);
            words.write("out", rig.out);
            words.flatMap(word -> Collections.nCopies((int) draws.incrementAndGet(), word)
                            .iterator())
                    .write("later", later);
        };
        rig.start(job);
        failBeforeLaterHas("a");

        Throwable refusal = catchThrowable(() -> rig.start(job));
        assertThat(refusal).hasMessageContainingAll("2 records and not 1", "recovery.recompute=later@1");
        rig.decide(refusal, 0);
        rig.start(job);
        assertThat(later.drain()).hasSize(3);
    }

    @Test
    void theComputationForForeachRddLeavesNoTraceInState() {
        List<Object> seen = new ArrayList<>();
        Job job = streams -> streams.read("in", rig.in)
                .mapToPair(word -> Pair.of(word, draws.incrementAndGet()))
                .runningReduce("totals", Long::sum)
                .values()
                .foreachRdd(rdd -> seen.addAll(rdd.collect()));
        rig.start(job).batch("a");
        rig.start(job).batch("a");
        assertThat(seen).containsExactly(1L, 2L, 4L);
    }

    @Test
    void aFirstSinkThatHasLostWhatAnotherSinkHasNeedsADecision() {
        Marker behind = rig.start(drawing()).out.marker;
        rig.batch("a");
        rig.out.marker = behind;

        Throwable refusal = catchThrowable(() -> rig.start(drawing()));
        assertThat(refusal).hasMessageContainingAll("'out' ends at batch 0", "recovery.skip.batch=out@1");
        rig.decide(refusal, 0);
        assertThat(rig.start(drawing()).batch("a")).containsExactly("a=3");
    }

    @Test
    void aLostMarkerOfTheFirstSinkNeedsNoDecisionIfAnotherSinkHasTheBatch() {
        rig.start(drawing()).batch("a");
        rig.out.marker = null;
        assertThat(rig.start(drawing()).batch("a")).containsExactly("a=3");
    }

    @Test
    void consentToResendDoesNotExcuseASecondLossOfTheMarker() {
        rig.start(drawing());
        failBeforeLaterHas("a");
        later.marker = null;
        rig.decide(catchThrowable(() -> rig.start(drawing())), 0);
        rig.in.failure = new IllegalStateException("crash");
        assertThatThrownBy(() -> rig.start(drawing())).hasMessageContaining("crash");
        assertThat(later.drain()).containsExactly("a=1");

        rig.in.failure = null;
        later.marker = null;
        assertThatThrownBy(() -> rig.start(drawing())).hasMessageContaining("recovery.resend=");
        assertThat(later.drain()).isEmpty();
    }

    @Test
    void aBatchWhoseFirstSinkWasRemovedIsDecided() {
        rig.start(drawing()).crashBeforeCommitOf("a");
        rig.start(
                streams -> rig.words(streams).runningReduce("totals", Long::sum).write("later", later));
        assertThat(later.drain()).containsExactly("a=1");
        assertThat(dump()).containsExactly("a=1");
    }

    @Test
    void theBatchAfterAVoidOneIsHalfAsLargeAlsoAfterARestart() {
        rig.start(rig.counting())
                .crashBeforeCommitOf(Collections.nCopies(10, "a").toArray(String[]::new));
        rig.start(rig.counting()).stop();
        rig.start(rig.counting()).driver.runBatch();
        assertThat(rig.out.drain()).containsExactly("a=5");
        assertThat(rig.out.marker.batch()).as("the void batch keeps its id").isEqualTo(2);
    }

    @Test
    void aBatchThatNeverCommitsShrinksUntilItDoesAndNoStateIsLoaded() throws IOException {
        rig.start(rig.counting()).batch("a", "b", "c");
        rig.stop();
        rig.start(rig.counting());
        deleteDataFiles();
        rig.out.capacity = 3;
        rig.in.add("abcdefghijkl".chars().mapToObj(Character::toString).toList());
        assertThat(stepUntilOutput()).containsExactlyInAnyOrder("a=2", "b=2", "c=2");
    }

    @Test
    void aSinkOfTheFirstReleaseThatEmptiesItsChunksLosesNothing() {
        rig.out.saves = false;
        rig.start(rig.counting()).batch("a");
        rig.out.emptiesAndFails = true;
        rig.in.add(List.of("a"));
        assertThat(stepUntilOutput()).containsExactly("a=2");
    }

    private List<String> stepUntilOutput() {
        for (int steps = 0; rig.out.peek().isEmpty(); steps++) {
            assertThat(steps).isLessThan(100);
            rig.now += rig.driver.step();
        }
        return rig.out.drain();
    }

    @Test
    void aRowThatALaterSinkRejectsReachesDeadLettersThatHadOthersInItsBatch() {
        ListSink dead = new ListSink();
        dead.prepares = true;
        Function<Boolean, Job> job = mended -> streams -> {
            DStream<String> words = streams.read("in", rig.in);
            words.write("out", rig.out);
            words.filter(word -> word.equals("odd") || (mended && word.equals("bad")))
                    .write("dead", dead);
            words.filter(word -> !mended || !word.equals("bad")).write("later", later);
        };
        later.refuses = "bad";
        rig.decide(catchThrowable(() -> rig.start(job.apply(false)).batch("odd", "bad")), 0);
        rig.start(job.apply(true));
        assertThat(dead.drain()).containsExactly("odd", "bad");
    }

    @Test
    void checkForeseesTheQuestionsAboutASinkThatIsBehindOrRenamed() {
        rig.out.showsMarker = true;
        Marker behind = rig.start(rig.counting()).out.marker;
        rig.batch("a");
        rig.batch("a");
        Job renamed =
                streams -> rig.words(streams).runningReduce("counts", Long::sum).write("other", later);
        assertThat(CheckpointTools.check(StreamContext.definitionOf(renamed), rig.config()))
                .contains("stopped cleanly first", "a new sink in its place");
        rig.out.marker = behind;
        assertThatThrownBy(() -> CheckpointTools.check(StreamContext.definitionOf(rig.counting()), rig.config(), false))
                .hasMessageContaining("'out' ends at batch 0");
    }

    @Test
    void renamesAndDropsApplyToTheJournal() {
        Job after = streams -> streams.read("in", rig.in)
                .mapToPair(word -> Pair.of(word, new After(1)))
                .runningReduce("counts", (a, b) -> new After(a.count() + b.count()))
                .write("out", rig.out);
        rig.start(streams -> streams.read("in", rig.in)
                        .mapToPair(word -> Pair.of(word, new Before(5)))
                        .runningReduce("counts", (a, b) -> a)
                        .write("out", rig.out))
                .batch("a");
        String rename = "state.rename." + Before.class.getName();

        rig.settings.put(rename, "no.such.Class");
        assertThatThrownBy(() -> rig.start(after))
                .hasMessageContainingAll("'counts'", "no.such.Class", "recovery.drop.state=");
        rig.settings.put(rename, After.class.getName());
        assertThat(rig.start(after).batch("a")).containsExactly("a=After[count=6]");

        rig.decide(catchThrowable(() -> rig.start(streams -> rig.words(streams).write("out", rig.out))), 0);
        assertThat(rig.start(after).batch("a")).containsExactly("a=After[count=1]");
    }

    @Test
    void aKeyClassThatOnlyTheJournalKnowsIsGuarded() {
        rig.start(rig.counting()).batch("a");
        rig.start(streams -> streams.read("in", rig.in)
                .mapToPair(word -> Pair.of(word.length(), 1L))
                .runningReduce("counts", Long::sum)
                .write("out", rig.out));
        assertThatThrownBy(() -> rig.batch("a"))
                .hasMessageContainingAll("java.lang.String", "java.lang.Integer", "recovery.drop.state=");
    }

    @Test
    void outagesOfSinksAndSourcesLoadNoStateAndComputeNothingAgain() throws IOException {
        rig.start(drawing()).batch("a");
        rig.out.drain();
        startWithStateThatCannotBeLoadedAgain();
        later.beforeCommit = marker -> {
            if (!marker.equals(later.marker)) {
                later.away = true;
                throw new UnavailableException("away", null);
            }
        };
        rig.in.add(List.of("a"));
        stepThroughAnOutage();
        assertThat(rig.out.drain()).containsExactly("a=3");

        later.beforeCommit = marker -> {};
        later.away = false;
        rig.in.failure = new UnavailableException("away", null);
        stepThroughAnOutage();
        assertThat(later.drain()).containsExactly("a=1", "a=3");

        rig.in.failure = null;
        assertThat(rig.batch("a")).containsExactly("a=6");
    }

    @Test
    void aSourceThatIsAwayAtTheStartDoesNotMakeEachTryLoadTheState() throws IOException {
        rig.start(drawing()).batch("a");
        rig.stop();
        rig.in.failure = new UnavailableException("away", null);
        startWithStateThatCannotBeLoadedAgain();
        stepThroughAnOutage();

        rig.in.failure = null;
        assertThat(rig.batch("a")).containsExactly("a=3");
    }

    private void startWithStateThatCannotBeLoadedAgain() throws IOException {
        rig.settings.put("checkpoint.interval", "1d");

        rig.start(drawing());
        deleteDataFiles();
    }

    private void deleteDataFiles() throws IOException {
        for (Path file : rig.files()) {
            if (file.getParent().endsWith("data")) {
                Files.delete(file);
            }
        }
    }

    private void stepThroughAnOutage() {
        for (int step = 0; step < 40; step++) {
            rig.now += rig.driver.step();
        }
        assertThat(rig.driver.isRunning()).isFalse();
    }

    private void failBeforeLaterHas(String... words) {
        later.beforeCommit = marker -> {
            if (marker.equals(rig.out.marker) && !rig.out.peek().isEmpty()) {
                throw new IOException("crash");
            }
        };
        assertThatThrownBy(() -> rig.batch(words)).hasMessageContaining("crash");
        later.beforeCommit = marker -> {};
    }

    private List<String> dump() {
        List<String> rows = new ArrayList<>();
        CheckpointTools.dump(
                rig.checkpoint.toString(),
                rig.config(),
                null,
                key -> true,
                row -> rows.add(row.get("key") + "=" + row.get("value")));
        return rows;
    }
}
