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

    /** Where one record is, so that a job can name the record that it fails on. */
    final class Place implements Serializable {
        private final String description;
        private final String occasion;

        private Place(String description, String occasion) {
            this.description = description;
            this.occasion = occasion;
        }

        /**
         * Describes a record's place.
         *
         * @param description for people, such as {@code topic orders, partition 3, at offset 812}
         * @param occasion identifies the record in a {@link Decision}. The source must skip the record if the setting {@code
         *     recovery.skip.record} lists this value.
         */
        public static Place of(String description, String occasion) {
            return new Place(description, occasion);
        }

        /** The place as an error message gives it. */
        public String description() {
            return description;
        }

        /** The value of {@code recovery.skip.record} that skips this record. */
        public String occasion() {
            return occasion;
        }
    }

    /** The name of the source's partition, as in its positions and in {@link Range#partition()}. */
    String partition();

    /** Whether more input was probably waiting than the slice holds, so that the next batch should follow at once. */
    boolean isBacklog();

    /** Called in a task, perhaps on another machine, perhaps more than once, and not always read to the end. */
    Records<T> read(TaskContext task) throws Exception;
}
