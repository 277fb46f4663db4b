package dev.freshet.jdbc.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.freshet.FreshetException;
import dev.freshet.UnavailableException;
import dev.freshet.connector.RefusedRecordException;
import dev.freshet.connector.SinkContext;
import dev.freshet.internal.Causes;
import dev.freshet.metrics.Counter;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;

/** Runs a sink's statements for one batch's records, in their order, within the writer's transaction. */
final class RowSender<T> {
    static final int ROWS_PER_CALL = 1000;
    private static final int LONGEST_TEXT = 4000;
    private static final String LETTER_COLUMNS =
            "(sink varchar(255), batch_id numeric(19), record varchar(4000), error varchar(4000))";

    private final Database database;
    private final Connection connection;
    private final String name;
    private final Statements<T> statements;
    private final Counter letters;

    RowSender(Database database, Connection connection, SinkContext context, Statements<T> statements) {
        this.database = database;
        this.connection = connection;
        this.name = context.name();
        this.statements = statements;
        this.letters = context.deadLetters();
    }

    /** So that a missing table stops the start, and not the first bad row. */
    void checkDeadLetters() {
        String table = database.deadLetterTable();
        if (table != null) {
            try (PreparedStatement none = database.prepare(
                    connection, "select sink, batch_id, record, error from " + table + " where 1 = 0")) {
                none.execute();
            } catch (SQLException e) {
                throw database.failure(
                        "Sink '" + name + "' cannot use its table of dead letters",
                        e,
                        "Make it: create table " + table + " " + LETTER_COLUMNS);
            }
        }
    }

    void send(long batch, List<T> records) throws SQLException {
        String deleteSql = statements.deleteSql();
        try (PreparedStatement row = database.prepare(connection, statements.sql());
                PreparedStatement delete = deleteSql == null ? null : database.prepare(connection, deleteSql)) {
            for (int from = 0, until; from < records.size(); from = until) {
                boolean deletes = statements.deletes(records.get(from));
                until = from + 1;
                while (until < Math.min(records.size(), from + ROWS_PER_CALL)
                        && statements.deletes(records.get(until)) == deletes) {
                    until++;
                }
                sendOrDivert(batch, deletes ? requireNonNull(delete) : row, records.subList(from, until));
            }
        }
    }

    /** A call that is refused is undone and halved, until the row to blame is alone. */
    private void sendOrDivert(long batch, PreparedStatement statement, List<T> records) throws SQLException {
        String table = database.deadLetterTable();
        if (table == null) {
            execute(statement, records);
            return;
        }
        Savepoint before = connection.setSavepoint();
        try {
            execute(statement, records);
            database.dialect().release(connection, before);
        } catch (SQLException | RefusedRecordException failure) {
            FreshetException refusal = failure instanceof SQLException e
                    ? database.failure("The row is refused", e, "")
                    : (FreshetException) failure;
            if (!(refusal instanceof RefusedRecordException) || Causes.include(failure, UnavailableException.class)) {
                throw failure;
            }
            statement.clearBatch();
            connection.rollback(before);
            database.dialect().release(connection, before);
            if (records.size() == 1) {
                writeLetter(
                        table,
                        batch,
                        records.get(0),
                        String.valueOf(refusal.getMessage()).strip());
            } else {
                sendOrDivert(batch, statement, records.subList(0, records.size() / 2));
                sendOrDivert(batch, statement, records.subList(records.size() / 2, records.size()));
            }
        }
    }

    private void execute(PreparedStatement statement, List<T> records) throws SQLException {
        for (T record : records) {
            // Or one that the function leaves out would keep the last record's value.
            statement.clearParameters();
            try {
                statements.parameters().call(statement, record);
            } catch (SQLException e) {
                throw e;
            } catch (Exception e) {
                throw new RefusedRecordException("The row function of sink '" + name + "' failed: " + e, e);
            }
            statement.addBatch();
        }
        statement.executeBatch();
    }

    private void writeLetter(String table, long batch, T record, String error) throws SQLException {
        try (PreparedStatement letter = database.prepare(
                connection, "insert into " + table + " (sink, batch_id, record, error) values (?, ?, ?, ?)")) {
            letter.setString(1, name);
            letter.setLong(2, batch);
            letter.setString(3, storable(String.valueOf(record)));
            letter.setString(4, storable(error));
            letter.executeUpdate();
        }
        letters.increment();
    }

    /** PostgreSQL has no text with a zero in it, which may be just why the row was refused. Some databases count bytes. */
    private static String storable(String text) {
        byte[] bytes = text.replace("\0", "\\0").getBytes(UTF_8);
        return new String(bytes, 0, Math.min(bytes.length, LONGEST_TEXT - 3), UTF_8);
    }
}
