package dev.freshet.kafka.internal.read;

import static java.util.Objects.requireNonNull;

import dev.freshet.connector.PlanContext;
import dev.freshet.connector.Progress;
import dev.freshet.connector.Range;
import dev.freshet.connector.Slice;
import dev.freshet.connector.SourceContext;
import dev.freshet.connector.SourceReader;
import dev.freshet.kafka.internal.client.PathCounters;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A Kafka source on the driver: it finds where to start, has a {@link Fetcher} read ahead, and plans slices. */
public final class KafkaReader<T> implements SourceReader<T> {
    private final SourceContext context;
    private final Subscription subscription;
    private final SourceConnection connection;
    private final SliceContext<T> input;
    private final GroupLag groupLag;
    private final Fetcher fetcher;
    private final SlicePlanner planner;
    private Map<TopicPartition, Long> notedEnds = Map.of();
    private final Map<PartitionBuffer, Long> knownEnds = new HashMap<>();
    private Set<String> forgotten = Set.of();
    private @Nullable String replayOccasion;

    public KafkaReader(SourceContext context, Subscription subscription, RecordDecoder.Factory<T> decoders) {
        this.context = context;
        this.subscription = subscription;
        this.planner = new SlicePlanner(context.isDistributed());
        this.connection = new SourceConnection(
                context.config(), subscription.errors(context), context.skipped("lost"), PathCounters.of(context));
        try {
            this.input = new SliceContext<>(context, connection, decoders);
            this.groupLag = new GroupLag(connection, subscription, context.jobName());
            this.fetcher = new Fetcher(context, subscription, connection, groupLag);
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    @Override
    public Slice<T> replay(Range range) {
        if (replayOccasion == null) {
            // One decision covers the journal, which its first range names.
            replayOccasion = StartPositions.occasion(
                    Position.partition(range.partition()),
                    Position.parse(range.from()).offset(),
                    range.from() + range.until());
        }
        return KafkaSlice.replayed(input, range, replayOccasion);
    }

    @Override
    public Map<String, String> start(Map<String, String> saved) {
        StartPositions start = new StartPositions(context, subscription, connection, fetcher.consumer(), saved);
        notedEnds = start.ends();
        fetcher.start(start);
        forgotten = start.forgotten();
        return start.changes();
    }

    @Override
    public Set<String> forgotten() {
        return forgotten;
    }

    @Override
    public List<Slice<T>> plan(Map<String, String> positions, PlanContext limits) {
        follow(positions);
        List<Slice<T>> slices = slices(fetcher.buffers(), buffer -> Long.MAX_VALUE, limits);
        knownEnds.clear();
        fetcher.buffers()
                .forEach(buffer -> knownEnds.put(buffer, buffer.position().offset() + buffer.lag()));
        return slices;
    }

    @Override
    public List<Slice<T>> planKnown(Map<String, String> positions, PlanContext limits) {
        follow(positions);
        knownEnds.entrySet().removeIf(end -> end.getKey().position().offset() >= end.getValue());
        return knownEnds.isEmpty()
                ? List.of()
                : slices(knownEnds.keySet(), buffer -> requireNonNull(knownEnds.get(buffer)), limits);
    }

    private void follow(Map<String, String> positions) {
        fetcher.throwIfFailed();
        for (PartitionBuffer buffer : fetcher.buffers()) {
            Position position = Objects.requireNonNullElse(Position.in(positions, buffer.partition), buffer.first);
            if (!position.mayBeIn(buffer.first.topicId())) {
                throw connection.errors().deleted(buffer.partition.topic());
            }
            buffer.moveTo(position);
        }
    }

    private List<Slice<T>> slices(
            Collection<PartitionBuffer> buffers, ToLongFunction<PartitionBuffer> ends, PlanContext limits) {
        List<SlicePlanner.Share> shares = planner.plan(buffers, ends, limits, fetcher.isFull());
        if (!shares.isEmpty()
                && shares.stream()
                        .allMatch(share -> !share.runs().isEmpty()
                                && !share.isBacklog()
                                && share.buffer().unfetched() == 0)
                && notedEnds.entrySet().stream()
                        .allMatch(end -> fetcher.buffer(end.getKey()).fetchedUntil() >= end.getValue())) {
            fetcher.rest();
        }
        fetcher.resume();
        return shares.stream()
                .map(share -> KafkaSlice.planned(input, share, limits::isSpent, until -> {
                    // The fetcher gets room at once, and the lag is right before the next plan.
                    share.buffer().moveTo(until);
                    fetcher.unpark();
                }))
                .toList();
    }

    @Override
    public boolean hasCaughtUp(Map<String, String> positions) {
        return notedEnds.entrySet().stream().allMatch(end -> {
            Position position = Position.in(positions, end.getKey());
            return (position != null ? position : fetcher.buffer(end.getKey()).first).offset() >= end.getValue();
        });
    }

    /** The high watermarks, since a committed record may lie behind an open transaction. */
    @Override
    public void noteEnds() {
        fetcher.throwIfFailed();
        notedEnds = connection.highWatermarks(
                fetcher.buffers().stream().map(buffer -> buffer.partition).toList());
        fetcher.hurry();
    }

    @Override
    public Map<String, Progress> progress() {
        boolean upToDate = fetcher.isUpToDate();
        Map<String, Progress> progress = new HashMap<>();
        fetcher.buffers().forEach(buffer -> progress.put(buffer.partition.toString(), buffer.progress(upToDate)));
        return progress;
    }

    @Override
    public OptionalLong lag() {
        if (!fetcher.isUpToDate()) {
            return OptionalLong.empty();
        }
        Map<String, String> committed = groupLag.positions();
        long lag = 0;
        for (PartitionBuffer buffer : fetcher.buffers()) {
            lag += buffer.offsetsAfter(
                    Objects.requireNonNullElse(Position.in(committed, buffer.partition), buffer.first));
        }
        return OptionalLong.of(lag);
    }

    @Override
    public void committed(Map<String, String> positions) {
        groupLag.set(positions);
    }

    @Override
    public void close() {
        fetcher.close();
        groupLag.close();
        connection.close();
    }
}
