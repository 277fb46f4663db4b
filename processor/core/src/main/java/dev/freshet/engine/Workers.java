package dev.freshet.engine;

import dev.freshet.FreshetException;
import dev.freshet.internal.JobThreads;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The threads that run tasks. The caller is one of them, so a tiny job waits for no other thread, and a job always gets on
 * however busy the pool is.
 */
final class Workers implements AutoCloseable {
    private static final int CLOSE_SECONDS = 5;

    private final int helpers;
    private final ThreadPoolExecutor pool;
    private volatile boolean closed;

    Workers(int threads, ClassLoader loader) {
        AtomicInteger started = new AtomicInteger();
        helpers = threads - 1;
        int size = Math.max(1, helpers);
        pool = new ThreadPoolExecutor(size, size, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), work -> {
            Thread thread = JobThreads.daemon("task-" + started.incrementAndGet(), work);
            thread.setContextClassLoader(loader);
            return thread;
        });
    }

    /** Runs tasks 0 to count - 1. After a failure no more are started. None is still running when it returns or throws. */
    <R> List<R> run(int count, IntFunction<R> task) {
        Stage<R> stage = new Stage<>(count, task);
        Runnable help = stage::work;
        int asked = Math.min(helpers, count - 1);
        try {
            for (int i = 0; i < asked; i++) {
                pool.execute(help);
            }
        } catch (RejectedExecutionException e) {
            stage.fail(contextClosed());
        }
        stage.work();
        // While another job keeps the pool busy, unanswered calls for help would pile up, each holding its results.
        while (asked > 0 && pool.remove(help)) {
            asked--;
        }
        return stage.await();
    }

    @Override
    public void close() {
        closed = true;
        pool.shutdownNow();
        try {
            // They are daemons, so a task that ignores the interrupt holds nothing up.
            pool.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Leaves the thread interrupted. */
    static FreshetException interrupted() {
        Thread.currentThread().interrupt();
        return new FreshetException("The job was interrupted.", new InterruptedException());
    }

    static void lock(ReentrantLock lock) {
        try {
            lock.lockInterruptibly();
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    private static IllegalStateException contextClosed() {
        return new IllegalStateException("The context was closed while a job was running.");
    }

    private final class Stage<R> {
        private final IntFunction<R> task;
        private final List<R> results;
        private final List<Thread> running = new ArrayList<>();
        private int next;
        private @Nullable Throwable failure;

        Stage(int count, IntFunction<R> task) {
            this.task = task;
            this.results = new ArrayList<>(Collections.nCopies(count, null));
        }

        void work() {
            for (int index = claim(); index >= 0; index = claim()) {
                try {
                    results.set(index, task.apply(index));
                } catch (RuntimeException | Error e) {
                    fail(e);
                } finally {
                    leave();
                }
            }
        }

        synchronized List<R> await() {
            boolean interrupted = false;
            while (!running.isEmpty()) {
                try {
                    wait();
                } catch (InterruptedException e) {
                    interrupted = true;
                    running.forEach(Thread::interrupt);
                    fail(new FreshetException("The job was interrupted.", e));
                }
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            if (failure instanceof Error error) {
                throw error;
            } else if (failure instanceof RuntimeException exception) {
                throw exception;
            }
            return results;
        }

        synchronized void fail(Throwable cause) {
            if (failure == null) {
                failure = cause;
            }
        }

        private synchronized int claim() {
            if (failure != null || next == results.size()) {
                return -1;
            } else if (closed || Thread.currentThread().isInterrupted()) {
                fail(closed ? contextClosed() : interrupted());
                return -1;
            }
            running.add(Thread.currentThread());
            return next++;
        }

        private synchronized void leave() {
            running.remove(Thread.currentThread());
            if (running.isEmpty()) {
                notifyAll();
            }
        }
    }
}
