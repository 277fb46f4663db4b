package dev.freshet.stream.internal.plan;

import java.util.function.LongSupplier;

/**
 * One cost of a batch, such as its time, as an overhead plus a part that grows with the records read. It says how many
 * records keep that cost within its allowance.
 */
final class CostModel {
    /** Two batches must differ in size by this factor before their costs tell anything about the overhead. */
    private static final double TELLING_DIFFERENCE = 1.5;

    /** The factor by which two batches' costs may differ by chance. */
    private static final double NOISE = 1.25;

    private record Sample(long records, long cost) {}

    private final LongSupplier target;

    /** What no smaller batch escapes, as when an operator visits every key. */
    private long overhead;

    private Sample reference = new Sample(0, 0);

    CostModel(LongSupplier target) {
        this.target = target;
    }

    /** A batch may pass the target to spend as much on its records as on its overhead, or the job would starve. */
    long allowance() {
        return Math.max(target.getAsLong(), 2 * overhead);
    }

    /** Learns from a batch of at least one record, and returns how many records like its own fit the allowance. */
    double recordsThatFit(long records, long cost) {
        learnOverhead(new Sample(records, cost));
        return (double) records * allowance() / Math.max(1, cost);
    }

    private void learnOverhead(Sample latest) {
        Sample small = latest.records < reference.records ? latest : reference;
        Sample large = latest.records < reference.records ? reference : latest;
        if (large.records >= TELLING_DIFFERENCE * small.records) {
            overhead = overheadOf(small, large);
            reference = latest;
        }
        // A batch of one record cannot shrink, so all its cost counts as overhead.
        overhead = latest.records == 1 ? latest.cost : Math.min(overhead, latest.cost);
    }

    /** What a batch of no records would cost, on the line through the two. */
    private static long overheadOf(Sample small, Sample large) {
        boolean recordsHaveChanged = small.cost > NOISE * large.cost;
        if (recordsHaveChanged) {
            return 0;
        }
        double perRecord = (double) Math.max(0, large.cost - small.cost) / (large.records - small.records);
        return Math.max(0, Math.round(small.cost - perRecord * small.records));
    }
}
