package dev.freshet.kafka.internal.read;

import static java.util.Objects.requireNonNull;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.connector.SourceContext;
import dev.freshet.internal.HeapShare;
import dev.freshet.internal.JobThreads;
import dev.freshet.kafka.internal.client.Clients;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A source's one thread. It fetches ahead in the tailed buffers, surveys the topics now and then, and publishes the lag. */
final class Fetcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Fetcher.class);
    private static final long MAX_MEMORY = 64 << 20;
    private static final long SURVEY_MS = 5000;
    /** Empty fetches cost an idle job CPU time. A newly tailed buffer may have to wait for one to return. */
    private static final long LONG_POLL_MS = 1000;

    /** A longer rest would save little more. */
    private static final long LONGEST_REST_MS = 100;

    private final SourceContext context;
    private final Subscription subscription;
    private final SourceConnection connection;
    private final GroupLag groupLag;
    private final RawConsumer consumer;
    private final BrokerWatch brokers;
    private final Map<TopicPartition, Long> awaitedSince = new HashMap<>();
    private final Map<TopicPartition, PartitionBuffer> buffers = new ConcurrentHashMap<>();
    private final AtomicLong memory = new AtomicLong();
    private final AtomicBoolean reassign = new AtomicBoolean();
    private final Thread thread;
    private final long surveyNanos;
    private final Duration pause;
    private final long restNanos;
    private volatile long restUntil = System.nanoTime();
    private volatile long surveyedAt;
    private volatile boolean closed;
    private volatile @Nullable FreshetException failure;
    private volatile Set<TopicPartition> assigned = Set.of();

    Fetcher(SourceContext context, Subscription subscription, SourceConnection connection, GroupLag groupLag) {
        this.context = context;
        this.subscription = subscription;
        this.connection = connection;
        this.groupLag = groupLag;
        Config config = context.config();
        long surveyMs = Math.min(SURVEY_MS, config.getLong("kafka.metadata.max.age.ms", SURVEY_MS));
        // With nothing fetched on the driver, only asking for the ends shows new records.
        long intervalMs =
                config.getDuration("batch.interval", Duration.ofMillis(100)).toMillis();
        long pauseMs = context.isDistributed() ? intervalMs : GroupLag.INTERVAL.toMillis();
        this.restNanos = TimeUnit.MILLISECONDS.toNanos(Math.min(LONGEST_REST_MS, intervalMs)) * 3 / 4;
        this.surveyNanos = TimeUnit.MILLISECONDS.toNanos(surveyMs);
        this.pause = Duration.ofMillis(Math.max(20, Math.min(surveyMs, pauseMs)));
        this.brokers = new BrokerWatch(connection);
        this.consumer = new RawConsumer(connection, Math.min(LONG_POLL_MS, connection.longestFetchWaitMillis()));
        this.thread = JobThreads.daemon("fetcher-" + context.name(), this::run);
    }

    /** The caller may use it until {@link #start}. */
    RawConsumer consumer() {
        return consumer;
    }

    void start(StartPositions start) {
        start.positions()
                .forEach((partition, position) ->
                        buffers.put(partition, new PartitionBuffer(partition, position, memory)));
        start.ends().forEach((partition, end) -> buffer(partition).sawEnd(end));
        start.highWatermarks().forEach((partition, end) -> buffer(partition).sawHighWatermark(end));
        surveyedAt = System.nanoTime();
        thread.start();
    }

    Collection<PartitionBuffer> buffers() {
        return buffers.values();
    }

    /** Whether fetching waits for the planner to take something. */
    boolean isFull() {
        return memory.get() >= Math.min(MAX_MEMORY, HeapShare.bytes() / 16);
    }

    /** False while the brokers do not answer. */
    boolean isUpToDate() {
        return System.nanoTime() - surveyedAt < surveyNanos + TimeUnit.SECONDS.toNanos(3);
    }

    void throwIfFailed() {
        FreshetException failed = failure;
        if (failed != null) {
            throw failed;
        }
    }

    /** Called after a plan, which may have changed which partitions are tailed. */
    void resume() {
        if (context.isDistributed()) {
            return;
        }
        Set<TopicPartition> tailed = assigned;
        if (buffers.values().stream().anyMatch(buffer -> buffer.needsAssigning(tailed.contains(buffer.partition)))) {
            reassign.set(true);
            consumer.wakeup();
        }
        unpark();
    }

    /** Called when a batch takes all that there is. The next is an interval away, and needs fetches only shortly before. */
    void rest() {
        restUntil = System.nanoTime() + restNanos;
    }

    /** Ends a rest, since other sources wait for this one. */
    void hurry() {
        restUntil = System.nanoTime();
        unpark();
    }

    /** Called when a batch may have made room. */
    void unpark() {
        if (!context.isDistributed()) {
            LockSupport.unpark(thread);
        }
    }

    private void run() {
        try {
            while (!closed) {
                if (System.nanoTime() - surveyedAt >= surveyNanos) {
                    survey();
                } else if (context.isDistributed()) {
                    findEnds();
                }
                if (reassign.getAndSet(false)) {
                    assign();
                }
                groupLag.publishIfDue();
                long rest = restUntil - System.nanoTime();
                if (rest > 0) {
                    LockSupport.parkNanos(rest);
                } else if (!assigned.isEmpty() && !isFull()) {
                    fetch();
                } else {
                    awaitedSince.clear();
                    LockSupport.parkNanos(pause.toNanos());
                }
            }
        } catch (FreshetException | KafkaException e) {
            failure = connection.errors().explain(e);
        } catch (RuntimeException | Error e) {
            failure = new FreshetException(connection.errors().who() + " cannot fetch: " + e, e);
        } finally {
            brokers.close();
            consumer.close();
            context.wake();
        }
    }

    private void assign() {
        List<PartitionBuffer> tailed =
                buffers.values().stream().filter(PartitionBuffer::isTailed).toList();
        assigned = tailed.stream().map(buffer -> buffer.partition).collect(Collectors.toSet());
        consumer.assign(assigned);
        for (PartitionBuffer buffer : tailed) {
            Position position = buffer.takeSeek();
            if (position != null) {
                consumer.seek(buffer.partition, position);
            }
        }
    }

    private void fetch() {
        boolean news = false;
        for (Map.Entry<TopicPartition, FetchedRun> run : consumer.poll(pause).entrySet()) {
            news |= buffer(run.getKey()).add(run.getValue(), consumer.lag(run.getKey()));
            if (consumer.lag(run.getKey()) > 0) {
                awaitedSince.clear(); // The fetch was full, so the other partitions may only be waiting their turn.
            }
            awaitedSince.remove(run.getKey());
        }
        if (news) {
            context.wake();
        }
    }

    /** What looks like a loss here is only an outage, since one broker says it. The recovery asks current ones. */
    private void survey() {
        brokers.check(buffers.values().stream().anyMatch(PartitionBuffer::wasQuiet));
        Map<TopicPartition, String> ids = subscription.partitions(connection);
        Map<TopicPartition, Long> reached = new HashMap<>();
        for (PartitionBuffer buffer : buffers.values()) {
            String id = ids.get(buffer.partition);
            if (id == null || !buffer.first.mayBeIn(id)) {
                throw connection.errors().deleted(buffer.partition.topic());
            }
            reached.put(buffer.partition, buffer.position().offset());
        }
        ids.keySet().removeAll(buffers.keySet());
        connection.beginnings(ids.keySet()).forEach((partition, offset) -> {
            LOG.info("{} reads the new partition {}", connection.errors().who(), partition);
            Position first = new Position(requireNonNull(ids.get(partition)), offset, Position.NO_EPOCH);
            buffers.put(partition, new PartitionBuffer(partition, first, memory));
            context.wake();
        });
        connection.highWatermarks(buffers.keySet()).forEach((partition, end) -> {
            if (end < reached.getOrDefault(partition, 0L)) {
                throw connection.errors().changed(partition + " now ends at offset " + end);
            }
            buffer(partition).sawHighWatermark(end);
        });
        findEnds();
        requireTailsToMove();
        connection.closeUnusedCursors();
        surveyedAt = System.nanoTime();
    }

    private void findEnds() {
        connection
                .ends(buffers.keySet())
                .forEach((partition, end) -> buffer(partition).sawEnd(end));
        if (buffers.values().stream().anyMatch(buffer -> !buffer.isTailed() && buffer.lag() > 0)) {
            context.wake();
        }
    }

    /** A consumer never says that it is stuck. It shows only in records that are there and do not come. */
    private void requireTailsToMove() {
        long now = System.nanoTime();
        for (PartitionBuffer buffer : buffers.values()) {
            if (!buffer.isTailed() || buffer.unfetched() == 0) {
                awaitedSince.remove(buffer.partition);
            } else if (now - awaitedSince.computeIfAbsent(buffer.partition, unused -> now)
                    > connection.patience().toNanos()) {
                if (!consumer.keepsHope()) {
                    throw connection
                            .errors()
                            .unreachable("reading " + buffer.partition + " at offset " + buffer.fetchedUntil(), null);
                }
                awaitedSince.clear();
            }
        }
    }

    PartitionBuffer buffer(TopicPartition partition) {
        return requireNonNull(buffers.get(partition));
    }

    @Override
    public void close() {
        closed = true;
        if (thread.getState() == Thread.State.NEW) {
            consumer.close();
            return;
        }
        thread.interrupt();
        Clients.close(() -> {
            try {
                thread.join(connection.patience().toMillis());
            } catch (InterruptedException e) {
                throw new InterruptException(e);
            }
        });
    }
}
