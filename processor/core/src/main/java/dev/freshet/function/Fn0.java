package dev.freshet.function;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A function of no arguments. */
@FunctionalInterface
public interface Fn0<R extends @Nullable Object> extends Serializable {
    /** What it throws fails the job, with the name of the operator. */
    R call() throws Exception;
}
