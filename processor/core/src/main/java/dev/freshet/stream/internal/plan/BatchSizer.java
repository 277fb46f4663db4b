package dev.freshet.stream.internal.plan;

import dev.freshet.Config;
import dev.freshet.internal.Setting;
import java.util.function.LongSupplier;

/**
 * Decides how much a batch may read, from what committed batches have cost. The first batch is small. Later ones grow
 * until computing or committing takes about five seconds, or until output and changes to state fill {@code
 * batch.max.bytes}. They shrink at once when a cost rises.
 *
 * <p>Long batches cost less per record, since a key is shuffled, stored and written once in each. A local job with no state
 * gains nothing by them, so its batches grow long only where commits are slow. Thread-safe, because a
 * commit may end beside the loop.
 */
public final class BatchSizer {
    /** What a batch has cost. Its output and its changes to state are held in memory until it commits. */
    public record Cost(long records, long computeMillis, long commitMillis, long heldBytes) {}

    /** What a batch may read, and the time and the output after which it stops reading. */
    record Limits(long records, long inputBytes, long millis, long outputBytes) {}

    static final long TARGET_MILLIS = 5000;

    private static final long FIRST_RECORDS = 64;
    private static final long FIRST_BYTES = 256 << 10;

    /** A Kafka quota lets about ten seconds' worth pass at once. Four times that still fits a transaction's minute. */
    private static final int GROWTH = 4;

    /** Below this, overlapping a commit with the next batch gains too little to plan that batch blind. */
    private static final long SHORT_MILLIS = 100;

    /** So much output for each thread is committed before the collector has to copy it. */
    private static final long SHORT_LIVED_BYTES = 12 << 20;

    /** A batch that lasts as long as so many of the quickest commits loses little to what each commit costs. */
    private static final int AMORTIZED = 10;

    private final long enoughBytes;
    private final long maxRecords;
    private final LongSupplier maxBytes;
    private final CostModel computeTime = new CostModel(() -> TARGET_MILLIS);
    private final CostModel commitTime = new CostModel(() -> TARGET_MILLIS);
    private final CostModel memory;

    private long records;
    private long inputBytes;
    private long quickestCommitMillis = Long.MAX_VALUE;
    private boolean growing;

    BatchSizer(Config config, boolean longBatchesPay) {
        this.enoughBytes = longBatchesPay ? Long.MAX_VALUE : SHORT_LIVED_BYTES * Setting.ENGINE_THREADS.in(config);
        this.maxRecords = Setting.BATCH_MAX_RECORDS.in(config);
        this.maxBytes = () -> Setting.BATCH_MAX_BYTES.in(config);
        this.memory = new CostModel(maxBytes);
        this.records = Math.min(FIRST_RECORDS, maxRecords);
        this.inputBytes = Math.min(FIRST_BYTES, maxBytes.getAsLong());
        this.growing = records < maxRecords;
    }

    /** A batch is sized to meet its time, so it is cut short only when it has taken twice that. */
    synchronized Limits limits() {
        return new Limits(records, inputBytes, 2 * computeTime.allowance(), memory.allowance());
    }

    /** Whether the next batch should wait to learn from one that took so long to compute. */
    public synchronized boolean shouldAwaitCommit(long computeMillis) {
        return growing && computeMillis < SHORT_MILLIS;
    }

    /** The next batch reads at most so many records, and later ones grow from there. */
    public synchronized void limitTo(long most) {
        records = Math.max(1, Math.min(records, most));
    }

    public synchronized void learn(Cost cost) {
        long read = cost.records();
        if (read == 0) {
            return;
        }
        double fitting = computeTime.recordsThatFit(read, cost.computeMillis());
        fitting = Math.min(fitting, commitTime.recordsThatFit(read, cost.commitMillis()));
        fitting = Math.min(fitting, memory.recordsThatFit(read, cost.heldBytes()));

        if (cost.heldBytes() > 0) {
            quickestCommitMillis = Math.min(quickestCommitMillis, cost.commitMillis());
        }
        double toBeShortLived = (double) enoughBytes / Math.max(1, cost.heldBytes());
        double toAmortize = (double) AMORTIZED
                * quickestCommitMillis
                / Math.max(1, Math.max(cost.computeMillis(), cost.commitMillis()));
        fitting = Math.min(fitting, read * Math.max(toBeShortLived, toAmortize));

        // A batch that found little input is no reason to grow, and no reason to shrink either.
        long proven = Math.min(maxRecords, Math.max(records, GROWTH * read));
        long next = Math.max(1, Math.min(proven, (long) fitting));
        growing = next > records;
        records = next;
        long mostBytes = maxBytes.getAsLong();
        inputBytes = inputBytes > mostBytes / GROWTH ? mostBytes : GROWTH * inputBytes;
    }
}
