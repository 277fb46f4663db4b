package dev.freshet.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * An immutable Kafka record. Where it was read and where it is to be written are kept apart: a record that is passed on
 * unchanged goes to the sink's topic, with its key, value, headers and timestamp.
 */
public final class KafkaRecord<K, V> implements Serializable {
    /** The partition, offset or timestamp of a record that has none. */
    public static final int NONE = -1;

    /** Where a record is to be written: a null topic is the sink's, and no partition is the producer's choice. */
    record Target(@Nullable String topic, int partition) implements Serializable {
        static final Target DEFAULT = new Target(null, NONE);
    }

    /** Kafka's own header class cannot be serialized. */
    @SuppressWarnings("ArrayRecordComponent") // Compared by content below.
    record PlainHeader(String key, byte @Nullable [] value) implements Header, Serializable {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof PlainHeader that && key.equals(that.key) && Arrays.equals(value, that.value);
        }

        @Override
        public int hashCode() {
            return 31 * key.hashCode() + Arrays.hashCode(value);
        }

        @Override
        public String toString() {
            return key + "=" + (value == null ? null : new String(value, UTF_8));
        }
    }

    private final String topic;
    private final int partition;
    private final long offset;
    private final long timestamp;
    private final @Nullable K key;
    private final @Nullable V value;
    private final List<Header> headers;
    private final Target target;

    private KafkaRecord(
            String topic,
            int partition,
            long offset,
            long timestamp,
            @Nullable K key,
            @Nullable V value,
            List<Header> headers,
            Target target) {
        this.topic = topic;
        this.partition = partition;
        this.offset = offset;
        this.timestamp = timestamp;
        this.key = key;
        this.value = value;
        this.headers = headers;
        this.target = target;
    }

    /** A new record, which gets its timestamp when it is written. A null value makes a tombstone. */
    public static <K, V> KafkaRecord<K, V> of(@Nullable K key, @Nullable V value) {
        return new KafkaRecord<>("", NONE, NONE, NONE, key, value, List.of(), Target.DEFAULT);
    }

    static <K, V> KafkaRecord<K, V> read(ConsumerRecord<?, ?> raw, @Nullable K key, @Nullable V value) {
        List<Header> headers = plain(Arrays.asList(raw.headers().toArray()));
        return new KafkaRecord<>(
                raw.topic(), raw.partition(), raw.offset(), raw.timestamp(), key, value, headers, Target.DEFAULT);
    }

    /** The topic that the record was read from; empty for a new record. */
    public String topic() {
        return topic;
    }

    /** The partition that the record was read from, or {@link #NONE}. */
    public int partition() {
        return partition;
    }

    /** The offset that the record was read at, or {@link #NONE}. */
    public long offset() {
        return offset;
    }

    /** Milliseconds since the epoch, or {@link #NONE}. */
    public long timestamp() {
        return timestamp;
    }

    /** Null for a record that has none. */
    public @Nullable K key() {
        return key;
    }

    /** Null for a tombstone. */
    public @Nullable V value() {
        return value;
    }

    /** The headers, in order, as an unmodifiable list. A key may occur more than once. Values are not copied. */
    public List<Header> headers() {
        return headers;
    }

    /** The value of the last header with this key; null if there is none. */
    public byte @Nullable [] header(String key) {
        for (int i = headers.size() - 1; i >= 0; i--) {
            if (headers.get(i).key().equals(key)) {
                return headers.get(i).value();
            }
        }
        return null;
    }

    /** A copy with another key. */
    public <N> KafkaRecord<N, V> withKey(@Nullable N key) {
        return new KafkaRecord<>(topic, partition, offset, timestamp, key, value, headers, target);
    }

    /** With this value and all else as it is, the timestamp too. Null makes a tombstone. */
    public <N> KafkaRecord<K, N> withValue(@Nullable N value) {
        return new KafkaRecord<>(topic, partition, offset, timestamp, key, value, headers, target);
    }

    /** With these milliseconds since the epoch or, given {@link #NONE}, with the time of writing. */
    public KafkaRecord<K, V> withTimestamp(long timestamp) {
        if (timestamp < NONE) {
            throw new IllegalArgumentException("Kafka has no timestamps before 1970, but got " + timestamp + ".");
        }
        return new KafkaRecord<>(topic, partition, offset, timestamp, key, value, headers, target);
    }

    /** With one more header, after those that it has. */
    public KafkaRecord<K, V> withHeader(String key, byte @Nullable [] value) {
        List<Header> more = new ArrayList<>(headers);
        more.add(new PlainHeader(requireNonNull(key, "key"), value));
        return withHeaders(more);
    }

    /** With these headers in place of those that it has. */
    public KafkaRecord<K, V> withHeaders(List<? extends Header> headers) {
        return new KafkaRecord<>(topic, partition, offset, timestamp, key, value, plain(headers), target);
    }

    /** As if read at this place, for a test with no broker. */
    public KafkaRecord<K, V> withOrigin(String topic, int partition, long offset) {
        return new KafkaRecord<>(topic, partition, offset, timestamp, key, value, headers, target);
    }

    /** To be written to this topic, which must exist, and not to the sink's. */
    public KafkaRecord<K, V> toTopic(String topic) {
        return to(new Target(requireNonNull(topic, "topic"), target.partition()));
    }

    /** To be written to this partition, whatever the key. */
    public KafkaRecord<K, V> toPartition(int partition) {
        if (partition < 0) {
            throw new IllegalArgumentException("A partition cannot be negative, but got " + partition + ".");
        }
        return to(new Target(target.topic(), partition));
    }

    /** What {@link #toTopic} chose. */
    public Optional<String> targetTopic() {
        return Optional.ofNullable(target.topic());
    }

    /** What {@link #toPartition} chose. */
    public OptionalInt targetPartition() {
        return target.partition() == NONE ? OptionalInt.empty() : OptionalInt.of(target.partition());
    }

    private KafkaRecord<K, V> to(Target target) {
        return new KafkaRecord<>(topic, partition, offset, timestamp, key, value, headers, target);
    }

    private static List<Header> plain(List<? extends Header> headers) {
        return headers.isEmpty()
                ? List.of()
                : List.of(headers.stream()
                        .map(header -> new PlainHeader(header.key(), header.value()))
                        .toArray(Header[]::new));
    }

    /** Compares everything, and arrays by their content. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KafkaRecord<?, ?> that && Arrays.deepEquals(fields(), that.fields());
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(fields());
    }

    private @Nullable Object[] fields() {
        return new @Nullable Object[] {topic, partition, offset, timestamp, key, value, headers, target};
    }

    @Override
    public String toString() {
        return (offset == NONE ? "" : topic + "-" + partition + "@" + offset + " ") + key + "=" + value
                + (headers.isEmpty() ? "" : " " + headers);
    }
}
