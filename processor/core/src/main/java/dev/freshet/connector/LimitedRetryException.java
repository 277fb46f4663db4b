package dev.freshet.connector;

import dev.freshet.Internal;
import dev.freshet.UnavailableException;
import org.jspecify.annotations.Nullable;

/**
 * A failure that may pass, but is no plain outage: the service answers, and the answer is an error. The job tries again,
 * and stops once such failures have come eight times and for half a minute, without a minute of progress between them.
 */
public final class LimitedRetryException extends UnavailableException {
    private final String verdict;

    /**
     * Describes the failure.
     *
     * @param message what is logged while the job tries again
     * @param verdict the message that the job stops with, which names the way out. It may be that of {@link Decision#ask}.
     */
    public LimitedRetryException(String message, @Nullable Throwable cause, String verdict) {
        super(message, cause);
        this.verdict = verdict;
    }

    @Internal
    public String verdict() {
        return verdict;
    }
}
