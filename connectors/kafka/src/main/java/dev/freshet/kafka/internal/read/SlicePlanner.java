package dev.freshet.kafka.internal.read;

import dev.freshet.connector.PlanContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/**
 * Chooses the partitions of a batch, and divides its limits among them. A partition that the job keeps up with is tailed,
 * and its slices hold records that are already fetched. One with a backlog is streamed by a task, so that its records are
 * never held all at once.
 */
final class SlicePlanner {
    /** One partition's share. With no runs it is streamed. */
    record Share(
            PartitionBuffer buffer, List<FetchedRun> runs, long end, long records, long bytes, boolean isBacklog) {}

    /** Each needs a consumer and its buffers. */
    static final int MAX_STREAMED = 16;

    /** The lag, in offsets, above which a partition is worth a consumer of its own. */
    static final long BACKLOG = 20_000;

    private record Offer(PartitionBuffer buffer, List<FetchedRun> runs, long end, long records, long bytes) {
        static Offer of(PartitionBuffer buffer, long until) {
            Offer all = of(buffer);
            long most = until - buffer.position().offset();
            return all.end <= until ? all : new Offer(buffer, all.runs, until, Math.min(all.records, most), all.bytes);
        }

        private static Offer of(PartitionBuffer buffer) {
            PartitionBuffer.Contents fetched = buffer.contents();
            List<FetchedRun> runs = fetched.runs();
            if (runs.isEmpty()) {
                long lag = buffer.lag();
                return new Offer(buffer, runs, buffer.position().offset() + lag, lag, Long.MAX_VALUE);
            }
            // One more of each than it holds, or the limit would be spent short of what follows the last record.
            long end = runs.get(runs.size() - 1).until().offset();
            return new Offer(buffer, runs, end, fetched.records() + 1, fetched.bytes() + 1);
        }

        boolean isStreamed() {
            return runs.isEmpty();
        }

        /** Whether a slice with these limits will probably leave records behind. The size of unfetched ones is unknown. */
        boolean mayExceed(long maxRecords, long maxBytes) {
            return isStreamed()
                    ? records > Math.min(maxRecords, BACKLOG)
                    : records - 1 > maxRecords || bytes > maxBytes;
        }
    }

    private final boolean distributed;
    private long plans;

    SlicePlanner(boolean distributed) {
        this.distributed = distributed;
    }

    /** Also starts and ends the tailing of partitions. The fetcher is full if it waits for batches to make room.
     * No share goes past the offset that {@code until} gives. */
    List<Share> plan(
            Collection<PartitionBuffer> buffers,
            ToLongFunction<PartitionBuffer> until,
            PlanContext limits,
            boolean fetcherIsFull) {
        List<PartitionBuffer> chosen = new ArrayList<>();
        List<PartitionBuffer> behind = new ArrayList<>();
        for (PartitionBuffer buffer : buffers) {
            if (fetcherIsFull && shouldBeStreamed(buffer, limits)) {
                buffer.untail();
                buffer.isStreamed = true;
            }
            // A backlog is streamed to its known end: its last records would wait for the fetcher's long poll.
            boolean streamed = distributed || buffer.isStreamed;
            if (buffer.hasFetched()) {
                chosen.add(buffer);
            } else if (!buffer.isTailed() && buffer.lag() > (streamed ? 0 : BACKLOG)) {
                behind.add(buffer);
            } else if (!buffer.isTailed() && !distributed) {
                buffer.tail();
                buffer.isStreamed = false;
            }
        }
        // On a cluster the consumers are spread over the executors, so all partitions can be streamed at once.
        int served = distributed ? behind.size() : Math.min(behind.size(), MAX_STREAMED);
        behind.sort(Comparator.comparingLong(buffer -> buffer.turn));
        plans++;
        behind.subList(0, served).forEach(buffer -> {
            buffer.isStreamed = true;
            buffer.turn = plans;
        });
        chosen.addAll(behind.subList(0, served));
        chosen.sort(Comparator.comparing((PartitionBuffer buffer) -> buffer.partition.topic())
                .thenComparingInt(buffer -> buffer.partition.partition()));
        double plansPerTurn = served == 0 ? 1 : (double) behind.size() / served;
        return divide(
                chosen.stream()
                        .map(buffer -> Offer.of(buffer, until.applyAsLong(buffer)))
                        .toList(),
                limits,
                plansPerTurn,
                fetcherIsFull);
    }

    /** A partition that holds event time back must not wait for room that those ahead of it are taking up. */
    private static boolean shouldBeStreamed(PartitionBuffer buffer, PlanContext limits) {
        boolean starved = !buffer.hasFetched() && buffer.unfetched() > 0 && isPaced(buffer, limits);
        return starved || buffer.unfetched() > BACKLOG;
    }

    private static boolean isPaced(PartitionBuffer buffer, PlanContext limits) {
        return limits.maxRecords(buffer.partition.toString()) < limits.maxRecords();
    }

    private static List<Share> divide(List<Offer> offers, PlanContext limits, double plansPerTurn, boolean full) {
        long[] recordsWanted = offers.stream()
                .mapToLong(offer -> recordsAtPace(offer, limits, plansPerTurn))
                .toArray();
        long[] records = SliceLimit.share(limits.maxRecords(), recordsWanted);
        long[] bytes = SliceLimit.share(limits.maxBytes(), bytesAtPace(offers, limits, recordsWanted));

        List<Share> shares = new ArrayList<>();
        for (int i = 0; i < offers.size(); i++) {
            Offer offer = offers.get(i);
            boolean othersWait = offer.isStreamed() ? plansPerTurn > 1 : full;
            boolean backlog = othersWait || offer.mayExceed(records[i], bytes[i]);
            shares.add(new Share(offer.buffer, offer.runs, offer.end, records[i], bytes[i], backlog));
        }
        return shares;
    }

    /** A streamed partition that must wait for its turn makes up for the plans that it misses. */
    private static long recordsAtPace(Offer offer, PlanContext limits, double plansPerTurn) {
        double pace = limits.maxRecords(offer.buffer.partition.toString());
        return Math.min(offer.records, (long) (offer.isStreamed() ? pace * plansPerTurn : pace));
    }

    /** Equal shares of the bytes would undo the pace, so a partition that it holds back gets bytes as it gets records. */
    private static long[] bytesAtPace(List<Offer> offers, PlanContext limits, long[] records) {
        double bytesPerRecord =
                (double) limits.maxBytes() / LongStream.of(records).sum();
        long[] bytes = new long[offers.size()];
        for (int i = 0; i < bytes.length; i++) {
            Offer offer = offers.get(i);
            boolean heldBack = records[i] < offer.records && isPaced(offer.buffer, limits);
            bytes[i] = heldBack ? Math.min(offer.bytes, (long) (bytesPerRecord * records[i])) : offer.bytes;
        }
        return bytes;
    }
}
