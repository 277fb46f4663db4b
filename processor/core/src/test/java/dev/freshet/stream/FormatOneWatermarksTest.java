package dev.freshet.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.checkpoint.Frontier;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.checkpoint.Plan;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.WatermarkMatching;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A manifest of format 1 does not say what each watermark leads to. This one had a single watermark, and the sink "old". */
class FormatOneWatermarksTest extends RigTest {
    private static final Map<String, Long> TIMES = Map.of("in/0", 9L);
    private static final Plan.Context STORED = new Plan.Context(
            1, Map.of("source/in", 7L, "output/a+source/in", 6L, "state/a", 5L), Map.of("in", TIMES), Map.of());

    private Plan.Context rekeyedFor(String... sinks) throws Exception {
        Graph graph = new Graph(rig.start(rig.counting()).driver.services());
        StreamContext.definitionOf(streams -> {
                    DStream<String> input = streams.read("in", rig.in);
                    List.of(sinks)
                            .forEach(sink -> input.withWatermark(Long::parseLong, Duration.ZERO)
                                    .write(sink, rig.out));
                })
                .define()
                .call(graph);
        graph.finish("job");
        Manifest manifest = new Manifest(
                1,
                "job",
                "",
                1,
                Frontier.START.with(STORED),
                Map.of("old", ""),
                Map.of(),
                0,
                Manifest.NO_LIMIT,
                Map.of(),
                Map.of(),
                new Manifest.Past("", 0, List.of()));
        return WatermarkMatching.rekey(STORED, manifest, graph);
    }

    @Test
    void asManyAsBeforeAreTakenInOrder() throws Exception {
        assertThat(rekeyedFor("renamed")).isEqualTo(STORED);
    }

    @Test
    void ofMoreTheOneThatLeadsToAKnownNameIsTheOldOne() throws Exception {
        Plan.Context context = rekeyedFor("new", "old");
        assertThat(context.eventTimes()).isEqualTo(Map.of("in#2", TIMES));
        assertThat(context.watermarks())
                .isEqualTo(Map.of("source/in#2", 7L, "output/a+source/in#2", 6L, "state/a", 5L));
    }

    @Test
    void ifNoneCanBeToldAllStartEmptyButOperatorsKeepTheirOwn() throws Exception {
        Plan.Context context = rekeyedFor("new", "newer");
        assertThat(context.eventTimes()).isEmpty();
        assertThat(context.watermarks()).isEqualTo(Map.of("state/a", 5L));
    }
}
