package yardstick;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Compares a topic's committed rows with DuckDB's answer to the same question. A record with a key replaces the last one of that key. */
final class Oracle implements AutoCloseable {
    /** The windows of the events with negative ids close only where the input is bounded, so their rows do not count. */
    private static final Map<String, String> CLOSED =
            Map.of("q5", "auction", "q7", "auction", "q8", "id", "q11", "bidder");

    private final Connection database = DriverManager.getConnection("jdbc:duckdb:");
    private final String servers;
    private final Path rows;
    private String query;
    private String columns;
    private List<String> expected;

    /** The offset of each partition's last record, as the last comparison found it. */
    final Map<TopicPartition, Long> lastOffsets = new HashMap<>();

    Oracle(String servers, Path directory, List<String> tables) throws SQLException, IOException {
        this.servers = servers;
        this.rows = directory.resolve("rows");
        for (String table : tables) {
            run("create table " + table + " as from read_ndjson('" + directory.resolve(table) + "')");
            Files.delete(directory.resolve(table));
        }
    }

    void ask(String name, String sql) throws SQLException {
        query = name;
        run("create or replace table expected as " + sql);
        columns =
                run("select string_agg('\"' || column_name || '\": ''' || column_type || '''', ', ') from (describe expected)")
                        .get(0);
        expected = digest("expected");
    }

    /** Empty if the rows are the expected ones. */
    Optional<String> difference(String topic) throws SQLException, IOException {
        dump(topic);
        String found = "(from read_ndjson('" + rows + "', columns = {" + columns + "})"
                + (CLOSED.containsKey(query) ? " where " + CLOSED.get(query) + " > 0)" : ")");
        if (query.equals("q12")) { // Where its windows begin depends on the clock.
            found = "(select bidder, sum(bids)::bigint bids from " + found + " group by bidder)";
        }
        List<String> actual = digest(found);
        return actual.equals(expected)
                ? Optional.empty()
                : Optional.of("expected " + expected + " and found " + actual + " rows and hash. Missing: "
                        + run("select t::varchar from (from expected except all from " + found + ") t limit 2")
                        + ". Surplus: "
                        + run("select t::varchar from (from " + found + " except all from expected) t limit 2"));
    }

    private List<String> digest(String relation) throws SQLException {
        return run("select count(*) || ' ' || coalesce(sum(hash(t)), 0) from " + relation + " t");
    }

    private void dump(String topic) throws IOException {
        Map<ByteBuffer, byte[]> latest = new HashMap<>();
        lastOffsets.clear();
        try (KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                        Map.of(
                                "bootstrap.servers",
                                servers,
                                "isolation.level",
                                "read_committed",
                                "auto.offset.reset",
                                "earliest",
                                "max.poll.records",
                                50_000,
                                "receive.buffer.bytes",
                                -1,
                                "fetch.max.wait.ms",
                                20),
                        new ByteArrayDeserializer(),
                        new ByteArrayDeserializer());
                OutputStream file = new BufferedOutputStream(Files.newOutputStream(rows), 1 << 20)) {
            consumer.assign(partitionsOf(topic));
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(20))) {
                    lastOffsets.put(new TopicPartition(topic, record.partition()), record.offset());
                    if (record.key() == null) {
                        write(record.value(), file);
                    } else {
                        latest.compute(ByteBuffer.wrap(record.key()), (key, former) -> rowOf(record));
                    }
                }
            }
            for (byte[] row : latest.values()) {
                write(row, file);
            }
        }
    }

    private byte[] rowOf(ConsumerRecord<byte[], byte[]> record) {
        return record.value() == null || !query.equals("revenue")
                ? record.value()
                : ("{\"tier\":\"" + new String(record.key(), UTF_8) + "\",\"cents\":"
                                + new String(record.value(), UTF_8) + "}")
                        .getBytes(UTF_8);
    }

    private static void write(byte[] row, OutputStream file) throws IOException {
        file.write(row);
        file.write('\n');
    }

    static List<TopicPartition> partitionsOf(String topic) {
        return IntStream.range(0, Events.PARTITIONS)
                .mapToObj(partition -> new TopicPartition(topic, partition))
                .toList();
    }

    /** The first column of each row. */
    private List<String> run(String sql) throws SQLException {
        List<String> values = new ArrayList<>();
        try (Statement statement = database.createStatement()) {
            if (statement.execute(sql)) {
                for (ResultSet result = statement.getResultSet(); result.next(); ) {
                    values.add(result.getString(1));
                }
            }
        }
        return values;
    }

    @Override
    public void close() throws SQLException {
        database.close();
    }
}
