package dev.freshet.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.fixtures.ScriptedRegistry;
import dev.freshet.function.Fn0;
import java.nio.ByteBuffer;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

final class DebeziumAvroTest {
    record Note(long id, String text) {}

    record Event(@Nullable Note before, @Nullable Note after, String op, long tsMs) {}

    record Id(long id) {}

    /** Writes the value with the schema of its class, and reads it back. */
    private static <T> T read(Fn0<Deserializer<T>> reader, Record value) throws Exception {
        try (ScriptedRegistry registry = new ScriptedRegistry()) {
            registry.answer("POST /subjects/t-value/versions", 200, "{'id':1}");
            registry.schema(
                    "GET /schemas/ids/1?subject=t-value",
                    Avro.schema(value.getClass()).toString());
            Serializer<Record> serializer = Avro.<Record>serializer().call();
            serializer.configure(registry.settings(), false);
            Deserializer<T> deserializer = reader.call();
            deserializer.configure(registry.settings(), false);
            return deserializer.deserialize("t", serializer.serialize("t", value));
        }
    }

    @Test
    void anEventGivesItsRowOrNull() throws Exception {
        Note note = new Note(1, "new");
        assertThat(read(Avro.debezium(Note.class), new Event(new Note(1, "old"), note, "u", 5)))
                .isEqualTo(note);
        assertThat(read(Avro.debezium(Note.class), new Event(note, null, "d", 5)))
                .isNull();
    }

    @Test
    void whatIsNoRowIsBad() throws Exception {
        assertThatThrownBy(() -> read(Avro.debezium(Note.class), new Event(null, null, "t", 5)))
                .isInstanceOf(SerializationException.class)
                .hasMessageContaining("truncate");
        assertThatThrownBy(() -> read(Avro.debezium(Note.class), new Note(1, "plain")))
                .hasMessageContaining("read it with deserializer");
        Event withheld = new Event(null, new Note(1, "__debezium_unavailable_value"), "u", 5);
        assertThatThrownBy(() -> read(Avro.debezium(Note.class), withheld))
                .hasMessageContaining("REPLICA IDENTITY FULL");
        assertThat(read(Avro.debezium(Id.class), withheld)).isEqualTo(new Id(1));

        record Scan(ByteBuffer image) {}
        record ScanEvent(@Nullable Scan after, String op) {}
        ScanEvent binary = new ScanEvent(new Scan(UTF_8.encode("__debezium_unavailable_value")), "u");
        assertThatThrownBy(() -> read(Avro.debezium(Scan.class), binary)).hasMessageContaining("REPLICA IDENTITY FULL");
    }

    @Test
    void aKeyIsAScalarOrARecord() throws Exception {
        assertThat(read(Avro.debeziumKey(Long.class), new Id(7))).isEqualTo(7);
        assertThat(read(Avro.debeziumKey(Note.class), new Note(7, "x"))).isEqualTo(new Note(7, "x"));
        assertThatThrownBy(() -> read(Avro.debeziumKey(Long.class), new Note(7, "x")))
                .hasMessageContaining("[id, text]");
    }
}
