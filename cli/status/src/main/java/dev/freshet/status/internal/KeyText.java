package dev.freshet.status.internal;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.freshet.rdd.Pair;
import dev.freshet.state.Windowed;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Reads a key from a request, as each of the types that a state's keys have had. A request never names a class. */
final class KeyText {
    private static final ObjectMapper MAPPER = JsonText.mapper()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS, DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .disable(
                    DeserializationFeature.ACCEPT_FLOAT_AS_INT,
                    DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE);

    private KeyText() {}

    /** With no types the state has had no key, and any will do. */
    static Set<Object> readings(String text, Set<String> types, ClassLoader loader) {
        Set<Object> keys = new LinkedHashSet<>();
        if (types.isEmpty() || types.contains(String.class.getName())) {
            keys.add(text);
        }
        for (String type : new TreeSet<>(types)) {
            if (!type.equals(String.class.getName())) {
                // A UUID, a date or a constant may come without its quotes.
                read(text, type, loader)
                        .or(() -> read(new TextNode(text).toString(), type, loader))
                        .ifPresent(keys::add);
            }
        }
        return keys;
    }

    private static Optional<Object> read(String json, String type, ClassLoader loader) {
        try {
            return Optional.ofNullable(MAPPER.readValue(
                    json, typeOf(List.of(type.split(" ", -1)).iterator(), loader)));
        } catch (IOException | ClassNotFoundException notThisType) {
            return Optional.empty();
        }
    }

    private static JavaType typeOf(Iterator<String> words, ClassLoader loader) throws ClassNotFoundException {
        TypeFactory types = MAPPER.getTypeFactory();
        String word = words.next();
        return switch (word) {
            case "Pair" -> types.constructParametricType(Pair.class, typeOf(words, loader), typeOf(words, loader));
            case "Windowed" -> types.constructParametricType(Windowed.class, typeOf(words, loader));
            default -> types.constructType(Class.forName(word, false, loader));
        };
    }
}
