package dev.freshet.kafka.internal.read;

import dev.freshet.Config;
import dev.freshet.connector.Decision;
import dev.freshet.connector.Range;
import dev.freshet.connector.Slice;
import dev.freshet.connector.SourceContext;
import dev.freshet.kafka.internal.client.KafkaErrors;
import dev.freshet.kafka.internal.client.PathCounters;
import dev.freshet.kafka.internal.client.SerdePool;
import dev.freshet.metrics.Counter;
import dev.freshet.rdd.TaskContext;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What all slices of a source share, and take with them to the JVM that runs them. */
final class SliceContext<T> implements Serializable {
    private static final Logger LOG = LoggerFactory.getLogger(SliceContext.class);
    private static final Pattern OFFSET = Pattern.compile("@(\\d{1,18})-");

    private final String name;
    private final Config config;
    private final KafkaErrors errors;
    private final RecordDecoder.Factory<T> decoders;
    private final Counter tombstones;
    private final Counter undecodable;
    private final Counter decided;
    private final Counter lost;
    /** Those that {@code recovery.skip.record} names, in any partition. Only such records need a closer look. */
    private final Set<Long> suspectOffsets;

    private final PathCounters fetched;
    private final transient @Nullable SourceConnection driver;

    SliceContext(SourceContext context, SourceConnection driver, RecordDecoder.Factory<T> decoders) {
        this.name = context.name();
        this.config = context.config();
        this.errors = driver.errors();
        this.decoders = decoders;
        this.tombstones = context.skipped("tombstone");
        this.undecodable = context.skipped("undecodable");
        this.decided = context.skipped("decided");
        this.suspectOffsets = OFFSET.matcher(config.getString("recovery.skip.record", ""))
                .results()
                .map(match -> Long.valueOf(match.group(1)))
                .collect(Collectors.toSet());
        this.lost = context.skipped("lost");
        this.fetched = driver.fetched;
        this.driver = driver;
    }

    KafkaErrors errors() {
        return errors;
    }

    SourceConnection connection(TaskContext task) {
        return driver != null
                ? driver
                : task.resource(
                        List.of(SourceConnection.class, name),
                        () -> new SourceConnection(config, errors, lost, fetched));
    }

    RecordDecoder<T> decoder(TaskContext task) {
        return SerdePool.borrow(
                task, List.of(RecordDecoder.class, name), () -> decoders.create(config.withPrefix("kafka.")));
    }

    /** The element for the record, or null if it is to be skipped. */
    @Nullable
    T decode(RecordDecoder<T> decoder, ConsumerRecord<ByteBuffer, ByteBuffer> record) {
        try {
            T element = decoder.decode(record);
            if (element == null) {
                tombstones.increment();
            } else if (!suspectOffsets.isEmpty() && suspectOffsets.contains(record.offset()) && skips(record)) {
                decided.increment();
                return null;
            }
            return element;
        } catch (RuntimeException e) {
            skipOrStop(record, KafkaErrors.blameRecord(e));
            return null;
        }
    }

    Slice.Place placeOf(ConsumerRecord<?, ?> record) {
        return Slice.Place.of(
                "topic " + record.topic() + ", partition " + record.partition() + ", at offset " + record.offset(),
                StartPositions.occasion(
                        new TopicPartition(record.topic(), record.partition()),
                        record.offset(),
                        name + record.timestamp()));
    }

    private void skipOrStop(ConsumerRecord<?, ?> record, String error) {
        if (!skips(record)) {
            throw Decision.ask(
                    errors.who() + " cannot decode the record in "
                            + placeOf(record).description() + ": " + error,
                    skipping(record));
        }
        undecodable.increment();
    }

    private boolean skips(ConsumerRecord<?, ?> record) {
        boolean taken = skipping(record).isTaken();
        if (taken) {
            LOG.warn(
                    "{} skips the record {}, as decided",
                    errors.who(),
                    placeOf(record).occasion());
        }
        return taken;
    }

    private Decision skipping(ConsumerRecord<?, ?> record) {
        return Decision.of(
                config,
                "skip.record",
                placeOf(record).occasion(),
                "Skips this one record. To keep all such records, read with tryValues or tryPairs and write them to deadLetters().");
    }

    /** The way past a journal whose ranges Kafka no longer holds as they were. */
    Decision partialReplay(String occasion) {
        return Decision.of(
                config,
                "replay.remaining",
                occasion,
                "Replays what is left. State lacks the records that are gone, as does output that was not yet committed.");
    }

    Decision replayFromCopy(String occasion) {
        return Decision.of(
                config,
                "keep.offsets",
                occasion,
                "Replays the same offsets, for a topic that was moved with its offsets and only has a new id.");
    }

    void replayedPartly(Range range, long found) {
        LOG.warn("{} replays {} records of {}, as decided", errors.who(), found, range);
        lost.add(Math.max(0, range.records() - found));
    }
}
