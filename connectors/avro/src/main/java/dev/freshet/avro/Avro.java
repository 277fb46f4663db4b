package dev.freshet.avro;

import dev.freshet.avro.internal.AvroSerdes;
import dev.freshet.function.Fn0;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;

/**
 * Avro serdes that use the registry at {@code kafka.schema.registry.url}. They write Confluent's wire format, and read that
 * or a schema id in a header. For payloads that name no schema, see {@link #plain}.
 *
 * <p>Strings are read as {@link String} at every depth. A deserializer serves one thread at a time. It throws Kafka's {@code
 * SerializationException} for a bad record, {@link dev.freshet.UnavailableException} while the registry is down, and {@link
 * dev.freshet.FreshetException} if the registry refuses it. Null stays null in both directions.
 */
public final class Avro {
    private Avro() {}

    /** Reads each record with the schema it was written with. A logical type is left as its underlying type. */
    public static Fn0<Deserializer<GenericRecord>> deserializer() {
        return () -> AvroSerdes.framedDeserializer(GenericRecord.class, null);
    }

    /**
     * Resolves each record against the reader's schema. Where the two give a field different logical types, its value is
     * converted exactly. A record that cannot be resolved or converted is a bad one.
     *
     * @throws dev.freshet.FreshetException at once, if the schema is neither a record nor a union with one
     */
    public static Fn0<Deserializer<GenericRecord>> deserializer(Schema reader) {
        AvroSerdes.checkHoldsRecords(reader);
        return () -> AvroSerdes.framedDeserializer(GenericRecord.class, reader);
    }

    /** As {@link #deserializer(Schema)}, for a schema of any type. It gives what a generic record's field would hold. */
    public static Fn0<Deserializer<Object>> datumDeserializer(Schema reader) {
        return () -> AvroSerdes.framedDeserializer(Object.class, reader);
    }

    /**
     * Reads a class that Avro generated, a Java record, or any class that a record's component can have, such as {@code
     * String}. A record's components are matched to fields by name, ignoring case and underscores. Other fields are skipped,
     * and a component that the writer lacks must be {@code @Nullable}.
     *
     * <p>A record is read whatever name its writer gave it. For a topic with several types of event, pass a sealed interface:
     * each is then read as the member of its name. {@code Object}, {@code List} and {@code Map} give generic values.
     *
     * @throws dev.freshet.FreshetException at once, if the class is none of these
     */
    public static <T> Fn0<Deserializer<T>> deserializer(Class<T> type) {
        AvroSerdes.checkReadable(type);
        return () -> AvroSerdes.framedDeserializer(type, null);
    }

    /**
     * Reads Debezium's change events: the row after the change, as {@link #deserializer(Class)} reads it, or null for a delete. A
     * truncate is a bad record, and so is a row for which the database has withheld a column of the class.
     */
    public static <T> Fn0<Deserializer<T>> debezium(Class<T> row) {
        AvroSerdes.checkReadable(row);
        return () -> AvroSerdes.changeEventDeserializer(row);
    }

    /** Reads Debezium's keys as records. A key of one column can also be read as that column's class, such as {@code Long}. */
    public static <T> Fn0<Deserializer<T>> debeziumKey(Class<T> key) {
        AvroSerdes.checkReadable(key);
        return () -> AvroSerdes.changeKeyDeserializer(key);
    }

    /**
     * Writes a generic value or a generated class with its own schema, a Java record with {@link #schema}, and a string,
     * number or time with the schema that it would have as a component. Equal keys get equal bytes.
     */
    public static <T> Fn0<Serializer<T>> serializer() {
        return () -> AvroSerdes.framedSerializer(null);
    }

    /** Writes with this schema, which may be of any type. A generic record or a generated class must have the same one. */
    public static <T> Fn0<Serializer<T>> serializer(Schema schema) {
        return () -> AvroSerdes.framedSerializer(schema);
    }

    /** Serdes for payloads that are one binary datum of this schema and nothing else. */
    public static PlainAvro plain(Schema writer) {
        return new PlainAvro(writer);
    }

    /** The schema that a Java record is written with when none is given. Its {@code @Nullable} components default to null. */
    public static Schema schema(Class<? extends Record> type) {
        return AvroSerdes.schemaOf(type);
    }
}
