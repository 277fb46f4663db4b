package dev.freshet.connector;

import dev.freshet.rdd.TaskContext;
import java.io.Serializable;
import java.util.Iterator;
import java.util.Optional;

/**
 * What one batch reads from one partition of a source. It becomes one partition of the batch's RDD.
 *
 * <p>Its end may be left open, to be fixed by a limit that depends on the data alone or by {@link PlanContext#isSpent}.
 * Either way, every read ends at the same place.
 */
public interface Slice<T> extends Serializable {
    /** The records of a slice. */
    interface Records<T> extends Iterator<T> {
        /** What was read. Called once the records are exhausted. */
        Range range();

        /** Where the record is that was given last. While a function hangs on that record, another thread calls this. */
        default Optional<Place> place() {
            return Optional.empty();
        }
    }

    /**
     * Where one record is, so that a job can name the record that it fails on.
     *
     * @param description such as {@code topic orders, partition 3, at offset 812}
     * @param occasion the source must pass over the record if the {@link Decision} {@code skip.record} is taken for this
     */
    record Place(String description, String occasion) implements Serializable {}

    /** The name of the source's partition, as in its positions and in {@link Range#partition()}. */
    String partition();

    /** Whether more input was probably waiting than the slice holds, so that the next batch should follow at once. */
    boolean isBacklog();

    /** Called in a task, perhaps on another machine, perhaps more than once, and not always read to the end. */
    Records<T> read(TaskContext task) throws Exception;
}
