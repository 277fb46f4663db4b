package dev.freshet.kafka;

import static java.util.Objects.requireNonNull;

import dev.freshet.function.Fn;
import dev.freshet.kafka.internal.client.KafkaErrors;
import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A value or the reason why there is none, with the bytes that it came from. See {@link KafkaSource#tryValues}. */
public final class Decoded<T> implements Serializable {
    private final @Nullable T value;
    private final @Nullable String error;
    private final KafkaRecord<byte[], byte[]> original;

    private Decoded(@Nullable T value, @Nullable String error, KafkaRecord<byte[], byte[]> original) {
        this.value = value;
        this.error = error;
        this.original = original;
    }

    /** A value with an empty original, for a test with no broker. */
    public static <T> Decoded<T> of(T value) {
        return of(value, KafkaRecord.of(null, null));
    }

    /** A value, which must not be null, with the record that it was decoded from. */
    public static <T> Decoded<T> of(T value, KafkaRecord<byte[], byte[]> original) {
        return new Decoded<>(requireNonNull(value, "value"), null, original);
    }

    /** A failure with an empty original, for a test with no broker. */
    public static <T> Decoded<T> failure(String error) {
        return failure(error, KafkaRecord.of(null, null));
    }

    /** A failure. A dead letter is made of the original, with the error in a header. */
    public static <T> Decoded<T> failure(String error, KafkaRecord<byte[], byte[]> original) {
        return new Decoded<>(null, requireNonNull(error, "error"), original);
    }

    /** Whether the record could not be decoded, and so has an error in place of a value. */
    public boolean failed() {
        return error != null;
    }

    /** The value. Throws {@link IllegalStateException} if the record has failed. */
    public T value() {
        if (value == null) {
            throw new IllegalStateException("The record has no value, so filter out those that failed(): " + error);
        }
        return value;
    }

    /** Why the record has failed. Throws {@link IllegalStateException} if it has not. */
    public String error() {
        if (error == null) {
            throw new IllegalStateException("The record has not failed, so filter by failed() first.");
        }
        return error;
    }

    /** The record as it was read. */
    public KafkaRecord<byte[], byte[]> original() {
        return original;
    }

    /**
     * Converts or checks the value. If the function throws or returns null, the result has failed; a failure stays
     * one. An exception that is not about the record, which is a {@link dev.freshet.FreshetException} or a failure of
     * the network, is thrown on.
     */
    public <R> Decoded<R> map(Fn<? super T, ? extends R> function) {
        if (value == null) {
            return new Decoded<>(null, error, original);
        }
        try {
            return of(requireNonNull(function.call(value), "the function returned null"), original);
        } catch (Exception e) {
            return failure(KafkaErrors.blameRecord(e), original);
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Decoded<?> that
                && Objects.deepEquals(value, that.value)
                && Objects.equals(error, that.error)
                && original.equals(that.original);
    }

    @Override
    public int hashCode() {
        return Objects.hash(error, original);
    }

    @Override
    public String toString() {
        return failed() ? "Failed[" + error + "]" : "Decoded[" + value + "]";
    }
}
