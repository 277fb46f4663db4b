package dev.freshet.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Config;
import dev.freshet.function.Fn;
import dev.freshet.rdd.Pair;
import dev.freshet.stream.Job;
import dev.freshet.stream.StreamContext;
import dev.freshet.stream.internal.tools.CheckpointTools;
import dev.freshet.testkit.JobTester;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A key is found again after a restart, or the start is refused. */
@SuppressWarnings({"EqualsGetClass", "EqualsHashCode"})
class KeyHashTest {
    /** Stands for whatever a hashCode takes from its JVM, such as the address of a class. */
    private static int jvm;

    @TempDir
    Path checkpoint;

    abstract static class Key {
        final String id;

        Key(String id) {
            this.id = id;
        }

        int compute() {
            return id.hashCode() + jvm;
        }

        @Override
        public boolean equals(Object other) {
            return other != null && other.getClass() == getClass() && ((Key) other).id.equals(id);
        }
    }

    static final class Uncached extends Key {
        Uncached(String id) {
            super(id);
        }

        @Override
        public int hashCode() {
            return compute();
        }
    }

    static final class Lazy extends Key {
        private int memo;

        Lazy(String id) {
            super(id);
        }

        @Override
        public int hashCode() {
            if (memo == 0) {
                memo = compute();
            }
            return memo;
        }
    }

    static final class Boxed extends Key {
        private Integer memo;

        Boxed(String id) {
            super(id);
        }

        @Override
        public int hashCode() {
            if (memo == null) {
                memo = compute();
            }
            return memo;
        }
    }

    static final class Flagged extends Key {
        private boolean known;
        private int memo;

        Flagged(String id) {
            super(id);
        }

        @Override
        public int hashCode() {
            if (!known) {
                memo = compute();
                known = true;
            }
            return memo;
        }
    }

    static final class Eager extends Key {
        private final int hash;
        final long shard;

        Eager(String id, long shard) {
            super(id);
            this.shard = shard;
            hash = compute();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Eager that && hash == that.hash && id.equals(that.id);
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    static final class Made extends Key {
        private final int code;

        private Made(String id, int code) {
            super(id);
            this.code = code;
        }

        static Made of(String id) {
            return new Made(id, id.hashCode() + jvm);
        }

        @Override
        public int hashCode() {
            return code;
        }
    }

    static final class SelfWritten implements Serializable {
        private transient String id;
        private final int hash;

        SelfWritten(String id) {
            this.id = id;
            hash = id.hashCode() + jvm;
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.defaultWriteObject();
            out.writeUTF(id);
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            id = in.readUTF();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof SelfWritten that && id.equals(that.id);
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    record Holder(List<Key> keys) {}

    static Stream<Arguments> keysOnEachStore() {
        List<Fn<String, Object>> keys = List.of(
                Uncached::new,
                Lazy::new,
                Boxed::new,
                Flagged::new,
                id -> new Eager(id, 1),
                Made::of,
                SelfWritten::new,
                id -> new Holder(List.of(new Lazy(id))));
        return keys.stream().flatMap(key -> Stream.of(Arguments.of(key, "heap"), Arguments.of(key, "rocksdb")));
    }

    @ParameterizedTest(name = "{index}: {1}")
    @MethodSource("keysOnEachStore")
    void aHashThatHasChangedStopsTheStartAndFailsTheCheck(Fn<String, Object> key, String store) {
        Job job = counting(key);
        for (long count = 1; count <= 2; count++) {
            try (JobTester tester = JobTester.start(() -> job, config(store))) {
                assertThat(tester.send("in", List.of("a")).runBatch().drain("out"))
                        .containsExactly(count);
            }
        }
        jvm++;
        assertThatThrownBy(() -> JobTester.start(() -> job, config(store)))
                .hasMessageContainingAll("counts", "KeyHashTest$", "differs between JVMs");
        assertThatThrownBy(() -> CheckpointTools.check(StreamContext.definitionOf(job), config(store)))
                .hasMessageContaining("differs between JVMs");
    }

    @ParameterizedTest(name = "{index}: {1}")
    @MethodSource("keysOnEachStore")
    void aSetInAValueStillFindsItsElements(Fn<String, Object> element, String store) {
        Job job = streams -> streams.<String>read("in", context -> null)
                .mapToPair(id -> Pair.<String, Set<Object>>of("all", new HashSet<>(Set.of(element.call(id)))))
                .runningReduce("seen", (all, more) -> {
                    all.addAll(more);
                    return all;
                })
                .map(seen -> seen.value().size())
                .write("out", context -> null);
        try (JobTester tester = JobTester.start(() -> job, config(store))) {
            tester.send("in", List.of("a")).runBatch();
        }
        jvm++;
        try (JobTester tester = JobTester.start(() -> job, config(store))) {
            assertThat(tester.send("in", List.of("a")).runBatch().drain("out")).containsExactly(1);
        }
    }

    /** Its hash equals a field that is no cache, and a constructor would give that field another value. */
    static final class Numbered {
        final int number;

        Numbered() {
            this(-1);
        }

        Numbered(int number) {
            this.number = number;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Numbered that && number == that.number;
        }

        @Override
        public int hashCode() {
            return number;
        }
    }

    record Caseless(String text) {
        @Override
        public final boolean equals(Object other) {
            return other instanceof Caseless that && text.equalsIgnoreCase(that.text);
        }

        @Override
        public final int hashCode() {
            return text.toLowerCase(Locale.ROOT).hashCode();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"heap", "rocksdb"})
    void keysThatTheirOwnEqualsTakesForOneAreOne(String store) {
        Job job = counting(id -> Pair.of(new Caseless(id), new Numbered(id.length())));
        try (JobTester tester = JobTester.start(() -> job, config(store))) {
            tester.send("in", List.of("ann"))
                    .runBatch()
                    .send("in", List.of("Ann"))
                    .runBatch();
            tester.restart().send("in", List.of("ANN")).runBatch();
            assertThat(tester.drain("out")).containsExactly(1L, 2L, 3L);
        }
    }

    record Shift(String worker, DayOfWeek day) {
        @Override
        public final boolean equals(Object other) {
            return other instanceof Shift that && worker.equalsIgnoreCase(that.worker) && day == that.day;
        }

        @Override
        public final int hashCode() {
            return Objects.hash(worker.toLowerCase(Locale.ROOT), day);
        }
    }

    @Test
    void suchARecordWithAnEnumServesUntilTwoSpellingsOfOneKeyMeet() {
        try (JobTester tester =
                JobTester.start(() -> counting(id -> new Shift(id, DayOfWeek.MONDAY)), config("heap"))) {
            tester.send("in", List.of("ann"))
                    .runBatch()
                    .restart()
                    .send("in", List.of("ann"))
                    .runBatch();
            assertThat(tester.drain("out")).containsExactly(1L, 2L);
            assertThatThrownBy(tester.send("in", List.of("ANN"))::runBatch)
                    .hasMessageContainingAll("Shift", "DayOfWeek");
        }
    }

    static final class Forgetful extends Key {
        private final transient int hash;

        Forgetful(String id) {
            super(id);
            hash = id.hashCode();
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    @Test
    void aKeyThatDiffersFromItsCopyIsRefusedAtOnce() {
        try (JobTester tester = JobTester.start(() -> counting(Forgetful::new), config("heap"))) {
            assertThatThrownBy(tester.send("in", List.of("a"))::runBatch)
                    .hasMessageContainingAll("Forgetful", "differs from its stored copy");
        }
    }

    private static Job counting(Fn<String, Object> key) {
        return streams -> streams.<String>read("in", context -> null)
                .mapToPair(id -> Pair.of(key.call(id), 1L))
                .runningReduce("counts", Long::sum)
                .values()
                .write("out", context -> null);
    }

    private Config config(String store) {
        return Config.of(Map.of("checkpoint.dir", checkpoint.toString(), "state.store", store, "parallelism", "3"));
    }
}
