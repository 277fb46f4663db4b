package dev.freshet.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multiset;
import com.google.protobuf.StringValue;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import dev.freshet.Config;
import dev.freshet.rdd.Broadcast;
import dev.freshet.rdd.Pair;
import dev.freshet.stream.Job;
import dev.freshet.stream.StreamContext;
import dev.freshet.stream.internal.tools.CheckpointTools;
import dev.freshet.testkit.JobTester;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Option;

/** Libraries' classes in a job's state, from one JVM to the next and from one store to the other. */
class LibraryStateTest {
    @TempDir
    Path checkpoint;

    record Seen(
            Struct words, ImmutableList<String> order, Multiset<Integer> lengths, Option<String> none, Pattern any) {
        static Seen of(String word) {
            return new Seen(
                    Struct.newBuilder()
                            .putFields(word, Value.getDefaultInstance())
                            .build(),
                    ImmutableList.of(word),
                    HashMultiset.create(List.of(word.length())),
                    Option.empty(),
                    Pattern.compile(word));
        }

        Seen plus(Seen next) {
            lengths.addAll(next.lengths);
            return new Seen(
                    words.toBuilder().mergeFrom(next.words).build(),
                    ImmutableList.<String>builder()
                            .addAll(order)
                            .addAll(next.order)
                            .build(),
                    lengths,
                    none,
                    Pattern.compile(any + "|" + next.any));
        }

        String describe() {
            return new TreeSet<>(words.getFieldsMap().keySet()) + " " + order + " " + lengths + " " + none.isEmpty()
                    + " " + any;
        }
    }

    static final class Words implements Job {
        @Override
        public void define(StreamContext streams) {
            streams.storeAs(Pattern.class, Pattern::pattern, text -> Pattern.compile(text));
            streams.<String>read("in", context -> null)
                    .mapToPair(word -> Pair.of(StringValue.of("all"), Seen.of(word)))
                    .runningReduce("seen", Seen::plus)
                    .map(seen -> seen.value().describe())
                    .write("out", context -> null);
        }

        /** Takes the checkpoint, the store and a word. */
        public static void main(String[] args) {
            for (int i = 0; i < args[2].charAt(0); i++) {
                System.identityHashCode(new Object()); // Or each JVM would hand out the same addresses.
            }
            try (JobTester job = JobTester.start(Words::new, config(Path.of(args[0]), args[1]))) {
                System.out.println(
                        job.send("in", List.of(args[2])).runBatch().drain("out").get(0));
            }
        }
    }

    @Test
    void stateSurvivesNewJvmsAndChangesOfStore() throws IOException {
        assertThat(inNewJvm("heap", "a")).contains("[a] [a] [1] true a");
        assertThat(inNewJvm("rocksdb", "c")).contains("[a, c] [a, c] [1 x 2] true a|c");
        assertThat(inNewJvm("heap", "b")).contains("[a, b, c] [a, c, b] [1 x 3] true a|c|b");

        List<Map<String, Object>> rows = new ArrayList<>();
        CheckpointTools.dump(checkpoint.toString(), Config.of(Map.of()), null, key -> true, rows::add);
        assertThat(rows.toString()).contains("protobuf=com.google.protobuf.StringValue", "any=a|c|b");
    }

    @Test
    void theUsualWaysToWriteStoreAsCompileAndWork() {
        Job job = streams -> {
            streams.storeAs(ImmutableList.class, list -> list.toArray(), array -> ImmutableList.copyOf(array));
            streams.storeAs(Struct.class, Struct::toByteArray, Struct::parseFrom);
            streams.storeAs(Pattern.class, Pattern::pattern, Pattern::compile);
            Broadcast<Seen> start = streams.broadcast("start", Duration.ofHours(1), () -> Seen.of("a"));
            streams.<String>read("in", context -> null)
                    .map(word -> Seen.of(word).plus(start.value()).describe())
                    .write("out", context -> null);
        };
        try (JobTester tester = JobTester.start(() -> job, config(checkpoint, "heap"))) {
            assertThat(tester.send("in", List.of("b")).crashDuringBatch().drain("out"))
                    .containsExactly("[a, b] [b, a] [1 x 2] true b|a");
        }
    }

    record Name(String text) {}

    @ParameterizedTest
    @ValueSource(strings = {"heap", "rocksdb"})
    void storeAsLeavesKeysAlone(String store) {
        Job job = streams -> {
            streams.storeAs(Name.class, name -> name.text().toLowerCase(Locale.ROOT), Name::new);
            streams.<String>read("in", context -> null)
                    .flatMap(text -> List.<Object>of(new Name(text), List.of(new Name(text)))
                            .iterator())
                    .mapToPair(key -> Pair.of(key, 1))
                    .runningReduce("counts", Integer::sum)
                    .values()
                    .write("out", context -> null);
        };
        try (JobTester tester = JobTester.start(() -> job, config(checkpoint, store))) {
            tester.send("in", List.of("Ann", "ANN")).runBatch().drain("out");
            assertThat(tester.restart().send("in", List.of("Ann")).runBatch().drain("out"))
                    .containsExactly(2, 2);
        }
    }

    @Test
    void aKeyThatOnlyStoreAsCouldStoreIsRefused() {
        Job job = streams -> {
            streams.storeAs(Path.class, Path::toString, text -> Path.of(text));
            streams.<String>read("in", context -> null)
                    .mapToPair(text -> Pair.of(Path.of(text), 1))
                    .runningReduce("counts", Integer::sum)
                    .write("out", context -> null);
        };
        try (JobTester tester = JobTester.start(() -> job, config(checkpoint, "heap"))) {
            assertThatThrownBy(tester.send("in", List.of("a"))::runBatch)
                    .hasMessageContainingAll("make a key of", "Unless it is in a key");
        }
    }

    @Test
    void aWrongCallOfStoreAsNamesItsLine() {
        Job job = streams -> {
            streams.storeAs(Pattern.class, Pattern::pattern, text -> Pattern.compile(text));
            streams.storeAs(Pattern.class, Pattern::toString, Pattern::compile);
        };
        assertThatThrownBy(() -> JobTester.start(() -> job, config(checkpoint, "heap")))
                .hasMessageContainingAll("storeAs at LibraryStateTest.java:", "Keep one of the calls");
    }

    private List<String> inNewJvm(String store, String word) throws IOException {
        String java = ProcessHandle.current().info().command().orElseThrow();
        Process life = new ProcessBuilder(
                        java,
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Words.class.getName(),
                        checkpoint.toString(),
                        store,
                        word)
                .redirectErrorStream(true)
                .start();
        return life.inputReader().lines().toList();
    }

    private static Config config(Path checkpoint, String store) {
        return Config.of(Map.of("checkpoint.dir", checkpoint.toString(), "state.store", store, "parallelism", "2"));
    }
}
