package dev.freshet.function;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A function of two arguments. */
@FunctionalInterface
public interface Fn2<A extends @Nullable Object, B extends @Nullable Object, R extends @Nullable Object>
        extends Serializable {
    /** What it throws fails the job, with the name of the operator. */
    R call(A first, B second) throws Exception;
}
