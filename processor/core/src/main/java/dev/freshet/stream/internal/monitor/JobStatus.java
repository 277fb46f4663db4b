package dev.freshet.stream.internal.monitor;

import dev.freshet.rdd.RddInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job at a glance, for the status page. Times are epoch milliseconds, and null means unknown.
 *
 * @param problem the cause of a health that is not good; otherwise empty
 * @param batch the last one committed; on a standby, the last that it has applied
 * @param history about one sample for each of the last seconds, oldest first
 * @param profile of a recent batch
 * @param lineage of a recent batch
 */
public record JobStatus(
        String name,
        Phase phase,
        Health health,
        String problem,
        long startedAt,
        long now,
        @Nullable Long batch,
        long recoveries,
        long lastProgressAt,
        Pace pace,
        List<Source> sources,
        List<State> states,
        List<Call> calls,
        List<Sink> sinks,
        @Nullable Snapshot snapshot,
        @Nullable Following standby,
        Upkeep upkeep,
        List<Sample> history,
        @Nullable Profile profile,
        List<RddInfo> lineage) {

    /** What the driver is doing. A job waits when a broker, database or store is away. */
    public enum Phase {
        RECOVERING,
        RUNNING,
        WAITING,
        /** A standby that has caught up. */
        STANDBY,
        STOPPED,
        FAILED
    }

    /** What a batch spends its time on. */
    public enum Work {
        READING,
        COMPUTING,
        CALL,
        SINK,
        JOURNAL
    }

    /**
     * How fast the job goes, and how far it has to go.
     *
     * @param rate the records committed per second, over the last ten seconds or the last interval
     * @param busy the share of that time that was spent in batches
     * @param lag the records between the input's end and what is committed
     * @param catchUpMillis 0 if the job keeps up, and infinite if its lag is not falling
     * @param batchMillis the last batch's time from plan to commit
     */
    public record Pace(
            @Nullable Double rate,
            @Nullable Double busy,
            @Nullable Long lag,
            @Nullable Double catchUpMillis,
            @Nullable Double batchMillis) {}

    /** The delay is how long ago the standby last had every batch that it knew to be finished */
    public record Following(long delayMillis) {}

    /**
     * What keeps the job safe from a loss.
     *
     * @param standbys those that the owner has heard from; null if it expects none
     * @param saves null unless saves are scheduled
     */
    public record Upkeep(
            @Nullable List<Standby> standbys, @Nullable Saves saves) {}

    public record Standby(String host, boolean isReady) {}

    public record Saves(@Nullable Long newestAt, long failures, String problem) {}

    public record Source(
            String name,
            int partitions,
            long records,
            @Nullable Long lag,
            @Nullable Long watermark) {}

    public record State(
            String name,
            String kind,
            boolean isTable,
            @Nullable Long keys,
            @Nullable Long bytes) {}

    public record Call(
            String name,
            long answered,
            long failedTries,
            long failedRecords,
            long inFlight,
            @Nullable Double meanMillis) {}

    public record Sink(String name, String kind, long records) {}

    /** The last snapshot, and how many this process has taken. */
    public record Snapshot(long batch, long at, long bytes, double millis, long count) {}

    public record Sample(
            long at,
            @Nullable Double rate,
            @Nullable Long lag,
            @Nullable Double batchMillis) {}

    /** Its parents are given as places in the profile's list */
    public record Operator(
            String name,
            String callSite,
            Work work,
            List<Integer> parents,
            long recordsIn,
            long recordsOut,
            double share) {}

    /** The operators' shares of one batch's time and the journal's add up to 1. */
    public record Profile(long batch, long at, List<Operator> operators, double journalShare) {
        public double shareOf(Work work) {
            return work == Work.JOURNAL
                    ? journalShare
                    : operators.stream()
                            .filter(operator -> operator.work() == work)
                            .mapToDouble(Operator::share)
                            .sum();
        }
    }
}
