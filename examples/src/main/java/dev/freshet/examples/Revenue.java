package dev.freshet.examples;

import dev.freshet.Config;
import dev.freshet.json.Json;
import dev.freshet.kafka.KafkaSink;
import dev.freshet.kafka.KafkaSource;
import dev.freshet.stream.Job;
import dev.freshet.stream.StreamContext;
import dev.freshet.stream.Table;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Revenue per customer tier, from two changelogs. It follows orders that change or are cancelled, and customers who change tier. */
public final class Revenue implements Job {
    record Customer(String tier) {}

    record Order(String customer, long cents) {}

    @Override
    public void define(StreamContext streams) {
        Config config = streams.config();
        Table<String, Customer> customers = streams.table(
                "customers",
                KafkaSource.topics(config.getString("job.customers"))
                        .pairs(StringDeserializer::new, Json.deserializer(Customer.class)));
        Table<String, Order> orders = streams.table(
                "orders",
                KafkaSource.topics(config.getString("job.orders"))
                        .pairs(StringDeserializer::new, Json.deserializer(Order.class)));

        orders.join("withCustomer", customers, Order::customer)
                .groupBy((id, row) -> row.right().tier())
                .aggregate(
                        "revenue",
                        () -> 0L,
                        (sum, row) -> sum + row.left().cents(),
                        (sum, row) -> sum - row.left().cents())
                .mapValues(String::valueOf)
                .changes()
                .write(
                        "out",
                        KafkaSink.topic(config.getString("job.output"))
                                .pairs(StringSerializer::new, StringSerializer::new));
    }
}
