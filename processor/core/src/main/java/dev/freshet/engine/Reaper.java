package dev.freshet.engine;

import dev.freshet.internal.JobThreads;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;

/** Runs a clean-up once an object is unreachable. Unlike a {@link java.lang.ref.Cleaner}, its thread ends at close. */
final class Reaper implements AutoCloseable {
    /** Whoever wants the clean-up holds this. Dropping it cancels the clean-up, so there is no registry to grow. */
    static final class Watch<T> extends WeakReference<T> {
        private final Runnable cleanUp;

        private Watch(T watched, ReferenceQueue<Object> queue, Runnable cleanUp) {
            super(watched, queue);
            this.cleanUp = cleanUp;
        }
    }

    private final ReferenceQueue<Object> unreachable = new ReferenceQueue<>();
    private final Thread thread = JobThreads.daemon("reaper", this::reap);

    Reaper() {

        thread.start();
    }

    /** The clean-up must not hold the object. */
    <T> Watch<T> watch(T watched, Runnable cleanUp) {
        return new Watch<>(watched, unreachable, cleanUp);
    }

    @Override
    public void close() {
        thread.interrupt();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void reap() {
        try {
            while (true) {
                ((Watch<?>) unreachable.remove()).cleanUp.run();
            }
        } catch (InterruptedException closed) {
            // The engine removes the rest itself.
        }
    }
}
