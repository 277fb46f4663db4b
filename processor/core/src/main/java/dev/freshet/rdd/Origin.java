package dev.freshet.rdd;

import dev.freshet.FreshetException;
import dev.freshet.Internal;
import dev.freshet.function.Fn2;
import dev.freshet.internal.Causes;
import dev.freshet.metrics.Counter;
import java.io.Serializable;
import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The operator call in the user's code that something came from. */
@Internal
public final class Origin implements Serializable {
    private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    private final String callSite;
    private final @Nullable RddOperationScope scope;

    /** In a batch that is profiled, it gets the time of the operator's work. */
    final @Nullable Counter nanos;

    Origin(String callSite, @Nullable RddOperationScope scope) {
        this(callSite, scope, null);
    }

    private Origin(String callSite, @Nullable RddOperationScope scope, @Nullable Counter nanos) {
        this.callSite = callSite;
        this.scope = scope;
        this.nanos = nanos;
    }

    public Origin timedBy(Counter counter) {
        return new Origin(callSite, scope, counter);
    }

    /** Says that the rest of this task, apart from the RDDs that it reads, is this operator's work. */
    public void takeTurn(TaskContext task) {
        if (nanos != null) {
            task.stopwatch().turnTo(task.stopwatch().open(nanos));
        }
    }

    /** Walks the stack, which takes microseconds: call it once per operator, not per batch. */
    public static Origin capture(String operator) {
        return new Origin(locate(operator), new RddOperationScope(operator, null));
    }

    /** Such as {@code map at Totals.java:12}. */
    public String callSite() {
        return callSite;
    }

    /** What to throw when this operator's function has thrown. A failure that names an operator already is kept. */
    public FreshetException failure(Exception cause) {
        return failure(cause, "");
    }

    /** The same, with more to say at the end. */
    public FreshetException failure(Exception cause, String more) {
        if (cause instanceof Failure named) {
            return named;
        }
        if (cause instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        return new Failure(
                callSite + " failed: " + (cause instanceof FreshetException ? cause.getMessage() : cause) + more,
                cause);
    }

    /** Whether this comes from one of the job's functions. */
    public static boolean isFailureOfFunction(Throwable failure) {
        return Causes.include(failure, Failure.class);
    }

    /** What to throw when the call itself is wrong. The problem is the rest of a sentence about the call. */
    public FreshetException misuse(String problem) {
        return new FreshetException(callSite + " " + problem);
    }

    /** For an exception that may come from elsewhere: one that explains itself is left as it is. */
    FreshetException explain(Exception cause) {
        return cause instanceof FreshetException explained ? explained : failure(cause);
    }

    <A, B, R> R call(Fn2<? super A, ? super B, ? extends R> function, A first, B second) {
        try {
            return function.call(first, second);
        } catch (Exception e) {
            throw failure(e);
        }
    }

    <T> Comparator<T> guard(Comparator<? super T> order) {
        return (first, second) -> {
            try {
                return order.compare(first, second);
            } catch (RuntimeException e) {
                throw failure(e);
            }
        };
    }

    @Nullable
    RddOperationScope scope() {
        return scope;
    }

    @Override
    public String toString() {
        return callSite;
    }

    static String locate(String operator) {
        return STACK.walk(frames -> frames.filter(Origin::isUsers).findFirst())
                .map(frame -> operator + " at " + Objects.requireNonNullElse(frame.getFileName(), frame.getClassName())
                        + ":" + frame.getLineNumber())
                .orElse(operator);
    }

    private static boolean isUsers(StackWalker.StackFrame frame) {
        Class<?> type = frame.getDeclaringClass();
        String name = type.getName();
        boolean library = name.startsWith("dev.freshet.")
                && !name.startsWith("dev.freshet.examples.")
                && type.getProtectionDomain().equals(Origin.class.getProtectionDomain());
        boolean rddConstructor =
                Rdd.class.isAssignableFrom(type) && frame.getMethodName().equals("<init>");
        return !library && !rddConstructor && !name.startsWith("java.");
    }

    private static final class Failure extends FreshetException {
        Failure(String message, Exception cause) {
            super(message, cause);
        }
    }
}
