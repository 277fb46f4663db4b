package dev.freshet.status.internal;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.freshet.rdd.RddInfo;
import dev.freshet.rdd.RddOperationScope;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A class of its own, so that Jackson is loaded only when someone asks for JSON. */
public final class JsonText {
    private static final ObjectMapper MAPPER =
            mapper().registerModule(new SimpleModule().addSerializer(RddInfo.class, new RddInfoWriter()));

    private JsonText() {}

    /** It sees private fields too, as state does. */
    static ObjectMapper mapper() {
        return new ObjectMapper()
                .registerModules(new JavaTimeModule(), new Jdk8Module())
                .disable(
                        SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
                        SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
                .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY);
    }

    public static String of(Object value) {
        try {
            return MAPPER.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Finds the trees that a user means by this text: a string as it is, or anything else by its JSON. */
    public static Predicate<@Nullable Object> isSpelled(String text) {
        String spelling = tidied(text);
        return tree ->
                tree instanceof String ? tree.equals(text) : tidied(of(tree)).equals(spelling);
    }

    /** Without spaces, and with fields in the order of their names. */
    private static String tidied(String json) {
        try {
            return MAPPER.writer(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
                    .writeValueAsString(MAPPER.readerFor(Object.class)
                            .with(
                                    DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
                                    DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                            .readValue(json));
        } catch (JsonProcessingException notJson) {
            return "";
        }
    }

    private static final class RddInfoWriter extends JsonSerializer<RddInfo> {
        @Override
        public void serialize(RddInfo rdd, JsonGenerator json, SerializerProvider unused) throws IOException {
            json.writeStartObject();
            json.writeNumberField("id", rdd.id());
            json.writeStringField("name", rdd.name());
            json.writeNumberField("numPartitions", rdd.numPartitions());
            json.writeStringField("storageLevel", rdd.storageLevel().toString());
            json.writeObjectField("parentIds", rdd.parentIds());
            json.writeStringField("callSite", rdd.callSite());
            json.writeStringField(
                    "scope", rdd.scope().map(RddOperationScope::name).orElse(null));
            json.writeNumberField("numCachedPartitions", rdd.numCachedPartitions());
            json.writeNumberField("memSize", rdd.memSize());
            json.writeNumberField("diskSize", rdd.diskSize());
            json.writeNumberField("externalBlockStoreSize", rdd.externalBlockStoreSize());
            json.writeBooleanField("isCached", rdd.isCached());
            json.writeEndObject();
        }
    }
}
