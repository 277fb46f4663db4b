package dev.freshet.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.avro.Avro;
import dev.freshet.connector.Source;
import dev.freshet.fixtures.Programs;
import dev.freshet.fixtures.TestKafka;
import dev.freshet.fixtures.TestPostgres;
import dev.freshet.fixtures.TestRegistry;
import dev.freshet.jdbc.JdbcSink;
import dev.freshet.json.Json;
import dev.freshet.kafka.KafkaSource;
import dev.freshet.rdd.Joined;
import dev.freshet.rdd.Pair;
import dev.freshet.stream.GroupedTable;
import dev.freshet.stream.Job;
import dev.freshet.stream.StreamContext;
import dev.freshet.stream.Table;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From PostgreSQL through Debezium in Kafka Connect, and a job that is killed again and again, back to PostgreSQL. */
@Tag("long")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
final class DebeziumIT {
    /** For each tier and day, the number of orders, their sum, and the latest time at which one was placed. */
    public static final class Takings implements Job {
        record Customer(String tier) {}

        record Order(Integer customerId, BigDecimal amount, LocalDate due, Instant placedAt) {}

        record Group(String tier, LocalDate due) {}

        record Sum(long orders, BigDecimal amount) {}

        @Override
        public void define(StreamContext streams) {
            String topics = streams.config().getString("job.topics") + ".public.";
            boolean avro = streams.config().getBoolean("job.avro", false);
            Table<Integer, Customer> customers =
                    streams.table("customers", changes(topics + "customers", Integer.class, Customer.class, avro));
            Table<Long, Order> orders =
                    streams.table("orders", changes(topics + "orders", Long.class, Order.class, avro));
            GroupedTable<Group, Long, Joined<Order, Customer>> groups = orders.join(
                            "withCustomer", customers, Order::customerId)
                    .groupBy((id, row) ->
                            new Group(row.right().tier(), row.left().due()));
            groups.aggregate(
                            "sums",
                            () -> new Sum(0, BigDecimal.ZERO),
                            (sum, row) -> new Sum(
                                    sum.orders() + 1,
                                    sum.amount().add(row.left().amount())),
                            (sum, row) -> new Sum(
                                    sum.orders() - 1,
                                    sum.amount().subtract(row.left().amount())))
                    .join(
                            "both",
                            groups.top("latest", 1, row -> row.left().placedAt())
                                    .mapValues(top -> top.get(0).value().left().placedAt()))
                    .changes()
                    .write(
                            "takings",
                            JdbcSink.sql(
                                            "insert into takings values (?, ?, ?, ?, ?) on conflict (tier, due) do update"
                                                    + " set orders = excluded.orders, amount = excluded.amount, latest = excluded.latest")
                                    .rowsOrDelete(
                                            (statement, row) -> {
                                                setGroup(statement, row.key());
                                                statement.setLong(
                                                        3, row.value().left().orders());
                                                statement.setBigDecimal(
                                                        4, row.value().left().amount());
                                                statement.setObject(
                                                        5,
                                                        LocalDateTime.ofInstant(
                                                                row.value().right(), ZoneOffset.UTC));
                                            },
                                            "delete from takings where tier = ? and due = ?",
                                            Takings::setGroup));
        }

        private static void setGroup(PreparedStatement statement, Group group) throws SQLException {
            statement.setString(1, group.tier());
            statement.setObject(2, group.due());
        }

        private static <K, V> Source<Pair<K, V>> changes(String topic, Class<K> key, Class<V> row, boolean avro) {
            return avro
                    ? KafkaSource.topics(topic).pairs(Avro.debeziumKey(key), Avro.debezium(row))
                    : KafkaSource.topics(topic).pairs(Json.debeziumKey(key), Json.debezium(row));
        }
    }

    private static final String QUERY = "select tier, due, count(*), sum(amount), max(placed_at) from orders"
            + " join customers on customers.id = customer_id group by 1, 2 order by 1, 2";

    private final Random random = new Random(0);
    private final TestKafka kafka = TestKafka.shared();
    private final String topics = TestKafka.unique("shop");

    @TempDir
    Path directory;

    private TestPostgres database;

    @ParameterizedTest
    @CsvSource({"false, 10", "true, 2"})
    void aJoinedAndAggregatedTableEqualsTheDatabasesOwnQuery(boolean avro, int kills) throws Exception {
        database = TestPostgres.newDatabase();
        database.execute(
                "create table customers (id int primary key, tier text not null);"
                        + "create table orders (id bigint primary key, customer_id int, amount numeric(12, 2), due date, placed_at timestamp);"
                        + "create table takings (tier text, due date, orders bigint, amount numeric(14, 2), latest timestamp, primary key (tier, due))");
        change(500); // These come with Debezium's snapshot.
        List.of("customers", "orders").forEach(table -> kafka.createTopic(topics + ".public." + table, 3, Map.of()));
        Map<String, String> settings = new TreeMap<>(database.settings());
        if (avro) {
            settings.put("kafka.schema.registry.url", TestRegistry.shared().url());
        }
        try (Program connect = Program.start(connect(avro))) {
            connect.awaitOutput("(Processing messages)");
            for (int kill = 0; kill < kills; kill++) {
                try (Program job = Program.start(job(settings, avro))) {
                    job.awaitOutput("(is running)");
                    List<String> before = takings();
                    await().atMost(Program.PATIENCE)
                            .pollInterval(Duration.ofMillis(20))
                            .untilAsserted(() -> {
                                change(20);
                                assertThat(takings()).as(job.output()).isNotEqualTo(before);
                            });
                    change(random.nextInt(400));
                }
            }
            try (Program job = Program.start(job(settings, avro))) {
                List<String> expected = database.query(QUERY);
                assertThat(expected).hasSizeGreaterThan(20);
                await().atMost(Program.PATIENCE)
                        .untilAsserted(
                                () -> assertThat(takings()).as(job.output()).isEqualTo(expected));
            }
        }
    }

    private List<String> takings() throws SQLException {
        return database.query("select * from takings order by 1, 2");
    }

    /** Inserts, updates and deletes in both tables, and now and then gives an order another key. */
    private void change(int count) throws SQLException {
        StringBuilder sql = new StringBuilder();
        for (int i = 0; i < count; i++) {
            int customer = random.nextInt(40);
            int order = random.nextInt(400);
            sql.append(
                            switch (random.nextInt(20)) {
                                case 0 -> "delete from customers where id = " + customer;
                                case 1, 2, 3 ->
                                    "insert into customers values (" + customer + ", 'tier " + random.nextInt(6)
                                            + "') on conflict (id) do update set tier = excluded.tier";
                                case 4, 5, 6 -> "delete from orders where id = " + order;
                                case 7 ->
                                    "update orders set id = -id where id = " + order
                                            + " and not exists (select from orders where id = -" + order + ")";
                                default ->
                                    "insert into orders values (" + order + ", "
                                            + (random.nextInt(20) == 0 ? null : customer) + ", "
                                            + BigDecimal.valueOf(random.nextInt(-500, 100_000), 2)
                                            + ", date '2026-01-01' + " + random.nextInt(30)
                                            + ", timestamp '2025-01-01' + interval '" + random.nextLong(1L << 44)
                                            + " microseconds')"
                                            + " on conflict (id) do update set customer_id = excluded.customer_id, amount = excluded.amount, placed_at = excluded.placed_at";
                            })
                    .append("; commit;");
        }
        database.execute(sql.toString());
    }

    private ProcessBuilder job(Map<String, String> connections, boolean avro) {
        List<String> settings = Program.set(Stream.concat(
                connections.entrySet().stream().map(Object::toString),
                Stream.of(
                        "kafka.bootstrap.servers=" + kafka.bootstrapServers(),
                        "checkpoint.dir=" + directory.resolve("checkpoint"),
                        "checkpoint.interval=500ms",
                        "batch.interval=10ms",
                        "parallelism=" + random.nextInt(1, 4),
                        "http.port=0",
                        "job.name=" + topics,
                        "job.topics=" + topics,
                        "job.avro=" + avro)));
        return Program.freshetWith(directory, "run", Takings.class.getName(), settings);
    }

    private ProcessBuilder connect(boolean avro) throws Exception {
        List<String> worker = new ArrayList<>(List.of(
                "bootstrap.servers=" + kafka.bootstrapServers(),
                "listeners=http://127.0.0.1:" + Programs.freePort(),
                "offset.storage.file.filename=" + directory.resolve("offsets"),
                "plugin.discovery=service_load"));
        for (String converter : List.of("key.converter", "value.converter")) {
            worker.add(converter
                    + (avro
                            ? "=io.apicurio.registry.utils.converter.AvroConverter"
                            : "=org.apache.kafka.connect.json.JsonConverter"));
            if (avro) {
                Stream.of(
                                "url=http://127.0.0.1:" + TestRegistry.shared().port() + "/apis/registry/v2",
                                "auto-register=true",
                                "headers.enabled=false",
                                "as-confluent=true",
                                "use-id=contentId")
                        .forEach(setting -> worker.add(converter + ".apicurio.registry." + setting));
            }
        }
        List<String> connector = List.of(
                "name=shop",
                "connector.class=io.debezium.connector.postgresql.PostgresConnector",
                "plugin.name=pgoutput",
                "slot.name=avro_" + avro,
                "topic.prefix=" + topics,
                "table.include.list=public.customers,public.orders",
                "publication.autocreate.mode=filtered",
                "schema.name.adjustment.mode=avro",
                "poll.interval.ms=20",
                "database.hostname=127.0.0.1",
                "database.port=" + database.port(),
                "database.dbname=" + database.query("select current_database()").get(0),
                "database.user=" + database.settings().get("jdbc.user"),
                "database.password=" + database.settings().get("jdbc.password"));
        return Program.command(
                Programs.find("debezium-connect"),
                Files.write(directory.resolve("worker.properties"), worker),
                Files.write(directory.resolve("shop.properties"), connector));
    }
}
