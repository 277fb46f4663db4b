package dev.freshet.connector;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Says how far a sink has committed. A sink stores both parts, and gives them back unchanged. */
public final class Marker {
    private final String checkpoint;
    private final long batch;

    private Marker(String checkpoint, long batch) {
        this.checkpoint = checkpoint;
        this.batch = batch;
    }

    /** The marker of a batch, in the checkpoint with this identity. */
    public static Marker of(String checkpoint, long batch) {
        return new Marker(checkpoint, batch);
    }

    /** The identity of the checkpoint: at most 64 letters, digits and hyphens. */
    public String checkpoint() {
        return checkpoint;
    }

    /** The id of the batch; 0 before the first. */
    public long batch() {
        return batch;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Marker marker && checkpoint.equals(marker.checkpoint) && batch == marker.batch;
    }

    @Override
    public int hashCode() {
        return Objects.hash(checkpoint, batch);
    }

    @Override
    public String toString() {
        return "batch " + batch + " of " + checkpoint;
    }
}
