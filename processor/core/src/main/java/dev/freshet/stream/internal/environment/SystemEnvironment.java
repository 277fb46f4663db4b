package dev.freshet.stream.internal.environment;

import dev.freshet.internal.JobThreads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The real clock and real threads. */
public final class SystemEnvironment implements Environment, AutoCloseable {
    private final Semaphore wakes = new Semaphore(0);
    private final SteadyClock clock =
            new SteadyClock(System::currentTimeMillis, () -> Math.floorDiv(System.nanoTime(), 1_000_000));
    private final ExecutorService threads;

    public SystemEnvironment(ClassLoader loader) {
        threads = Executors.newCachedThreadPool(work -> {
            Thread thread = JobThreads.daemon("background", work);
            thread.setContextClassLoader(loader);
            return thread;
        });
    }

    @Override
    public long now() {
        return clock.now();
    }

    @Override
    public long systemTime() {
        return System.currentTimeMillis();
    }

    @Override
    public Executor executor() {
        return threads;
    }

    @Override
    public void wake() {
        wakes.release();
    }

    @Override
    public void after(long millis, Runnable work) {
        CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS, threads)
                .execute(work);
    }

    public void sleep(long millis) throws InterruptedException {
        if (wakes.tryAcquire(millis, TimeUnit.MILLISECONDS)) {
            wakes.drainPermits();
        }
    }

    /** Interrupts the work under way. */
    @Override
    public void close() {
        threads.shutdownNow();
    }
}
