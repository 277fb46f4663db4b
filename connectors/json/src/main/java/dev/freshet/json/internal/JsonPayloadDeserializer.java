package dev.freshet.json.internal;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import com.fasterxml.jackson.databind.type.LogicalType;
import dev.freshet.FreshetException;
import dev.freshet.registry.Debezium;
import dev.freshet.registry.Framings;
import dev.freshet.registry.SchemaFormat;
import dev.freshet.registry.Unframer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Finds the JSON in a payload, has Jackson read it, and sorts what goes wrong into the record's fault and the job's. */
public final class JsonPayloadDeserializer<T> implements Deserializer<T> {
    /** Finds what is to be read inside a payload, or inside the payload of Kafka Connect's envelope. */
    interface Part {
        /** Null if the record stands for no value. Throws {@link Debezium.Refusal} for a bad record. */
        @Nullable
        JsonPointer in(JsonNode payload);
    }

    private static final int MAX_BYTES = 16 << 20;
    private static final JsonPointer PAYLOAD = JsonPointer.compile("/payload");

    private final ObjectMapper mapper;
    private final ObjectReader reader;
    private final JavaType type;
    private final boolean opensEnvelopes;
    private final Unframer unframer = new Unframer(SchemaFormat.JSON);
    private @Nullable JsonDeserializer<?> root;
    private @Nullable Part part;

    private JsonPayloadDeserializer(ObjectMapper mapper, ObjectReader reader, boolean opensEnvelopes) {
        this.mapper = mapper;
        this.reader = reader;
        this.type = reader.getValueType();
        this.opensEnvelopes = opensEnvelopes;
    }

    /** For Freshet's own mapper, which understands Kafka Connect's envelope. */
    public static <T> JsonPayloadDeserializer<T> unwrapping(ObjectMapper mapper, JavaType type) {
        // On the mapper, this feature would fail every custom deserializer that reads its part through the mapper.
        ObjectReader reader = mapper.readerFor(type).with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
        return new JsonPayloadDeserializer<>(mapper, reader, true);
    }

    public static <T> JsonPayloadDeserializer<T> asItIs(ObjectMapper mapper, JavaType type) {
        return new JsonPayloadDeserializer<>(mapper, mapper.readerFor(type), false);
    }

    /** From now on it reads the row of Debezium's change events. */
    public Deserializer<T> ofChangeEvents() {
        part = DebeziumParts::row;
        return this;
    }

    /** From now on it reads Debezium's keys. */
    public Deserializer<T> ofChangeKeys() {
        part = DebeziumParts.key(type);
        return this;
    }

    @Override
    public void configure(Map<String, ?> settings, boolean isKey) {
        unframer.configure(settings, isKey);
    }

    @Override
    public @Nullable T deserialize(String topic, byte @Nullable [] data) {
        return deserialize(topic, null, data);
    }

    @Override
    public @Nullable T deserialize(String topic, @Nullable Headers headers, byte @Nullable [] data) {
        return data == null ? null : decode(topic, headers, data, 0, data.length);
    }

    @Override
    public @Nullable T deserialize(String topic, @Nullable Headers headers, @Nullable ByteBuffer data) {
        if (data == null || !data.hasArray()) {
            return deserialize(topic, headers, Utils.toNullableArray(data));
        }
        int offset = data.arrayOffset();
        return decode(topic, headers, data.array(), offset + data.position(), offset + data.limit());
    }

    private @Nullable T decode(String topic, @Nullable Headers headers, byte[] bytes, int from, int until) {
        if (until - from > MAX_BYTES) {
            throw badRecord("it has " + (until - from) + " bytes, and the limit is " + MAX_BYTES, null);
        }
        int start = unframer.start(topic, headers, bytes, from, until);
        T value;
        try {
            ConnectEnvelope envelope =
                    opensEnvelopes || part != null ? ConnectEnvelope.find(reader, bytes, start, until) : null;
            ObjectReader chosen = envelope == null ? reader : envelope.inform(reader);
            JsonPointer place = JsonPointer.empty();
            if (envelope != null && (part != null || !readsWhole(envelope))) {
                if (envelope.payload().isNull()) {
                    return null; // So Connect writes a tombstone that has a schema.
                }
                place = PAYLOAD;
            }
            JsonNode tree = null;
            if (part != null) {
                tree = envelope != null
                        ? envelope.payload()
                        : reader.forType(JsonNode.class).readValue(bytes, start, until - start);
                JsonPointer inner = part.in(tree);
                if (inner == null) {
                    return null;
                }
                place = place.append(inner);
                tree = tree.at(inner);
            }
            value = (place.matches() ? chosen : chosen.at(place)).readValue(bytes, start, until - start);
            if (tree != null) {
                DebeziumParts.requireAvailable(tree, value, mapper);
            }
        } catch (Debezium.Refusal explained) {
            throw explained;
        } catch (InvalidDefinitionException e) {
            // The class is at fault, so every record would go to the dead letters.
            throw new FreshetException(
                    type.toCanonical() + " cannot be read from JSON: " + JacksonErrors.describe(e)
                            + ". Use a record, or tell Jackson how with its annotations or a module.",
                    e);
        } catch (IOException | RuntimeException e) {
            throw badRecord(JacksonErrors.describe(e) + "." + framing(e, bytes, from, start, until), e);
        }
        if (value == null) {
            throw badRecord("it is null", null);
        }
        return value;
    }

    /** Maps, trees and classes with a deserializer of their own can hold the envelope itself, so they are given it. */
    private boolean readsWhole(ConnectEnvelope envelope) throws JsonMappingException {
        DeserializationConfig config = mapper.getDeserializationConfig();
        if (root == null) {
            root = ((DefaultDeserializationContext) mapper.getDeserializationContext())
                    .createDummyInstance(config)
                    .findContextualValueDeserializer(type, null);
        }
        if (root instanceof FieldMatchingDeserializer bean) {
            return bean.readsEnvelopeOf(envelope.payload(), config);
        }
        LogicalType kind = root.logicalType();
        return kind == null || kind == LogicalType.Map || kind == LogicalType.Untyped;
    }

    private static String framing(Exception e, byte[] bytes, int from, int start, int until) {
        String guess = Framings.guess(bytes, from, until);
        return guess.isEmpty() && start > from && !(e instanceof JsonMappingException)
                ? " It begins as Confluent's wire format does, so what follows may be Avro or protobuf."
                : guess;
    }

    private SerializationException badRecord(String problem, @Nullable Exception cause) {
        return new SerializationException(
                "The payload is not the JSON of a " + type.getRawClass().getSimpleName() + ": " + problem, cause);
    }
}
