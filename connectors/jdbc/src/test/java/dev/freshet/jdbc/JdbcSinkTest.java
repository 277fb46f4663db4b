package dev.freshet.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.SettingsException;
import dev.freshet.UnavailableException;
import dev.freshet.codec.Codec;
import dev.freshet.connector.FencedException;
import dev.freshet.connector.Marker;
import dev.freshet.connector.RefusedRecordException;
import dev.freshet.connector.Sink;
import dev.freshet.connector.SinkContext;
import dev.freshet.connector.SinkWriter;
import dev.freshet.fixtures.Relay;
import dev.freshet.fixtures.TestPostgres;
import dev.freshet.function.VoidFn2;
import dev.freshet.metrics.Counter;
import dev.freshet.metrics.Metrics;
import dev.freshet.rdd.FreshetContext;
import dev.freshet.rdd.Pair;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JdbcSinkTest {
    /** Not Serializable, as most records of a job are not. */
    record Order(int id, String item) {}

    private static final String INSERT = "insert into orders values (?, ?)";
    private static final VoidFn2<PreparedStatement, Order> PARAMETERS = (statement, order) -> {
        statement.setInt(1, order.id());
        statement.setString(2, order.item());
    };

    private final Map<String, String> settings = new HashMap<>();
    private final List<SinkWriter<?, ?>> opened = new CopyOnWriteArrayList<>();
    private TestPostgres database;

    @BeforeEach
    void createTable() throws Exception {
        database = TestPostgres.newDatabase();
        database.execute("create table orders (id int check (id >= 0), item text)");
        settings.putAll(database.settings());
    }

    @AfterEach
    void closeWriters() {
        opened.forEach(SinkWriter::close);
    }

    @Test
    void commitsRowsAndMarkerAndKeepsTextAsText() throws Exception {
        SinkWriter<Order, ?> writer = open();
        assertThat(writer.marker()).isEmpty();
        commit(writer, 0);
        assertThat(writer.marker()).contains(marker(0));

        commit(writer, 1, orders(0, 2500), List.of(), List.of(new Order(2500, "'); drop table orders; -- é")));

        assertThat(database.query("select count(*), count(distinct id) from orders"))
                .containsExactly("2501 2501");
        assertThat(database.query("select item from orders where id = 2500"))
                .containsExactly("'); drop table orders; -- é");
        assertThat(open().marker()).contains(marker(1));
    }

    @Test
    void laterRecordOfAKeyWins() throws Exception {
        database.execute("alter table orders add primary key (id)");
        SinkWriter<Order, ?> writer =
                open("out", INSERT + " on conflict (id) do update set item = excluded.item", PARAMETERS);
        commit(writer, 1, List.of(new Order(1, "first"), new Order(1, "second")), List.of(new Order(1, "third")));
        assertThat(database.query("select * from orders")).containsExactly("1 third");
    }

    @Test
    void upsertsAndDeletesKeepTheirOrder() throws Exception {
        database.execute("alter table orders add primary key (id)");
        Sink<Pair<Integer, String>> sink = JdbcSink.sql(INSERT + " on conflict (id) do update set item = excluded.item")
                .rowsOrDelete(
                        (statement, row) -> PARAMETERS.call(statement, new Order(row.key(), row.value())),
                        "delete from orders where id = ?",
                        (statement, id) -> statement.setInt(1, id));
        try (SinkWriter<Pair<Integer, String>, ?> writer =
                sink.open(new SinkContext("job", "out", Config.of(settings)))) {
            commit(
                    writer,
                    1,
                    List.of(Pair.of(1, "gone"), Pair.of(2, null), Pair.of(3, "first")),
                    List.of(Pair.of(1, null), Pair.of(3, null), Pair.of(2, "kept"), Pair.of(3, "again")));
        }
        assertThat(database.query("select * from orders order by id")).containsExactly("2 kept", "3 again");
    }

    @Test
    void rejectedRowStopsTheJobWithTheDatabasesMessageAndStoresNothing() throws Exception {
        SinkWriter<Order, ?> writer = open();
        commit(writer, 0);
        assertThatThrownBy(() -> commit(writer, 1, orders(0, 1500), List.of(new Order(-1, "wrong"))))
                .isExactlyInstanceOf(RefusedRecordException.class)
                .hasMessageContainingAll("Sink 'out'", "batch 1", "orders_id_check", "(-1, wrong)", "23514");
        writer.close();
        assertThat(open().marker()).contains(marker(0));
        assertThat(count()).isZero();
    }

    @Test
    void rejectedRowsGoToTheTableOfDeadLettersThatTheErrorDescribes() throws Exception {
        settings.put("dead.letters", "rejects");
        String advice = catchThrowable(this::open).getMessage();
        database.execute(advice.substring(advice.indexOf("create table")));

        commit(
                open(),
                1,
                orders(0, 1500),
                List.of(new Order(-1, "wrong"), new Order(1500, "zero \0"), new Order(1501, "fine")));
        assertThat(count()).isEqualTo(1501);
        assertThat(database.query("select sink, batch_id, record, error like '%orders_id_check%' from rejects"))
                .containsExactly("out 1 Order[id=-1, item=wrong] t", "out 1 Order[id=1500, item=zero \\0] f");
    }

    @Test
    void aRehearsalIsRefusedLikeACommitAndStoresNothing() throws Exception {
        rehearse(open(), orders(0, 3));
        assertThatThrownBy(() -> rehearse(open(), List.of(new Order(-1, "wrong"))))
                .isInstanceOf(RefusedRecordException.class);
        assertThat(count()).isZero();
    }

    private static <C extends SinkWriter.Chunk> void rehearse(SinkWriter<Order, C> writer, List<Order> orders)
            throws Exception {
        try (writer) {
            writer.rehearse(marker(1), List.of(writer.encoder().encode(orders.iterator(), null)));
        }
    }

    @Test
    void parameterLeftOutIsNotTakenFromTheRecordBefore() throws Exception {
        SinkWriter<Order, ?> writer = open("out", INSERT, (statement, order) -> {
            statement.setInt(1, order.id());
            if (order.id() == 0) {
                statement.setString(2, order.item());
            }
        });
        assertThatThrownBy(() -> commit(writer, 1, orders(0, 2)))
                .isExactlyInstanceOf(RefusedRecordException.class)
                .hasMessageContaining("parameter 2");
    }

    @Test
    void olderWriterIsFencedButAnotherSinkIsNot() throws Exception {
        SinkWriter<Order, ?> older = open();
        SinkWriter<Order, ?> other = open("other", INSERT, PARAMETERS);
        open();
        assertThatThrownBy(() -> commit(older, 1, orders(0, 5))).isInstanceOf(FencedException.class);
        commit(other, 1, orders(0, 3));
        assertThat(count()).isEqualTo(3);
    }

    @Test
    void newerWriterWaitsForTheOutcomeOfAnOpenTransaction() throws Exception {
        CountDownLatch release = new CountDownLatch(1);
        Future<?> older = commitHeldBy(release);
        Future<Optional<Marker>> seen = inBackground(() -> open().marker());
        awaitWaiterFor("transactionid");

        release.countDown();

        older.get();
        assertThat(seen.get()).contains(marker(1));
    }

    @Test
    void frozenWriterLosesItsLockAndCannotCommit() throws Exception {
        settings.put("jdbc.timeout", "3s");
        CountDownLatch release = new CountDownLatch(1);
        Future<?> frozen = commitHeldBy(release);
        settings.remove("jdbc.timeout");

        assertThat(open().marker()).isEmpty();

        release.countDown();
        assertThatThrownBy(frozen::get).hasCauseInstanceOf(UnavailableException.class);
        assertThat(count()).isZero();
    }

    @Test
    void commitWhoseReplyIsLostIsFoundInTheMarker() throws Exception {
        // A deferred trigger holds the commit on the server until the relay is ready to lose its reply.
        database.execute("""
                create function hold() returns trigger language plpgsql as 'begin perform pg_advisory_xact_lock(1); return null; end';
                create constraint trigger hold after insert on orders initially deferred for each row execute function hold()""");
        try (Relay relay = new Relay(database.port());
                Connection holder = database.connect();
                Statement lock = holder.createStatement()) {
            lock.execute("select pg_advisory_lock(1)");
            settings.put("jdbc.url", database.urlAt(relay.port()));
            SinkWriter<Order, ?> writer = open();
            Future<?> committing = inBackground(() -> commit(writer, 1, orders(0, 5)));
            awaitWaiterFor("advisory");
            relay.loseReplies();
            lock.execute("select pg_advisory_unlock(1)");
            patiently().until(() -> count() == 5);
            relay.cut();

            assertThatThrownBy(committing::get).hasCauseInstanceOf(UnavailableException.class);
            relay.mend();
            assertThat(open().marker()).contains(marker(1));
        }
    }

    @Test
    void crashedServerIsAnOutage() throws Exception {
        SinkWriter<Order, ?> writer = open();
        commit(writer, 1, orders(0, 5));
        database.crashServer();
        try {
            assertThatThrownBy(() -> commit(writer, 2, orders(5, 9))).isInstanceOf(UnavailableException.class);
            assertThatThrownBy(this::open).isInstanceOf(UnavailableException.class);
        } finally {
            database.startServer();
        }
        assertThat(open().marker()).contains(marker(1));
        assertThat(count()).isEqualTo(5);
    }

    @Test
    void lockedTableIsAnOutageThatNamesTheTimeout() throws Exception {
        settings.put("jdbc.timeout", "2s");
        SinkWriter<Order, ?> writer = open();
        try (Connection holder = database.connect();
                Statement lock = holder.createStatement()) {
            holder.setAutoCommit(false);
            lock.execute("lock table orders");
            assertThatThrownBy(() -> commit(writer, 1, orders(0, 1)))
                    .isInstanceOf(UnavailableException.class)
                    .hasMessageContaining("jdbc.timeout");
        }
    }

    @Test
    void jobsThatStartTogetherMakeOneMarkerTable() throws Exception {
        List<Future<SinkWriter<Order, ?>>> writers = IntStream.range(0, 6)
                .mapToObj(i ->
                        JdbcSinkTest.<SinkWriter<Order, ?>>inBackground(() -> open("sink" + i / 2, INSERT, PARAMETERS)))
                .toList();
        for (Future<?> writer : writers) {
            writer.get();
        }
        assertThat(database.query("select sink from freshet_markers"))
                .containsExactlyInAnyOrder("sink0", "sink1", "sink2");
    }

    @Test
    void writerMayLoseTheRaceForTheTableAndThenForItsRow() throws Exception {
        try (Connection rival = database.connect();
                Statement statement = rival.createStatement()) {
            rival.setAutoCommit(false);
            // The trigger holds the writer between finding no row and inserting one.
            statement.execute("""
                    select pg_advisory_lock(1);
                    create table freshet_markers (job text, sink text, token text, checkpoint_id text, batch_id numeric, primary key (job, sink));
                    create function hold() returns trigger language plpgsql as 'begin perform pg_advisory_xact_lock(1); return new; end';
                    create trigger hold before insert on freshet_markers for each row execute function hold()""");
            Future<SinkWriter<Order, ?>> writer = inBackground(() -> open());
            awaitWaiterFor("transactionid");
            rival.commit();
            awaitWaiterFor("advisory");
            statement.execute("insert into freshet_markers (job, sink, token) values ('shop', 'out', 'rival')");
            rival.commit();
            statement.execute("select pg_advisory_unlock(1)");

            commit(writer.get(), 1, orders(0, 2));
        }
        assertThat(count()).isEqualTo(2);
    }

    @Test
    void userWhoMayNotCreateTablesIsToldTheStatementAndThenNeedsNoMore() throws Exception {
        database.execute(
                "revoke create on schema public from public; create user narrow password 'p'; grant insert on orders to narrow");
        settings.putAll(Map.of("jdbc.user", "narrow", "jdbc.password", "p", "jdbc.marker.table", "public.marks"));
        Throwable refusal = catchThrowable(this::open);
        assertThat(refusal).isExactlyInstanceOf(FreshetException.class).hasMessageContaining("permission denied");

        database.execute(refusal.getMessage().substring(refusal.getMessage().indexOf("create table public.marks")));
        database.execute("grant select, insert, update on marks to narrow");
        commit(open(), 1, orders(0, 2));
        assertThat(count()).isEqualTo(2);
    }

    @Test
    void wrongPasswordStopsTheJobAndIsNeverShown() {
        settings.remove("jdbc.password");
        assertThatThrownBy(this::open)
                .isExactlyInstanceOf(FreshetException.class)
                .hasMessageContaining("jdbc.password");

        settings.put("jdbc.url", settings.get("jdbc.url") + "?password=hunter2");
        Throwable refusal = catchThrowable(this::open);
        assertThat(refusal)
                .isExactlyInstanceOf(FreshetException.class)
                .hasMessageContaining("password authentication failed");
        assertThat(trace(refusal)).doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource({
        "jdbc.url, jdbc:postgresql://me:hunter2@127.0.0.1/db",
        "jdbc.url, jdbc:postgresql://127.0.0.1/db?password=hunter2%",
        "jdbc.url, postgres://me:hunter2@127.0.0.1/db",
        "jdbc.url, jdbc:nosuch://127.0.0.1/db;password=hunter2",
        "jdbc.marker.table, marks; drop table orders",
        "jdbc.timeout, 5ms"
    })
    void wrongSettingIsRefusedByNameBeforeConnecting(String key, String value) {
        settings.put(key, value);
        Throwable refusal =
                catchThrowable(() -> JdbcSink.sql(INSERT).rows(PARAMETERS).validate(Config.of(settings)));
        assertThat(refusal).isInstanceOf(SettingsException.class).hasMessageContaining(key);
        assertThat(trace(refusal)).doesNotContain("hunter2");
    }

    @Test
    void chunkTravelsFromAnotherJvm() throws Exception {
        commitThroughBytes(open());
        assertThat(database.query("select * from orders order by id")).containsExactly("0 item 0", "1 item 1");
    }

    @Test
    void encoderTellsOfItsBytesWhileItReads() throws Exception {
        var bytes = new io.prometheus.client.Counter.Child();
        SinkWriter<Order, ?> writer = JdbcSink.sql(INSERT)
                .rows(PARAMETERS)
                .open(new SinkContext(
                        "shop",
                        "out",
                        Config.of(settings),
                        new Counter(bytes),
                        new Codec(getClass().getClassLoader(), Map.of()),
                        new Metrics("shop")));
        opened.add(writer);
        String item = "x".repeat(10_000);

        writer.encoder()
                .encode(
                        Stream.generate(() -> new Order(1, item))
                                .limit(1000)
                                .takeWhile(order -> bytes.get() < 1_000_000)
                                .iterator(),
                        null);

        assertThat(bytes.get()).isBetween(1e6, 1.1e6);
    }

    @Test
    void savedChunkIsCommittedByALaterWriter() throws Exception {
        byte[] saved = save(open(), orders(0, 2)).orElseThrow();
        commitSavedTwice(open(), saved);
        assertThat(database.query("select * from orders order by id"))
                .containsExactly("0 item 0", "0 item 0", "1 item 1", "1 item 1");
    }

    @Test
    void savedChunkFollowsARenamedClassAndNamesAMissingOne() throws Exception {
        record Ordre(int id, String item) {}
        byte[] saved = save(openFor(Ordre.class), List.of(new Ordre(7, "old"))).orElseThrow();
        String stored = Ordre.class.getName();

        settings.put("state.rename." + stored, "com.example.Gone");
        assertThatThrownBy(() -> open().restore(saved))
                .isInstanceOf(FreshetException.class)
                .hasMessageContaining("Gone");

        settings.put("state.rename." + stored, Order.class.getName());
        commitSavedTwice(open(), saved);
        assertThat(database.query("select distinct * from orders")).containsExactly("7 old");
    }

    @Test
    void recordsThatCannotBeStoredAreNotSavedAndForeignBytesAreRefused() throws Exception {
        assertThat(save(openFor(Thread.class), List.of(Thread.currentThread()))).isEmpty();
        assertThatThrownBy(() -> open().restore(new byte[] {2, 0})).hasMessageContaining("newer version");
        assertThat(open().canPrepare()).isFalse();
    }

    @Test
    void peekingMakesNoTableFencesNoWriterAndWaitsForNoLock() throws Exception {
        Callable<Optional<Marker>> peek = () ->
                JdbcSink.sql(INSERT).rows(PARAMETERS).peekMarker(new SinkContext("shop", "out", Config.of(settings)));
        assertThat(peek.call()).isEmpty();
        assertThat(database.query("select to_regclass('freshet_markers')")).containsExactly("null");

        commit(open(), 0);
        CountDownLatch release = new CountDownLatch(1);
        Future<?> committing = commitHeldBy(release);
        assertThat(peek.call()).contains(marker(0));
        release.countDown();
        committing.get();
        assertThat(peek.call()).contains(marker(1));
    }

    @Test
    void anotherDatabaseNeedsOnlyItsDriver() throws Exception {
        settings.put(
                "jdbc.url", "jdbc:h2:mem:shop;init=create table if not exists orders (id int primary key, item text)");
        SinkWriter<Order, ?> older = open();
        commit(older, 1, orders(0, 2));
        SinkWriter<Order, ?> newer = open();
        assertThat(newer.marker()).contains(marker(1));
        assertThatThrownBy(() -> commit(older, 2, orders(2, 3))).isInstanceOf(FencedException.class);
        assertThatThrownBy(() -> commit(newer, 2, orders(1, 2)))
                .isExactlyInstanceOf(RefusedRecordException.class)
                .hasMessageContaining("23505");
    }

    private <T> SinkWriter<T, ?> openFor(Class<T> type) throws Exception {
        SinkWriter<T, ?> writer = JdbcSink.sql(INSERT)
                .<T>rows((statement, record) -> statement.setString(2, type.getName()))
                .open(new SinkContext("shop", "out", Config.of(settings)));
        opened.add(writer);
        return writer;
    }

    private static <T, C extends SinkWriter.Chunk> Optional<byte[]> save(SinkWriter<T, C> writer, List<T> records)
            throws Exception {
        return writer.save(writer.encoder().encode(records.iterator(), null));
    }

    private static <C extends SinkWriter.Chunk> void commitSavedTwice(SinkWriter<Order, C> writer, byte[] saved)
            throws Exception {
        C chunk = writer.restore(saved);
        writer.commit(marker(1), List.of(chunk));
        // A chunk that comes from an executor is saved from the bytes that it travelled as.
        C again = writer.restore(writer.save(travel(chunk)).orElseThrow());
        writer.commit(marker(2), List.of(again));
    }

    private void awaitWaiterFor(String lockType) {
        String waiters = "select 1 from pg_locks where not granted and locktype = '" + lockType + "'";
        patiently().until(() -> !database.query(waiters).isEmpty());
    }

    private static <C extends SinkWriter.Chunk> void commitThroughBytes(SinkWriter<Order, C> writer) throws Exception {
        SinkWriter.Encoder<Order, C> encoder = travel(writer.encoder());
        try (FreshetContext context = FreshetContext.create(Config.of(Map.of()))) {
            writer.commit(
                    marker(1),
                    context.runJob(
                            context.parallelize(orders(0, 2), 1),
                            (task, records) -> travel(encoder.encode(records, task))));
        }
    }

    @SuppressWarnings("unchecked")
    private static <T> T travel(T value) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    /** Returns once batch 1 is in its transaction, where it stays until released. */
    private Future<?> commitHeldBy(CountDownLatch release) throws Exception {
        CountDownLatch entered = new CountDownLatch(1);
        SinkWriter<Order, ?> writer = open("out", INSERT, (statement, order) -> {
            entered.countDown();
            release.await();
            PARAMETERS.call(statement, order);
        });
        Future<?> committing = inBackground(() -> commit(writer, 1, orders(0, 1)));
        patiently().until(() -> entered.getCount() == 0);
        return committing;
    }

    private static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(1));
    }

    private static <T> Future<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }

    private SinkWriter<Order, ?> open() throws Exception {
        return open("out", INSERT, PARAMETERS);
    }

    private SinkWriter<Order, ?> open(String name, String sql, VoidFn2<PreparedStatement, Order> parameters)
            throws Exception {
        SinkWriter<Order, ?> writer =
                JdbcSink.sql(sql).rows(parameters).open(new SinkContext("shop", name, Config.of(settings)));
        opened.add(writer);
        return writer;
    }

    @SafeVarargs
    private static <T, C extends SinkWriter.Chunk> Void commit(
            SinkWriter<T, C> writer, long batch, List<T>... partitions) throws Exception {
        List<C> chunks = new ArrayList<>();
        for (List<T> partition : partitions) {
            chunks.add(writer.encoder().encode(partition.iterator(), null));
        }
        writer.commit(marker(batch), chunks);
        return null;
    }

    private static Marker marker(long batch) {
        return Marker.of("checkpoint-1", batch);
    }

    private static List<Order> orders(int from, int until) {
        return IntStream.range(from, until)
                .mapToObj(id -> new Order(id, "item " + id))
                .toList();
    }

    private int count() throws Exception {
        return Integer.parseInt(database.query("select count(*) from orders").get(0));
    }

    private static String trace(Throwable failure) {
        StringWriter text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        return text.toString();
    }
}
