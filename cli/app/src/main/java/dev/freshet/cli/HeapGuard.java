package dev.freshet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.internal.JobThreads;
import dev.freshet.stream.internal.environment.Failures;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;

/** Ends a process whose heap is full. Left alone, the collector would run for minutes, and free just enough to go on. */
final class HeapGuard {
    private static final long LOOK_MILLIS = 1000;
    private static final double FULL = 0.55;
    private static final double PAUSED = 0.8;

    /** One long collection makes only one bad look. */
    private static final int LOOKS = 10;

    private static final int BAD_LOOKS = 8;

    /** Made while there is memory for it. */
    private static final byte[] MESSAGE = ("freshet: " + Failures.OUT_OF_MEMORY + "\n").getBytes(UTF_8);

    private HeapGuard() {}

    static void start() {
        // Without the thread that died, as one of a Kafka client's, the job would only hang.
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            try {
                LoggerFactory.getLogger(HeapGuard.class).error("Thread {} has failed", thread.getName(), failure);
            } finally {
                if (failure instanceof OutOfMemoryError full) {
                    end(Failures.isOfHeap(full));
                }
            }
        });
        JobThreads.daemon("heap-guard", HeapGuard::watch).start();
    }

    private static void watch() {
        Runtime jvm = Runtime.getRuntime();
        // Most jobs never come near, and so never load the management classes.
        while (jvm.totalMemory() - jvm.freeMemory() < FULL * jvm.maxMemory()) {
            pause();
        }
        // ZGC and Shenandoah also report their cycles, during which the job goes on.
        GarbageCollectorMXBean[] collectors = ManagementFactory.getGarbageCollectorMXBeans().stream()
                .filter(collector -> !collector.getName().endsWith("Cycles"))
                .toArray(GarbageCollectorMXBean[]::new);
        long lastGood = System.nanoTime();
        for (int bad = 0; !isHopeless(bad, System.nanoTime() - lastGood); ) {
            long began = System.nanoTime();
            long before = millisIn(collectors);
            pause();
            double paused = 1e6 * (millisIn(collectors) - before) / (System.nanoTime() - began);
            bad = (bad << 1) | (paused > PAUSED ? 1 : 0);
            lastGood = paused > PAUSED ? lastGood : System.nanoTime();
        }
        end(true);
    }

    /** Each bit is a look, the latest lowest. A look lasts as long as the collection that it meets, which on a large heap is long. */
    private static boolean isHopeless(int bad, long nanosSinceGood) {
        return Integer.bitCount(bad & ((1 << LOOKS) - 1)) >= BAD_LOOKS
                || ((bad & 0b111) == 0b111 && nanosSinceGood > TimeUnit.SECONDS.toNanos(30));
    }

    private static long millisIn(GarbageCollectorMXBean[] collectors) {
        long millis = 0;
        for (GarbageCollectorMXBean collector : collectors) {
            millis += collector.getCollectionTime();
        }
        return millis;
    }

    private static void pause() {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(LOOK_MILLIS));
    }

    /** This is as safe as any crash. */
    private static void end(boolean heapIsFull) {
        if (heapIsFull) {
            System.err.write(MESSAGE, 0, MESSAGE.length);
        }
        Runtime.getRuntime().halt(1);
    }
}
