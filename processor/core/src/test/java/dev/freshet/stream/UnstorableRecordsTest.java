package dev.freshet.stream;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A stream that is kept for several consumers may hold any object, however large its batch is. */
class UnstorableRecordsTest extends RigTest {
    private static final String PADDING = "x".repeat(1000);

    @Test
    void batchesShrinkToFitWhatCannotSpill() {
        rig.settings.putAll(Map.of("storage.memory", "100k", "batch.max.bytes", "100k"));
        List<Long> sizes = new ArrayList<>();
        rig.start(streams -> streams.read("in", rig.in)
                .map(word -> {
                    String text = word + PADDING;
                    return (Supplier<String>) () -> text;
                })
                .foreachRdd(rdd -> sizes.add(rdd.count())));
        rig.in.add(Collections.nCopies(20_000, "word"));
        for (int batch = 0; batch < 10; batch++) {
            rig.driver.runBatch();
        }
        assertThat(sizes.subList(5, 10)).allSatisfy(size -> assertThat(size).isBetween(1L, 1000L));
    }

    private static String text(Object record) {
        return record instanceof Supplier<?> lambda ? (String) lambda.get() : (String) record;
    }

    @ParameterizedTest(name = "{0} records, unstorable from {1}, in {2}")
    @CsvSource({"10, 0, 1", "2000, 0, 100k", "2000, 1500, 100k", "2000, 0, 3m"})
    void eachConsumerGetsEachRecordFromOneComputation(int count, int firstUnstorable, String memory) {
        rig.settings.put("storage.memory", memory);
        AtomicInteger computed = new AtomicInteger();
        List<String> seen = new ArrayList<>();
        rig.start(streams -> {
            DStream<Object> records = streams.read("in", rig.in)
                    .flatMap(word -> IntStream.range(0, count).iterator())
                    .map(number -> {
                        computed.incrementAndGet();
                        String text = number + PADDING;
                        return number < firstUnstorable ? text : (Supplier<String>) () -> text;
                    });
            records.map(UnstorableRecordsTest::text).write("out", rig.out);
            // This second kept stream pushes the first out of memory.
            records.map(record -> text(record) + "!").foreachRdd(rdd -> {});
            records.foreachRdd(
                    rdd -> seen.addAll(rdd.map(UnstorableRecordsTest::text).collect()));
        });
        List<String> expected =
                IntStream.range(0, count).mapToObj(number -> number + PADDING).toList();

        assertThat(rig.batch("go")).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(seen).isEqualTo(expected);
        assertThat(computed).hasValue(count);
        assertThat(rig.driver.services().context().cacheTotals().memoryBytes()).isZero();
    }
}
