package dev.freshet.stream.internal.call;

import static java.util.Objects.requireNonNull;

import dev.freshet.FreshetException;
import dev.freshet.UnavailableException;
import dev.freshet.function.Fn;
import dev.freshet.function.Fn2;
import dev.freshet.internal.Causes;
import dev.freshet.rdd.Partition;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.TaskContext;
import dev.freshet.stream.internal.environment.Failures;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads ahead in its parent to keep the pool's threads busy, and gives the outcomes in the order of the records. */
final class CallsRdd<T extends @Nullable Object, U extends @Nullable Object, A> extends Rdd<A> {
    record Work<T, U, A>(
            CallLimits limits,
            CallCounters counters,
            Fn<? super T, ? extends U> function,
            Fn2<T, U, A> success,
            Fn2<T, String, A> failure)
            implements Serializable {}

    private record Pending<T, U>(T record, CompletableFuture<U> outcome) {}

    /** For each call in flight, so many outcomes may wait behind one that is slow. */
    private static final int WAITING_PER_CALL = 128;

    private static final long LOOK_MILLIS = 1000;
    /** A client's own timeout is often far longer than the operator's, and giving the batch up would forget the tries made. */
    private static final long TIMEOUTS_TO_WAIT_WHEN_STUCK = 1000;

    private static final long LONGEST_STUCK_MILLIS = Duration.ofMinutes(5).toMillis();

    private final Work<T, U, A> work;

    CallsRdd(Rdd<T> parent, Work<T, U, A> work) {
        super(parent);
        this.work = work;
    }

    @Override
    public Iterator<A> compute(Partition partition, TaskContext task) {
        CallLimits limits = work.limits();
        Outcomes outcomes = new Outcomes(
                task.iterator(this.<T>firstParent(), partition), task.resource(limits, () -> new CallPool(limits)));
        task.closeAtEnd(() -> outcomes.pending.forEach(call -> call.outcome().cancel(true)));
        return outcomes;
    }

    private final class Outcomes implements Iterator<A> {
        final Deque<Pending<T, U>> pending = new ArrayDeque<>();

        private final Iterator<T> records;
        private final CallPool pool;
        /** Twice the limit, so that a thread which becomes free finds a call waiting, also while others pause before a retry. */
        private final int mostUnfinished = 2 * work.limits().inFlight();
        /** A permit for each call that has ended. */
        private final Semaphore ended = new Semaphore(0);

        private int unfinished;

        Outcomes(Iterator<T> records, CallPool pool) {
            this.records = records;
            this.pool = pool;
        }

        @Override
        public boolean hasNext() {
            return !pending.isEmpty() || records.hasNext();
        }

        @Override
        public A next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            try {
                for (callAhead(); !pending.element().outcome().isDone(); callAhead()) {
                    awaitAny();
                }
                return attemptOf(pending.remove());
            } catch (FreshetException explained) {
                throw explained;
            } catch (Exception failure) {
                throw origin().failure(failure);
            }
        }

        private void callAhead() {
            unfinished -= ended.drainPermits();
            while ((pending.isEmpty()
                            || (unfinished < mostUnfinished
                                    && pending.size()
                                            < WAITING_PER_CALL * work.limits().inFlight()))
                    && records.hasNext()) {
                T record = records.next();
                CompletableFuture<U> outcome = pool.call(() -> work.function().call(record), work.counters());
                pending.add(new Pending<>(record, outcome));
                unfinished++;
                CompletableFuture<?> unused = outcome.whenComplete((value, failure) -> ended.release());
            }
        }

        private void awaitAny() throws InterruptedException {
            long patience = Math.min(TIMEOUTS_TO_WAIT_WHEN_STUCK * work.limits().timeoutMillis(), LONGEST_STUCK_MILLIS);
            long stuckFor = 0;
            while (!ended.tryAcquire(LOOK_MILLIS, TimeUnit.MILLISECONDS)) {
                stuckFor = pool.isStuck() ? stuckFor + LOOK_MILLIS : 0;
                if (stuckFor >= patience) {
                    throw new UnavailableException("All calls of " + origin().callSite()
                            + " have timed out, and do not return when interrupted."
                            + " Give the client a timeout of its own.");
                }
            }
            unfinished--;
        }

        private A attemptOf(Pending<T, U> call) throws Exception {
            try {
                return work.success().call(call.record(), call.outcome().get());
            } catch (ExecutionException ended) {
                Throwable failure = requireNonNull(ended.getCause());
                if (failure instanceof Error error) {
                    throw error;
                } else if (Failures.outage(failure).isPresent()
                        || Causes.include(failure, SharedObject.NotOpened.class)) {
                    throw origin().failure((Exception) failure);
                }
                work.counters().gaveUp().increment();
                pool.warnOfFailedRecord(failure);
                return work.failure().call(call.record(), failure.toString());
            }
        }
    }
}
