package dev.freshet.stream.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Config;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;

final class BatchSizerTest {
    private static final long MAX_BYTES = 64 << 20;

    private BatchSizer sizer = new BatchSizer(Config.of(Map.of("batch.max.bytes", "64m")), true);

    @Test
    void theFirstBatchIsSmallAndEachLaterOneAtMostFourTimesItsForerunner() {
        assertThat(sizer.limits().records()).isEqualTo(64);
        assertThat(sizer.limits().inputBytes()).isEqualTo(256 << 10);
        assertThat(run(1, read -> 1, read -> 1, read -> 1)).isEqualTo(256);
        assertThat(run(100, read -> 1, read -> 1, read -> 1)).isEqualTo(4_000_000);
        assertThat(sizer.limits().inputBytes()).isEqualTo(MAX_BYTES);
    }

    @Test
    void aBacklogSettlesAtWhicheverCostIsReachedFirst() {
        assertThat(run(100, read -> read / 50, read -> 1, read -> read)).isBetween(249_000L, 251_000L);
        assertThat(run(100, read -> read / 50, read -> read * 10, read -> 1)).isEqualTo(500);
        assertThat(run(100, read -> 1, read -> 1, read -> read << 20)).isEqualTo(64);
    }

    @Test
    void aJobWithNoStateTakesLongBatchesOnlyWhereCommitsAreSlow() {
        sizer = new BatchSizer(Config.of(Map.of("batch.max.bytes", "256m", "engine.threads", "2")), false);

        sizer.learn(new BatchSizer.Cost(64, 1, 1, 0)); // A batch with no output says nothing of the sinks.
        assertThat(run(100, read -> read / 1000, read -> 100, read -> 128 * read))
                .isBetween(999_000L, 1_001_000L);
        assertThat(run(100, read -> read / 1000, read -> 1, read -> 128 * read)).isEqualTo((24 << 20) / 128);
    }

    @Test
    void aSlowCommitShrinksTheVeryNextBatch() {
        run(100, read -> 1, read -> 1, read -> 1);

        assertThat(run(1, read -> 1, read -> read * 10, read -> 1)).isEqualTo(500);
    }

    @Test
    void aTrickleOfInputDoesNotMakeRoomForAFlood() {
        for (int batch = 0; batch < 100; batch++) {
            sizer.learn(new BatchSizer.Cost(3, 1, 1, 100));
        }

        assertThat(sizer.limits().records()).isEqualTo(64);
    }

    @Test
    void aCostThatNoSmallerBatchEscapesDoesNotStarveTheJob() {
        for (long overhead : new long[] {4900, 6000, 60_000}) {
            assertThat(run(100, read -> overhead + read / 50, read -> 1, read -> 1))
                    .isGreaterThan(100_000);
        }
        assertThat(run(100, read -> 1, read -> 1, read -> 2 * MAX_BYTES + 1000 * read))
                .isGreaterThan(100_000);
        assertThat(run(100, read -> 1, read -> 1, read -> read << 20))
                .as("once it is gone")
                .isEqualTo(64);
    }

    @Test
    void aJobThatHasShrunkToOneRecordGrowsAgain() {
        assertThat(run(100, read -> 20_000 * read, read -> 1, read -> 1)).isLessThanOrEqualTo(2);
        assertThat(run(100, read -> 20_000 + read, read -> 1, read -> 1)).isGreaterThan(10_000);
    }

    /** Runs full batches at these costs, and returns the size of the next. */
    private long run(int batches, LongUnaryOperator compute, LongUnaryOperator commit, LongUnaryOperator bytes) {
        for (int batch = 0; batch < batches; batch++) {
            long read = sizer.limits().records();
            sizer.learn(new BatchSizer.Cost(
                    read, compute.applyAsLong(read), commit.applyAsLong(read), bytes.applyAsLong(read)));
        }
        return sizer.limits().records();
    }
}
