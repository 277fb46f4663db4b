package dev.freshet.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.UnavailableException;
import dev.freshet.connector.FencedException;
import dev.freshet.connector.Marker;
import dev.freshet.connector.Sink;
import dev.freshet.connector.SinkContext;
import dev.freshet.connector.SinkWriter;
import dev.freshet.fixtures.TestMysql;
import dev.freshet.function.VoidFn2;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The sink on a real MySQL server. */
@Tag("long")
class MysqlTest {
    private static final VoidFn2<PreparedStatement, Integer> ID = (statement, id) -> statement.setInt(1, id);

    private final Map<String, String> settings = new HashMap<>();
    private final List<SinkWriter<?, ?>> opened = new CopyOnWriteArrayList<>();
    private String sql = "insert into orders (id) values (?)";
    private TestMysql database;

    @BeforeEach
    void createTable() throws Exception {
        database = TestMysql.newDatabase();
        database.execute("create table orders (id int primary key check (id >= 0))");
        settings.putAll(database.settings());
    }

    @AfterEach
    void closeWriters() {
        opened.forEach(SinkWriter::close);
    }

    @ParameterizedTest
    @ValueSource(strings = {"useServerPrepStmts", "rewriteBatchedStatements", "useAffectedRows"})
    void commitsRenewsAndFencesUnderTheDriversOptions(String option) throws Exception {
        settings.put("jdbc." + option, "true");
        assertThat(sink(ID).peekMarker(context())).isEmpty();
        SinkWriter<Integer, ?> older = open();
        commit(older, 1, 1, 2);
        commit(older, 1);
        assertThat(sink(ID).peekMarker(context())).contains(marker(1));

        assertThat(open().marker()).contains(marker(1));
        assertThatThrownBy(() -> commit(older, 1)).isInstanceOf(FencedException.class);
        assertThatThrownBy(() -> commit(older, 2, 3)).isInstanceOf(FencedException.class);
        assertThat(ids()).containsExactly("1", "2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"read_only", "super_read_only", "offline_mode"})
    void serverThatTakesNoWritesIsWaitedOut(String mode) throws Exception {
        SinkWriter<Integer, ?> writer = open();
        database.execute("set global " + mode + " = on");
        try {
            assertOutage(() -> commit(writer, 1, 1), "");
            assertOutage(this::open, "");
        } finally {
            database.execute("set global super_read_only = off, read_only = off, offline_mode = off");
        }
        assertGoesOn();
    }

    @Test
    void sessionThatIsReadOnlyIsWaitedOut() throws Exception {
        open().close();
        database.execute("set global transaction_read_only = on");
        try {
            assertOutage(this::open, "READ ONLY");
        } finally {
            database.execute("set global transaction_read_only = off");
        }
        assertGoesOn();
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "false"})
    void timeoutInABatchIsWaitedOutAndNamesTheSetting(String isRewritten) throws Exception {
        settings.putAll(Map.of("jdbc.timeout", "3s", "jdbc.rewriteBatchedStatements", isRewritten));
        SinkWriter<Integer, ?> writer = open();
        try (Connection holder = holding(2)) {
            assertOutage(() -> commit(writer, 1, 1, 2, 3), "jdbc.timeout");
            holder.rollback();
        }
        assertGoesOn();
    }

    @Test
    void serversOwnLockTimeoutIsWaitedOut() throws Exception {
        settings.put("jdbc.sessionVariables", "innodb_lock_wait_timeout=1");
        SinkWriter<Integer, ?> writer = open();
        try (Connection holder = holding(2)) {
            assertOutage(() -> commit(writer, 1, 1, 2, 3), "1205");
            holder.rollback();
        }
        assertGoesOn();
    }

    @Test
    void deadlockIsWaitedOutAndStoresNoneOfTheRowsAfterIt() throws Exception {
        SinkWriter<Integer, ?> writer = open();
        // The server ends the transaction that has done less.
        try (Connection rival = holding(2, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19);
                Statement statement = rival.createStatement()) {
            Future<?> committing = inBackground(() -> commit(writer, 1, 1, 2, 3));
            awaitInsertOf(2);
            statement.execute("insert into orders values (1)");
            assertThatThrownBy(committing::get)
                    .hasCauseInstanceOf(UnavailableException.class)
                    .hasMessageContaining("Deadlock");
            rival.rollback();
        }
        assertGoesOn();
    }

    @ParameterizedTest
    @ValueSource(strings = {"query", "connection"})
    void killedStatementIsWaitedOut(String what) throws Exception {
        SinkWriter<Integer, ?> writer = open();
        try (Connection holder = holding(2)) {
            Future<?> committing = inBackground(() -> commit(writer, 1, 1, 2));
            database.execute("kill " + what + " " + awaitInsertOf(2));
            assertThatThrownBy(committing::get).hasCauseInstanceOf(UnavailableException.class);
            holder.rollback();
        }
        assertGoesOn();
    }

    @ParameterizedTest
    @CsvSource({
        "set global max_connections = 1, set global max_connections = default, Too many connections",
        "set global max_user_connections = 1, set global max_user_connections = default, max_user_connections",
        "alter user NAME with max_user_connections 1, alter user NAME with max_user_connections 0, max_user_connections"
    })
    void tooManyConnectionsAreWaitedOut(String limit, String lift, String cause) throws Exception {
        try (Connection administrator = database.connect();
                Statement statement = administrator.createStatement()) {
            statement.execute("alter user " + database.name() + " with max_user_connections 0");
            statement.execute(limit.replace("NAME", database.name()));
            try {
                assertOutage(
                        () -> {
                            open();
                            open();
                        },
                        cause);
            } finally {
                statement.execute(lift.replace("NAME", database.name()));
            }
        }
        assertGoesOn();
    }

    @Test
    void crashedServerIsWaitedOut() throws Exception {
        SinkWriter<Integer, ?> writer = open();
        database.crashServer();
        try {
            assertOutage(() -> commit(writer, 1, 1), "");
            assertOutage(this::open, "");
        } finally {
            database.startServer();
        }
        assertGoesOn();
    }

    @Test
    void hostThatNeverAnswersIsAnOutageAndNoEndlessWait() throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            settings.putAll(Map.of("jdbc.url", database.urlAt(silent.getLocalPort()), "jdbc.timeout", "1s"));
            assertOutage(this::open, "cannot connect");
        }
    }

    @Test
    void frozenWriterLosesItsLockButAnIdleOneKeepsItsConnection() throws Exception {
        settings.put("jdbc.timeout", "3s");
        SinkWriter<Integer, ?> idle = sink(ID).open(new SinkContext("shop", "idle", Config.of(settings)));
        opened.add(idle);
        CountDownLatch entered = new CountDownLatch(1);
        CountDownLatch release = new CountDownLatch(1);
        SinkWriter<Integer, ?> frozen = open((statement, id) -> {
            entered.countDown();
            release.await();
            statement.setInt(1, id);
        });
        Future<?> committing = inBackground(() -> commit(frozen, 1, 1));
        entered.await();
        settings.remove("jdbc.timeout");

        assertThat(open().marker()).isEmpty();

        release.countDown();
        assertThatThrownBy(committing::get).hasCauseInstanceOf(UnavailableException.class);
        commit(idle, 1, 2);
        assertThat(ids()).containsExactly("2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            insert into orders values (?)             | -1 | Check constraint
            insert into orders values (?)             | 1  | Duplicate entry
            insert into orders values (? * 1e9)       | 9  | Out of range
            insert into nowhere values (?)            | 2  | doesn't exist
            insert into orders valeus (?)             | 2  | SQL syntax
            insert into mysql.db (host) values (?)    | 2  | denied
            insert into orders values (?, ?)          | 2  | parameter 2
            """)
    void lastingFaultStopsTheJobAndStoresNothing(String statement, int id, String cause) throws Exception {
        sql = statement;
        SinkWriter<Integer, ?> writer = open();
        assertThatThrownBy(() -> commit(writer, 1, 1, id))
                .isInstanceOf(FreshetException.class)
                .isNotInstanceOf(UnavailableException.class)
                .hasMessageContaining(cause);
        writer.close();
        assertThat(open().marker()).isEmpty();
        assertThat(ids()).isEmpty();
    }

    @Test
    void rowThatIsTooLargeStopsTheJob() throws Exception {
        database.execute("set global max_allowed_packet = 16384");
        try {
            SinkWriter<Integer, ?> writer = open((statement, id) -> statement.setString(1, "0".repeat(100_000)));
            assertThatThrownBy(() -> commit(writer, 1, 1))
                    .isExactlyInstanceOf(FreshetException.class)
                    .hasMessageContaining("max_allowed_packet");
        } finally {
            database.execute("set global max_allowed_packet = default");
        }
    }

    @ParameterizedTest
    @CsvSource({"jdbc.password, hunter2, Access denied", "jdbc.sslMode, DISABLED, Public Key Retrieval"})
    void loginThatCanNeverWorkStopsTheJob(String key, String value, String cause) {
        settings.put(key, value);
        assertThatThrownBy(this::open)
                .isExactlyInstanceOf(FreshetException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("hunter2");
    }

    private static void assertOutage(ThrowingCallable attempt, String cause) {
        assertThatThrownBy(attempt).isInstanceOf(UnavailableException.class).hasMessageContaining(cause);
    }

    /** Does what a job does after an outage. */
    private void assertGoesOn() throws Exception {
        opened.forEach(SinkWriter::close);
        settings.keySet().removeAll(List.of("jdbc.timeout", "jdbc.sessionVariables"));
        SinkWriter<Integer, ?> writer = open();
        assertThat(writer.marker()).isEmpty();
        commit(writer, 1, 1, 2, 3);
        assertThat(ids()).containsExactly("1", "2", "3");
    }

    /** An open transaction that has inserted these ids. */
    private Connection holding(int... ids) throws Exception {
        Connection holder = database.connect();
        holder.setAutoCommit(false);
        try (Statement statement = holder.createStatement()) {
            for (int id : ids) {
                statement.execute("insert into orders values (" + id + ")");
            }
        }
        return holder;
    }

    /** The id of the connection on which the sink has come to that row. */
    private String awaitInsertOf(int id) {
        String query = "select id from information_schema.processlist where db = '" + database.name()
                + "' and info = 'insert into orders (id) values (" + id + ")'";
        return await().atMost(Duration.ofMinutes(1))
                .until(() -> database.query(query), found -> !found.isEmpty())
                .get(0);
    }

    private List<String> ids() throws Exception {
        return database.query("select id from orders order by id");
    }

    private SinkWriter<Integer, ?> open() throws Exception {
        return open(ID);
    }

    private SinkWriter<Integer, ?> open(VoidFn2<PreparedStatement, Integer> parameters) throws Exception {
        SinkWriter<Integer, ?> writer = sink(parameters).open(context());
        opened.add(writer);
        return writer;
    }

    private Sink<Integer> sink(VoidFn2<PreparedStatement, Integer> parameters) {
        return JdbcSink.sql(sql).rows(parameters);
    }

    private SinkContext context() {
        return new SinkContext("shop", "out", Config.of(settings));
    }

    private static <C extends SinkWriter.Chunk> Void commit(SinkWriter<Integer, C> writer, long batch, Integer... ids)
            throws Exception {
        writer.commit(
                marker(batch), List.of(writer.encoder().encode(List.of(ids).iterator(), null)));
        return null;
    }

    private static Marker marker(long batch) {
        return Marker.of("checkpoint-1", batch);
    }

    private static Future<?> inBackground(Callable<?> work) {
        FutureTask<?> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }
}
