package dev.freshet.avro.internal;

import java.util.List;
import java.util.function.BiPredicate;
import org.apache.avro.Schema;
import org.apache.kafka.common.errors.SerializationException;

/** Notices a reader that expects a row where the writer put an envelope around it, as Debezium does. */
final class Envelopes {
    private Envelopes() {}

    /**
     * Without this, a reader whose fields are optional would get nulls. Debezium's envelope is known by its fields, so it is refused
     * even if the reader finds one of them there, such as the time of the change.
     *
     * @param matches whether a written name and one of the reader's are the same
     */
    static void refuse(Schema writer, List<String> readersFields, BiPredicate<String, String> matches) {
        List<String> absent = readersFields.stream()
                .filter(name -> !has(writer, name, matches))
                .toList();
        boolean isChange = writer.getField("op") != null && writer.getField("before") != null;
        for (String name : List.of("after", "payload")) {
            Schema.Field field = writer.getField(name);
            boolean isPassedOver = readersFields.stream().noneMatch(own -> matches.test(name, own));
            if (field != null && isPassedOver && (isChange || absent.size() == readersFields.size())) {
                for (Schema row : JavaTypes.recordsIn(field.schema())) {
                    if (absent.stream().anyMatch(own -> has(row, own, matches))) {
                        throw new SerializationException(
                                writer.getFullName() + " is an envelope: the reader's fields are inside its field '"
                                        + name + "'. Read it as a record that has a field of that name"
                                        + (isChange ? ", or with Avro.debezium." : "."));
                    }
                }
            }
        }
    }

    private static boolean has(Schema record, String name, BiPredicate<String, String> matches) {
        return record.getFields().stream().anyMatch(field -> matches.test(field.name(), name));
    }
}
