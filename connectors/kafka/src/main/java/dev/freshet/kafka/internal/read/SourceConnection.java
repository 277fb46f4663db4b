package dev.freshet.kafka.internal.read;

import static java.util.Objects.requireNonNull;

import dev.freshet.Config;
import dev.freshet.UnavailableException;
import dev.freshet.kafka.internal.bulk.BulkPath;
import dev.freshet.kafka.internal.client.ClientSettings;
import dev.freshet.kafka.internal.client.Clients;
import dev.freshet.kafka.internal.client.KafkaErrors;
import dev.freshet.kafka.internal.client.PathCounters;
import dev.freshet.kafka.internal.client.Witness;
import dev.freshet.metrics.Counter;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A source's connection to its cluster, in one JVM: what it asks of the brokers, and its idle cursors. Thread-safe. */
final class SourceConnection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SourceConnection.class);
    private static final int MAX_IDLE_CURSORS = (int) Math.max(
            SlicePlanner.MAX_STREAMED, Math.min(64, Runtime.getRuntime().maxMemory() >> 25));
    private static final Duration CURSOR_LIFE = Duration.ofMinutes(1);
    private static final long LEADER_NANOS = Duration.ofMillis(250).toNanos();

    private record Described(TopicDescription topic, long nanos) {}

    final FetchLimits fetchLimits = new FetchLimits();
    final BulkPath bulk;
    final PathCounters fetched;

    private final Config config;
    private final KafkaErrors errors;
    private final Counter lost;
    private final Duration patience;
    private final Deque<PartitionCursor> idle = new ArrayDeque<>();
    private final Map<String, Described> described = new ConcurrentHashMap<>();
    private final Object reconnecting = new Object();
    private volatile Clients clients;
    private volatile Admin admin;
    private volatile boolean closed;

    SourceConnection(Config config, KafkaErrors errors, Counter lost, PathCounters fetched) {
        this.bulk = BulkPath.ofSource(config, errors.who());
        this.fetched = fetched;
        this.config = config;
        this.errors = errors;
        this.lost = lost;
        this.patience = ClientSettings.patience(config);
        this.clients = Clients.connect(config, errors);
        this.admin = clients.admin();
    }

    /** Another after each change of brokers. A consumer that an earlier one made must be replaced. */
    Clients clients() {
        return clients;
    }

    /** The addresses that one broker lists, who may be wrong. */
    Set<String> listedBrokers() {
        return Witness.addresses(get(admin.describeCluster().nodes()));
    }

    /** Finds the current brokers again. One that has left them may be deposed, so no client is to hear from it again. */
    void reconnectIfBrokersChanged() {
        Clients current = Clients.connect(config, errors);
        synchronized (reconnecting) {
            requireOpen();
            if (!current.brokers().equals(clients.brokers())) {
                LOG.info("{} goes on with the brokers {}", errors.who(), new TreeSet<>(current.brokers()));
                Admin earlier = admin;
                admin = current.admin();
                clients = current;
                // Tasks may still be waiting for its answers.
                Clients.close(() -> earlier.close(Duration.ofSeconds(1)));
            }
        }
    }

    Duration patience() {
        return patience;
    }

    /** A fetch that waited much longer would pass for a dead broker. */
    long longestFetchWaitMillis() {
        return config.getLong("kafka.request.timeout.ms", patience.toMillis()) / 2;
    }

    void skipped(TopicPartition partition, long from, long until) {
        LOG.warn("{} skips the corrupt offsets {} to {} of {}, as decided", errors.who(), from, until - 1, partition);
        lost.add(until - from);
    }

    void requireOpen() {
        if (closed) {
            throw new UnavailableException(errors.who() + " was closed.", null);
        }
    }

    Config config() {
        return config;
    }

    KafkaErrors errors() {
        return errors;
    }

    boolean isClosed() {
        return closed;
    }

    Set<String> topicNames() {
        return get(admin.listTopics().names());
    }

    /** Those of the topics that exist. */
    Map<String, TopicDescription> describe(Collection<String> topics) {
        return Clients.askAboutNewTopics(() -> describeOnce(topics), found -> found.size() == topics.size());
    }

    private Map<String, TopicDescription> describeOnce(Collection<String> topics) {
        Map<String, TopicDescription> found = new TreeMap<>();
        admin.describeTopics(topics).topicNameValues().forEach((name, answer) -> {
            try {
                found.put(name, get(answer));
            } catch (UnavailableException e) {
                if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
                    throw e;
                }
            }
        });
        return found;
    }

    /** Tasks that begin together share one answer. It is too short-lived to outlast a hand-over. */
    Node leader(TopicPartition partition) {
        Described known = described.get(partition.topic());
        if (known == null || System.nanoTime() - known.nanos > LEADER_NANOS) {
            TopicDescription topic = describeOnce(List.of(partition.topic())).get(partition.topic());
            known = new Described(requireNonNull(topic, "the topic is gone"), System.nanoTime());
            described.put(partition.topic(), known);
        }
        return requireNonNull(
                known.topic.partitions().get(partition.partition()).leader(), "the partition has no leader");
    }

    /** The positions whose topics were deleted, and perhaps made again. */
    List<TopicPartition> inDeletedTopics(Map<TopicPartition, Position> positions) {
        Map<String, TopicDescription> topics =
                describe(positions.keySet().stream().map(TopicPartition::topic).collect(Collectors.toSet()));
        List<TopicPartition> deleted = new ArrayList<>();
        positions.forEach((partition, position) -> {
            TopicDescription now = topics.get(partition.topic());
            if (now == null || !position.mayBeIn(now.topicId().toString())) {
                deleted.add(partition);
            }
        });
        return deleted;
    }

    void requireSameTopics(Map<TopicPartition, Position> positions) {
        List<TopicPartition> deleted = inDeletedTopics(positions);
        if (!deleted.isEmpty()) {
            throw errors.deleted(deleted.get(0).topic());
        }
    }

    Map<TopicPartition, Long> beginnings(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.earliest());
    }

    /** As a reader of committed records sees them: at the first open transaction. */
    Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.latest());
    }

    Map<TopicPartition, Long> offsets(Collection<TopicPartition> partitions, OffsetSpec spec) {
        return offsetsIn(list(partitions, spec, IsolationLevel.READ_COMMITTED));
    }

    Map<TopicPartition, Long> highWatermarks(Collection<TopicPartition> partitions) {
        return offsetsIn(list(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED));
    }

    /** The high watermark, with the epoch of the leader that names it. */
    ListOffsetsResult.ListOffsetsResultInfo leadersEnd(TopicPartition partition) {
        return requireNonNull(list(List.of(partition), OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED)
                .get(partition));
    }

    private Map<TopicPartition, ListOffsetsResult.ListOffsetsResultInfo> list(
            Collection<TopicPartition> partitions, OffsetSpec spec, IsolationLevel isolation) {
        Map<TopicPartition, OffsetSpec> request = new HashMap<>();
        partitions.forEach(partition -> request.put(partition, spec));
        return request.isEmpty()
                ? Map.of()
                : get(admin.listOffsets(request, new ListOffsetsOptions(isolation))
                        .all());
    }

    private static Map<TopicPartition, Long> offsetsIn(
            Map<TopicPartition, ListOffsetsResult.ListOffsetsResultInfo> answers) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        answers.forEach((partition, answer) -> offsets.put(partition, answer.offset()));
        return offsets;
    }

    /** It waits for offsets that an open transaction holds, as those of Kafka Streams may be. */
    Map<TopicPartition, Long> committedBy(String group, List<TopicPartition> partitions) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        get(admin.listConsumerGroupOffsets(
                                Map.of(group, new ListConsumerGroupOffsetsSpec().topicPartitions(partitions)),
                                new ListConsumerGroupOffsetsOptions().requireStable(true))
                        .partitionsToOffsetAndMetadata(group))
                .forEach((partition, committed) -> {
                    if (committed != null) {
                        offsets.put(partition, committed.offset());
                    }
                });
        return offsets;
    }

    KafkaFuture<Void> commit(String group, Map<TopicPartition, OffsetAndMetadata> offsets) {
        return admin.alterConsumerGroupOffsets(group, offsets).all();
    }

    /** A cursor for the caller alone, if possible the one that has fetched ahead in this partition. */
    PartitionCursor borrow(TopicPartition partition) {
        synchronized (idle) {
            for (Iterator<PartitionCursor> cursors = idle.descendingIterator(); cursors.hasNext(); ) {
                PartitionCursor cursor = cursors.next();
                if (cursor.isIn(partition)) {
                    cursors.remove();
                    return cursor;
                }
            }
            if (idle.size() >= MAX_IDLE_CURSORS) {
                // Partitions take turns, so the cursor used last is the one needed latest.
                return idle.removeLast();
            }
        }
        return new PartitionCursor(this);
    }

    void giveBack(PartitionCursor cursor) {
        synchronized (idle) {
            if (!closed && cursor.isSound()) {
                idle.addLast(cursor);
                return;
            }
        }
        cursor.close();
    }

    /** Frees the connections and buffers of a backlog that is over. */
    void closeUnusedCursors() {
        closeCursors(cursor -> cursor.isUnusedFor(CURSOR_LIFE));
    }

    private void closeCursors(Predicate<PartitionCursor> condition) {
        List<PartitionCursor> chosen;
        synchronized (idle) {
            chosen = idle.stream().filter(condition).toList();
            idle.removeAll(chosen);
        }
        chosen.forEach(PartitionCursor::close);
    }

    @Override
    public void close() {
        closed = true;
        closeCursors(cursor -> true);
        synchronized (reconnecting) {
            Clients.close(() -> admin.close(Duration.ZERO));
        }
    }

    private <T> T get(KafkaFuture<T> answer) {
        try {
            return answer.get();
        } catch (ExecutionException e) {
            throw errors.explain(Objects.requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw errors.explain(e);
        }
    }
}
