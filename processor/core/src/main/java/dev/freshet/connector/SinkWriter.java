package dev.freshet.connector;

import dev.freshet.rdd.TaskContext;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * Commits batches to a sink, on the driver. Methods are called by one thread at a time. After any exception the writer is
 * closed and never used again.
 *
 * <p>Of the sinks that a batch has output for, one commits first, and that decides the batch. The others should be able to
 * {@link #save} their output, so that they get the very same records after a crash, and to {@link #prepare} it, so that they
 * refuse a batch while it can still be dropped.
 *
 * @param <C> what a task hands to the driver
 */
public interface SinkWriter<T, C extends SinkWriter.Chunk> extends AutoCloseable {
    /** One partition's output of one batch, ready to send. */
    interface Chunk extends Serializable {
        /** How many records it holds. A chunk with none is not passed to {@link SinkWriter#commit}. */
        long records();

        /** About how much memory it takes. Batches shrink when their output is large. */
        long bytes();
    }

    /** Runs in tasks, several at once and perhaps more than once, so it sends nothing. */
    interface Encoder<T, C> extends Serializable {
        /** Makes one chunk of one partition's records, which may be none. It must not return null. */
        C encode(Iterator<? extends T> records, TaskContext task) throws Exception;
    }

    /** Called once, after the sink is opened. The result goes to tasks, so it must not hold this writer. */
    Encoder<T, C> encoder();

    /** The last marker committed, once every earlier transaction has ended. Empty only if there really is none. */
    Optional<Marker> marker() throws Exception;

    /**
     * Commits the chunks, in order, and the marker: all or nothing. With no chunks it writes or renews the marker alone.
     * It must not change the chunks: after an outage they go to the sink's next writer, unless its marker shows the batch.
     *
     * @throws FencedException if another writer has been opened since this one
     */
    void commit(Marker marker, List<C> chunks) throws Exception;

    /** Whether {@link #prepare} is to be called. Return false if this sink's open transaction could block another sink. */
    default boolean canPrepare() {
        return false;
    }

    /**
     * Does all of a commit that can be refused, and leaves the transaction open. The next call is {@link #commit} with the
     * same arguments, which then only ends the transaction, or else {@link #close}. A commit may also come unprepared.
     */
    default void prepare(Marker marker, List<C> chunks) throws Exception {}

    /**
     * Finds out whether the sink would take the chunks, and commits nothing. After a {@link RefusedRecordException} the job calls it with parts
     * of the batch, to find the input record to blame. The next call is {@link #close}.
     */
    default void rehearse(Marker marker, List<C> chunks) throws Exception {
        if (canPrepare()) {
            prepare(marker, chunks);
        }
    }

    /**
     * The chunk as bytes for the journal, which later versions of the sink must be able to {@link #restore}. Empty if it
     * cannot be saved: after a crash the batch is then computed again for this sink, which is right only for pure functions.
     */
    default Optional<byte[]> save(C chunk) throws Exception {
        return Optional.empty();
    }

    /** Makes a chunk of what {@link #save} returned, perhaps in another process and under an earlier version of the job. */
    default C restore(byte[] saved) throws Exception {
        throw new UnsupportedOperationException("this sink cannot read saved output");
    }

    /** Returns promptly, also during an outage. A prepared transaction must not commit, and is best aborted. */
    @Override
    void close();
}
