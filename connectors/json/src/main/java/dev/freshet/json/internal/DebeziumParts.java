package dev.freshet.json.internal;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.codec.Codec;
import dev.freshet.registry.Debezium;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where the row is in a change event of Debezium's, and the column in a key. */
final class DebeziumParts {
    private static final JsonPointer AFTER = JsonPointer.compile("/after");

    private DebeziumParts() {}

    static @Nullable JsonPointer row(JsonNode event) {
        if (!event.path("op").isTextual() || !(event.has("after") || event.has("before") || event.has("source"))) {
            throw Debezium.noChangeEvent();
        }
        return Debezium.deletes(event.path("op").asText(), event.hasNonNull("after")) ? null : AFTER;
    }

    static JsonPayloadDeserializer.Part key(JavaType type) {
        boolean isScalar = type.isEnumType()
                || (Codec.isJdk(type.getRawClass()) && !type.isMapLikeType() && !type.isJavaLangObject());
        return key -> {
            if (!isScalar || !key.isObject()) {
                return JsonPointer.empty();
            }
            List<String> columns =
                    key.properties().stream().map(Map.Entry::getKey).toList();
            if (columns.size() != 1) {
                throw Debezium.noScalarKey(columns, type.getRawClass());
            }
            return JsonPointer.empty().appendProperty(columns.get(0));
        };
    }

    /** A withheld column matters only if the class has taken it. */
    static void requireAvailable(JsonNode written, @Nullable Object read, ObjectMapper mapper) throws IOException {
        if (hasPlaceholder(written) && Debezium.hasPlaceholder(mapper.writeValueAsString(read))) {
            throw Debezium.withheldColumn();
        }
    }

    private static boolean hasPlaceholder(JsonNode node) {
        for (JsonNode member : node) {
            if (hasPlaceholder(member)) {
                return true;
            }
        }
        return node.isTextual() && Debezium.hasPlaceholder(node.textValue());
    }
}
