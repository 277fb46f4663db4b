package dev.freshet.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Config;
import dev.freshet.checkpoint.DataFiles;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.checkpoint.Owner;
import dev.freshet.checkpoint.Store;
import dev.freshet.rdd.FreshetContext;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.state.internal.Cell;
import dev.freshet.state.internal.KeyedState;
import dev.freshet.state.internal.StateLogic;
import dev.freshet.state.internal.StateStep;
import dev.freshet.state.internal.input.KeyedInput;
import dev.freshet.state.internal.row.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives keyed state with so little memory that deltas come in parts, spill, and are not held back. */
class LargeStateTest {
    private static final int KEYS = 400;
    private static final byte[] PADDING = new byte[20_000];

    @SuppressWarnings("ArrayRecordComponent")
    record Count(long count, byte[] padding) {}

    /** An input is the key's next timer. A count is emitted at each visit, and negated when its timer removes it. */
    private record Counting() implements StateLogic<Integer, Long, Count, Pair<Integer, Long>> {
        @Override
        public void onInput(Long timer, Cell<Integer, Count, Pair<Integer, Long>> cell) {
            cell.set(new Count(cell.get() == null ? 1 : cell.get().count() + 1, PADDING));
            cell.setTimer(timer);
        }

        @Override
        public void onTimer(Cell<Integer, Count, Pair<Integer, Long>> cell) {
            cell.emit(Pair.of(cell.key(), -cell.get().count()));
            cell.remove();
        }

        @Override
        public void onVisit(Cell<Integer, Count, Pair<Integer, Long>> cell) {
            if (cell.get() != null) {
                cell.emit(Pair.of(cell.key(), cell.get().count()));
            }
        }
    }

    @TempDir
    Path directory;

    private final Origin origin = Origin.capture("counting");
    private final Map<Integer, Long> counts = new HashMap<>();
    private final Map<Integer, Long> timers = new HashMap<>();
    private List<List<Manifest.DataFile>> files = List.of(List.of(), List.of());
    private FreshetContext context;
    private KeyedState<Pair<Integer, Long>> state;

    @AfterEach
    void stop() throws IOException {
        context.close();
        assertThat(Files.createDirectories(directory.resolve("scratch"))).isEmptyDirectory();
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(ints = {1, 2})
    void stateOutlivesChangesOfStoreAndParallelism(int seed) {
        Random random = new Random(seed);
        long now = 0;
        for (String store : List.of("rocksdb", "heap", "rocksdb")) {
            start(store);
            for (int round = 0; round < 3; round++) {
                runBatch(random, now += random.nextInt(8), random.nextInt(KEYS), false);
                runBatch(random, ++now, random.nextInt(20), round == 1);
                snapshot(now, round == 1 ? 1 + random.nextInt(3) : files.size());
            }
        }
        runBatch(random, now + 1000, 0, true);
        assertThat(state.totals().keys()).isZero();
    }

    @Test
    void aSnapshotRightAfterALargeDeltaDoesNotLoadTheStoreAnew() throws IOException {
        start("rocksdb");
        runBatch(new Random(1), 0, KEYS, false);
        snapshot(1, files.size());
        Files.move(directory.resolve("checkpoint"), directory.resolve("out of reach"));
        runBatch(new Random(2), 1, KEYS, true);
    }

    @ParameterizedTest
    @ValueSource(strings = {"heap", "rocksdb"})
    void onlyTheHeapStoreCountsTowardsTheHeapsLimit(String store) {
        start(store);
        runBatch(new Random(1), 0, KEYS, false);
        runBatch(new Random(1), 0, 0, false);
        long bytes = (long) counts.size() * PADDING.length;
        assertThat(state.totals().bytes()).isBetween(bytes, bytes + bytes / 100);
        assertThat(state.totals().heapShare() * Runtime.getRuntime().maxMemory())
                .isCloseTo(store.equals("heap") ? (double) bytes : 0, Offset.offset(bytes / 100.0));
    }

    private void start(String store) {
        start(Map.of("state.store", store, "storage.memory", "2m", "shuffle.memory", "2m"));
        assertTotals();
    }

    private void start(Map<String, String> given) {
        if (context != null) {
            context.close();
        }
        Map<String, String> settings = new HashMap<>(given);
        settings.put("scratch.dir", directory.resolve("scratch").toString());
        Config config = Config.of(settings);
        context = FreshetContext.create(config);
        DataFiles data = Owner.claim(Store.open(directory.resolve("checkpoint").toString(), Map.of()), 0)
                .checkpoint()
                .dataFiles();
        state = new KeyedState<>(context, config, data, "counts", origin, files, List.of(), Set.of());
        state.load();
    }

    private void snapshot(long batch, int partitions) {
        KeyedState<Pair<Integer, Long>>.Snapshot snapshot = state.snapshot(batch, partitions, false);
        files = snapshot.write("counting", 1, "", Map.of()).partitions();
        snapshot.adopt();
        assertTotals();
    }

    private void runBatch(Random random, long now, int draws, boolean visitsAll) {
        List<Pair<Integer, Long>> input = random.ints(draws, 0, KEYS)
                .distinct()
                .mapToObj(key -> Pair.of(key, key % 5 == 0 && now % 2 == 0 ? now + 500 : now + random.nextInt(12)))
                .toList();
        for (Pair<Integer, Long> pair : input) {
            counts.merge(pair.key(), 1L, Long::sum);
            timers.put(pair.key(), pair.value());
        }
        List<Pair<Integer, Long>> expected = new ArrayList<>();
        for (Integer key : List.copyOf(counts.keySet())) {
            if (timers.get(key) <= now) {
                timers.remove(key);
                expected.add(Pair.of(key, -counts.remove(key)));
            } else if (visitsAll) {
                expected.add(Pair.of(key, counts.get(key)));
            }
        }
        assertThat(apply(input, now, visitsAll)).containsExactlyInAnyOrderElementsOf(expected);
        assertTotals();
    }

    private List<Pair<Integer, Long>> apply(List<Pair<Integer, Long>> input, long now, boolean visitsAll) {
        List<Pair<Integer, Long>> outputs = state.next(
                        KeyedInput.reducing(context.parallelizePairs(input), origin, Math::max),
                        new StateStep<>(new Counting(), now, visitsAll, origin, 1))
                .collect();
        state.compute(IllegalStateException::new);
        state.accept();
        state.releaseInput();
        return outputs;
    }

    private void assertTotals() {
        assertThat(state.totals().keys()).isEqualTo(counts.size());
        assertThat(state.totals().nextTimer())
                .isLessThanOrEqualTo(timers.values().stream().min(Long::compare).orElse(Row.NEVER));
    }
}
