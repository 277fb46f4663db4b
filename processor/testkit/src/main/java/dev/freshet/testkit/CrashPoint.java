package dev.freshet.testkit;

/** The steps of a batch after which {@link JobTester#crashDuringBatch(CrashPoint)} can crash a job, in their order. A later release may add some. */
public enum CrashPoint {
    /** The batch is computed, and nothing of it is durable. */
    COMPUTED,
    /** Its entry is in the journal, and no sink has committed it. */
    JOURNALED,
    /** All sinks but the first hold its output in open transactions. */
    PREPARED,
    /** The first sink has committed it, and the others have not. */
    FIRST_SINK_COMMITTED,
    /** Every sink has committed it, and {@code foreachRdd} has not run. */
    ALL_SINKS_COMMITTED
}
