package dev.freshet.kafka.internal.read;

import static java.util.Objects.requireNonNull;

import dev.freshet.connector.Decision;
import dev.freshet.connector.LimitedRetryException;
import dev.freshet.connector.Range;
import dev.freshet.connector.Slice;
import dev.freshet.kafka.internal.client.KafkaErrors;
import dev.freshet.rdd.TaskContext;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One partition's share in a batch. Its first whole read fixes its range, and every later read is checked against that. */
final class KafkaSlice<T> implements Slice<T> {
    /** The end offset, and the limits that end the slice sooner, with the record that reaches one. */
    private record Bounds(long end, long maxRecords, long maxBytes) implements Serializable {}

    /** What only the driver's JVM has of a slice that is yet to be read. */
    private record Planned(EarlyEnd earlyEnd, AtomicReference<List<FetchedRun>> runs, Consumer<Position> onRead) {}

    private final SliceContext<T> input;
    private final TopicPartition partition;
    private final Position from;
    private final Bounds bounds;
    private final boolean backlog;
    private final @Nullable String replayOccasion;
    private volatile @Nullable Range fixed;

    /** Given up once the range is fixed: lineage keeps a slice until the next snapshot. */
    private transient volatile @Nullable Planned planned;

    private KafkaSlice(
            SliceContext<T> input,
            TopicPartition partition,
            Position from,
            Bounds bounds,
            boolean backlog,
            @Nullable String replayOccasion) {
        this.input = input;
        this.partition = partition;
        this.from = from;
        this.bounds = bounds;
        this.backlog = backlog;
        this.replayOccasion = replayOccasion;
    }

    /** The consumer hears where the slice ends, if it is read in this JVM. */
    static <T> Slice<T> planned(
            SliceContext<T> input, SlicePlanner.Share share, BooleanSupplier batchIsSpent, Consumer<Position> onRead) {
        Bounds bounds = new Bounds(share.end(), share.records(), share.bytes());
        KafkaSlice<T> slice = new KafkaSlice<>(
                input, share.buffer().partition, share.buffer().position(), bounds, share.isBacklog(), null);
        slice.planned = new Planned(new EarlyEnd(batchIsSpent), new AtomicReference<>(share.runs()), onRead);
        return slice;
    }

    static <T> Slice<T> replayed(SliceContext<T> input, Range range, String occasion) {
        TopicPartition partition = Position.partition(range.partition());
        KafkaSlice<T> slice =
                new KafkaSlice<>(input, partition, Position.parse(range.from()), new Bounds(0, 0, 0), false, occasion);
        slice.fixed = range;
        return slice;
    }

    @Override
    public String partition() {
        return partition.toString();
    }

    @Override
    public boolean isBacklog() {
        return backlog;
    }

    @Override
    public Records<T> read(TaskContext task) {
        Planned local = planned; // Read first, since it is given up only after the range is fixed.
        Range range = fixed;
        Feed feed;
        if (range == null) {
            feed = new FirstRead(task, local);
        } else if (replayOccasion != null && input.partialReplay(replayOccasion).isTaken()) {
            feed = new Remains(task, range);
        } else {
            feed = new Reread(task, range);
        }
        return new SliceRecords<>(input, input.decoder(task), feed);
    }

    private PartitionScan wholeScan(TaskContext task, Position beginning, long end) {
        return new PartitionScan(
                input.connection(task), task, partition, beginning, end, SliceLimit.unlimited(), List.of());
    }

    /** The undecoded records of one read. */
    interface Feed {
        /** Some more records; none at the end. */
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> next();

        Range range();
    }

    private final class FirstRead implements Feed {
        private final Planned local;
        private final PartitionScan scan;

        /** A slice that was sent to another JVM cannot hear that its batch is spent. */
        FirstRead(TaskContext task, @Nullable Planned planned) {
            local = planned != null
                    ? planned
                    : new Planned(new EarlyEnd(() -> false), new AtomicReference<>(List.of()), until -> {});
            scan = new PartitionScan(
                    input.connection(task),
                    task,
                    partition,
                    from,
                    bounds.end,
                    new SliceLimit(bounds.maxRecords, bounds.maxBytes),
                    local.runs.getAndSet(List.of()));
        }

        @Override
        public List<ConsumerRecord<ByteBuffer, ByteBuffer>> next() {
            EarlyEnd earlyEnd = local.earlyEnd;
            List<ConsumerRecord<ByteBuffer, ByteBuffer>> records =
                    earlyEnd.isAt(scan.count()) ? List.of() : scan.next(more -> earlyEnd.admit(scan.count(), more));
            if (records.isEmpty()) {
                Position until = earlyEnd.isAt(scan.count()) ? scan.afterLast() : scan.reached();
                scan.finish(until);
                fixed = Range.of(partition(), from.toString(), until.toString(), scan.count());
                planned = null;
                local.onRead.accept(until);
            }
            return records;
        }

        @Override
        public Range range() {
            return requireNonNull(fixed, "the slice has not been read to its end");
        }
    }

    private final class Reread implements Feed {
        private final Range range;
        private final Position until;
        private final PartitionScan scan;

        Reread(TaskContext task, Range range) {
            this.range = range;
            Position saved = Position.parse(range.until());
            boolean anyId = replayOccasion != null
                    && input.replayFromCopy(replayOccasion).isTaken();
            Position beginning = anyId ? new Position(Position.UNKNOWN_ID, from.offset(), Position.NO_EPOCH) : from;
            this.until = anyId ? new Position(Position.UNKNOWN_ID, saved.offset(), Position.NO_EPOCH) : saved;
            this.scan = wholeScan(task, beginning, until.offset());
        }

        @Override
        public List<ConsumerRecord<ByteBuffer, ByteBuffer>> next() {
            try {
                List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = scan.next(more -> more);
                if (records.isEmpty()) {
                    check();
                    scan.finish(until);
                }
                return records;
            } catch (LimitedRetryException e) {
                if (replayOccasion == null || !(e.getCause() instanceof KafkaErrors.InputChangedException change)) {
                    throw e;
                }
                String problem =
                        input.errors().who() + " must read offsets " + from.offset() + " to " + (until.offset() - 1)
                                + " of " + partition + " again to recover, but " + change.getMessage() + ".";
                throw change.isTopicGone()
                        ? Decision.ask(
                                problem, input.partialReplay(replayOccasion), input.replayFromCopy(replayOccasion))
                        : Decision.ask(problem, input.partialReplay(replayOccasion));
            }
        }

        private void check() {
            if (scan.count() != range.records()) {
                throw input.errors()
                        .changed(partition + " has " + scan.count() + " records where it had " + range.records()
                                + ", as after compaction");
            }
            // Only the epoch of a record at the very end is known exactly.
            int epoch = scan.afterLast().offset() == until.offset()
                    ? scan.afterLast().epoch()
                    : Position.NO_EPOCH;
            if (epoch != Position.NO_EPOCH && until.epoch() != Position.NO_EPOCH && epoch != until.epoch()) {
                throw input.errors().changed(partition + " was cut back and written again by another leader");
            }
        }

        @Override
        public Range range() {
            return range;
        }
    }

    /** Whatever Kafka still holds of a range. */
    private final class Remains implements Feed {
        private final Range range;
        private final PartitionScan scan;

        Remains(TaskContext task, Range range) {
            this.range = range;
            SourceConnection connection = input.connection(task);
            long first = from.offset();
            long last = first;
            if (connection.inDeletedTopics(Map.of(partition, from)).isEmpty()) {
                List<TopicPartition> one = List.of(partition);
                first = Math.max(first, connection.beginnings(one).getOrDefault(partition, 0L));
                last = Math.min(
                        Position.parse(range.until()).offset(),
                        connection.ends(one).getOrDefault(partition, 0L));
            }
            Position beginning = new Position(from.topicId(), first, Position.NO_EPOCH);
            this.scan = wholeScan(task, beginning, Math.max(first, last));
        }

        @Override
        public List<ConsumerRecord<ByteBuffer, ByteBuffer>> next() {
            List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = scan.next(more -> more);
            if (records.isEmpty()) {
                scan.finish(scan.reached());
                if (scan.count() != range.records()) {
                    input.replayedPartly(range, scan.count());
                }
            }
            return records;
        }

        @Override
        public Range range() {
            return range;
        }
    }
}
