package dev.freshet.stream;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.checkpoint.Checkpoint;
import dev.freshet.checkpoint.Store;
import dev.freshet.connector.Marker;
import dev.freshet.rdd.Broadcast;
import dev.freshet.rdd.Pair;
import dev.freshet.state.Interval;
import dev.freshet.state.MapSpec;
import dev.freshet.state.State;
import dev.freshet.state.StateSpec;
import dev.freshet.state.Windows;
import dev.freshet.stream.internal.graph.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each fixture is the checkpoint that {@link #past} left in a release. It is never made again, so neither that method, the job nor
 * its records may change. A new kind of state or a new format gets a fixture of its own.
 */
final class FormatTest {
    private static final Path FIXTURES = Path.of("src/test/resources/dev/freshet/stream");

    /** @param laterSink whether a second sink lacks the last batch, whose entry then holds that sink's output */
    private record Fixture(String name, String journal, int format, boolean laterSink) {}

    private static final List<Fixture> ALL = List.of(
            new Fixture("checkpoint-1", "input", 1, false),
            new Fixture("checkpoint-2-input", "input", 2, false),
            new Fixture("checkpoint-2-results", "results", 2, true));

    private static final long START = 1_700_000_000_000L;

    record Visit(String user, long time) {}

    record Seen(int visits, long last) {}

    private record Input(PairDStream<String, Visit> visits, Broadcast<String> table) {
        PairDStream<String, Long> ones() {
            return visits.mapValues(visit -> 1L);
        }

        /** A visit at second 3 deletes its user's row. */
        Table<String, Long> times(String name) {
            return visits.<Long>mapValues(visit -> visit.time() == START + 3000 ? null : visit.time())
                    .toTable(name + ".rows");
        }

        DStreamLike<?, ?> counted(String name, Windows windows) {
            return visits.windowedAggregate(name, Visit::time, windows, () -> 0L, (n, visit) -> n + 1, Long::sum);
        }
    }

    private static final Interval NEAR = Interval.between(ofSeconds(1), ofSeconds(4));

    private static final Map<String, BiFunction<Input, String, DStreamLike<?, ?>>> OPERATORS = new TreeMap<>();

    static {
        OPERATORS.put(
                "broadcast",
                (in, name) ->
                        in.visits().keys().map(user -> user + " " + in.table().value()));
        OPERATORS.put("running", (in, name) -> in.ones().runningReduce(name, Long::sum));
        OPERATORS.put("window", (in, name) -> in.visits().window(name, ofSeconds(6), ofSeconds(2)));
        OPERATORS.put("count", (in, name) -> in.visits().countByWindow(name, ofSeconds(6), ofSeconds(2)));
        OPERATORS.put(
                "reduced", (in, name) -> in.ones().reduceByKeyAndWindow(name, Long::sum, ofSeconds(6), ofSeconds(2)));
        OPERATORS.put(
                "inverse",
                (in, name) ->
                        in.ones().reduceByKeyAndWindow(name, Long::sum, (a, b) -> a - b, ofSeconds(6), ofSeconds(2)));
        OPERATORS.put(
                "updated",
                (in, name) ->
                        in.ones().<Integer>updateStateByKey(name, (ones, n) -> Optional.of(n.orElse(0) + ones.size())));
        OPERATORS.put(
                "mapped",
                (in, name) -> in.visits()
                        .mapWithState(
                                name,
                                StateSpec.batchTime(Seen.class).timeout(ofSeconds(8)),
                                (user, visit, state) -> see(user, visit.stream().toList(), state)));
        OPERATORS.put(
                "groups",
                (in, name) -> in.visits()
                        .flatMapGroupsWithState(name, StateSpec.eventTime(Seen.class), (user, visits, state) -> {
                            String seen = see(user, visits, state);
                            visits.forEach(visit -> state.setTimeoutTimestamp(visit.time() + 7000));
                            return List.of(seen).iterator();
                        }));
        OPERATORS.put(
                "ttl",
                (in, name) -> in.visits()
                        .flatMapGroupsWithState(
                                name,
                                StateSpec.batchTime(Seen.class).ttl(ofSeconds(4)),
                                (user, visits, state) ->
                                        List.of(see(user, visits, state)).iterator()));
        OPERATORS.put("distinct", (in, name) -> in.visits().dropDuplicates(name, Visit::time, ofSeconds(4)));
        OPERATORS.put("tumbling", (in, name) -> in.counted(name, Windows.tumbling(ofSeconds(10))));
        OPERATORS.put("sliding", (in, name) -> in.counted(name, Windows.sliding(ofSeconds(6), ofSeconds(2))));
        OPERATORS.put("session", (in, name) -> in.counted(name, Windows.session(ofSeconds(4))));
        OPERATORS.put(
                "join", (in, name) -> in.visits().intervalJoin(name, Visit::time, in.visits(), Visit::time, NEAR));
        OPERATORS.put(
                "outer",
                (in, name) -> in.visits().leftOuterIntervalJoin(name, Visit::time, in.visits(), Visit::time, NEAR));
    }

    private static final Map<String, BiFunction<Input, String, DStreamLike<?, ?>>> NEW_IN_FORMAT_2 = new TreeMap<>();

    static {
        MapSpec<Long, Visit> recent = MapSpec.of("recent", Long.class, Visit.class);
        NEW_IN_FORMAT_2.put(
                "maps",
                (in, name) -> in.visits()
                        .mapWithState(name, StateSpec.batchTime(Seen.class).with(recent), (user, visit, state) -> {
                            // So many that some keys' elements get rows of their own.
                            for (long copy = 0; copy < 10; copy++) {
                                state.map(recent).put(visit.orElseThrow().time() + copy, visit.orElseThrow());
                            }
                            List<Long> times = new ArrayList<>();
                            state.map(recent)
                                    .range(null, null)
                                    .forEach(
                                            element -> times.add(element.value().time()));
                            return user + times;
                        }));
        NEW_IN_FORMAT_2.put(
                "days",
                (in, name) -> in.counted(
                        name, Windows.days(ZoneId.of("Europe/Berlin")).emitOnChange()));
        NEW_IN_FORMAT_2.put(
                "totals",
                (in, name) ->
                        in.ones().reduceToTable(name, Long::sum, ofSeconds(5)).changes());
        NEW_IN_FORMAT_2.put("lookup", (in, name) -> in.visits().leftOuterTableJoin(in.times(name), visit -> "cy"));
        NEW_IN_FORMAT_2.put(
                "byKey",
                (in, name) -> in.times(name)
                        .join(name, in.ones().reduceToTable(name + ".right", Long::sum))
                        .changes());
        NEW_IN_FORMAT_2.put(
                "foreign",
                (in, name) -> in.times(name)
                        .leftOuterJoin(name, in.times(name + ".right"), time -> "ann")
                        .changes());
        NEW_IN_FORMAT_2.put(
                "aggregate",
                (in, name) -> in.times(name)
                        .groupBy((user, time) -> user.length())
                        .aggregate(name, () -> 0L, Long::sum, (sum, time) -> sum - time)
                        .changes());
        NEW_IN_FORMAT_2.put(
                "top",
                (in, name) -> in.times(name)
                        .groupBy((user, time) -> user.length())
                        .top(name, 2, time -> time)
                        .changes());
        NEW_IN_FORMAT_2.put(
                "bottom",
                (in, name) -> in.times(name)
                        .groupBy((user, time) -> user.length())
                        .bottom(name, 2, time -> time)
                        .changes());
        NEW_IN_FORMAT_2.put(
                "asOf",
                (in, name) -> in.visits()
                        .values()
                        .leftOuterAsOfJoin(
                                name,
                                Visit::time,
                                in.visits()
                                        .values()
                                        .versions(Visit::time, visit -> Pair.of(visit.user(), visit.time())),
                                visit -> "ann"));
    }

    private final Map<String, BiFunction<Input, String, DStreamLike<?, ?>>> operators = new TreeMap<>(OPERATORS);
    private Fixture fixture;
    private ListSink later;
    private final List<String> slides = new ArrayList<>();

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"0, 2", "0, 3", "1, 3", "2, 2", "2, 3"})
    void aReleasedCheckpointGoesOnAsOneOfToday(int which, String parallelism) throws IOException {
        fixture = ALL.get(which);
        if (fixture.format() >= 2) {
            operators.putAll(NEW_IN_FORMAT_2);
        }
        Path stored = FIXTURES.resolve(fixture.name());
        List<String> expected;
        try (Rig today = new Rig(directory.resolve("today"))) {
            past(today);
            if (!Files.exists(stored)) {
                copy(today.checkpoint, stored);
                throw new AssertionError(
                        stored + " was missing, and has been made. Commit it with the release that it is of.");
            }
            expected = future(today);
        }
        assertThat(expected.stream().map(line -> line.split(" ", 2)[0]).distinct())
                .containsExactlyInAnyOrderElementsOf(operators.keySet());

        try (Rig released = new Rig(directory.resolve("unused"))) {
            past(released); // For the source's records and the sinks' markers.
            Path copy = copy(stored, directory.resolve("released"));
            released.settings.putAll(Map.of(
                    "checkpoint.dir", copy.toString(), "checkpoint.journal", "results", "parallelism", parallelism));
            String identity = Checkpoint.find(Store.open(copy.toString(), Map.of()))
                    .orElseThrow()
                    .identity();
            for (ListSink sink : fixture.laterSink() ? List.of(released.out, later) : List.of(released.out)) {
                sink.marker = Marker.of(identity, sink.marker.batch());
            }
            assertThat(future(released)).containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    /** Leaves two snapshots' files, and a journal whose last batch a sink lacks. */
    private void past(Rig rig) {
        later = new ListSink();
        rig.settings.put("checkpoint.journal", fixture.journal());
        rig.start(job(rig, "old"));
        second(rig, "ann 0", "bob 0", "cy 0", "dee 0", "eve 0", "fay 0");
        second(rig, "ann 1", "ann 1");
        rig.stop();
        rig.start(job(rig, "old"));
        second(rig, "bob 2", "gus 2");
        second(rig, "ann 3");
        rig.stop();
        rig.start(job(rig, "old"));
        second(rig, "cy 4", "ann 4");
        rig.now += 1000;
        if (fixture.laterSink()) {
            later.drain();
            later.refuses = "";
            assertThatThrownBy(() -> rig.batch("bob 5", "gus 3")).hasMessageContaining("rejects");
            later.refuses = null;
            rig.out.drain();
        } else {
            rig.crashBeforeCommitOf("bob 5", "gus 3");
        }
        rig.close();
    }

    private List<String> future(Rig rig) {
        slides.clear();
        rig.start(job(rig, "new"));
        List<String> output = new ArrayList<>((fixture.laterSink() ? later : rig.out).drain());
        assertThat(output).as("the replayed batch").contains("broadcast bob old");
        output.addAll(second(rig, "ann 6", "bob 6", "dee 4", "gus 4", "eve 0"));
        for (int time = 7; time < 30; time++) {
            output.addAll(second(rig, "zed " + time));
        }
        output.addAll(slides);
        return output;
    }

    private static List<String> second(Rig rig, String... visits) {
        rig.now += 1000;
        return rig.batch(visits);
    }

    private Job job(Rig rig, String table) {
        rig.settings.putAll(Map.of("job.name", "fixture", "batch.interval", "1s"));
        return streams -> {
            Input input = new Input(
                    streams.read("in", rig.in)
                            .map(line -> line.split(" "))
                            .map(words -> new Visit(words[0], START + 1000 * Long.parseLong(words[1])))
                            .withWatermark(Visit::time, ofSeconds(2))
                            .mapToPair(visit -> Pair.of(visit.user(), visit)),
                    streams.broadcast("table", ofSeconds(3600), () -> table));
            List<DStream<String>> everyBatch = new ArrayList<>();
            operators.forEach((name, operator) -> {
                DStream<String> results = operator.apply(input, name).map(result -> name + " " + result);
                if (results.node.slide() == Node.EACH_BATCH) {
                    everyBatch.add(results);
                } else {
                    results.foreachRdd(rdd -> slides.addAll(rdd.collect()));
                }
            });
            DStream<String> all = everyBatch.stream().reduce(DStream::union).orElseThrow();
            all.write("out", rig.out);
            if (fixture.laterSink()) {
                all.write("later", later);
            }
        };
    }

    private static String see(String user, List<Visit> visits, State<Seen> state) {
        String before = user + " " + (state.exists() ? state.get() : "new") + (state.hasTimedOut() ? " timed out" : "");
        visits.forEach(
                visit -> state.update(new Seen(state.exists() ? state.get().visits() + 1 : 1, visit.time())));
        return before;
    }

    private static Path copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        }
        return to;
    }
}
