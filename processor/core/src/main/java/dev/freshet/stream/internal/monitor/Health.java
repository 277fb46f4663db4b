package dev.freshet.stream.internal.monitor;

/** How a job is doing. The status page, the probes, the metrics and so the alerts all go by this. */
public enum Health {
    /** It connects and loads its state, and has met no problem. */
    STARTING,
    /** It commits batches, or has nothing to do. */
    RUNNING,
    /** It follows another process, and has caught up. */
    STANDBY,
    /** One batch is taking far longer than batches should. */
    SLOW,
    /** It has met an outage, and has committed nothing since. */
    WAITING,
    /** One batch has taken longer than {@code health.stall.timeout}. */
    STALLED,
    STOPPED,
    FAILED;

    /** False only where a restart could help. */
    public boolean isLive() {
        return this != STALLED && this != FAILED;
    }

    /** Whether the process owns the job and is free to run batches, however slowly. */
    public boolean isAtWork() {
        return this == RUNNING || this == SLOW || this == STALLED;
    }
}
