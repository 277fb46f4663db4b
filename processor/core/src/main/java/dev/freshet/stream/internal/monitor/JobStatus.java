package dev.freshet.stream.internal.monitor;

import dev.freshet.rdd.RddInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job at a glance, for the status page. Times are epoch milliseconds.
 *
 * @param problem why the job waits or has failed; otherwise empty
 * @param batch the last one committed; on a standby, the last that it has applied
 * @param standby only while the process is one
 * @param history one sample for each of the last seconds, oldest first
 * @param lineage of a recent batch
 */
public record JobStatus(
        String name,
        Phase phase,
        String problem,
        long startedAt,
        long now,
        long batch,
        long recoveries,
        long lastProgressAt,
        List<Source> sources,
        List<State> states,
        List<Sink> sinks,
        @Nullable Snapshot snapshot,
 @Nullable Following standby,
        List<Sample> history,
        List<RddInfo> lineage) {
    /** A job waits when a broker, database or store is away. */
    public enum Phase {
        RECOVERING,
        RUNNING,
        WAITING,
        /** A standby that has caught up. */
        STANDBY,
        STOPPED,
        FAILED
    }

    /** @param delayMillis how long ago the standby last had every batch that it knew to be finished */
    public record Following(long delayMillis) {}

    public record Source(
            String name,
            int partitions,
            long records,
            long lag,
            @Nullable Long watermark) {}

    public record State(String name, String kind, long keys, long bytes) {}

    public record Sink(String name, String kind, long records) {}

    /** The last snapshot, and how many this process has taken. */
    public record Snapshot(long batch, long at, long bytes, double millis, long count) {}

    /** What was committed in the second from {@code at}. The batch time is the mean, and 0 with no batch. */
    public record Sample(long at, long records, long batches, double batchMillis, long lag) {}
}
