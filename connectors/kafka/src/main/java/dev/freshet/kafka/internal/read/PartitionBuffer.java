package dev.freshet.kafka.internal.read;

import dev.freshet.connector.Progress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One partition, as the planner and the fetcher share it. While it is tailed, the fetcher adds the records that follow the
 * job's position. They stay until that position has passed them, however little of them a batch reads.
 */
final class PartitionBuffer {
    /** About what a fetched record takes on the heap, beside its payload. */
    private static final int RECORD_OVERHEAD = 200;

    private record Held(FetchedRun run, long bytes) {
        static Held of(FetchedRun run) {
            long bytes = 0;
            for (ConsumerRecord<ByteBuffer, ByteBuffer> record : run.records()) {
                bytes += SliceLimit.size(record);
            }
            return new Held(run, bytes);
        }
    }

    /** What is fetched at one moment. */
    record Contents(List<FetchedRun> runs, long records, long bytes) {}

    final TopicPartition partition;
    final Position first;

    /** The number of the plan that last streamed this partition. The planner's alone. */
    long turn;

    /** From when a backlog is to be streamed until it has been read to its end. The planner's alone. */
    boolean isStreamed;

    private final AtomicLong memory;
    private final Deque<Held> held = new ArrayDeque<>();
    private Position position;
    private long records;
    private long bytes;
    private long end;
    private long highWatermark = Long.MAX_VALUE;
    private boolean quiet;
    private boolean tailed;
    private boolean needsSeek;

    /** Buffers count what they hold in the one shared memory. */
    PartitionBuffer(TopicPartition partition, Position first, AtomicLong memory) {
        this.partition = partition;
        this.first = first;
        this.position = first;
        this.memory = memory;
    }

    synchronized Position position() {
        return position;
    }

    /** Follows the job's position, and keeps what was fetched beyond it. */
    synchronized void moveTo(Position next) {
        boolean withinFetched = next.offset() >= position.offset() && next.offset() <= fetchedUntil();
        tailed &= withinFetched;
        while (!held.isEmpty() && (!withinFetched || held.getFirst().run.until().offset() <= next.offset())) {
            count(held.removeFirst(), -1);
        }
        if (!held.isEmpty() && next.offset() > position.offset()) {
            dropRecordsBefore(next.offset());
        }
        position = next;
    }

    private synchronized void dropRecordsBefore(long offset) {
        Held partly = held.removeFirst();
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> all = partly.run.records();
        int read = 0;
        long readBytes = 0;
        while (read < all.size() && all.get(read).offset() < offset) {
            readBytes += SliceLimit.size(all.get(read++));
        }
        held.addFirst(new Held(partly.run.from(read), partly.bytes - readBytes));
        count(partly, -1);
        count(held.getFirst(), 1);
    }

    /** The offsets between the job's position and the known end of the committed records. */
    synchronized long lag() {
        return Math.max(0, end - position.offset());
    }

    /** Up to the partition's very end, so with what lies behind an open transaction. */
    synchronized long offsetsAfter(Position from) {
        return Math.max(0, Math.max(end, highWatermark == Long.MAX_VALUE ? 0 : highWatermark) - from.offset());
    }

    synchronized long fetchedUntil() {
        return held.isEmpty() ? position.offset() : held.getLast().run.until().offset();
    }

    synchronized long unfetched() {
        return Math.max(0, end - fetchedUntil());
    }

    synchronized Contents contents() {
        return new Contents(held.stream().map(Held::run).toList(), records, bytes);
    }

    synchronized boolean hasFetched() {
        return !held.isEmpty();
    }

    synchronized boolean isTailed() {
        return tailed;
    }

    /** Only for a buffer that is empty. */
    synchronized void tail() {
        tailed = true;
        needsSeek = true;
    }

    synchronized void untail() {
        tailed = false;
    }

    synchronized boolean needsAssigning(boolean isAssigned) {
        return tailed != isAssigned || (tailed && needsSeek);
    }

    /** Where the fetcher must seek to, once after each {@link #tail}. */
    synchronized @Nullable Position takeSeek() {
        boolean due = needsSeek;
        needsSeek = false;
        return due ? position : null;
    }

    /** Returns whether the planner has something to take now, and had nothing before. */
    synchronized boolean add(FetchedRun run, long lag) {
        if (!tailed || needsSeek) {
            return false;
        }
        held.addLast(Held.of(run));
        count(held.getLast(), 1);
        sawEnd(run.until().offset() + lag);
        return held.size() == 1;
    }

    synchronized void sawEnd(long offset) {
        end = Math.max(end, offset);
    }

    synchronized void sawHighWatermark(long offset) {
        quiet = offset == highWatermark;
        highWatermark = offset;
    }

    /** Whether nothing was written between the last two surveys. */
    synchronized boolean wasQuiet() {
        return quiet;
    }

    /** Behind an open transaction there is no lag, yet records wait: only the high watermark tells. */
    synchronized Progress progress(boolean upToDate) {
        return upToDate && lag() == 0 && position.offset() >= highWatermark
                ? Progress.drained()
                : Progress.behind(lag());
    }

    private synchronized void count(Held run, int sign) {
        long moreRecords = sign * (long) run.run.records().size();
        records += moreRecords;
        bytes += sign * run.bytes;
        memory.addAndGet(moreRecords * RECORD_OVERHEAD + sign * run.bytes);
    }
}
