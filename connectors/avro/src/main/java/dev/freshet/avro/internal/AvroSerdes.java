package dev.freshet.avro.internal;

import dev.freshet.FreshetException;
import dev.freshet.Internal;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** The way from the API into this package. Where a deserializer is given a reader's schema, it makes generic values. */
@Internal
public final class AvroSerdes {
    private AvroSerdes() {}

    public static <T> Deserializer<T> framedDeserializer(Class<T> type, @Nullable Schema reader) {
        return new RegistryDeserializer<>(writer -> PayloadReader.of(writer, type, reader));
    }

    public static <T> Deserializer<T> changeEventDeserializer(Class<T> row) {
        return new RegistryDeserializer<>(writer -> DebeziumReaders.row(writer, row));
    }

    public static <T> Deserializer<T> changeKeyDeserializer(Class<T> key) {
        return new RegistryDeserializer<>(writer -> DebeziumReaders.key(writer, key));
    }

    /** With one schema for all records, a mismatch is the job's fault, and must not send each of them to the dead letters. */
    public static <T> Deserializer<T> plainDeserializer(Schema writer, Class<T> type, @Nullable Schema reader) {
        try {
            return new PlainDeserializer<>(PayloadReader.of(new WriterSchema(writer, List.of()), type, reader));
        } catch (SerializationException mismatch) {
            throw new FreshetException(String.valueOf(mismatch.getMessage()), mismatch);
        }
    }

    public static <T> Serializer<T> framedSerializer(@Nullable Schema schema) {
        return new AvroSerializer<>(schema, true);
    }

    public static <T> Serializer<T> plainSerializer(Schema schema) {
        return new AvroSerializer<>(schema, false);
    }

    /** Throws if no schema could be read as the class. */
    public static void checkReadable(Class<?> type) {
        PayloadReader.checkReadable(type);
    }

    /** Throws if no value of the schema is a record. */
    public static void checkHoldsRecords(Schema reader) {
        if (JavaTypes.recordsIn(reader).isEmpty()) {
            throw new FreshetException(
                    "The reader's schema is " + reader
                            + ", whose values are not GenericRecords. Use datumDeserializer(schema), or deserializer with a class.");
        }
    }

    public static Schema schemaOf(Class<?> type) {
        return JavaTypes.schemaOf(type);
    }
}
