import static com.fasterxml.jackson.annotation.JsonFormat.Feature.*;
import static org.junit.jupiter.api.Assertions.*;

import com.fasterxml.jackson.annotation.*;
import com.fasterxml.jackson.databind.*;
import dev.freshet.*;
import dev.freshet.avro.*;
import dev.freshet.connector.*;
import dev.freshet.files.*;
import dev.freshet.jdbc.*;
import dev.freshet.json.*;
import dev.freshet.kafka.*;
import dev.freshet.protobuf.*;
import dev.freshet.rdd.*;
import dev.freshet.state.*;
import dev.freshet.status.*;
import dev.freshet.stream.*;
import dev.freshet.testkit.*;
import java.net.http.*;
import java.net.*;
import java.math.BigDecimal;
import java.io.IOException;
import java.time.*;
import java.util.*;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.common.serialization.*;

/** What the manual's code takes as given. ManualTest adds each block of it as a method. */
abstract class Manual {
    record AdEvent() {}
    record Alarm(String sensor, Reading last) {}
    record Click(long time) {}
    record Impression(long time) {}
    record Order(String product, long cents) {}
    record Reading() {}
    record Sale(long time, long cents) {}
    record Sketch() {
        static Sketch fromBytes(byte[] bytes) { return null; }
        byte[] toBytes() { return null; }
    }
    record View(String user, String page, long time) {}
    record Payment(String id, String merchant, long cents) {
        static Payment from(GenericRecord record) { return null; }
    }
    abstract static class Purchase extends com.google.protobuf.AbstractMessage {}
    static final class Totals implements Job {
        public void define(StreamContext streams) {}
    }

    byte[] BY;
    Config config;
    JobTester job;
    List<String> lines;
    String path;
    Schema schema;
    Sink<View> sink;
    Source<View> source;
    StreamContext streams;
    DStream<KafkaRecord<String, String>> orders;
    DStream<Payment> payments;
    DStream<View> views;
    PairDStream<String, Click> clicks;
    PairDStream<String, Impression> impressions;
    PairDStream<String, Reading> readings;
    PairDStream<String, Sale> sales;

    abstract String enrich(String value);

    // BLOCKS
}
