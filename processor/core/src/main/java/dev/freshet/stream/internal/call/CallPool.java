package dev.freshet.stream.internal.call;

import dev.freshet.internal.JobThreads;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The threads on which one operator calls, in one JVM. There is one for each call that may be in flight, so that is the limit. */
final class CallPool implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CallPool.class);
    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long LONGEST_PAUSE_MILLIS = 10_000;

    private static final ThreadLocal<CallPool.Try<?>> UNDER_WAY = new ThreadLocal<>();

    private final CallLimits limits;
    private final ThreadPoolExecutor threads;
    private final ScheduledThreadPoolExecutor clock;
    /** Tries that have been given up, and have not returned. */
    private final AtomicInteger overdue = new AtomicInteger();

    private long nextWarning = System.nanoTime();

    CallPool(CallLimits limits) {
        this.limits = limits;
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        ThreadFactory factory = work -> {
            Thread thread = JobThreads.daemon("call-" + limits.operator(), work);
            thread.setContextClassLoader(loader);
            return thread;
        };
        threads = new ThreadPoolExecutor(
                limits.inFlight(), limits.inFlight(), 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), factory);
        threads.allowCoreThreadTimeOut(true);
        clock = new ScheduledThreadPoolExecutor(1, factory);
        clock.setRemoveOnCancelPolicy(true);
    }

    /** Ends with the first answer, or with what the last try threw. Cancelling it interrupts the try under way. */
    <U> CompletableFuture<U> call(Callable<U> function, CallCounters counters) {
        CompletableFuture<U> outcome = new CompletableFuture<>();
        threads.execute(new Try<>(function, counters, outcome, 0));
        return outcome;
    }

    /** Does work that is no part of the call on this thread, if there is one. That call's timeout begins anew afterwards. */
    static <T> T untimed(Supplier<T> work) {
        CallPool.Try<?> call = UNDER_WAY.get();
        if (call == null) {
            return work.get();
        }
        call.stopAlarm();
        try {
            return work.get();
        } finally {
            call.startAlarm();
        }
    }

    /** At most once a minute. The exception's message may hold a record or a secret, so only its class is logged. */
    synchronized void warnOfFailedRecord(Throwable failure) {
        long now = System.nanoTime();
        if (now - nextWarning >= 0) {
            nextWarning = now + TimeUnit.MINUTES.toNanos(1);
            LOG.warn(
                    "A record's call in '{}' has failed for good with {}, and goes on as a failed attempt. If the whole service is"
                            + " down, throw UnavailableException to make the job wait. freshet_call_failures_total counts such records.",
                    limits.operator(),
                    failure.getClass().getName());
        }
    }

    /** Whether every thread is in a call that has ignored its interrupt. */
    boolean isStuck() {
        return overdue.get() >= limits.inFlight();
    }

    @Override
    public void close() {
        clock.shutdownNow();
        threads.shutdownNow();
    }

    private final class Try<U> implements Runnable {
        private final Callable<U> function;
        private final CallCounters counters;
        private final CompletableFuture<U> outcome;
        private final int earlierTries;
        /** Set until the try has returned or has been given up. */
        private @Nullable Thread caller;

        private @Nullable Future<?> alarm;

        Try(Callable<U> function, CallCounters counters, CompletableFuture<U> outcome, int earlierTries) {
            this.function = function;
            this.counters = counters;
            this.outcome = outcome;
            this.earlierTries = earlierTries;
        }

        @Override
        public void run() {
            if (outcome.isDone()) {
                return;
            }
            synchronized (this) {
                caller = Thread.currentThread();
            }
            CompletableFuture<?> unused = outcome.whenComplete((value, failure) -> giveUp());
            startAlarm();
            UNDER_WAY.set(this);
            long began = System.nanoTime();
            counters.started().increment();
            U value = null;
            Throwable thrown = null;
            try {
                value = function.call();
            } catch (Throwable failure) {
                thrown = failure;
            }
            UNDER_WAY.remove();
            stopAlarm();
            counters.returned().increment();
            counters.micros().add((System.nanoTime() - began) / 1000);
            if (!finish()) {
                return;
            }
            (thrown == null ? counters.answered() : counters.threw()).increment();
            if (thrown == null) {
                outcome.complete(value);
            } else {
                failWith(thrown);
            }
        }

        private void startAlarm() {
            stopAlarm();
            alarm = clock.schedule(this::timeOut, limits.timeoutMillis(), TimeUnit.MILLISECONDS);
        }

        private void stopAlarm() {
            if (alarm != null) {
                alarm.cancel(false);
            }
        }

        /** False if the try was given up meanwhile. The pool clears that interrupt before the thread's next call. */
        private synchronized boolean finish() {
            if (caller == null) {
                overdue.decrementAndGet();
                return false;
            }
            caller = null;
            return true;
        }

        private synchronized boolean giveUp() {
            if (caller == null) {
                return false;
            }
            overdue.incrementAndGet();
            caller.interrupt();
            caller = null;
            return true;
        }

        private void timeOut() {
            if (giveUp()) {
                counters.timedOut().increment();
                failWith(new TimeoutException("The call timed out after " + limits.timeoutMillis() + " ms."));
            }
        }

        private void failWith(Throwable failure) {
            if (earlierTries >= limits.retries() || failure instanceof Error || clock.isShutdown()) {
                outcome.completeExceptionally(new CompletionException(failure));
                return;
            }
            // Calls that failed together should not all come back together.
            long pause = Math.min(LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << Math.min(earlierTries, 10));
            Future<?> unused = clock.schedule(
                    () -> threads.execute(new Try<>(function, counters, outcome, earlierTries + 1)),
                    ThreadLocalRandom.current().nextLong(pause * 3 / 4, pause + 1),
                    TimeUnit.MILLISECONDS);
        }
    }
}
