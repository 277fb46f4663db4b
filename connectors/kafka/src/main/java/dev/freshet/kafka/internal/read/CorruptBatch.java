package dev.freshet.kafka.internal.read;

import static java.util.Objects.requireNonNull;

import dev.freshet.connector.Decision;
import dev.freshet.connector.LimitedRetryException;
import dev.freshet.internal.Causes;
import dev.freshet.kafka.internal.client.Clients;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A record batch whose checksum is wrong. The consumer names only its first offset, and will not go past it. */
record CorruptBatch(TopicPartition partition, long offset) {
    private static final Pattern MESSAGE =
            Pattern.compile("Record batch for partition (\\S+) at offset (\\d+) is invalid");

    static Optional<CorruptBatch> in(KafkaException failure) {
        return Causes.of(failure).stream()
                .map(cause -> MESSAGE.matcher(String.valueOf(cause.getMessage())))
                .filter(Matcher::find)
                .map(match -> new CorruptBatch(Position.partition(match.group(1)), Long.parseLong(match.group(2))))
                .findFirst();
    }

    /** Returns the position after the batch if the user has agreed to lose it. Otherwise the job tries a few more times. */
    Position skip(SourceConnection connection, Position reached, KafkaException failure) {
        Decision skip = Decision.of(
                connection.config(),
                "skip.corrupt",
                StartPositions.occasion(partition, offset, reached.topicId()),
                "Goes on after that batch of records, which are never processed.");
        String problem = connection.errors().who() + " finds the records of " + partition + " at offset " + offset
                + " corrupt: their checksum is wrong.";
        if (!skip.isTaken()) {
            throw new LimitedRetryException(
                    problem,
                    failure,
                    requireNonNull(Decision.ask(
                                    problem + " To lose nothing, make a sound replica the partition's leader.", skip)
                            .getMessage()));
        }
        long after = end(connection);
        connection.skipped(partition, offset, after);
        return new Position(reached.topicId(), after, Position.NO_EPOCH);
    }

    /** Each offset in the batch fails alike, so halving finds the first that is not in it. */
    private long end(SourceConnection connection) {
        long inside = offset;
        long outside = connection.ends(List.of(partition)).getOrDefault(partition, offset + 1);
        KafkaConsumer<byte[], byte[]> consumer = connection
                .clients()
                .consumer(
                        Map.of("max.partition.fetch.bytes", "1", "max.poll.records", "1", "fetch.max.wait.ms", "1000"),
                        Map.of(),
                        new ByteArrayDeserializer());
        try {
            consumer.assign(List.of(partition));
            while (outside - inside > 1) {
                long middle = inside + (outside - inside) / 2;
                if (holds(middle, consumer, connection)) {
                    inside = middle;
                } else {
                    outside = middle;
                }
            }
            return outside;
        } finally {
            Clients.closeNow(consumer);
        }
    }

    private boolean holds(long candidate, KafkaConsumer<byte[], byte[]> consumer, SourceConnection connection) {
        long deadline = System.nanoTime() + connection.patience().toNanos();
        consumer.seek(partition, candidate);
        try {
            while (consumer.position(partition) == candidate) {
                if (System.nanoTime() - deadline > 0) {
                    throw connection.errors().unreachable("reading " + partition + " at offset " + candidate, null);
                }
                consumer.poll(Duration.ofMillis(200));
            }
            return false;
        } catch (KafkaException e) {
            return in(e).orElseThrow(() -> connection.errors().explain(e)).equals(this);
        }
    }
}
