package dev.freshet;

import org.jspecify.annotations.Nullable;

/**
 * A failure that waiting can cure, such as an outage or a commit whose outcome is unknown. Thrown by a connector or a
 * job's function, also as the cause of another exception, it makes the job recover from its checkpoint and go on.
 */
public class UnavailableException extends FreshetException {
    /** The message should say what is away. It is shown while the job waits. */
    public UnavailableException(String message) {
        this(message, null);
    }

    /** The same, with the exception that showed it. */
    public UnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
