package dev.freshet.connector;

import dev.freshet.Internal;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Plans the reading of a source, on the driver. Methods are called from one thread, except {@link #progress}.
 *
 * <p>A source has named partitions, each with a position: text that means something only to the source. The job keeps the
 * positions in its checkpoint, and passes them as a map by partition name.
 */
public interface SourceReader<T> extends AutoCloseable {
    /** Reads a range of the journal again. The slice gives the same records as the first time, or fails. */
    Slice<T> replay(Range range) throws Exception;

    /**
     * Called once, after any {@link #replay} and before {@link #plan}.
     *
     * @param saved the checkpoint's positions; none for a new source
     * @return positions to add or replace, which are made durable before the first plan
     */
    Map<String, String> start(Map<String, String> saved) throws Exception;

    /**
     * Called after {@link #start}: the partitions that are gone for good. The checkpoint drops their positions, and one
     * that comes back is like a new one.
     */
    default Set<String> forgotten() {
        return Set.of();
    }

    /**
     * Returns what the next batch reads, at most one slice per partition, without waiting for input. When it has returned
     * none, it is called again after {@link SourceContext#wake}, and about once a second.
     *
     * @param positions where the last batch ended; a partition that appeared since the start has none
     */
    List<Slice<T>> plan(Map<String, String> positions, PlanContext context) throws Exception;

    /**
     * Like {@link #plan}, but limited to input that was known to exist at the last call of {@code plan}. Such slices need not wait
     * again for a source that is read first, so a backlog is read at full speed. Returning none is always right.
     */
    @Internal
    default List<Slice<T>> planKnown(Map<String, String> positions, PlanContext context) throws Exception {
        return List.of();
    }

    /** Whether the positions have reached the end that the input had at {@link #start}, or at the last {@link #noteEnds}. */
    boolean hasCaughtUp(Map<String, String> positions);

    /**
     * Finds where the input ends now, for {@link #hasCaughtUp}. It is called for a source that is read first, whenever the other
     * sources have input. A reader that does nothing here is read first only at a start and after an outage.
     */
    default void noteEnds() throws Exception {}

    /** Every partition that is being read, and how far it is behind. Called from any thread; must not block. */
    Map<String, Progress> progress();

    /**
     * About how many records lie between the input's end and the positions last given to {@link #committed}. Empty while the end is
     * unknown, as in an outage. By default it is the sum of what {@link #progress} says. Called from any thread; must not block.
     */
    @Internal
    default OptionalLong lag() {
        return OptionalLong.of(
                progress().values().stream().mapToLong(Progress::lag).sum());
    }

    /** Every sink has committed the input up to these positions. Must not block. */
    default void committed(Map<String, String> positions) {}

    /** Called when the job stops, and at an outage, after which a new reader is opened. */
    @Override
    void close();
}
