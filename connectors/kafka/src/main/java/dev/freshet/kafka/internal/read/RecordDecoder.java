package dev.freshet.kafka.internal.read;

import dev.freshet.function.Fn0;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/** Turns fetched records into a source's elements, with deserializers of its own. For one thread at a time. */
public abstract class RecordDecoder<T> implements AutoCloseable {
    public interface Factory<T> extends Serializable {
        RecordDecoder<T> create(Map<String, String> settings) throws Exception;
    }

    private final List<Deserializer<?>> deserializers;

    protected RecordDecoder(Deserializer<?>... deserializers) {
        this.deserializers = List.of(deserializers);
    }

    /** It closes the deserializers of the one that it builds on. */
    protected RecordDecoder(RecordDecoder<?> inner) {
        this.deserializers = inner.deserializers;
    }

    /** Null if the record has no value and the element needs one. */
    public abstract @Nullable T decode(ConsumerRecord<ByteBuffer, ByteBuffer> record);

    public static <T> Deserializer<T> configure(
            Fn0<? extends Deserializer<T>> factory, Map<String, String> settings, boolean isKey) throws Exception {
        Deserializer<T> deserializer = factory.call();
        deserializer.configure(settings, isKey);
        return deserializer;
    }

    protected static <T> @Nullable T read(
            Deserializer<T> deserializer, ConsumerRecord<?, ?> record, @Nullable ByteBuffer bytes) {
        return bytes == null ? null : deserializer.deserialize(record.topic(), record.headers(), bytes);
    }

    @Override
    public final void close() {
        deserializers.forEach(Deserializer::close);
    }
}
