package dev.freshet.stream;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A record with what its call gave, or with why the call failed. See {@link DStreamLike#mapConcurrently}. */
public final class Attempt<T extends @Nullable Object, U extends @Nullable Object> implements Serializable {
    private final T input;
    private final @Nullable U value;
    private final @Nullable String error;

    private Attempt(T input, @Nullable U value, @Nullable String error) {
        this.input = input;
        this.value = value;
        this.error = error;
    }

    /** A call that returned. */
    public static <T extends @Nullable Object, U extends @Nullable Object> Attempt<T, U> of(T input, U value) {
        return new Attempt<>(input, value, null);
    }

    /** A call whose last try threw or timed out. */
    public static <T extends @Nullable Object, U extends @Nullable Object> Attempt<T, U> failure(
            T input, String error) {
        return new Attempt<>(input, null, requireNonNull(error, "error"));
    }

    /** The record that the function was called for. */
    public T input() {
        return input;
    }

    /** Whether there is an {@link #error} in place of a {@link #value}. */
    public boolean failed() {
        return error != null;
    }

    /** What the function returned. Throws {@link IllegalStateException} if the call has failed. */
    @SuppressWarnings("NullAway") // It is null only if the function returned that.
    public U value() {
        if (error != null) {
            throw new IllegalStateException(
                    "The call gave no value, so filter out the attempts that failed(): " + error);
        }
        return value;
    }

    /** The class and message of what the last try threw. Throws {@link IllegalStateException} if the call has not failed. */
    public String error() {
        if (error == null) {
            throw new IllegalStateException("The call has not failed, so filter by failed() first.");
        }
        return error;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Attempt<?, ?> that
                && Objects.equals(input, that.input)
                && Objects.equals(value, that.value)
                && Objects.equals(error, that.error);
    }

    @Override
    public int hashCode() {
        return Objects.hash(input, value, error);
    }

    @Override
    public String toString() {
        return input + (failed() ? " failed with " + error : " gave " + value);
    }
}
