package dev.freshet.connector;

import dev.freshet.UnavailableException;
import org.jspecify.annotations.Nullable;

/** Another writer has taken a sink over. The job asks its checkpoint who the owner is, and then exits or recovers. */
public final class FencedException extends UnavailableException {
    /** The message should name the sink that was fenced. */
    public FencedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
