package dev.freshet.connector;

import dev.freshet.FreshetException;
import org.jspecify.annotations.Nullable;

/**
 * A sink refuses a batch because of what one record holds. It stops the job, which first looks for the input record that led to it,
 * with {@link SinkWriter#rehearse}.
 */
public final class RefusedRecordException extends FreshetException {
    /** The message says what is wrong with the record. */
    public RefusedRecordException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
