package dev.freshet.engine;

import java.util.function.LongSupplier;

/** Bytes of heap that many threads take from and give back. */
final class MemoryPool {
    private final LongSupplier capacity;
    private long taken;

    MemoryPool(LongSupplier capacity) {
        this.capacity = capacity;
    }

    synchronized boolean tryTake(long bytes) {
        if (bytes > capacity.getAsLong() - taken) {
            return false;
        }
        taken += bytes;
        return true;
    }

    synchronized void giveBack(long bytes) {
        taken -= bytes;
    }
}
