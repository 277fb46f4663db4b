package dev.freshet.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.rdd.Joined;
import dev.freshet.rdd.Pair;
import dev.freshet.state.StateSpec;
import dev.freshet.stream.Job;
import dev.freshet.stream.PairDStream;
import dev.freshet.stream.Table;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

final class QueryTest {
    private static final Job JOB = streams -> {
        PairDStream<String, Long> in =
                streams.read("in", Jobs.<Pair<String, Long>>source()).mapToPair(pair -> pair);
        in.runningReduce("totals", Long::sum).write("totals", Jobs.sink());
        in.mapWithState("last", StateSpec.batchTime(String.class), (key, value, state) -> {
                    state.update("last " + value.orElseThrow());
                    return key;
                })
                .write("last", Jobs.sink());
        in.<Integer>updateStateByKey("counts", (values, count) -> Optional.of(count.orElse(0) + values.size()))
                .write("counts", Jobs.sink());
        in.window("window", Duration.ofSeconds(2)).write("window", Jobs.sink());
        Table<Long, String> names = streams.table("names", Jobs.<Pair<Long, String>>source());
        in.toTable("rows")
                .leftOuterJoin("named", names.filter((number, name) -> !name.isEmpty()), number -> number)
                .changes()
                .write("named", Jobs.sink());
    };

    @Test
    void tablesTotalsAndStateFunctionsAnswerAsOfTheLastBatch() {
        try (JobTester job = Jobs.start(JOB)) {
            assertThat(job.query("totals", "a", Long.class)).hasToString("nothing after batch 0");
            job.send("in", List.of(Pair.of("a", 1L), Pair.of("a", 2L), Pair.of("b", 3L)))
                    .send("names", List.of(Pair.of(2L, "two"), Pair.of(3L, "")))
                    .runBatch();
            job.send("in", List.of(Pair.of("a", 100L)));
            for (Runnable between :
                    List.<Runnable>of(() -> {}, job::crashAndRecover, job.set("parallelism", "3")::restart)) {
                between.run();
                assertThat(job.query("totals", "a", long.class)).hasToString("3 after batch 1");
                assertThat(job.query("last", "a", String.class).value()).contains("last 2");
                assertThat(job.query("counts", "a", Integer.class).value()).contains(2);
                assertThat(job.query("names", 2L, String.class).value()).contains("two");
                assertThat(job.query("named", "a", Object.class).value())
                        .contains(new Joined<>(2L, Optional.of("two")));
                assertThat(job.query("named", "b", Object.class).value()).contains(new Joined<>(3L, Optional.empty()));
                assertThat(job.query("named", "c", Object.class).value()).isEmpty();
            }
            assertThat(job.runBatch().query("totals", "a", Long.class).value()).contains(103L);
        }
    }

    @Test
    void mistakesAreNamed() {
        try (JobTester job = Jobs.start(JOB)) {
            job.send("in", List.of(Pair.of("a", 1L)))
                    .send("names", List.of(Pair.of(2L, "two")))
                    .runBatch();
            assertThatThrownBy(() -> job.query("total", "a", Long.class))
                    .hasMessageContainingAll("no state 'total'", "totals");
            assertThatThrownBy(() -> job.query("totals", "a", String.class))
                    .hasMessageContaining("holds a java.lang.Long");
            assertThatThrownBy(() -> job.query("last", "absent", Long.class))
                    .hasMessageContaining("holds a java.lang.String");
            assertThatThrownBy(() -> job.query("names", 2, String.class))
                    .hasMessageContainingAll("java.lang.Long", "java.lang.Integer");
            assertThatThrownBy(() -> job.query("window", "a", Object.class)).hasMessageContaining("can be queried");
        }
        assertThatThrownBy(() -> Jobs.start(JOB, "http.state=totals, total"))
                .hasMessageContaining("http.state lists 'total'");
    }
}
