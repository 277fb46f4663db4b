package dev.freshet.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.function.Fn0;
import dev.freshet.json.internal.GenericTypes;
import dev.freshet.json.internal.JsonPayloadDeserializer;
import dev.freshet.json.internal.JsonPayloadSerializer;
import java.io.Serializable;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;

/**
 * JSON serdes with the mapper given to {@link Json#with}. The mapper alone decides how names, numbers and times are read and
 * written. Tombstones, a registry's prefix, the limit of 16 MiB and the reporting of bad records are as in {@link Json}.
 */
public final class MappedJson implements Serializable {
    private static final long serialVersionUID = 1;

    private final Fn0<? extends ObjectMapper> mapperFactory;

    MappedJson(Fn0<? extends ObjectMapper> mapperFactory) {
        this.mapperFactory = mapperFactory;
    }

    /** Reads one JSON value per payload. */
    public <T> Fn0<Deserializer<T>> deserializer(Class<T> type) {
        return () -> {
            ObjectMapper mapper = mapper();
            return JsonPayloadDeserializer.asItIs(mapper, mapper.constructType(type));
        };
    }

    /**
     * As {@link #deserializer}, for a type with parameters.
     *
     * @throws IllegalArgumentException if the type holds a type variable, whose class is not known at run time
     */
    public <T> Fn0<Deserializer<T>> genericDeserializer(TypeReference<T> type) {
        JavaType kept = GenericTypes.of(type);
        return () -> {
            ObjectMapper mapper = mapper();
            return JsonPayloadDeserializer.asItIs(mapper, GenericTypes.forMapper(kept, mapper));
        };
    }

    /** As {@link Json#debezium}. The mapper alone reads the row, so a schema gives its decimals and times no meaning. */
    public <T> Fn0<Deserializer<T>> debezium(Class<T> row) {
        return () -> {
            ObjectMapper mapper = mapper();
            return JsonPayloadDeserializer.<T>asItIs(mapper, mapper.constructType(row))
                    .ofChangeEvents();
        };
    }

    /** As {@link Json#debeziumKey}. */
    public <T> Fn0<Deserializer<T>> debeziumKey(Class<T> key) {
        return () -> {
            ObjectMapper mapper = mapper();
            return JsonPayloadDeserializer.<T>asItIs(mapper, mapper.constructType(key))
                    .ofChangeKeys();
        };
    }

    /** Writes keys and values alike. Equal keys have equal bytes only if the mapper sees to it. */
    public <T> Fn0<Serializer<T>> serializer() {
        return () -> {
            ObjectMapper mapper = mapper();
            return new JsonPayloadSerializer<>(() -> mapper, () -> mapper);
        };
    }

    private ObjectMapper mapper() throws Exception {
        return requireNonNull(mapperFactory.call(), "The function given to Json.with returned null.");
    }
}
