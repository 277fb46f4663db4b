package dev.freshet.json.internal;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;

/** The unknown fields of one object, as far as they can show that the class would miss the object's content. */
final class SkippedFields {
    /** A wrapper that is known by one field, and has its content in another. */
    private record Envelope(String name, String sign, String content) {}

    private static final List<Envelope> ENVELOPES = List.of(
            new Envelope("a change event of Debezium", "op", "after"),
            new Envelope("a change event of Debezium", "op", "before"),
            new Envelope("a change event of Maxwell or Canal", "database", "data"),
            new Envelope("a CloudEvent", "specversion", "data"),
            new Envelope("Kafka Connect's envelope", "schema", "payload"));
    private static final Set<String> SIGNS =
            ENVELOPES.stream().map(Envelope::sign).collect(toSet());
    private static final Set<String> CONTENTS =
            ENVELOPES.stream().map(Envelope::content).collect(toSet());
    private static final int MAX_NAMED = 8;

    private final KnownFields known;
    private final List<String> names = new ArrayList<>();
    /** The class's properties that were seen inside what may be an envelope's content. */
    private final BitSet wrapped = new BitSet(0);

    /** Whether the content is several rows. */
    private boolean isList;

    SkippedFields(KnownFields known) {
        this.known = known;
    }

    static boolean belongsToEnvelope(String name) {
        return SIGNS.contains(name) || CONTENTS.contains(name);
    }

    /** The parser stands on the field's value, and is moved to its end. */
    void skip(String name, JsonParser parser) throws IOException {
        if (names.size() < MAX_NAMED || belongsToEnvelope(name)) {
            names.add(name);
        }
        if (!CONTENTS.contains(name)) {
            parser.skipChildren();
        } else if (parser.isExpectedStartArrayToken()) {
            isList = true;
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                skipContent(parser);
            }
        } else {
            skipContent(parser);
        }
    }

    private void skipContent(JsonParser parser) throws IOException {
        if (!parser.isExpectedStartObjectToken()) {
            parser.skipChildren();
            return;
        }
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            int property = known.find(parser.currentName()).property();
            if (property >= 0) {
                wrapped.set(property);
            }
            parser.nextToken();
            parser.skipChildren();
        }
    }

    void check(JsonParser parser, DeserializationContext context, boolean hasKnownField, IntPredicate isAbsent)
            throws IOException {
        Class<?> type = known.traits().handledType();
        if (!wrapped.isEmpty() && wrapped.stream().anyMatch(isAbsent)) {
            for (Envelope envelope : ENVELOPES) {
                if (names.contains(envelope.content()) && names.contains(envelope.sign())) {
                    throw MismatchedInputException.from(
                            parser,
                            type,
                            "it is " + envelope.name() + ", which has the fields of " + type.getSimpleName()
                                    + " inside '" + envelope.content() + "'. Read it as a record with the component "
                                    + (isList ? "List<" + type.getSimpleName() + ">" : type.getSimpleName()) + " "
                                    + envelope.content()
                                    + (envelope.sign().equals("op") ? ", or with Json.debezium" : ""));
                }
            }
        }
        if (hasKnownField || known.traits().asksToIgnoreUnknown()) {
            return;
        }
        if (!known.properties().isEmpty()) {
            throw MismatchedInputException.from(
                    parser,
                    type,
                    "none of its fields " + abridged(names) + " is one of " + known.properties()
                            + ". Name them with @JsonProperty or, if all may be absent, annotate "
                            + type.getSimpleName() + " with @JsonIgnoreProperties(ignoreUnknown = true)");
        }
        if (hasState(type)) {
            context.reportBadDefinition(
                    type, "Jackson sees none of the fields of " + type.getSimpleName() + ", as they are not public");
        }
    }

    private static List<String> abridged(List<String> names) {
        return names.stream()
                .map(name -> name.length() > 60 ? name.substring(0, 60) + "..." : name)
                .toList();
    }

    private static boolean hasState(Class<?> type) {
        boolean hasOwn = Arrays.stream(type.getDeclaredFields())
                .anyMatch(field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0);
        return hasOwn || (type.getSuperclass() != null && hasState(type.getSuperclass()));
    }
}
