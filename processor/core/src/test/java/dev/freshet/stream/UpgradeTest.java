package dev.freshet.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.freshet.SettingsException;
import dev.freshet.function.Fn;
import dev.freshet.rdd.Pair;
import dev.freshet.stream.internal.runtime.Driver;
import dev.freshet.stream.internal.tools.CheckpointTools;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.junit.jupiter.api.Test;

final class UpgradeTest extends RigTest {
    record Before(int count, String dropped) {}

    record After(String gained, long count) {}

    record Unreadable(List<String> count) {}

    enum Small {
        B,
        C
    }

    enum Grown {
        A,
        B,
        C
    }

    @Test
    void changedFunctionsGoOnFromTheState() {
        rig.start(rig.counting()).batch("a", "a");
        rig.start(streams -> rig.words(streams)
                .runningReduce("counts", Long::sum)
                .map(count -> count.key() + ":" + count.value())
                .write("out", rig.out));
        assertThat(rig.batch("a")).containsExactly("a:3");
    }

    @Test
    void newSourcesStatesAndSinksStartBesideTheOldOnes() {
        rig.start(rig.counting()).batch("a");
        ListSource<String> more = new ListSource<>();
        more.add(List.of("m"));
        ListSink second = new ListSink();
        rig.start(streams -> {
            PairDStream<String, Long> words = rig.words(streams);
            words.runningReduce("counts", Long::sum).write("out", rig.out);
            words.runningReduce("fresh", Long::sum).write("second", second);
            streams.read("more", more).write("third", new ListSink());
        });
        assertThat(rig.batch("a")).containsExactly("a=2");
        assertThat(second.drain()).containsExactly("a=1");
    }

    @Test
    void unclaimedStateNeedsADecisionThatExcusesNoLaterOne() {
        Job stateless = streams -> rig.words(streams).write("out", rig.out);
        rig.start(rig.counting()).batch("a");
        rig.stop();
        Throwable refusal = catchThrowable(() -> rig.start(stateless));
        assertThat(refusal)
                .hasMessageContainingAll("'counts'", "no operator", "1 keys", "recovery.drop.state=counts@1");

        rig.decide(refusal, 0);
        rig.start(stateless);
        assertThat(rig.start(rig.counting()).batch("a")).containsExactly("a=1");
        assertThat(rig.start(rig.counting()).batch("a")).containsExactly("a=2");
        assertThatThrownBy(() -> rig.start(stateless)).hasMessageContaining(",counts@");

        rig.settings.put("checkpoint.dir", directory.resolve("other").toString());
        rig.start(rig.counting()).batch("a");
        assertThat(rig.start(rig.counting()).batch("a"))
                .as("the consent in another checkpoint")
                .containsExactly("a=5");
    }

    @Test
    void aSinkRenamedWithABatchInDoubtNeedsADecision() {
        Job renamed =
                streams -> rig.words(streams).runningReduce("counts", Long::sum).write("other", rig.out);
        rig.start(rig.counting()).crashBeforeCommitOf("a");
        Throwable refusal = catchThrowable(() -> rig.start(renamed));
        assertThat(refusal).hasMessageContainingAll("'out' may lack batch 1", "recovery.skip.batch=out@1");
        rig.decide(refusal, 0);
        assertThat(rig.start(renamed).batch("a")).containsExactly("a=2");
    }

    @Test
    void anotherKeyClassNeedsADecision() {
        Job byLength = streams -> streams.read("in", rig.in)
                .mapToPair(word -> Pair.of(word.length(), 1L))
                .runningReduce("counts", Long::sum)
                .write("out", rig.out);
        rig.start(rig.counting()).batch("a");
        rig.stop();
        Throwable refusal = catchThrowable(() -> rig.start(byLength).batch("bb"));
        assertThat(refusal).hasMessageContainingAll("'counts'", "java.lang.String", "java.lang.Integer");
        rig.decide(refusal, 0);
        assertThat(rig.start(byLength).batch()).containsExactly("2=1");
    }

    @Test
    void anAvroKeyThatGainsAFieldNeedsADecision() {
        rig.start(countingBy(word -> avroKey(word, "id"))).batch("a");
        assertThat(rig.start(countingBy(word -> avroKey(word, "id"))).batch("a"))
                .singleElement()
                .asString()
                .endsWith("=2");
        rig.stop();
        assertThatThrownBy(() -> rig.start(countingBy(word -> avroKey(word, "id", "shop")))
                        .batch("a"))
                .hasMessageContainingAll("Key(id)", "Key(id,shop)", "recovery.drop.state=");
    }

    @Test
    void aKeyThatGainsAnInterfaceHasNotChanged() {
        rig.start(countingBy(Plain::new)).batch("a");
        rig.stop();
        rig.settings.put("state.rename." + Plain.class.getName(), Tagged.class.getName());
        assertThat(rig.start(countingBy(Tagged::new)).batch("a")).containsExactly("Tagged[id=a]=2");
    }

    @Test
    void aTotalOfAnotherTypeIsNamedWithTheWayOut() {
        rig.start(rig.counting()).batch("a");
        rig.stop();
        rig.start(streams -> rig.words(streams)
                .mapValues(Long::doubleValue)
                .runningReduce("counts", Double::sum)
                .write("out", rig.out));
        assertThatThrownBy(() -> rig.batch("a"))
                .hasMessageContainingAll("stored state is a java.lang.Long", "a new name");
    }

    record Plain(String id) {}

    interface Tag {}

    record Tagged(String id) implements Tag {}

    private Job countingBy(Fn<String, Object> key) {
        return streams -> streams.read("in", rig.in)
                .mapToPair(word -> Pair.of(key.call(word), 1L))
                .runningReduce("counts", Long::sum)
                .write("out", rig.out);
    }

    private static Object avroKey(String value, String... fields) {
        SchemaBuilder.FieldAssembler<Schema> schema =
                SchemaBuilder.record("Key").fields();
        List.of(fields).forEach(schema::requiredString);
        GenericData.Record key = new GenericData.Record(schema.endRecord());
        List.of(fields).forEach(field -> key.put(field, value));
        return key;
    }

    @Test
    void aRenamedClassMayGainLoseReorderAndWidenFields() {
        runWithBefore();
        rig.settings.put("state.rename." + Before.class.getName(), After.class.getName());
        rig.start(streams -> streams.read("in", rig.in)
                .mapToPair(word -> Pair.of(word, new After("new", 1)))
                .runningReduce("counts", (a, b) -> new After(a.gained(), a.count() + b.count()))
                .write("out", rig.out));
        assertThat(rig.batch("a")).containsExactly("a=After[gained=null, count=3]");
    }

    @Test
    void whatCannotBeReadStopsTheStartNamingOperatorClassAndField() {
        runWithBefore();
        rig.settings.put("state.rename." + Before.class.getName(), Unreadable.class.getName());
        assertThatThrownBy(() -> rig.start(rig.counting()))
                .hasMessageContainingAll("'counts'", "Unreadable", "count", "recovery.drop.state=");
    }

    private void runWithBefore() {
        rig.start(streams -> streams.read("in", rig.in)
                        .mapToPair(word -> Pair.of(word, new Before(1, "x")))
                        .runningReduce("counts", (a, b) -> new Before(a.count() + b.count(), "x"))
                        .write("out", rig.out))
                .batch("a", "a");
        rig.stop();
    }

    @Test
    void anEnumKeyThatGainsConstantsHasNotChanged() {
        rig.start(streams -> streams.read("in", rig.in)
                        .mapToPair(word -> Pair.of(Small.valueOf(word), 1L))
                        .runningReduce("counts", Long::sum)
                        .write("out", rig.out))
                .batch("B", "C", "C");
        rig.stop();
        rig.settings.put("state.rename." + Small.class.getName(), Grown.class.getName());
        rig.start(streams -> streams.read("in", rig.in)
                .mapToPair(word -> Pair.of(Grown.valueOf(word), 1L))
                .runningReduce("counts", Long::sum)
                .write("out", rig.out));
        assertThat(rig.batch("A", "B", "C")).containsExactlyInAnyOrder("A=1", "B=2", "C=3");
    }

    @Test
    void stateFollowsEachChangeOfParallelismAlsoAfterACrash() {
        String[] words = IntStream.range(0, 100).mapToObj(i -> "w" + i).toArray(String[]::new);
        long count = 0;
        for (String parallelism : List.of("2", "5", "1", "3")) {
            rig.settings.put("parallelism", parallelism);
            String expected = "=" + ++count;
            assertThat(rig.start(rig.counting()).batch(words)).hasSize(100).allMatch(line -> line.endsWith(expected));
        }
        rig.settings.remove("parallelism");
        rig.start(rig.counting());
        assertThat(CheckpointTools.show(rig.checkpoint.toString(), rig.config()))
                .containsPattern("parallelism +3");
    }

    @Test
    void aRemovedSourceWhoseInputIsInTheJournalNeedsADecision() {
        rig.settings.put("checkpoint.journal", "input");
        Job renamed = streams -> streams.read("other", new ListSource<String>())
                .mapToPair(word -> Pair.of(word, 1L))
                .runningReduce("counts", Long::sum)
                .write("out", rig.out);
        rig.start(rig.counting()).batch("a");
        Throwable refusal = catchThrowable(() -> rig.start(renamed));
        assertThat(refusal).hasMessageContaining("recovery.drop.source=in@1");
        rig.decide(refusal, 0);
        assertThat(rig.start(renamed).driver.isRunning()).isTrue();
    }

    @Test
    void anotherJobNameIsRefusedWithoutDisturbingTheOwner() {
        rig.settings.put("job.name", "mine");
        rig.start(rig.counting());
        rig.settings.put("job.name", "theirs");
        try (Driver intruder = new Driver(StreamContext.definitionOf(rig.counting()), rig.config(), rig)) {
            assertThatThrownBy(intruder::step)
                    .isInstanceOf(SettingsException.class)
                    .hasMessageContainingAll("'mine'", "'theirs'");
        }
        assertThat(rig.batch("a")).containsExactly("a=1");
    }
}
