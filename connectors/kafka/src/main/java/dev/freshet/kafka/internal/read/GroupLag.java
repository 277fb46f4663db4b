package dev.freshet.kafka.internal.read;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits a source's positions to the job's consumer group, for lag monitors. Nothing reads them back, so it may fail. */
final class GroupLag implements AutoCloseable {
    static final Duration INTERVAL = Duration.ofSeconds(1);

    private static final Logger LOG = LoggerFactory.getLogger(GroupLag.class);
    /** Brokers forget offsets that are not committed again, and operators delete groups. */
    private static final Duration RENEWAL = Duration.ofMinutes(1);

    private final SourceConnection connection;
    private final Subscription subscription;
    private final String group;
    private final AtomicBoolean warned = new AtomicBoolean();
    private volatile Map<String, String> committed = Map.of();
    private Map<String, String> published = Map.of();
    private KafkaFuture<Void> answer = KafkaFuture.completedFuture(null);
    private long publishedAt = System.nanoTime() - INTERVAL.toNanos();

    GroupLag(SourceConnection connection, Subscription subscription, String group) {
        this.connection = connection;
        this.subscription = subscription;
        this.group = group;
    }

    void set(Map<String, String> positions) {
        committed = new HashMap<>(positions);
    }

    Map<String, String> positions() {
        return committed;
    }

    synchronized void publishIfDue() {
        long age = System.nanoTime() - publishedAt;
        if (age >= INTERVAL.toNanos()
                && answer.isDone()
                && (age >= RENEWAL.toNanos() || !committed.equals(published))) {
            publish();
        }
    }

    private synchronized void publish() {
        published = committed;
        publishedAt = System.nanoTime();
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (String name : published.keySet()) {
            TopicPartition partition = Position.partition(name);
            Position position = Position.in(published, partition);
            if (position != null && subscription.includes(partition.topic())) {
                offsets.put(partition, position.toKafka());
            }
        }
        if (!offsets.isEmpty()) {
            answer = connection.commit(group, offsets).whenComplete((nothing, failure) -> {
                if (failure != null && !connection.isClosed() && !warned.getAndSet(true)) {
                    LOG.warn(
                            "Lag monitors may be behind: the commit to group '{}' failed: {}",
                            group,
                            Objects.requireNonNullElse(failure.getCause(), failure)
                                    .getMessage());
                }
            });
        }
    }

    /** Publishes the last positions, if the brokers take them within a moment. */
    @Override
    public synchronized void close() {
        awaitAnswer();
        if (answer.isDone() && !committed.equals(published)) {
            publish();
            awaitAnswer();
        }
    }

    private synchronized void awaitAnswer() {
        try {
            answer.get(INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            LOG.debug("The last commit to group '{}' failed", group, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
