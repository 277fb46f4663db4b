package dev.freshet;

import org.jspecify.annotations.Nullable;

/** A failure whose message names the cause and the way out. Unless it is an {@link UnavailableException}, it stops the job. */
public class FreshetException extends RuntimeException {
    /** The message should name the cause and the way out. */
    public FreshetException(String message) {
        super(message);
    }

    /** The same, with the exception behind it. */
    public FreshetException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
