package dev.freshet.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.Internal;
import java.util.Base64;
import java.util.List;
import org.apache.kafka.common.errors.SerializationException;

/** What Debezium's change events mean, in any format. */
@Internal
public final class Debezium {
    /** Says why a record is bad. */
    public static final class Refusal extends SerializationException {
        private static final long serialVersionUID = 1;

        private Refusal(String problem) {
            super(problem);
        }
    }

    /** PostgreSQL leaves a large value out of an update that does not change it, and Debezium puts this in its place. */
    private static final String UNAVAILABLE = "__debezium_unavailable_value";

    /** Stored text has a mark in its last character. */
    private static final String UNAVAILABLE_START = UNAVAILABLE.substring(0, UNAVAILABLE.length() - 1);

    private static final String UNAVAILABLE_BYTES = Base64.getEncoder().encodeToString(UNAVAILABLE.getBytes(UTF_8));

    private Debezium() {}

    /** Whether an event with this {@code op} deletes its row. Throws unless it does that or has a row. */
    public static boolean deletes(String op, boolean hasRow) {
        if (op.equals("t")) {
            throw new Refusal(
                    "It is a truncate, which names no rows, so they cannot be deleted. Delete rows with DELETE, or have"
                            + " Debezium leave truncates out with skipped.operations=t.");
        } else if (!op.equals("d") && !(hasRow && List.of("c", "u", "r").contains(op))) {
            throw new Refusal("It is a change event with no row, of the kind '"
                    + op.substring(0, Math.min(op.length(), 20)) + "'.");
        }
        return op.equals("d");
    }

    public static Refusal noChangeEvent() {
        return new Refusal(
                "It is no change event of Debezium's, which has the fields op and after. If the topic has plain rows, as after"
                        + " ExtractNewRecordState, read it with deserializer.");
    }

    public static Refusal noScalarKey(List<String> columns, Class<?> type) {
        return new Refusal("The key has the columns " + columns + ", so it is no " + type.getSimpleName()
                + ". Read it as a record with those components.");
    }

    /** Whether the text has what Debezium writes for a column that it was not given, as text or in base64. */
    public static boolean hasPlaceholder(String text) {
        return text.contains(UNAVAILABLE_START) || text.contains(UNAVAILABLE_BYTES);
    }

    public static Refusal withheldColumn() {
        return new Refusal(
                "The database has left a large column out of this update, since it did not change. Run ALTER TABLE ... REPLICA"
                        + " IDENTITY FULL, or leave that column out of your class.");
    }
}
