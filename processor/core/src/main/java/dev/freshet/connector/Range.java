package dev.freshet.connector;

import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The part of one partition that a batch has read, as the journal keeps it. */
public final class Range implements Serializable {
    private final String partition;
    private final String from;
    private final String until;
    private final long records;

    private Range(String partition, String from, String until, long records) {
        this.partition = partition;
        this.from = from;
        this.until = until;
        this.records = records;
    }

    /**
     * The positions are text that only the source understands. {@code SourceReader.replay} gets all four values back.
     */
    public static Range of(String partition, String from, String until, long records) {
        return new Range(partition, from, until, records);
    }

    /** The name of the partition that was read. */
    public String partition() {
        return partition;
    }

    /** The position at which the range begins. */
    public String from() {
        return from;
    }

    /** The position at which the next range begins. */
    public String until() {
        return until;
    }

    /** The number of records in the range, skipped ones included. */
    public long records() {
        return records;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Range that
                && partition.equals(that.partition)
                && from.equals(that.from)
                && until.equals(that.until)
                && records == that.records;
    }

    @Override
    public int hashCode() {
        return Objects.hash(partition, from, until, records);
    }

    @Override
    public String toString() {
        return partition + " [" + from + ", " + until + "), " + records + " records";
    }
}
