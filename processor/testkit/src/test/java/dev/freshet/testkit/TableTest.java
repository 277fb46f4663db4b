package dev.freshet.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.freshet.rdd.Pair;
import dev.freshet.state.Windows;
import dev.freshet.stream.Job;
import dev.freshet.stream.PairDStream;
import dev.freshet.stream.StreamContext;
import dev.freshet.stream.Table;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What {@link TablePropertyTest} cannot see: time, upgrades, odd keys, large groups and mistakes. */
final class TableTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private static Table<Object, Long> rows(StreamContext streams) {
        return streams.table("rows", Jobs.<Pair<Object, Long>>source());
    }

    private static PairDStream<String, Long> values(StreamContext streams) {
        return streams.read("in", Jobs.<Pair<String, Long>>source()).mapToPair(pair -> pair);
    }

    private static Job totals(Duration ttl) {
        return streams -> values(streams)
                .reduceToTable("totals", Long::sum, ttl)
                .changes()
                .write("out", Jobs.sink());
    }

    private static Job sums(String name, long divisor) {
        return streams -> rows(streams)
                .groupBy((key, row) -> row % divisor)
                .aggregate(name, () -> 0L, Long::sum, (sum, row) -> sum - row)
                .groupBy((group, sum) -> "all")
                .aggregate("groups", () -> 0, (count, sum) -> count + 1, (count, sum) -> count - 1)
                .changes()
                .write("out", Jobs.sink());
    }

    private static Job top(int n) {
        return streams -> rows(streams)
                .groupBy((key, row) -> "all")
                .top("top", n, row -> row)
                .changes()
                .values()
                .write("out", Jobs.sink());
    }

    private static List<Object> run(JobTester job, String source, Pair<?, ?>... records) {
        return job.send(source, List.of(records)).runBatch().drain("out");
    }

    @Test
    void aTotalExpiresSoLongAfterItsLastInput() {
        try (JobTester job = Jobs.start(totals(MINUTE))) {
            run(job, "in", Pair.of("a", 1L), Pair.of("b", 2L), Pair.of("c", 3L));
            assertThat(run(job.advanceTime(Duration.ofSeconds(40)), "in", Pair.of("a", 0L)))
                    .isEmpty();
            assertThat(run(job.restart().advanceTime(Duration.ofSeconds(40)), "in", Pair.of("c", 5L)))
                    .containsExactlyInAnyOrder(Pair.of("b", null), Pair.of("c", 5L));
            assertThat(run(job.advanceTime(Duration.ofSeconds(40)), "in")).containsExactly(Pair.of("a", null));
        }
    }

    @Test
    void totalsPassBetweenRunningReduceAndATableWithAnyTimeToLive() {
        Job running =
                streams -> values(streams).runningReduce("totals", Long::sum).write("out", Jobs.sink());
        try (JobTester job = Jobs.start(running)) {
            run(job, "in", Pair.of("a", 1L), Pair.of("b", 2L));
            assertThat(run(job.restart(totals(MINUTE)), "in", Pair.of("a", 1L))).containsExactly(Pair.of("a", 2L));
            assertThat(run(
                            job.restart(totals(MINUTE.multipliedBy(3))).advanceTime(MINUTE.multipliedBy(2)),
                            "in",
                            Pair.of("a", 1L)))
                    .containsExactly(Pair.of("a", 3L));
            assertThat(run(job.advanceTime(MINUTE.multipliedBy(2)), "in")).containsExactly(Pair.of("b", null));
            assertThat(run(job.restart(running).advanceTime(MINUTE.multipliedBy(9)), "in"))
                    .isEmpty();
            assertThat(run(job, "in", Pair.of("a", 1L))).containsExactly(Pair.of("a", 4L));
        }
    }

    @Test
    void aChangedFunctionIsNoticedAndANewNameBuildsAllThatIsBehindIt() {
        try (JobTester job = Jobs.start(sums("sums", 2))) {
            assertThat(run(job, "rows", Pair.of("a", 3L), Pair.of("b", 4L), Pair.of("c", 5L)))
                    .containsExactly(Pair.of("all", 2));
            job.restart(sums("sums", 3));
            assertThatThrownBy(() -> run(job, "rows", Pair.of("c", 8L)))
                    .hasMessageContainingAll("aggregate at TableTest.java", "give this operator a new name");

            String refusal = catchThrowable(() -> job.restart(sums("sums2", 3))).getMessage();
            job.set("recovery.drop.state", refusal.replaceAll("(?s).*recovery\\.drop\\.state=(\\S+).*", "$1"))
                    .crashAndRecover();
            // The build is no part of a recovery, so a crash before the first batch does not lose it.
            assertThat(run(job.crashAndRecover(), "rows")).containsExactly(Pair.of("all", 3));
            assertThat(run(job, "rows", Pair.of("c", null))).containsExactly(Pair.of("all", 2));
        }
    }

    private static Job counting(boolean others) {
        return streams -> {
            List<Table<Object, Long>> tables =
                    List.of(rows(streams), streams.table("others", Jobs.<Pair<Object, Long>>source()));
            tables.forEach(table -> table.changes().foreachRdd(rdd -> {}));
            tables.get(others ? 1 : 0)
                    .groupBy((key, row) -> "all")
                    .aggregate("count", () -> 0, (count, row) -> count + 1, (count, row) -> count - 1)
                    .changes()
                    .write("out", Jobs.sink());
        };
    }

    @Test
    void aTableThatIsGivenAnotherInputIsBuiltAnew() {
        try (JobTester job = Jobs.start(counting(false))) {
            job.send("others", List.of(Pair.of("a", 1L), Pair.of("b", 1L)));
            assertThat(run(job, "rows", Pair.of("a", 1L))).containsExactly(Pair.of("all", 1));
            assertThat(run(job.restart(), "rows")).isEmpty();
            assertThat(run(job.restart(counting(true)), "rows")).containsExactly(Pair.of("all", 2));
        }
    }

    @Test
    void aTotalThatBeginsAgainChangesNoRecord() {
        Job lists = streams -> streams.read("in", Jobs.<Pair<String, List<Integer>>>source())
                .mapToPair(pair -> pair)
                .reduceToTable("lists", (all, more) -> {
                    all.addAll(more);
                    return all;
                })
                .changes()
                .write("out", Jobs.sink());
        try (JobTester job = Jobs.start(lists)) {
            List<Integer> shared = new ArrayList<>(List.of(1));
            assertThat(run(
                            job,
                            "in",
                            Pair.of("a", null),
                            Pair.of("a", shared),
                            Pair.of("a", List.of(2)),
                            Pair.of("b", shared)))
                    .containsExactlyInAnyOrder(Pair.of("a", List.of(1, 2)), Pair.of("b", List.of(1)));
        }
    }

    @Test
    void aRankingFollowsItsNewLength() {
        try (JobTester job = Jobs.start(top(1))) {
            assertThat(run(job, "rows", Pair.of("b", 1L), Pair.of("a", 1L), Pair.of("c", -1L)))
                    .containsExactly(List.of(Pair.of("a", 1L)));
            assertThat(run(job.restart(top(2)), "rows")).containsExactly(List.of(Pair.of("a", 1L), Pair.of("b", 1L)));
            assertThat(run(job, "rows", Pair.of("c", 0L))).isEmpty();
        }
    }

    sealed interface Id {}

    record Card(String id) implements Id {}

    record Account(String id) implements Id {}

    /** Equal in any letter case. */
    record Name(String text) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Name name && text.equalsIgnoreCase(name.text);
        }

        @Override
        public int hashCode() {
            return text.toLowerCase(Locale.ROOT).hashCode();
        }
    }

    static Stream<List<Object>> twoKeysAndOneEqualToTheFirst() {
        return Stream.of(
                List.of(new BigDecimal("1.0"), new BigDecimal("1.00"), new BigDecimal("1.0")),
                List.of(new Card("x"), new Account("x"), new Card("x")),
                List.of(new Name("ann"), new Name("bob"), new Name("ANN")),
                List.of(
                        List.of(DayOfWeek.MONDAY),
                        List.of(DayOfWeek.FRIDAY),
                        new ArrayList<>(List.of(DayOfWeek.MONDAY))),
                List.of("Aa", "BB", "Aa"));
    }

    @ParameterizedTest
    @MethodSource("twoKeysAndOneEqualToTheFirst")
    void anyKeyHasAPlaceOfItsOwnWhicheverCameFirst(List<Object> keys) {
        try (JobTester job = Jobs.start(top(5));
                JobTester reversed = Jobs.start(top(5))) {
            List<Object> ranked = run(job, "rows", Pair.of(keys.get(0), 1L), Pair.of(keys.get(1), 1L));
            assertThat((List<?>) ranked.get(0)).hasSize(2);
            assertThat(run(reversed, "rows", Pair.of(keys.get(1), 1L), Pair.of(keys.get(0), 1L)))
                    .isEqualTo(ranked);
            assertThat(run(job.restart(), "rows", Pair.of(keys.get(2), null)))
                    .containsExactly(List.of(Pair.of(keys.get(1), 1L)));
        }
    }

    @Test
    void anAggregateLosesItsOldRowsBeforeItGainsNewOnes() {
        Job sets = streams -> {
            Table<String, Set<Long>> members = rows(streams)
                    .groupBy((key, row) -> "all")
                    .aggregate(
                            "set",
                            HashSet::new,
                            (set, row) -> {
                                set.add(row);
                                return set;
                            },
                            (set, row) -> {
                                set.remove(row);
                                return set;
                            });
            members.changes().values().write("out", Jobs.sink());
        };
        try (JobTester job = Jobs.start(sets)) {
            run(job, "rows", Pair.of("a", 1L), Pair.of("b", 2L), Pair.of("c", 3L));
            assertThat(run(job, "rows", Pair.of("a", 2L), Pair.of("b", 1L))).isEmpty();
            assertThat(run(job, "rows", Pair.of("a", 3L), Pair.of("c", 4L))).containsExactly(Set.of(1L, 3L, 4L));
        }
    }

    /** The two large groups have one hash. */
    @Test
    void groupsAndLookUpsThatOutgrowTheirMemoryGiveTheSameRows() {
        Job large = streams -> {
            Table<Object, Long> rows = rows(streams);
            rows.groupBy((key, row) -> row % 10 == 0 ? "small" + row : row % 2 == 0 ? "Aa" : "BB")
                    .aggregate("counts", () -> 0, (count, row) -> count + 1, (count, row) -> count - 1)
                    .changes()
                    .write("out", Jobs.sink());
            streams.read("probes", Jobs.<Long>source())
                    .tableJoin(rows, key -> key)
                    .filter(found -> found.left() + 1 == found.right())
                    .count()
                    .write("found", Jobs.sink());
        };
        try (JobTester job = Jobs.start(large, "shuffle.memory=400000")) {
            job.send(
                            "rows",
                            LongStream.range(0, 20_000)
                                    .mapToObj(key -> Pair.of(key, key))
                                    .toList())
                    .runBatch()
                    .drain("found");
            assertThat(job.drain("out"))
                    .hasSize(2002)
                    .contains(Pair.of("Aa", 8000), Pair.of("BB", 10_000), Pair.of("small70", 1));
            job.send(
                    "rows",
                    LongStream.range(0, 10_000)
                            .mapToObj(key -> Pair.of(key, 1 + key))
                            .toList());
            job.send("probes", LongStream.range(0, 20_000).boxed().toList()).runBatch();
            assertThat(job.drain("out")).containsExactlyInAnyOrder(Pair.of("small0", null), Pair.of("small10000", 2));
            assertThat(job.drain("found")).containsExactly(10_000L);
        }
    }

    @Test
    void aJoinedStreamKeepsItsWatermarkAndARecordWithANullKeyMatchesNothing() {
        Job windows = streams -> streams.read("in", Jobs.<Event>source())
                .withWatermark(Event::time, Duration.ZERO)
                .leftOuterTableJoin(rows(streams), event -> event.key().isEmpty() ? null : event.key())
                .mapToPair(match -> Pair.of(match.right().orElse(-1L), match.left()))
                .windowedAggregate(
                        "counts",
                        Event::time,
                        Windows.tumbling(MINUTE),
                        () -> 0,
                        (count, event) -> count + 1,
                        Integer::sum)
                .map(count -> count.key().key() + ": " + count.value())
                .write("out", Jobs.sink());
        try (JobTester job = Jobs.start(windows)) {
            job.send("in", List.of(Event.at("a", 1), Event.at("", 2), Event.at("b", 3), Event.at("a", 60_000)));
            run(job, "rows", Pair.of("a", 7L));
            assertThat(run(job, "rows", Pair.of("a", 8L))).containsExactlyInAnyOrder("7: 1", "-1: 2");
        }
    }

    @Test
    void anAsOfJoinDropsLateRecordsKeepsLateVersionsAndForgetsOldOnes() {
        Job asOf = streams -> streams.read("in", Jobs.<Event>source())
                .withWatermark(Event::time, Duration.ZERO)
                .asOfJoin(
                        "asOf",
                        Event::time,
                        streams.read("versions", Jobs.<Event>source())
                                .withWatermark(Event::time, Duration.ZERO)
                                .versions(Event::time, version -> Pair.of(version.key(), version.time())),
                        Event::key)
                .map(match -> match.left().time() + " has " + match.right())
                .write("out", Jobs.sink());
        try (JobTester job = Jobs.start(asOf)) {
            job.send(
                            "versions",
                            LongStream.range(0, 100)
                                    .mapToObj(time -> Event.at("a", time))
                                    .toList())
                    .send("versions", List.of(Event.at("z", 900)));
            job.send("in", List.of(Event.at("a", 200), Event.at("z", 300))).runBatch();
            long held = Jobs.metric(job, "freshet_state_bytes");
            assertThat(job.runBatch().drain("out")).containsExactly("200 has 99");
            assertThat(Jobs.metric(job, "freshet_state_bytes")).isLessThan(held / 4);

            job.send("versions", List.of(Event.at("a", 150)))
                    .send("in", List.of(Event.at("a", 250), Event.at("a", 400), Event.at("y", 500)));
            assertThat(job.runBatch().runBatch().drain("out")).containsExactly("400 has 150");
            assertThat(Jobs.metric(job, "freshet_records_late_total")).isEqualTo(1);
        }
    }

    @Test
    void mistakesAreNamed() {
        assertThatThrownBy(() -> Jobs.start(top(0)))
                .hasMessageContainingAll("top at TableTest.java", "Give at least 1");
        try (JobTester job = Jobs.start(top(1))) {
            assertThatThrownBy(() -> run(job, "rows", Pair.of(null, 1L)))
                    .hasMessageContainingAll("table at TableTest.java", "needs a key");
        }
        try (JobTester job = Jobs.start(
                streams -> rows(streams).mapValues(row -> null).changes().write("out", Jobs.sink()))) {
            assertThatThrownBy(() -> run(job, "rows", Pair.of("a", 1L)))
                    .hasMessageContainingAll("mapValues at TableTest.java", "use filter");
        }
        try (JobTester job = Jobs.start(streams -> rows(streams)
                .groupBy((key, row) -> 1)
                .top("top", 1, row -> List.of(row))
                .changes()
                .write("out", Jobs.sink()))) {
            assertThatThrownBy(() -> run(job, "rows", Pair.of("a", 1L)))
                    .hasMessageContaining("Nothing can be sorted by");
        }
    }
}
