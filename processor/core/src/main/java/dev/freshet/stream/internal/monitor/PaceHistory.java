package dev.freshet.stream.internal.monitor;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A job's rate and lag, now and over the last minutes. Any thread may call it. */
final class PaceHistory {
    /** The totals at a moment when the job had just committed, or had found nothing to do. */
    private record Mark(long at, long records, double busyMillis) {}

    /** A sample, with the records that had been committed by then. */
    private record Seen(JobStatus.Sample sample, long records) {}

    /** What happened between two marks. */
    private record Stretch(double rate, double busy) {}

    private static final long SECOND = 1000;
    private static final long RATE_MILLIS = 10 * SECOND;

    /** The input's end may be five seconds old, so a trend needs several times that. */
    private static final long TREND_MILLIS = 30 * SECOND;

    private static final long LEAST_TREND_MILLIS = 3 * SECOND;
    private static final long PATIENCE_MILLIS = 10 * SECOND;
    private static final long KEPT_MILLIS = 300 * SECOND;

    private final long interval;
    private final Supplier<@Nullable Long> lag;
    private final Deque<Mark> marks = new ArrayDeque<>();
    private final Deque<Seen> samples = new ArrayDeque<>();
    private @Nullable Mark last;
    private @Nullable Double batchMillis;
    private boolean onBacklog;
    private long batchRecords;

    /** The supplier gives null while the lag is unknown. */
    PaceHistory(long interval, Supplier<@Nullable Long> lag) {
        this.interval = interval;
        this.lag = lag;
    }

    synchronized void planned(boolean isBacklog) {
        onBacklog = isBacklog;
    }

    synchronized void committed(long now, long records, double millis) {
        batchMillis = millis;
        batchRecords = records;
        mark(now, records, millis);
    }

    synchronized void idle(long now) {
        onBacklog = false;
        mark(now, 0, 0);
    }

    /** For a process that no longer runs batches. */
    synchronized void forget() {
        marks.clear();
        last = null;
        batchMillis = null;
        onBacklog = false;
    }

    private synchronized void mark(long now, long records, double millis) {
        Mark next = last == null
                ? new Mark(now, records, millis)
                : new Mark(now, last.records() + records, last.busyMillis() + millis);
        // One mark a second is enough, but a rate must begin at the last commit before a pause.
        if (last != null && now - last.at() >= SECOND && !last.equals(marks.peekLast())) {
            marks.add(last);
        }
        if (marks.isEmpty() || now - marks.getLast().at() >= SECOND) {
            marks.add(next);
        }
        last = next;
        Mark oldest = markBefore(now - Math.max(RATE_MILLIS, interval));
        marks.removeIf(mark -> mark.at() < oldest.at());
    }

    /** The newest that is no later than this, or else the oldest. */
    private synchronized Mark markBefore(long time) {
        Mark found = marks.getFirst();
        for (Mark mark : marks) {
            found = mark.at() <= time ? mark : found;
        }
        return found;
    }

    /** A rate runs from commit to commit, so that a long interval does not make it swing. It falls once a commit is overdue. */
    private synchronized Optional<Stretch> stretch(long now) {
        if (last == null) {
            return Optional.empty();
        }
        long pause = onBacklog ? 0 : interval;
        boolean overdue = now - last.at() > pause + 2 * (batchMillis == null ? 0 : batchMillis) + 2 * SECOND;
        long end = overdue ? now : last.at();
        long shortest = pause * 9 / 10;
        long from = end - Math.max(RATE_MILLIS, shortest);
        Mark first = last.at() <= from ? last : markBefore(from);
        long millis = end - first.at();
        return millis < Math.max(SECOND, shortest)
                ? Optional.empty()
                : Optional.of(new Stretch(
                        1e3 * (last.records() - first.records()) / millis,
                        Math.min(1, (last.busyMillis() - first.busyMillis()) / millis)));
    }

    synchronized JobStatus.Pace pace(long now, Health health) {
        Optional<Stretch> recent = stretch(now);
        Long waiting = lag.get();
        Double catchUp;
        if (waiting == null) {
            catchUp = null;
        } else if (waiting > 0 && (health == Health.WAITING || health == Health.STALLED)) {
            catchUp = Double.POSITIVE_INFINITY;
        } else {
            catchUp = isBehind(now, waiting) ? millisToCatchUp(now, waiting) : Double.valueOf(0);
        }
        return new JobStatus.Pace(
                recent.map(Stretch::rate).orElse(null),
                recent.map(Stretch::busy).orElse(null),
                waiting,
                catchUp,
                batchMillis);
    }

    /** Under a quota each batch takes all that was fetched, so only the age of what waits shows the backlog. */
    private synchronized boolean isBehind(long now, long waiting) {
        if (waiting == 0 || (onBacklog && waiting > 2 * batchRecords)) {
            return waiting > 0;
        }
        for (Iterator<Seen> newestFirst = samples.descendingIterator(); newestFirst.hasNext(); ) {
            Seen then = newestFirst.next();
            Long before = then.sample().lag();
            if (before == null || before <= committedRecords() - then.records()) {
                return false;
            } else if (now - then.sample().at() >= interval + PATIENCE_MILLIS) {
                return true;
            }
        }
        return false;
    }

    private synchronized long committedRecords() {
        return last == null ? 0 : last.records();
    }

    /** By how the lag has fallen, so new input counts too. A far smaller lag is from before the backlog came. */
    private synchronized @Nullable Double millisToCatchUp(long now, long waiting) {
        for (JobStatus.Sample then : samples()) {
            Long before = then.lag();
            if (before != null
                    && before >= waiting / 2
                    && then.at() >= now - TREND_MILLIS
                    && now - then.at() >= LEAST_TREND_MILLIS) {
                return before > waiting
                        ? (double) waiting * (now - then.at()) / (before - waiting)
                        : Double.POSITIVE_INFINITY;
            }
        }
        return null;
    }

    /** Adds a sample, unless this second has one. */
    synchronized void sample(long now) {
        if (samples.isEmpty() || now / SECOND > samples.getLast().sample().at() / SECOND) {
            samples.add(new Seen(
                    new JobStatus.Sample(now, stretch(now).map(Stretch::rate).orElse(null), lag.get(), batchMillis),
                    committedRecords()));
            while (samples.getFirst().sample().at() < now - KEPT_MILLIS) {
                samples.removeFirst();
            }
        }
    }

    synchronized List<JobStatus.Sample> samples() {
        return samples.stream().map(Seen::sample).toList();
    }
}
