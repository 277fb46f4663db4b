package dev.freshet.stream.internal.environment;

import dev.freshet.FreshetException;
import dev.freshet.UnavailableException;
import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.function.Fn0;
import dev.freshet.internal.Causes;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Sorts and words what goes wrong in a job. */
public final class Failures {

    public static final String OUT_OF_MEMORY =
            "The job ran out of memory. Nothing is lost. If its state is large, set state.store=rocksdb. If a record "
                    + "makes much output, lower batch.max.records. Otherwise give it a larger heap, as with JAVA_OPTS=-Xmx2g.";

    private Failures() {}

    /** For a lack of threads, direct memory or metaspace, a larger heap is the wrong advice. */
    public static boolean isOfHeap(OutOfMemoryError error) {
        String what = String.valueOf(error.getMessage());
        return !what.contains("native thread") && !what.contains("irect buffer") && !what.contains("Metaspace");
    }

    /** Calls a connector. An exception that does not explain itself gets the connector's name. */
    public static <R> R naming(String kind, String name, Fn0<R> call) {
        try {
            return call.call();
        } catch (FreshetException | CheckpointException explained) {
            throw explained;
        } catch (Exception failure) {
            throw new FreshetException(kind + " '" + name + "' failed: " + failure, failure);
        }
    }

    /** The cause that waiting can cure, if there is one. */
    public static Optional<Throwable> outage(Throwable failure) {
        return Optional.<Throwable>empty()
                .or(() -> Causes.find(failure, UnavailableException.class))
                .or(() -> Causes.find(failure, CheckpointException.Unavailable.class));
    }

    /** The failure as the one type that a job's caller sees. */
    public static FreshetException explained(Throwable failure) {
        if (Causes.find(failure, OutOfMemoryError.class)
                .filter(Failures::isOfHeap)
                .isPresent()) {
            return new FreshetException(OUT_OF_MEMORY, failure);
        }
        if (Causes.include(failure, StackOverflowError.class)) {
            return new FreshetException(
                    "The job ran out of stack. Look for a function that calls itself without end, or for a transform that chains thousands of RDDs.",
                    failure);
        }
        if (failure instanceof FreshetException explained) {
            return explained;
        }
        return new FreshetException(
                failure instanceof CheckpointException
                        ? String.valueOf(failure.getMessage())
                        : "The job failed: " + failure,
                failure);
    }

    /** A part that fails to close must not keep the others open, nor hide why the job is closing them. */
    public static void close(String kind, String name, AutoCloseable part) {
        try {
            part.close();
        } catch (Exception failure) {
            LoggerFactory.getLogger(Failures.class)
                    .warn(
                            "{} '{}' failed to close, and may have left something open: {}",
                            kind,
                            name,
                            failure.toString());
        }
    }
}
