package dev.freshet.rdd;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random pipelines against plain lists, with so little memory that blocks are evicted and every table spills. */
class RandomPipelineTest extends RddFixture {
    private static final int PIPELINES = 12;
    private static final int STEPS = 16;
    private static final int MAX_ROWS = 6000;
    private static final List<StorageLevel> LEVELS = List.of(
            StorageLevel.MEMORY_ONLY,
            StorageLevel.MEMORY_ONLY_SER,
            StorageLevel.MEMORY_AND_DISK,
            StorageLevel.MEMORY_AND_DISK_SER,
            StorageLevel.DISK_ONLY);
    private static final Comparator<Pair<Integer, Long>> ORDER =
            Comparator.<Pair<Integer, Long>, Integer>comparing(Pair::key).thenComparing(Pair::value);

    private record Both(PairRdd<Integer, Long> rdd, List<Pair<Integer, Long>> list) {}

    private final List<Both> made = new ArrayList<>();

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void agreesWithPlainLists(int seed) {
        context = open("storage.memory=100k", "shuffle.memory=48k");
        Random random = new Random(seed);
        for (int pipeline = 0; pipeline < PIPELINES; pipeline++) {
            Both current = source(random);
            for (int step = 0; step < 5 && current.list().size() < MAX_ROWS; step++) {
                made.add(current);
                persistSometimes(current.rdd(), random);
                current = step(
                        random.nextInt(STEPS),
                        current,
                        random.nextBoolean() ? made.get(random.nextInt(made.size())) : source(random),
                        random);
            }
            List<Pair<Integer, Long>> expected =
                    current.list().stream().sorted(ORDER).toList();
            for (int pass = 0; pass < 2; pass++) {
                assertThat(current.rdd().collect().stream().sorted(ORDER).toList())
                        .as(current.rdd()::toDebugString)
                        .isEqualTo(expected);
            }
        }
        assertThat(context.cacheTotals().evictions()).isPositive();
        assertThat(scratchFiles()).isNotEmpty();
        assertThat(context.rddInfos().stream().mapToLong(RddInfo::memSize).sum())
                .isLessThanOrEqualTo(100 << 10);
    }

    /** A table of some thousand keys takes its pairs in groups. */
    @Test
    void eachStepAgreesOnLargeTables() {
        Random random = new Random(1);
        context = open("parallelism=1");
        for (int kind = 0; kind < STEPS; kind++) {
            Both result = step(kind, source(random, 40_000, 20_000), source(random, 40_000, 20_000), random);
            assertThat(result.rdd().collect().stream().sorted(ORDER).toList())
                    .as(result.rdd()::toDebugString)
                    .isEqualTo(result.list().stream().sorted(ORDER).toList());
        }
    }

    private Both source(Random random) {
        return source(random, 100 + random.nextInt(900), random.nextInt(1000));
    }

    private Both source(Random random, int keys, int rows) {
        List<Pair<Integer, Long>> list = Stream.generate(() -> Pair.of(random.nextInt(keys) - 50, random.nextLong(5)))
                .limit(rows)
                .toList();
        return new Both(context.parallelizePairs(list, 1 + random.nextInt(4)), list);
    }

    private static void persistSometimes(Rdd<?> rdd, Random random) {
        int choice = random.nextInt(12);
        if (choice < LEVELS.size() && rdd.storageLevel().equals(StorageLevel.NONE)) {
            rdd.persist(LEVELS.get(choice));
        } else if (choice == 5) {
            rdd.localCheckpoint();
        } else if (choice == 6) {
            rdd.checkpoint();
        }
    }

    private static Both step(int kind, Both in, Both other, Random random) {
        PairRdd<Integer, Long> rdd = in.rdd();
        Stream<Pair<Integer, Long>> rows = in.list().stream();
        Set<Pair<Integer, Long>> others = new HashSet<>(other.list());
        int partitions = 1 + random.nextInt(4);
        return switch (kind) {
            case 0 ->
                both(
                        rdd.mapToPair(pair -> Pair.of(pair.key() / 2, pair.value() + 1)),
                        rows.map(pair -> Pair.of(pair.key() / 2, pair.value() + 1)));
            case 1 -> both(rdd.filter(pair -> pair.value() % 3 != 0), rows.filter(pair -> pair.value() % 3 != 0));
            case 2 ->
                both(
                        rdd.flatMapValues(n -> List.of(n, -n).iterator()),
                        rows.flatMap(pair -> Stream.of(pair, Pair.of(pair.key(), -pair.value()))));
            case 3 -> both(rdd.union(other.rdd()), Stream.concat(rows, other.list().stream()));
            case 4 -> both(rdd.distinct(partitions), rows.distinct());
            case 5 -> both(rdd.intersection(other.rdd()), rows.distinct().filter(others::contains));
            case 6 -> both(rdd.subtract(other.rdd()), rows.filter(pair -> !others.contains(pair)));
            case 7 -> both(rdd.reduceByKey(Long::sum, partitions), sums(rows));
            case 8 -> both(rdd.groupByKey(partitions).mapValues(RandomPipelineTest::sum), sums(rows));
            case 9 ->
                both(
                        rdd.cogroup(other.rdd()).mapValues(groups -> sum(groups.left()) - sum(groups.right())),
                        sums(Stream.concat(
                                rows, other.list().stream().map(pair -> Pair.of(pair.key(), -pair.value())))));
            case 10 ->
                both(
                        rdd.join(other.rdd()).mapValues(row -> mix(row.left(), row.right())),
                        join(in, other, false, false));
            case 11 ->
                both(
                        rdd.leftOuterJoin(other.rdd())
                                .mapValues(row -> mix(row.left(), row.right().orElse(null))),
                        join(in, other, true, false));
            case 12 ->
                both(
                        rdd.rightOuterJoin(other.rdd())
                                .mapValues(row -> mix(row.left().orElse(null), row.right())),
                        join(in, other, false, true));
            case 13 ->
                both(
                        rdd.fullOuterJoin(other.rdd())
                                .mapValues(row ->
                                        mix(row.left().orElse(null), row.right().orElse(null))),
                        join(in, other, true, true));
            case 14 -> both(random.nextBoolean() ? rdd.coalesce(partitions) : rdd.repartition(partitions), rows);
            default -> {
                PairRdd<Integer, Long> sorted = rdd.sortByKey(true, partitions);
                assertThat(sorted.collect())
                        .isEqualTo(rdd.collect().stream()
                                .sorted(Comparator.comparing(Pair::key))
                                .toList());
                yield both(sorted, rows);
            }
        };
    }

    private static Stream<Pair<Integer, Long>> join(Both left, Both right, boolean keepsLeft, boolean keepsRight) {
        Map<Integer, List<Pair<Integer, Long>>> rights =
                right.list().stream().collect(Collectors.groupingBy(Pair::key));
        Set<Integer> leftKeys = left.list().stream().map(Pair::key).collect(Collectors.toSet());
        return Stream.of(
                        left.list().stream()
                                .flatMap(a -> rights.getOrDefault(a.key(), List.of()).stream()
                                        .map(b -> Pair.of(a.key(), mix(a.value(), b.value())))),
                        left.list().stream()
                                .filter(a -> keepsLeft && !rights.containsKey(a.key()))
                                .map(a -> Pair.of(a.key(), mix(a.value(), null))),
                        right.list().stream()
                                .filter(b -> keepsRight && !leftKeys.contains(b.key()))
                                .map(b -> Pair.of(b.key(), mix(null, b.value()))))
                .flatMap(part -> part);
    }

    private static long mix(Long left, Long right) {
        return 31 * (left == null ? 1000 : left) + (right == null ? 500 : right);
    }

    private static long sum(List<Long> values) {
        return values.stream().mapToLong(Long::longValue).sum();
    }

    private static Stream<Pair<Integer, Long>> sums(Stream<Pair<Integer, Long>> rows) {
        return rows.collect(Collectors.toMap(Pair::key, Pair::value, Long::sum)).entrySet().stream()
                .map(entry -> Pair.of(entry.getKey(), entry.getValue()));
    }

    private static Both both(PairRdd<Integer, Long> rdd, Stream<Pair<Integer, Long>> rows) {
        return new Both(rdd, rows.toList());
    }
}
