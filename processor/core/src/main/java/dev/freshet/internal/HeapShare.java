package dev.freshet.internal;

import java.util.concurrent.atomic.AtomicInteger;

/** The part of the heap that each running job of this JVM may count on, where no setting says otherwise. */
public final class HeapShare {
    private static final long HEAP = Runtime.getRuntime().maxMemory();
    private static final AtomicInteger JOBS = new AtomicInteger();

    private HeapShare() {}

    public static long bytes() {
        return HEAP / Math.max(1, JOBS.get());
    }

    public static void join() {
        JOBS.incrementAndGet();
    }

    public static void leave() {
        JOBS.decrementAndGet();
    }
}
