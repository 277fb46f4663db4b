package yardstick;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/** Freshet's example of that name, with cached stores in memory. */
final class Revenue {
    record Customer(String tier) {}

    record Order(String customer, long cents) {}

    record Sale(String tier, long cents) {}

    private static final ObjectMapper MAPPER = new ObjectMapper();

    private Revenue() {}

    static KStream<String, String> of(StreamsBuilder builder, Job job) {
        KTable<String, Customer> customers = table(builder, job, "customers", Customer.class);
        return table(builder, job, "orders", Order.class)
                .join(
                        customers,
                        Order::customer,
                        (order, customer) -> new Sale(customer.tier(), order.cents()),
                        store("sales", json(Sale.class)))
                .groupBy(
                        (id, sale) -> KeyValue.pair(sale.tier(), sale.cents()),
                        Grouped.with(Serdes.String(), Serdes.Long()))
                .reduce(Long::sum, (sum, cents) -> sum - cents, store("revenue", Serdes.Long()))
                .toStream()
                .mapValues(cents -> String.valueOf(cents));
    }

    private static <T> KTable<String, T> table(StreamsBuilder builder, Job job, String name, Class<T> type) {
        return builder.table(
                job.input() + "-" + name, Consumed.with(Serdes.String(), json(type)), store(name, json(type)));
    }

    private static <T> Materialized<String, T, KeyValueStore<Bytes, byte[]>> store(String name, Serde<T> values) {
        return Materialized.<String, T>as(Stores.inMemoryKeyValueStore(name))
                .withKeySerde(Serdes.String())
                .withValueSerde(values);
    }

    private static <T> Serde<T> json(Class<T> type) {
        return Serdes.serdeFrom(
                (topic, value) -> {
                    try {
                        return value == null ? null : MAPPER.writeValueAsBytes(value);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                (topic, bytes) -> {
                    try {
                        return bytes == null ? null : MAPPER.readValue(bytes, type);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
    }
}
