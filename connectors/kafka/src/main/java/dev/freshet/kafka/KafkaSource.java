package dev.freshet.kafka;

import dev.freshet.Config;
import dev.freshet.connector.Source;
import dev.freshet.connector.SourceContext;
import dev.freshet.connector.SourceReader;
import dev.freshet.function.Fn0;
import dev.freshet.kafka.internal.client.ClientSettings;
import dev.freshet.kafka.internal.client.KafkaErrors;
import dev.freshet.kafka.internal.read.KafkaReader;
import dev.freshet.kafka.internal.read.RecordDecoder;
import dev.freshet.kafka.internal.read.Start;
import dev.freshet.kafka.internal.read.Subscription;
import dev.freshet.rdd.Pair;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Describes topics to read. Only committed records are read, and a partition that is added later is read from its beginning.
 *
 * <p>Clients and deserializers are configured with the {@code kafka.*} settings, without that prefix. A deserializer is used by
 * one thread at a time, and never sees null. {@code source.NAME.start} says where a topic that is new to the checkpoint
 * begins: {@code earliest}, {@code latest}, an ISO instant, {@code group:NAME} for a consumer group's offsets, or
 * {@code offsets:TOPIC-0=12,TOPIC-1=40}.
 */
public final class KafkaSource {
    private final Subscription subscription;

    private KafkaSource(Subscription subscription) {
        this.subscription = subscription;
    }

    /**
     * Reads these topics, which must exist.
     *
     * @throws IllegalArgumentException if none is given
     */
    public static KafkaSource topics(String... topics) {
        if (topics.length == 0) {
            throw new IllegalArgumentException("KafkaSource.topics needs at least one topic.");
        }
        return new KafkaSource(new Subscription(Set.copyOf(List.of(topics)), null));
    }

    /** Reads every topic whose whole name matches the regular expression, now or later. At the first start one must. */
    public static KafkaSource pattern(String regex) {
        return new KafkaSource(new Subscription(Set.of(), Pattern.compile(regex)));
    }

    /** The records' values. A null value is skipped and counted; one that cannot be decoded stops the job for a decision. */
    public <V> Source<V> values(Fn0<? extends Deserializer<V>> values) {
        return new Topics<>(subscription, valuesDecoder(values));
    }

    /** As {@link #values}, but a value that cannot be decoded is handed on, for {@link KafkaSink#deadLetters}. */
    public <V> Source<Decoded<V>> tryValues(Fn0<? extends Deserializer<V>> values) {
        return new Topics<>(subscription, trying(valuesDecoder(values)));
    }

    /** Whole records, those with a null value too. One that cannot be decoded stops the job for a decision. */
    public <K, V> Source<KafkaRecord<K, V>> records(
            Fn0<? extends Deserializer<K>> keys, Fn0<? extends Deserializer<V>> values) {
        return new Topics<>(subscription, recordsDecoder(keys, values));
    }

    /**
     * Keys and values, as a changelog has them: a null value is kept, and deletes its key from a table. A record that has no key, or
     * cannot be decoded, stops the job for a decision.
     */
    public <K, V> Source<Pair<K, @Nullable V>> pairs(
            Fn0<? extends Deserializer<K>> keys, Fn0<? extends Deserializer<V>> values) {
        return new Topics<>(subscription, pairsDecoder(keys, values));
    }

    /** As {@link #pairs}, but a bad record is handed on, for {@link KafkaSink#deadLetters}. */
    public <K, V> Source<Decoded<Pair<K, @Nullable V>>> tryPairs(
            Fn0<? extends Deserializer<K>> keys, Fn0<? extends Deserializer<V>> values) {
        return new Topics<>(subscription, trying(pairsDecoder(keys, values)));
    }

    private static <V> RecordDecoder.Factory<V> valuesDecoder(Fn0<? extends Deserializer<V>> valueFactory) {
        return settings -> {
            Deserializer<V> values = RecordDecoder.configure(valueFactory, settings, false);
            return new RecordDecoder<V>(values) {
                @Override
                public @Nullable V decode(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
                    return read(values, record, record.value());
                }
            };
        };
    }

    private static <K, V> RecordDecoder.Factory<Pair<K, @Nullable V>> pairsDecoder(
            Fn0<? extends Deserializer<K>> keyFactory, Fn0<? extends Deserializer<V>> valueFactory) {
        return settings -> {
            Deserializer<K> keys = RecordDecoder.configure(keyFactory, settings, true);
            Deserializer<V> values = RecordDecoder.configure(valueFactory, settings, false);
            return new RecordDecoder<Pair<K, @Nullable V>>(keys, values) {
                @Override
                @SuppressWarnings("NullAway") // A pair may hold null.
                public Pair<K, @Nullable V> decode(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
                    V value = read(
                            values,
                            record,
                            record.value()); // First, since it says more of a record that is no row, such as a
                    // truncate.
                    K key = read(keys, record, record.key());
                    if (key == null) {
                        throw new SerializationException(
                                "It has no key, so it belongs to no row. Give the topic's records keys, or read it with values or records.");
                    }
                    return Pair.of(key, value);
                }
            };
        };
    }

    private static <T> RecordDecoder.Factory<Decoded<T>> trying(RecordDecoder.Factory<T> decoders) {
        return settings -> {
            RecordDecoder<T> decoder = decoders.create(settings);
            return new RecordDecoder<Decoded<T>>(decoder) {
                @Override
                public @Nullable Decoded<T> decode(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
                    KafkaRecord<byte[], byte[]> original =
                            KafkaRecord.read(record, copy(record.key()), copy(record.value()));
                    try {
                        T element = decoder.decode(record);
                        return element == null ? null : Decoded.of(element, original);
                    } catch (RuntimeException e) {
                        return Decoded.failure(KafkaErrors.blameRecord(e), original);
                    }
                }
            };
        };
    }

    private static <K, V> RecordDecoder.Factory<KafkaRecord<K, V>> recordsDecoder(
            Fn0<? extends Deserializer<K>> keyFactory, Fn0<? extends Deserializer<V>> valueFactory) {
        return settings -> {
            Deserializer<K> keys = RecordDecoder.configure(keyFactory, settings, true);
            Deserializer<V> values = RecordDecoder.configure(valueFactory, settings, false);
            return new RecordDecoder<KafkaRecord<K, V>>(keys, values) {
                @Override
                public KafkaRecord<K, V> decode(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
                    return KafkaRecord.read(
                            record, read(keys, record, record.key()), read(values, record, record.value()));
                }
            };
        };
    }

    private static byte @Nullable [] copy(@Nullable ByteBuffer buffer) {
        if (buffer == null) {
            return null;
        }
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(buffer.position(), bytes);
        return bytes;
    }

    record Topics<T>(Subscription subscription, RecordDecoder.Factory<T> decoders) implements Source<T> {
        @Override
        public void validate(Config config) {
            ClientSettings.validate(config);
            Start.in(config);
        }

        @Override
        public SourceReader<T> open(SourceContext context) {
            return new KafkaReader<>(context, subscription, decoders);
        }
    }
}
