package dev.freshet.stream;

import dev.freshet.Internal;
import java.util.Optional;

/** What {@link RunningJob#query} has found. */
public final class Answer<V> {
    private final Optional<V> value;
    private final long batchId;

    @Internal
    public Answer(Optional<V> value, long batchId) {
        this.value = value;
        this.batchId = batchId;
    }

    /** A copy of the key's value. It is empty if the key has none. */
    public Optional<V> value() {
        return value;
    }

    /** The committed batch after which the key had that value. Answers with the same id agree with each other, also across operators. */
    public long batchId() {
        return batchId;
    }

    @Override
    public String toString() {
        return value.map(String::valueOf).orElse("nothing") + " after batch " + batchId;
    }
}
