package dev.freshet.avro.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.freshet.codec.Codec;
import dev.freshet.registry.Debezium;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.avro.Schema;

/** Readers of the row in a change event of Debezium's, and of the column in a key. */
final class DebeziumReaders {
    private DebeziumReaders() {}

    static <T> PayloadReader<T> row(WriterSchema writer, Class<T> type) {
        Schema event = writer.schema();
        if (event.getType() != Schema.Type.RECORD
                || event.getField("after") == null
                || event.getField("op") == null
                || event.getField("op").schema().getType() != Schema.Type.STRING) {
            throw Debezium.noChangeEvent();
        }
        Schema.Field after = event.getField("after");
        int opAt = event.getField("op").pos();
        Integer noRow = after.schema().isUnion() ? after.schema().getIndexNamed("null") : null;
        PayloadReader<T> rows = ofField(writer, after, type);
        Skippers skippers = new Skippers();
        List<Consumer<AvroInput>> skips = event.getFields().stream()
                .map(field -> skippers.of(field.schema()))
                .toList();
        Codec codec = new Codec(DebeziumReaders.class.getClassLoader(), Map.of());
        return in -> {
            boolean lacksColumn = Debezium.hasPlaceholder(in.rest());
            T row = null;
            String op = "";
            for (int at = 0; at < skips.size(); at++) {
                if (at == after.pos()) {
                    row = noRow != null && in.takeIndex(noRow) ? null : rows.read(in);
                } else if (at == opAt) {
                    op = in.readString();
                } else {
                    skips.get(at).accept(in);
                }
            }
            if (Debezium.deletes(op, row != null)) {
                return null;
            } else if (lacksColumn && Debezium.hasPlaceholder(new String(codec.toBytes(row), ISO_8859_1))) {
                // It matters only if the class has taken that column.
                throw Debezium.withheldColumn();
            }
            return row;
        };
    }

    /** A record of one field has the same bytes as that field alone. */
    static <T> PayloadReader<T> key(WriterSchema writer, Class<T> type) {
        if (writer.schema().getType() != Schema.Type.RECORD || JavaTypes.isRecordLike(type) || type == Object.class) {
            return PayloadReader.of(writer, type, null);
        }
        List<Schema.Field> columns = writer.schema().getFields();
        if (columns.size() != 1) {
            throw Debezium.noScalarKey(columns.stream().map(Schema.Field::name).toList(), type);
        }
        return ofField(writer, columns.get(0), type);
    }

    private static <T> PayloadReader<T> ofField(WriterSchema writer, Schema.Field field, Class<T> type) {
        writer.checkReadable(field);
        return PayloadReader.of(new WriterSchema(field.schema(), writer.fieldRules()), type, null);
    }
}
