package dev.freshet.function;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** An action on two arguments. */
@FunctionalInterface
public interface VoidFn2<A extends @Nullable Object, B extends @Nullable Object> extends Serializable {
    /** What it throws fails the job, with the name of the operator. */
    void call(A first, B second) throws Exception;
}
