package dev.freshet.state.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Config;
import dev.freshet.checkpoint.DataFiles;
import dev.freshet.checkpoint.Owner;
import dev.freshet.checkpoint.Store;
import dev.freshet.internal.StateLostException;
import dev.freshet.rdd.FreshetContext;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.Rdd;
import dev.freshet.state.internal.input.KeyedInput;
import dev.freshet.state.internal.row.Element;
import dev.freshet.state.internal.row.Row;
import dev.freshet.state.internal.row.RowCodec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On a cluster a partition's delta can be computed twice, with two results. Only the one that the driver accepted may count. */
final class TokenTest {
    private static final Config CONFIG = Config.of(Map.of());
    private static final long ACCEPTED = 7;

    @ParameterizedTest
    @CsvSource({"7, held back", "8, from its block"})
    void aHeldBackDeltaIsAppliedOnlyIfItsTokenIsTheAcceptedOne(long token, String expected) {
        try (FreshetContext context = FreshetContext.create(CONFIG)) {
            List<Object> values = context.runJob(context.parallelize(List.of(0), 1), (task, unused) -> {
                CachedPartition cached = CachedPartition.of(UUID.randomUUID(), task, 0);
                cached.advance(0, 0, Delta.STORED, version -> Collections.emptyIterator(), CONFIG, task);
                RowCodec codec = cached.codec;
                cached.holdBack(List.of(delta("held back", token, codec)));
                List<Object> stored = new ArrayList<>();
                cached.advance(
                                0,
                                1,
                                ACCEPTED,
                                version -> List.of(delta("from its block", ACCEPTED, codec))
                                        .iterator(),
                                CONFIG,
                                task)
                        .forEach(row -> stored.add(codec.value(row)));
                return stored.get(0);
            });
            assertThat(values).containsExactly(expected);
        }
    }

    @Test
    void aDeltaThatIsComputedAgainAfterItWasAcceptedNeverReachesASnapshot(@TempDir Path checkpoint) {
        DataFiles data = Owner.claim(Store.open(checkpoint.toString(), Map.of()), 0)
                .checkpoint()
                .dataFiles();
        try (FreshetContext context = FreshetContext.create(CONFIG)) {
            Rdd<Pair<String, Long>> input = context.parallelize(List.of(Pair.of("key", 1L)), 1);
            KeyedState<Object> state = new KeyedState<>(
                    context, CONFIG, data, "state", input.origin(), List.of(List.of()), List.of(), Set.of());
            StateLogic<String, Long, Long, Object> logic = (value, cell) -> cell.set(value);
            Rdd<?> deltas = state.next(
                            KeyedInput.reducing(input, input.origin(), Long::sum),
                            new StateStep<>(logic, 0, false, input.origin(), 1))
                    .dependencies()
                    .get(0)
                    .rdd();
            state.compute(IllegalStateException::new);
            state.accept();

            deltas.unpersist(); // As when its executor is lost before foreachRdd reads it.
            assertThatThrownBy(() -> state.snapshot(1, 1, false).write("kind", 1, "type", Map.of()))
                    .isInstanceOf(StateLostException.class);
        }
    }

    private static Delta<Object> delta(String value, long token, RowCodec codec) {
        DeltaBuilder<Object> delta = new DeltaBuilder<>(codec, token, part -> {});
        delta.changeKey(codec.rowOf("key"), null, codec.pack(value), Row.NEVER, Element.NONE);
        return delta.take();
    }
}
