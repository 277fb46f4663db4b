package dev.freshet.function;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A function of one argument. */
@FunctionalInterface
public interface Fn<T extends @Nullable Object, R extends @Nullable Object> extends Serializable {
    /** What it throws fails the job, with the name of the operator. */
    R call(T value) throws Exception;
}
