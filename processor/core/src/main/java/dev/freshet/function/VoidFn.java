package dev.freshet.function;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** An action on one argument. */
@FunctionalInterface
public interface VoidFn<T extends @Nullable Object> extends Serializable {
    /** What it throws fails the job, with the name of the operator. */
    void call(T value) throws Exception;
}
