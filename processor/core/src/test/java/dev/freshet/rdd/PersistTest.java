package dev.freshet.rdd;

import static dev.freshet.rdd.StorageLevel.DISK_ONLY;
import static dev.freshet.rdd.StorageLevel.MEMORY_AND_DISK;
import static dev.freshet.rdd.StorageLevel.MEMORY_AND_DISK_SER;
import static dev.freshet.rdd.StorageLevel.MEMORY_ONLY;
import static dev.freshet.rdd.StorageLevel.MEMORY_ONLY_SER;
import static dev.freshet.rdd.StorageLevel.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PersistTest extends RddFixture {
    private static final String ROOM_FOR_THREE = "storage.memory=350k";

    @Test
    void cachedPartitionIsComputedOnce() {
        Rdd<Integer> rdd = counted().cache();
        assertThat(rdd.storageLevel()).isEqualTo(MEMORY_ONLY);
        assertThat(computes).hasValue(0);
        assertThat(rdd.first()).isZero();
        assertThat(computes).hasValue(1);
        assertThat(RddInfo.fromRdd(rdd).numCachedPartitions()).isEqualTo(1);
        assertThat(List.of(computesAfterCounting(rdd), computesAfterCounting(rdd)))
                .containsExactly(4, 4);
        assertThat(List.of(context.cacheTotals().misses(), context.cacheTotals().hits()))
                .containsExactly(4L, 5L);
    }

    @Test
    void cacheMayComeAfterAnAction() {
        Rdd<Integer> rdd = counted();
        assertThat(List.of(computesAfterCounting(rdd), computesAfterCounting(rdd.cache()), computesAfterCounting(rdd)))
                .containsExactly(4, 8, 8);
    }

    @Test
    void levelCannotChangeOnceSet() {
        Rdd<Integer> rdd = counted().persist(NONE).persist(DISK_ONLY);
        assertThat(rdd.persist(DISK_ONLY)).isSameAs(rdd);
        assertThatThrownBy(rdd::cache).isInstanceOf(UnsupportedOperationException.class);
        assertThatThrownBy(() -> rdd.persist(NONE)).isInstanceOf(UnsupportedOperationException.class);
        assertThat(rdd.storageLevel()).isEqualTo(DISK_ONLY);
    }

    @Test
    void unpersistForgetsOnlyThatRdd() {
        Rdd<Integer> rdd = counted().unpersist().persist(DISK_ONLY);
        Rdd<Integer> child = rdd.map(n -> n).cache();
        assertThat(computesAfterCounting(child)).isEqualTo(4);
        rdd.unpersist();
        assertThat(rdd.storageLevel()).isEqualTo(NONE);
        assertThat(scratchFiles()).isEmpty();
        assertThat(context.rddInfos()).extracting(RddInfo::id).containsExactly(child.id());
        assertThat(List.of(computesAfterCounting(child), computesAfterCounting(rdd), computesAfterCounting(rdd)))
                .containsExactly(4, 8, 12);
        assertThat(rdd.cache().storageLevel()).isEqualTo(MEMORY_ONLY);
    }

    @Test
    void onlyObjectsOnTheHeapAreShared() {
        for (StorageLevel level : List.of(MEMORY_ONLY, MEMORY_ONLY_SER, DISK_ONLY)) {
            Rdd<int[]> rdd = counted().map(n -> new int[1]).persist(level);
            rdd.foreach(cell -> cell[0]++);
            assertThat(rdd.first()[0]).isEqualTo(level.deserialized() ? 1 : 0);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void blockReadLongestAgoIsEvicted(boolean firstIsReadAgain) {
        context = open(ROOM_FOR_THREE);
        List<Rdd<byte[]>> rdds =
                Stream.generate(() -> blocks(1, 100).cache()).limit(4).toList();
        rdds.subList(0, 3).forEach(Rdd::count);
        if (firstIsReadAgain) {
            rdds.get(0).count();
        }
        rdds.get(3).count();
        Rdd<byte[]> victim = rdds.get(firstIsReadAgain ? 1 : 0);
        assertThat(rdds).filteredOn(rdd -> !RddInfo.fromRdd(rdd).isCached()).containsExactly(victim);
        assertThat(context.cacheTotals().evictions()).isEqualTo(1);
        assertThat(victim.storageLevel()).isEqualTo(MEMORY_ONLY);
        assertThat(computesAfterCounting(victim)).isEqualTo(5);
    }

    @Test
    void rddNeverEvictsItsOwnBlocks() {
        context = open(ROOM_FOR_THREE, "engine.threads=1");
        Rdd<byte[]> rdd = blocks(5, 100).cache();
        assertThat(List.of(computesAfterCounting(rdd), computesAfterCounting(rdd)))
                .containsExactly(5, 7);
    }

    @Test
    void blockLargerThanTheStoreEvictsNothing() {
        context = open(ROOM_FOR_THREE);
        Rdd<byte[]> small = blocks(1, 100).cache();
        small.count();
        for (StorageLevel level : List.of(MEMORY_ONLY, MEMORY_ONLY_SER, MEMORY_AND_DISK, MEMORY_AND_DISK_SER)) {
            computes.set(0);
            Rdd<byte[]> large = blocks(1, 1000).persist(level);
            for (int pass = 0; pass < 2; pass++) {
                assertThat(large.map(bytes -> bytes[0]).collect())
                        .isEqualTo(
                                numbers(1000).stream().map(Integer::byteValue).toList());
            }
            assertThat(computes).hasValue(level.useDisk() ? 1 : 2);
            assertThat(RddInfo.fromRdd(large).memSize()).isZero();
            assertThat(RddInfo.fromRdd(large).isCached()).isEqualTo(level.useDisk());
            assertThat(RddInfo.fromRdd(small).isCached()).isTrue();
        }
    }

    @Test
    void evictedBlockMovesToDiskIfItMayOrMust() {
        context = open(ROOM_FOR_THREE);
        Rdd<byte[]> retainedLater = blocks(1, 100).cache();
        List<Rdd<byte[]>> rdds = List.of(
                retainedLater,
                blocks(1, 100).persist(MEMORY_AND_DISK),
                blocks(1, 100).persist(MEMORY_AND_DISK_SER),
                blocks(1, 100).localCheckpoint());
        retainedLater.count();
        retainedLater.cutToBlocks();
        rdds.forEach(Rdd::count);
        blocks(3, 100).cache().count();
        computes.set(0);
        for (Rdd<byte[]> rdd : rdds) {
            assertThat(RddInfo.fromRdd(rdd))
                    .matches(info -> info.isCached() && info.memSize() == 0 && info.diskSize() > 100_000);
            assertThat(rdd.count()).isEqualTo(100);
        }
        assertThat(computes).hasValue(0);
    }

    @Test
    void persistedSideOfAJoinIsShuffledAndIndexedOnceForAllBatches() {
        context = openJob("shuffle.memory=1");
        PairRdd<Integer, Integer> table = counted().keyBy(n -> n).cache();
        List<Path> tableShuffle = null;
        for (int i = 0; i < 100; i++) {
            long mark = context.mark();
            PairRdd<Integer, String> batch = context.parallelizePairs(List.of(Pair.of(i % 8, "x")));
            Rdd<?> joined = i % 2 == 0 ? batch.join(table) : table.rightOuterJoin(batch);
            assertThat(joined.count()).isEqualTo(1);
            context.releaseShuffles(List.of(joined), mark);
            tableShuffle = i == 0 ? scratchFiles() : tableShuffle;
            assertThat(scratchFiles()).hasSize(4).hasSameElementsAs(tableShuffle);
        }
        assertThat(computes).hasValue(4);
        assertThat(context.cacheTotals().misses())
                .as("four of the table, two of its index")
                .isEqualTo(6);
        table.unpersist(true);
        assertThat(scratchFiles()).isEmpty();
        assertThat(context.cacheTotals().memoryBytes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void persistedSideChangesNoJoinWhetherOrNotItsIndexFits(boolean fits) {
        context = open("storage.memory=" + (fits ? "64m" : "8k"));
        PairRdd<Integer, Integer> table = context.parallelize(numbers(600)).keyBy(n -> n / 2);
        PairRdd<Integer, Integer> batch = context.parallelize(numbers(40)).keyBy(n -> 290 + n / 2);
        Supplier<List<Map<?, Long>>> joins = () -> Stream.<Rdd<?>>of(
                        batch.join(table),
                        table.join(batch),
                        batch.leftOuterJoin(table),
                        table.leftOuterJoin(batch),
                        batch.rightOuterJoin(table),
                        table.rightOuterJoin(batch),
                        batch.fullOuterJoin(table))
                .<Map<?, Long>>map(Rdd::countByValue)
                .toList();
        List<Map<?, Long>> unpersisted = joins.get();
        assertThat(unpersisted).extracting(Map::size).containsExactly(40, 40, 60, 620, 620, 60, 640);
        table.persist(DISK_ONLY);
        assertThat(joins.get()).isEqualTo(unpersisted);
        assertThat(table.joinSide(Partitioner.hash(2)).index().count()).isEqualTo(fits ? 2 : 0);
    }

    @Test
    void aPersistedSideKeepsIndexesForAFewPartitionersOnly() {
        PairRdd<Integer, Integer> table = counted().keyBy(n -> n).cache();
        for (int partitions = 1; partitions <= 10; partitions++) {
            assertThat(counted()
                            .keyBy(n -> n)
                            .partitionBy(Partitioner.hash(partitions))
                            .join(table)
                            .count())
                    .isEqualTo(table.count());
        }
        assertThat(context.rddInfos()).hasSize(1 + 4);
    }

    @Test
    void releasedShuffleIsWrittenAgainIfItIsNeeded() {
        long mark = context.mark();
        Rdd<?> sums = counted().keyBy(n -> n % 2).reduceByKey(Integer::sum);
        sums.count();
        context.releaseShuffles(List.of(sums), context.mark());
        assertThat(computesAfterCounting(sums)).isEqualTo(4);
        context.releaseShuffles(List.of(sums), mark);
        assertThat(computesAfterCounting(sums)).isEqualTo(8);
    }

    @Test
    void filesGoWhenTheirRddIsUnreachableAndAtClose() {
        context = open("shuffle.memory=1");
        Rdd<?> kept = counted().persist(DISK_ONLY);
        kept.count();
        assertThat(filesWhileInUse()).isEqualTo(4 + 4 + 2);
        await().pollInterval(Duration.ofMillis(5)).until(() -> {
            System.gc();
            return scratchFiles().size() == 4;
        });
        assertThat(kept.count()).isEqualTo(8);
        context.close();
        assertThat(directory.resolve("scratch")).isEmptyDirectory();
    }

    @Test
    void failedComputationLeavesNoFile() {
        context = open("shuffle.memory=1");
        Rdd<Integer> failing = counted().map(n -> 1 / (7 - n));
        assertThatThrownBy(failing.keyBy(n -> n).groupByKey()::count).hasCauseInstanceOf(ArithmeticException.class);
        assertThatThrownBy(failing.coalesce(1).persist(DISK_ONLY)::count).hasCauseInstanceOf(ArithmeticException.class);
        assertThat(scratchFiles()).isEmpty();
    }

    private int filesWhileInUse() {
        Rdd<?> rdd = counted().keyBy(n -> n).groupByKey().persist(DISK_ONLY);
        rdd.count();
        int files = scratchFiles().size();
        assertThat(rdd.count()).isEqualTo(8);
        return files;
    }

    private Rdd<byte[]> blocks(int partitions, int kilobytesEach) {
        return counted(context.parallelize(numbers(partitions * kilobytesEach), partitions))
                .map(n -> {
                    byte[] bytes = new byte[1024];
                    bytes[0] = n.byteValue();
                    return bytes;
                });
    }
}
