package yardstick;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Nexmark in Flink SQL, exactly once, with mini-batches. Each table declares only the columns that its query names. The input is
 * bounded, so checkpoints can be rare, and the last output still need not wait for one.
 */
public final class Peer {
    private static final Map<String, String> COLUMNS = Map.of(
            "person", "id BIGINT, name STRING, city STRING, state STRING, ts BIGINT",
            "auction",
                    "id BIGINT, item STRING, description STRING, initial BIGINT, reserve BIGINT, ts BIGINT, expires BIGINT, seller BIGINT, category BIGINT, extra STRING",
            "bid", "auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING, ts BIGINT, extra STRING");

    /** The side input as a map in each task, which is as fast as a look-up can be. */
    public static final class Side extends ScalarFunction {
        private final Job job;
        private final HashMap<Long, String> labels = new HashMap<>();

        public Side(Job job) {
            this.job = job;
        }

        @Override
        public void open(FunctionContext context) {
            String topic = job.input() + "-side";
            try (KafkaConsumer<Long, String> consumer = new KafkaConsumer<>(
                    Map.of("bootstrap.servers", job.servers(), "auto.offset.reset", "earliest"),
                    new LongDeserializer(),
                    new StringDeserializer())) {
                consumer.assign(consumer.partitionsFor(topic).stream()
                        .map(info -> new TopicPartition(topic, info.partition()))
                        .toList());
                long rows = consumer.endOffsets(consumer.assignment()).values().stream()
                        .reduce(0L, Long::sum);
                while (labels.size() < rows) {
                    consumer.poll(Duration.ofMillis(100))
                            .forEach(row -> labels.put(row.key(), row.value().split("\"", -1)[5]));
                }
            }
        }

        public String eval(Long key) {
            return labels.get(key);
        }
    }

    public static void main(String[] args) throws Exception {
        Job job = Job.parse(args);
        Queries.Query query = Queries.in("queries.sql").get(job.get("job.query", ""));
        boolean bounded =
                !query.sql().contains("arrived"); // The end of the input would not close a window of the clock.
        Map<String, String> config = new HashMap<>(Map.of(
                "parallelism.default", "2",
                "execution.checkpointing.interval", bounded ? "30 s" : "1 s",
                "execution.checkpointing.dir", "file://" + job.checkpointDir() + "/checkpoints",
                "io.tmp.dirs", job.checkpointDir(),
                "state.backend.type", "hashmap",
                "pipeline.object-reuse", "true",
                "restart-strategy.type", "none",
                "table.local-time-zone", "UTC",
                "table.exec.sink.upsert-materialize", "NONE"));
        config.putAll(Map.of(
                "table.exec.mini-batch.enabled",
                "true",
                "table.exec.mini-batch.allow-latency",
                "2 s",
                "table.exec.mini-batch.size",
                "50000",
                "taskmanager.memory.managed.size",
                "512m"));
        Stream.of(
                        "rest.address",
                        "rest.bind-address",
                        "jobmanager.rpc.address",
                        "jobmanager.bind-host",
                        "taskmanager.host",
                        "taskmanager.bind-host")
                .forEach(key -> config.put(key, "127.0.0.1"));
        TableEnvironment tables = TableEnvironment.create(Configuration.fromMap(job.with("flink.", config)));
        tables.createTemporarySystemFunction("side", new Side(job));
        COLUMNS.forEach((name, columns) -> tables.executeSql(source(name, columns, query.sql(), bounded, job)));
        Table result = tables.sqlQuery(query.sql());
        result.executeInsert(sink(result, query.key(), job)).await();
        System.exit(0);
    }

    private static String source(String name, String all, String sql, boolean bounded, Job job) {
        List<String> columns = new ArrayList<>();
        for (String column : all.split(", ", -1)) {
            String[] nameAndType = column.split(" ", 2);
            if (nameAndType[0].equals("ts")
                    || Pattern.compile("\\b" + nameAndType[0] + "\\b")
                            .matcher(sql)
                            .find()) {
                columns.add("`" + nameAndType[0] + "` " + nameAndType[1]);
            }
        }
        if (sql.contains("happened")) {
            columns.add(
                    "happened AS TO_TIMESTAMP_LTZ(ts, 3), WATERMARK FOR happened AS happened - INTERVAL '4' SECOND");
        } else if (!bounded) {
            columns.add("arrived AS PROCTIME()");
        }
        Map<String, String> options = new HashMap<>(Map.of(
                "connector",
                "kafka",
                "topic",
                job.input() + "-" + name,
                "format",
                "json",
                "scan.startup.mode",
                "earliest-offset",
                "scan.bounded.mode",
                bounded ? "latest-offset" : "unbounded",
                "properties.bootstrap.servers",
                job.servers(),
                "properties.group.id",
                job.output()));
        job.consumer().forEach((key, value) -> options.put("properties." + key, value));
        return "CREATE TABLE " + name + " (" + String.join(", ", columns) + ") WITH ("
                + options.entrySet().stream()
                        .map(option -> "'" + option.getKey() + "' = '" + option.getValue() + "'")
                        .collect(Collectors.joining(", "))
                + ")";
    }

    private static TableDescriptor sink(Table result, List<String> key, Job job) {
        Schema.Builder schema = Schema.newBuilder();
        result.getResolvedSchema()
                .getColumns()
                .forEach(column -> schema.column(
                        column.getName(),
                        key.contains(column.getName()) ? column.getDataType().notNull() : column.getDataType()));
        TableDescriptor.Builder sink = TableDescriptor.forConnector(key.isEmpty() ? "kafka" : "upsert-kafka")
                .option("topic", job.output())
                .option("value.format", "json")
                .option("sink.delivery-guarantee", "exactly-once")
                .option("sink.transactional-id-prefix", job.output())
                .option("sink.transaction-naming-strategy", "POOLING")
                .option("properties.bootstrap.servers", job.servers())
                .option("properties.transaction.timeout.ms", "600000");
        job.producer().forEach((name, value) -> sink.option("properties." + name, value));
        if (!key.isEmpty()) {
            schema.primaryKey(key);
            sink.option("key.format", "json")
                    .option("sink.buffer-flush.max-rows", "50000")
                    .option("sink.buffer-flush.interval", "2 s");
        }
        return sink.schema(schema.build()).build();
    }
}
