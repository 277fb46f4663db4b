package dev.freshet.kafka.internal.write;

import dev.freshet.connector.LimitedRetryException;
import dev.freshet.connector.Marker;
import dev.freshet.connector.SinkContext;
import dev.freshet.kafka.internal.client.ClientSettings;
import dev.freshet.kafka.internal.client.Clients;
import dev.freshet.kafka.internal.client.KafkaErrors;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoubleSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Where a sink keeps its marker: in the metadata of an offset commit, in the sink's own group and on partition 0 of its
 * topic. The text {@code freshet:CHECKPOINT:BATCH} is a format that later releases must read.
 */
final class MarkerSlot implements AutoCloseable {
    private static final Pattern TEXT = Pattern.compile("freshet:([\\w-]+):(\\d{1,18})");

    /** More than the client can have had for its other business, which is one request for metadata. */
    private static final int REFUSALS_NEEDED = 3;

    final TopicPartition carrier;

    /** It only asks, and never polls. */
    final KafkaConsumer<byte[], byte[]> consumer;

    private final KafkaErrors errors;
    private final Duration patience;

    MarkerSlot(Clients clients, SinkContext context, String topic, KafkaErrors errors) {
        this.carrier = new TopicPartition(topic, 0);
        this.errors = errors;
        this.patience = ClientSettings.patience(context.config());
        this.consumer = clients.consumer(
                Map.of("group.id", SinkProducer.id(context), "retry.backoff.ms", "5"),
                // Only the classic consumer sends nothing of its own accord.
                Map.of("interceptor.classes", "", "metadata.max.age.ms", "180000", "group.protocol", "classic"),
                new ByteArrayDeserializer());
    }

    /**
     * What some coordinator of the group says. A consumer waits for a commit that is still being completed, where Admin
     * would answer with the one before, or with none.
     */
    @Nullable
    OffsetAndMetadata peek() {
        return consumer.committed(Set.of(carrier)).get(carrier);
    }

    /**
     * What the current coordinator says. A deposed one goes on answering with an old marker, and a batch would be
     * repeated. So this leaves a commit pending, which only the current one can know of. The coordinator must refuse to
     * answer until that commit is aborted, and all along on one connection.
     */
    @Nullable
    OffsetAndMetadata read(KafkaProducer<byte[], byte[]> producer) {
        DoubleSupplier connections = Clients.metric(consumer.metrics(), "connection-creation-total");
        peek(); // It finds the coordinator, and waits for what earlier writers left pending.
        double connectionsBefore = connections.getAsDouble();
        producer.beginTransaction();
        producer.sendOffsetsToTransaction(Map.of(carrier, new OffsetAndMetadata(0, "")), consumer.groupMetadata());
        boolean knowsOfPendingCommit = refusesToAnswer();
        producer.abortTransaction();
        OffsetAndMetadata committed = knowsOfPendingCommit ? peek() : null;
        if (!knowsOfPendingCommit || connections.getAsDouble() != connectionsBefore) {
            String problem = errors.who() + " cannot prove its marker current: the coordinator of its group "
                    + (knowsOfPendingCommit ? "changed meanwhile." : "does not know of the latest commit.");
            throw new LimitedRetryException(
                    problem,
                    null,
                    problem + " Restart any broker that has lost touch with the controller. A "
                            + "cluster that does not hold transactional offset commits back cannot serve a sink.");
        }
        return committed;
    }

    /** The consumer hides a refusal and asks again, so it shows only as replies that give no answer. */
    private boolean refusesToAnswer() {
        DoubleSupplier replies = Clients.metric(consumer.metrics(), "response-total");
        double enough = replies.getAsDouble() + REFUSALS_NEEDED;
        long deadline = System.nanoTime() + patience.toNanos();
        while (replies.getAsDouble() < enough) {
            try {
                consumer.committed(Set.of(carrier), Duration.ofMillis(5));
                return false;
            } catch (TimeoutException e) {
                if (System.nanoTime() - deadline > 0) {
                    throw e;
                }
            }
        }
        return true;
    }

    /** Adds the marker to the producer's open transaction. */
    void write(KafkaProducer<byte[], byte[]> producer, Marker marker, long offset) {
        String text = "freshet:" + marker.checkpoint() + ":" + marker.batch();
        producer.sendOffsetsToTransaction(
                Map.of(carrier, new OffsetAndMetadata(offset, text)), consumer.groupMetadata());
    }

    static Optional<Marker> markerIn(@Nullable OffsetAndMetadata committed) {
        Matcher text = TEXT.matcher(committed == null ? "" : committed.metadata());
        return text.matches() ? Optional.of(Marker.of(text.group(1), Long.parseLong(text.group(2)))) : Optional.empty();
    }

    @Override
    public void close() {
        Clients.closeNow(consumer);
    }
}
