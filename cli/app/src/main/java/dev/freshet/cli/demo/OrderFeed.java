package dev.freshet.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Two changelogs: customers who now and then change tier, and orders that are placed, changed and cancelled. */
final class OrderFeed implements Feed {
    private static final String CUSTOMERS = "customers";
    private static final String ORDERS = "orders";
    private static final List<String> TIERS = List.of("bronze", "bronze", "bronze", "silver", "silver", "gold");
    private static final int CUSTOMER_COUNT = 1000;
    private static final int ORDER_COUNT = 200_000;

    private final SplittableRandom random = new SplittableRandom(1);

    @Override
    public long recordsPerSecond() {
        return 5000;
    }

    @Override
    public List<String> topics() {
        return List.of(CUSTOMERS, ORDERS);
    }

    @Override
    public Map<String, String> settings(Path directory) {
        return Map.of("job.customers", CUSTOMERS, "job.orders", ORDERS);
    }

    @Override
    public ProducerRecord<byte[], byte[]> next(long index) {
        String customer = "customer-" + (index < CUSTOMER_COUNT ? index : random.nextInt(CUSTOMER_COUNT));
        if (index < CUSTOMER_COUNT || random.nextInt(200) == 0) {
            return change(CUSTOMERS, customer, "{\"tier\":\"" + TIERS.get(random.nextInt(TIERS.size())) + "\"}");
        }
        String order = "{\"customer\":\"" + customer + "\",\"cents\":" + random.nextInt(100, 10_000) + "}";
        return change(ORDERS, "order-" + random.nextInt(ORDER_COUNT), random.nextInt(10) == 0 ? null : order);
    }

    private static ProducerRecord<byte[], byte[]> change(String topic, String key, @Nullable String row) {
        return new ProducerRecord<>(topic, key.getBytes(UTF_8), row == null ? null : row.getBytes(UTF_8));
    }
}
