package dev.freshet.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.freshet.function.Fn0;
import java.math.BigDecimal;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.junit.jupiter.api.Test;

final class DebeziumJsonTest {
    record Order(long id, BigDecimal netAmount) {}

    record Note(long id, String text) {}

    record Line(long order, int line) {}

    private static final String DECIMAL =
            "{'type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'},'field':'net_amount'}";

    private static <T> T read(Fn0<Deserializer<T>> deserializer, String text) throws Exception {
        return deserializer.call().deserialize("t", text.replace('\'', '"').getBytes(UTF_8));
    }

    private static void assertBad(Fn0<? extends Deserializer<?>> deserializer, String text, String cause) {
        assertThatThrownBy(() -> deserializer
                        .call()
                        .deserialize("t", text.replace('\'', '"').getBytes(UTF_8)))
                .isInstanceOf(SerializationException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void anEventGivesItsRowOrNull() throws Exception {
        Order order = new Order(1, new BigDecimal("12.34"));
        assertThat(read(Json.debezium(Order.class), "{'before':null,'after':{'id':1,'net_amount':'12.34'},'op':'r'}"))
                .isEqualTo(order);
        assertThat(read(
                        Json.debezium(Order.class),
                        "{'schema':{'type':'struct','fields':[{'type':'struct','field':'after','fields':[" + DECIMAL
                                + "]}]},'payload':{'op':'u','after':{'id':1,'net_amount':'BNI='}}}"))
                .isEqualTo(order);
        assertThat(read(Json.debezium(Order.class), "{'before':{'id':null},'after':null,'op':'d'}"))
                .isNull();
        assertThat(read(Json.debezium(Order.class), "{'schema':null,'payload':null}"))
                .isNull();
    }

    @Test
    void aMapperOfTheJobsOwnReadsOnlyTheRow() throws Exception {
        MappedJson strict =
                Json.with(() -> new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE));
        assertThat(read(
                        strict.debezium(Order.class),
                        "{'schema':null,'payload':{'after':{'id':1,'net_amount':2.50},'op':'c','ts_ms':3}}"))
                .isEqualTo(new Order(1, new BigDecimal("2.50")));
        assertThat(read(strict.debeziumKey(Long.class), "{'id':7}")).isEqualTo(7);
    }

    @Test
    void whatIsNoRowIsBad() throws Exception {
        assertBad(Json.debezium(Order.class), "{'op':'t','source':{},'before':null,'after':null}", "truncate");
        assertBad(Json.debezium(Order.class), "{'op':'u','after':null}", "no row");
        assertBad(Json.debezium(Order.class), "{'id':1,'op':'c'}", "read it with deserializer");
        assertBad(
                Json.debezium(Order.class), "{'op':'c','after':{'id':1,'net_amount':'BNI='}}", "decimal.handling.mode");
        String withheld = "{'op':'u','after':{'id':1,'text':'__debezium_unavailable_value'}}";
        assertBad(Json.debezium(Note.class), withheld, "REPLICA IDENTITY FULL");
        assertThat(read(Json.debezium(Order.class), withheld)).isEqualTo(new Order(1, null));
    }

    @Test
    void aKeyIsAScalarOrARecord() throws Exception {
        assertThat(read(Json.debeziumKey(Long.class), "{'a/b':7}")).isEqualTo(7);
        assertThat(read(Json.debeziumKey(String.class), "{'schema':null,'payload':{'id':'x'}}"))
                .isEqualTo("x");
        assertThat(read(
                        Json.debeziumKey(BigDecimal.class),
                        "{'schema':{'type':'struct','fields':[" + DECIMAL + "]},'payload':{'net_amount':'BNI='}}"))
                .isEqualTo("12.34");
        assertThat(read(Json.debeziumKey(Line.class), "{'order':7,'line':2}")).isEqualTo(new Line(7, 2));
        assertBad(Json.debeziumKey(Long.class), "{'order':7,'line':2}", "[order, line]");
        assertBad(Json.debeziumKey(Long.class), "{'id':null}", "null");
    }
}
