package dev.freshet.internal;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Names threads after the job that they work for, as in {@code freshet-task-1@totals}. A thread works for the job of the one that made it. */
public final class JobThreads {
    private static final InheritableThreadLocal<@Nullable String> JOB = new InheritableThreadLocal<>();

    /** Enough for the longest chain of operators. Memory is taken only for the part that is used. */
    private static final long STACK_BYTES = 16 << 20;

    private JobThreads() {}

    /** Runs the work with this thread as one of the job's. */
    public static <T> T of(String job, Supplier<T> work) {
        String outer = JOB.get();
        JOB.set(job);
        try {
            return work.get();
        } finally {
            JOB.set(outer);
        }
    }

    /** A thread that is not yet started. */
    public static Thread daemon(String role, Runnable work) {
        String job = JOB.get();
        Thread thread = new Thread(null, work, "freshet-" + role + (job == null ? "" : "@" + job), STACK_BYTES);
        thread.setDaemon(true);
        return thread;
    }
}
