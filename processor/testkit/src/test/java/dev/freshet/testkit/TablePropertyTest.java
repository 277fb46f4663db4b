package dev.freshet.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.rdd.Joined;
import dev.freshet.rdd.Pair;
import dev.freshet.stream.DStream;
import dev.freshet.stream.Job;
import dev.freshet.stream.Table;
import dev.freshet.stream.Versions;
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
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tables under random changes, batches, crashes, rescaling and upgrades, compared after every batch with DuckDB's answer. */
final class TablePropertyTest {
    private static final int KEYS = 12;
    private static final int BATCHES = 14;
    private static final long MOD = 100_003;

    /** Every step of a chain has such rows, so that any can follow any other. */
    record Row(Integer ref, long amount) {
        Row with(Row other) {
            return new Row(other.ref, (amount + 7 * other.amount) % MOD);
        }

        Row with(Optional<Row> other) {
            return other.map(this::with).orElse(new Row(ref, amount + 1));
        }

        @Override
        public String toString() {
            return ref + " " + amount;
        }
    }

    /** Each has its SQL, in which {@code $t} is the table before it, and {@code b} another one. */
    enum Step {
        FILTER("select * from $t where (k + amount) % 3 <> 0"),
        MAP("select k, ref, amount // 4 amount from $t"),
        JOIN(joined("$t l join b r on l.k = r.k")),
        LEFT_JOIN(joined("$t l left join b r on l.k = r.k")),
        FOREIGN_JOIN(joined("$t l join b r on l.ref = r.k")),
        LEFT_FOREIGN_JOIN(joined("$t l left join b r on l.ref = r.k")),
        REFERRED_TO(joined("b l join $t r on l.ref = r.k")),
        SELF_JOIN(joined("$t l left join $t r on l.ref = r.k")),
        AGGREGATE(
                "select ref k, count(*) \"ref\", sum(amount) amount from $t where $t.ref is not null group by $t.ref"),
        TOP(ranked("desc")),
        BOTTOM(ranked("asc"));

        final String sql;

        Step(String sql) {
            this.sql = sql;
        }

        private static String joined(String from) {
            return "select l.k, if(r.k is null, l.ref, r.ref) \"ref\", if(r.k is null, l.amount + 1, (l.amount + 7 * r.amount) % "
                    + MOD + ") amount from " + from;
        }

        private static String ranked(String order) {
            return "select g k, arg_min(id, place) \"ref\", sum((id + 13 * amount) * place) amount from (select ref % 4 g, k id, amount,"
                    + " row_number() over (partition by ref % 4 order by amount % 3 " + order
                    + ", k) place from $t where ref is not null)"
                    + " where place <= 2 group by g";
        }

        Table<Integer, Row> apply(String name, Table<Integer, Row> t, Table<Integer, Row> b) {
            return switch (this) {
                case FILTER -> t.filter((key, row) -> (key + row.amount()) % 3 != 0);
                case MAP -> t.mapValues(row -> new Row(row.ref(), row.amount() / 4));
                case JOIN -> t.join(name, b).mapValues(two -> two.left().with(two.right()));
                case LEFT_JOIN ->
                    t.leftOuterJoin(name, b).mapValues(two -> two.left().with(two.right()));
                case FOREIGN_JOIN ->
                    t.join(name, b, Row::ref).mapValues(two -> two.left().with(two.right()));
                case LEFT_FOREIGN_JOIN ->
                    t.leftOuterJoin(name, b, Row::ref)
                            .mapValues(two -> two.left().with(two.right()));
                case REFERRED_TO ->
                    b.join(name, t, Row::ref).mapValues(two -> two.left().with(two.right()));
                case SELF_JOIN ->
                    t.leftOuterJoin(name, t, Row::ref)
                            .mapValues(two -> two.left().with(two.right()));
                case AGGREGATE ->
                    t.groupBy((key, row) -> row.ref())
                            .aggregate(
                                    name,
                                    () -> new Row(0, 0),
                                    (sum, row) -> new Row(sum.ref() + 1, sum.amount() + row.amount()),
                                    (sum, row) -> new Row(sum.ref() - 1, sum.amount() - row.amount()));
                case TOP ->
                    t.groupBy(Step::quarter)
                            .top(name, 2, row -> row.amount() % 3)
                            .mapValues(Step::digest);
                case BOTTOM ->
                    t.groupBy(Step::quarter)
                            .bottom(name, 2, row -> row.amount() % 3)
                            .mapValues(Step::digest);
            };
        }

        private static Integer quarter(int key, Row row) {
            return row.ref() == null ? null : row.ref() % 4;
        }

        private static Row digest(List<Pair<Integer, Row>> rows) {
            long sum = 0;
            for (int i = 0; i < rows.size(); i++) {
                sum += (rows.get(i).key() + 13 * rows.get(i).value().amount()) * (i + 1);
            }
            return new Row(rows.get(0).key(), sum);
        }
    }

    private Connection oracle;

    @BeforeEach
    void connect() throws SQLException {
        oracle = DriverManager.getConnection("jdbc:duckdb:");
        execute("set threads = 1");
    }

    @AfterEach
    void disconnect() throws SQLException {
        oracle.close();
    }

    /** With as many seeds as there are chains of three, 1,331, each is tried. */
    static IntStream chains() {
        return IntStream.range(0, Integer.getInteger("table.chains", Step.values().length));
    }

    @ParameterizedTest
    @MethodSource("chains")
    void everyTableOfAChainEqualsItsQueryAfterEveryBatch(int seed) throws SQLException {
        Step[] all = Step.values();
        int n = all.length;
        List<Step> chain = List.of(
                all[seed % n], all[(seed / n + 3 * seed + 2) % n], all[(seed / n / n + seed / n + 5 * seed + 8) % n]);
        Random random = new Random(seed);
        execute("create table log (source varchar, serial int, k int, ref int, amount bigint)");
        execute("create view a as select k, ref, amount from (from log where source = 'a'"
                + " qualify serial = max(serial) over (partition by k)) where amount is not null");
        execute(
                "create view b as select k, arg_max_null(ref, serial) \"ref\", sum(amount) amount from (from log where source = 'b'"
                        + " qualify serial > coalesce(max(if(amount is null, serial, null)) over (partition by k), -1)) group by k");
        List<Map<Integer, String>> mirrors =
                Stream.<Map<Integer, String>>generate(TreeMap::new).limit(4).toList();
        // The last step comes with an upgrade, and is built from the rows that are there. A new sink of a view would
        // miss those.
        int upgradeAt = chain.get(2).compareTo(Step.JOIN) >= 0 && random.nextBoolean() ? BATCHES / 2 : -1;
        int serial = 0;
        try (JobTester job = Jobs.start(
                job(chain.subList(0, upgradeAt < 0 ? 3 : 2)),
                "checkpoint.journal=" + (seed % 5 == 4 ? "input" : "results"))) {
            for (int batch = 0; batch < BATCHES; batch++) {
                if (batch == upgradeAt) {
                    job.restart(job(chain));
                }
                for (int change = random.nextInt(batch == 0 ? 40 : 14); change > 0; change--) {
                    String source = random.nextBoolean() ? "a" : "b";
                    int key = random.nextInt(KEYS);
                    Row row = random.nextInt(5) == 0
                            ? null
                            : new Row(random.nextInt(6) == 0 ? null : random.nextInt(KEYS), random.nextInt(9));
                    job.send(source, key % 2, List.of(Pair.of(key, row)));
                    execute("insert into log values ('" + source + "', " + serial++ + ", " + key + ", "
                            + (row == null ? "null, null" : row.ref() + ", " + row.amount()) + ")");
                }
                job.send("probes", IntStream.rangeClosed(0, KEYS).boxed().toList());
                runWithFaults(job, random);
                for (int step = 0; step <= (batch < upgradeAt ? 2 : 3); step++) {
                    execute("create or replace table t" + step + " as "
                            + (step == 0 ? "from a" : chain.get(step - 1).sql.replace("$t", "t" + (step - 1))));
                    compare(job, step, mirrors.get(step), "step " + step + " of " + chain + " after batch " + batch);
                    if (step > 0 && chain.get(step - 1).compareTo(Step.JOIN) >= 0) {
                        int key = random.nextInt(KEYS);
                        assertThat(job.query("step" + step, key, Object.class)
                                        .value()
                                        .isPresent())
                                .isEqualTo(mirrors.get(step).containsKey(key));
                    }
                }
            }
        }
    }

    private static Job job(List<Step> chain) {
        return streams -> {
            Table<Integer, Row> table = streams.table("a", Jobs.<Pair<Integer, Row>>source());
            Table<Integer, Row> b = streams.read("b", Jobs.<Pair<Integer, Row>>source())
                    .mapToPair(pair -> pair)
                    .reduceToTable("b", (sum, row) -> new Row(row.ref(), sum.amount() + row.amount()));
            b.changes().write("b", Jobs.sink());
            DStream<Integer> probes = streams.read("probes", Jobs.source());
            for (int step = 0; step <= chain.size(); step++) {
                table = step == 0 ? table : chain.get(step - 1).apply("step" + step, table, b);
                table.changes().write("changes" + step, Jobs.sink());
                probes.tableJoin(table, key -> key).write("found" + step, Jobs.sink());
            }
        };
    }

    private void compare(JobTester job, int step, Map<Integer, String> mirror, String where) throws SQLException {
        Map<Integer, String> expected = new TreeMap<>();
        query("select k, ref, amount from t" + step)
                .forEach(row -> expected.put(Integer.valueOf(row.split(" ", 2)[0]), row.split(" ", 2)[1]));
        List<Pair<Integer, Row>> changes = job.drain("changes" + step);
        assertThat(changes.stream().map(Pair::key)).as(where).doesNotHaveDuplicates();
        for (Pair<Integer, Row> change : changes) {
            String now = Objects.toString(change.value(), null);
            assertThat(now == null ? mirror.remove(change.key()) : mirror.put(change.key(), now))
                    .as(where)
                    .isNotEqualTo(now);
        }
        assertThat(mirror).as(where).isEqualTo(expected);
        assertThat(job.<Joined<Integer, Row>>drain("found" + step).stream()
                        .collect(Collectors.toMap(
                                Joined::left, found -> found.right().toString())))
                .as("look-ups in " + where)
                .isEqualTo(expected);
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("freshet.seeds", 3));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anAsOfJoinEqualsItsQueryUpToTheWatermark(int seed) throws SQLException {
        record Stamped(int key, long time, Integer value) {}
        int delay = 20;
        Job asOf = streams -> {
            DStream<Stamped> records = streams.read("records", Jobs.<Stamped>source())
                    .withWatermark(Stamped::time, Duration.ofMillis(delay));
            Versions<Integer, Integer> versions = streams.read("versions", Jobs.<Stamped>source())
                    .withWatermark(Stamped::time, Duration.ofMillis(delay))
                    .versions(Stamped::time, version -> Pair.of(version.key(), version.value()));
            records.asOfJoin("inner", Stamped::time, versions, Stamped::key)
                    .map(two -> two.left().value() + " " + two.right())
                    .write("inner", Jobs.sink());
            records.leftOuterAsOfJoin("left", Stamped::time, versions, Stamped::key)
                    .map(two -> two.left().value() + " " + two.right().orElse(null))
                    .write("left", Jobs.sink());
        };
        execute(
                "create table records (k int, time bigint, value int); create table versions (k int, time bigint, value int, serial int)");
        Random random = new Random(seed);
        List<String> inner = new ArrayList<>();
        List<String> left = new ArrayList<>();
        long[] latest = {Long.MIN_VALUE / 2, Long.MIN_VALUE / 2};
        long[] clocks = {100, 100};
        try (JobTester job = Jobs.start(asOf)) {
            for (int batch = 0, serial = 0; batch < 3 * BATCHES; batch++) {
                long watermark = Math.min(latest[0], latest[1]) - delay;
                for (int count = random.nextInt(12); count > 0; count--, serial++) {
                    int side = random.nextInt(2);
                    clocks[side] += random.nextInt(5);
                    Stamped next = new Stamped(
                            random.nextInt(3),
                            clocks[side] - random.nextInt(delay),
                            side == 1 && random.nextInt(5) == 0 ? null : serial);
                    latest[side] = Math.max(latest[side], next.time());
                    job.send(side == 0 ? "records" : "versions", List.of(next));
                    execute("insert into " + (side == 0 ? "records" : "versions") + " values (" + next.key() + ", "
                            + next.time() + ", " + next.value() + (side == 0 ? ")" : ", " + serial + ")"));
                }
                runWithFaults(job, random);
                inner.addAll(job.drain("inner"));
                left.addAll(job.drain("left"));
                List<String> expected =
                        query("select r.value, v.value from records r asof left join (from versions qualify serial ="
                                + " max(serial) over (partition by k, time)) v on r.k = v.k and r.time >= v.time where r.time < "
                                + watermark);
                assertThat(left).containsExactlyInAnyOrderElementsOf(expected);
                assertThat(inner)
                        .containsExactlyInAnyOrderElementsOf(expected.stream()
                                .filter(row -> !row.endsWith("null"))
                                .toList());
            }
        }
        assertThat(inner).hasSizeGreaterThan(20);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void transfersSplitAndJoinedAgainTotalZeroInEveryBatch(int seed) {
        record Transfer(int from, int to, long cents) {}
        Job ledger = streams -> {
            Table<Integer, String> accounts = streams.table("accounts", Jobs.<Pair<Integer, String>>source());
            Table<Integer, Transfer> transfers = streams.table("transfers", Jobs.<Pair<Integer, Transfer>>source());
            Table<Integer, Long> credits = transfers
                    .groupBy((id, transfer) -> transfer.to())
                    .aggregate(
                            "credits",
                            () -> 0L,
                            (sum, transfer) -> sum + transfer.cents(),
                            (sum, transfer) -> sum - transfer.cents());
            Table<Integer, Long> debits = transfers
                    .groupBy((id, transfer) -> transfer.from())
                    .aggregate(
                            "debits",
                            () -> 0L,
                            (sum, transfer) -> sum + transfer.cents(),
                            (sum, transfer) -> sum - transfer.cents());
            Table<Integer, Long> balances = accounts.leftOuterJoin("credited", credits)
                    .leftOuterJoin("debited", debits)
                    .mapValues(
                            row -> row.left().right().orElse(0L) - row.right().orElse(0L));
            balances.changes().write("balances", Jobs.sink());
            balances.groupBy((account, balance) -> "all")
                    .aggregate("total", () -> 0L, Long::sum, (sum, balance) -> sum - balance)
                    .changes()
                    .write("total", Jobs.sink());
        };
        Random random = new Random(seed);
        Map<Integer, Long> balances = new HashMap<>();
        try (JobTester job = Jobs.start(ledger)) {
            job.send(
                    "accounts",
                    IntStream.range(0, KEYS)
                            .mapToObj(account -> Pair.of(account, "open"))
                            .toList());
            for (int batch = 0; batch < 2 * BATCHES; batch++) {
                for (int count = random.nextInt(1, 20); count > 0; count--) {
                    Transfer transfer =
                            new Transfer(random.nextInt(KEYS), random.nextInt(KEYS), random.nextInt(1, 10_000));
                    job.send(
                            "transfers",
                            List.of(Pair.of(random.nextInt(60), random.nextInt(6) == 0 ? null : transfer)));
                }
                runWithFaults(job, random);
                job.<Pair<Integer, Long>>drain("balances")
                        .forEach(balance -> balances.put(balance.key(), balance.value()));
                assertThat(balances.values().stream().mapToLong(Long::longValue).sum())
                        .isZero();
            }
            assertThat(balances.values()).anyMatch(balance -> balance != 0);
            assertThat(job.drain("total")).containsExactly(Pair.of("all", 0L));
        }
    }

    private static void runWithFaults(JobTester job, Random random) {
        switch (random.nextInt(9)) {
            case 0 -> job.crashAndRecover().runBatch();
            case 1 ->
                job.set("parallelism", Integer.toString(random.nextInt(1, 5)))
                        .restart()
                        .runBatch();
            case 2, 3 ->
                job.crashDuringBatch(List.of(CrashPoint.values()).get(random.nextInt(CrashPoint.values().length)));
            default -> job.runBatch();
        }
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = oracle.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Each row as its columns joined by spaces. */
    private List<String> query(String sql) throws SQLException {
        try (Statement statement = oracle.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                StringJoiner row = new StringJoiner(" ");
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(result.getString(column));
                }
                rows.add(row.toString());
            }
            return rows;
        }
    }
}
