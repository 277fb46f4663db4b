package dev.freshet.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.function.Fn0;
import dev.freshet.json.internal.GenericTypes;
import dev.freshet.json.internal.JsonPayloadDeserializer;
import dev.freshet.json.internal.JsonPayloadSerializer;
import dev.freshet.json.internal.Mappers;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;

/** JSON serdes for records and other classes, through Jackson, whose annotations apply. Null stays null in both directions. */
public final class Json {
    private Json() {}

    /**
     * Reads one JSON value per payload, which may stand behind a schema registry's prefix or in Kafka Connect's envelope. Names
     * match whatever their case, spaces, hyphens and underscores, and unknown fields are ignored.
     *
     * <p>A value arrives with the meaning that its writer gave it, or the record is bad and gives Kafka's {@link
     * SerializationException}. So does one that is malformed, repeats a field, has no field that the class knows, lacks a record's
     * primitive component, exceeds 16 MiB or nests more than 200 deep.
     */
    public static <T> Fn0<Deserializer<T>> deserializer(Class<T> type) {
        return () -> {
            ObjectMapper mapper = Mappers.forReading();
            return JsonPayloadDeserializer.unwrapping(mapper, mapper.constructType(type));
        };
    }

    /**
     * As {@link #deserializer}, for a type with parameters, such as {@code new TypeReference<List<Order>>() {}}.
     *
     * @throws IllegalArgumentException if the type holds a type variable, whose class is not known at run time
     */
    public static <T> Fn0<Deserializer<T>> genericDeserializer(TypeReference<T> type) {
        JavaType kept = GenericTypes.of(type);
        return () -> {
            ObjectMapper mapper = Mappers.forReading();
            return JsonPayloadDeserializer.unwrapping(mapper, GenericTypes.forMapper(kept, mapper));
        };
    }

    /**
     * Reads Debezium's change events, with or without their schema: the row after the change, or null for a delete. Rows are read as
     * by {@link #deserializer}. A truncate is a bad record, and so is a row for which the database has withheld a column of the class.
     */
    public static <T> Fn0<Deserializer<T>> debezium(Class<T> row) {
        return () -> {
            ObjectMapper mapper = Mappers.forReading();
            return JsonPayloadDeserializer.<T>unwrapping(mapper, mapper.constructType(row))
                    .ofChangeEvents();
        };
    }

    /** Reads Debezium's keys as records. A key of one column can also be read as that column's class, such as {@code Long}. */
    public static <T> Fn0<Deserializer<T>> debeziumKey(Class<T> key) {
        return () -> {
            ObjectMapper mapper = Mappers.forReading();
            return JsonPayloadDeserializer.<T>unwrapping(mapper, mapper.constructType(key))
                    .ofChangeKeys();
        };
    }

    /** Writes UTF-8, with times as ISO 8601 text. In a key, maps and sets are sorted, so that equal keys have equal bytes. */
    public static <T> Fn0<Serializer<T>> serializer() {
        return () -> new JsonPayloadSerializer<>(Mappers::forWriting, Mappers::forWritingKeys);
    }

    /**
     * Serdes that use a mapper of your own as it is.
     *
     * @param mapper called for each serializer and deserializer, in the JVM that uses it
     */
    public static MappedJson with(Fn0<? extends ObjectMapper> mapper) {
        return new MappedJson(requireNonNull(mapper, "mapper"));
    }
}
