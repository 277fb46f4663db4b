package dev.freshet.rdd;

import static java.util.Objects.requireNonNull;

import dev.freshet.Internal;
import dev.freshet.internal.JobThreads;
import dev.freshet.metrics.Counter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Divides one task's time among the operators that take turns in it. They change with every record, and reading the clock
 * that often would cost more than many operators do. So after the first turns it is read once a millisecond, and that
 * millisecond counts for the operator whose turn it was.
 */
@Internal
public final class Stopwatch implements AutoCloseable {
    /** One part's time, which goes to its counter when the task ends. */
    @Internal
    public static final class Account {
        private final @Nullable Counter counter;
        private long nanos;

        private Account(@Nullable Counter counter) {
            this.counter = counter;
        }
    }

    private static final int EXACT_TURNS = 1000;
    private static final long TICK_NANOS = 1_000_000;

    private final List<Account> accounts = new ArrayList<>();
    private final AtomicInteger ticks = new AtomicInteger();
    private Account current = new Account(null);
    private long since = System.nanoTime();
    private int turns;
    private int seenTicks = -1;
    private volatile boolean closed;

    public Account open(Counter nanos) {
        Account account = new Account(nanos);
        accounts.add(account);
        return account;
    }

    /** Returns the account whose turn it was. */
    public Account turnTo(Account next) {
        if (ticks.getOpaque() != seenTicks) {
            read();
        }
        Account last = current;
        current = next;
        return last;
    }

    private void read() {
        long now = System.nanoTime();
        current.nanos += now - since;
        since = now;
        if (++turns == EXACT_TURNS && !closed) {
            JobThreads.daemon("stopwatch", this::tick).start();
        }
        seenTicks = turns < EXACT_TURNS ? -1 : ticks.getOpaque();
    }

    private void tick() {
        while (!closed) {
            LockSupport.parkNanos(TICK_NANOS);
            ticks.incrementAndGet();
        }
    }

    @Override
    public void close() {
        closed = true;
        read();
        for (Account account : accounts) {
            requireNonNull(account.counter).add(account.nanos);
        }
    }
}
