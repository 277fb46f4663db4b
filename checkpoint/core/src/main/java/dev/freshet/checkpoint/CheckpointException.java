package dev.freshet.checkpoint;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A checkpoint cannot be read or written. The message names the file. */
public class CheckpointException extends RuntimeException {
    public CheckpointException(String message) {
        super(message);
    }

    public CheckpointException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    static CheckpointException damaged(String location, String how) {
        return new CheckpointException("The checkpoint is damaged: " + location + " " + how
                + ". Go back to a save with recovery.restore, or start afresh in an empty checkpoint.dir.");
    }

    static CheckpointException cannot(String verb, String location, IOException cause) {
        return new CheckpointException(
                "Cannot " + verb + " " + location + ": " + cause
                        + ". Once that is mended, start the job again; nothing is lost.",
                cause);
    }

    /** The store is away, or its answer was lost: a write may or may not have happened. Trying again can help. */
    public static final class Unavailable extends CheckpointException {
        public Unavailable(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    /** A newer process has claimed the checkpoint. */
    public static final class Superseded extends CheckpointException {
        Superseded(String message) {
            super(message);
        }
    }
}
