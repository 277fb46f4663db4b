package dev.freshet.jdbc;

import dev.freshet.Config;
import dev.freshet.connector.Marker;
import dev.freshet.connector.Sink;
import dev.freshet.connector.SinkContext;
import dev.freshet.connector.SinkWriter;
import dev.freshet.function.VoidFn2;
import dev.freshet.jdbc.internal.Database;
import dev.freshet.jdbc.internal.JdbcWriter;
import dev.freshet.jdbc.internal.MarkerRow;
import dev.freshet.jdbc.internal.Statements;
import dev.freshet.rdd.Pair;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs one SQL statement per record, in the database at {@code jdbc.url}. A batch's rows and its marker are committed in one
 * ordinary transaction, so even a plain insert happens exactly once.
 */
public final class JdbcSink {
    private final String sql;

    private JdbcSink(String sql) {
        this.sql = sql;
    }

    /** The statement is an insert, update, delete or merge, with a {@code ?} for each value. */
    public static JdbcSink sql(String sql) {
        return new JdbcSink(sql);
    }

    /**
     * The sink.
     *
     * @param parameters sets every parameter of the statement for one record, and does not execute it. It runs on the driver,
     *     in the order of the batch's partitions, and sees that batch's broadcasts.
     */
    public <T> Sink<T> rows(VoidFn2<PreparedStatement, T> parameters) {
        return new Rows<>(Statements.of(sql, parameters), parameters);
    }

    /**
     * A sink for a table's changes. A pair with a value goes to this sink's statement, which is usually an upsert, and one with null
     * to the delete. The statements run in the order of the records.
     *
     * @param parameters as in {@link #rows}, for a pair with a value
     * @param key sets every parameter of the delete
     */
    public <K, V> Sink<Pair<K, @Nullable V>> rowsOrDelete(
            VoidFn2<PreparedStatement, Pair<K, V>> parameters, String deleteSql, VoidFn2<PreparedStatement, K> key) {
        return new Rows<>(Statements.orDelete(sql, parameters, deleteSql, key), parameters);
    }

    /** @param function one of the job's, which shows where its classes come from */
    private record Rows<T>(Statements<T> statements, VoidFn2<?, ?> function) implements Sink<T> {
        @Override
        public void validate(Config config) {
            new Database(config, jobLoader()); // It checks the settings, and connects only when asked.
        }

        @Override
        public SinkWriter<T, ?> open(SinkContext context) {
            return JdbcWriter.open(new Database(context.config(), jobLoader()), context, statements);
        }

        @Override
        public Optional<Marker> peekMarker(SinkContext context) {
            Database database = new Database(context.config(), jobLoader());
            try (Connection connection = database.connect()) {
                Optional<Marker> marker = new MarkerRow(database, connection, context).peek();
                connection.rollback(); // Some drivers refuse to close in a transaction.
                return marker;
            } catch (SQLException e) {
                throw database.failure(
                        "Sink '" + context.name() + "' cannot read its marker",
                        e,
                        "Check jdbc.url, jdbc.user and jdbc.password, and that the user may read "
                                + database.markerTable() + ".");
            }
        }

        /** It sees the job's jars, and so a driver that came with them, which {@code DriverManager} would hide from us. */
        private ClassLoader jobLoader() {
            return function.getClass().getClassLoader();
        }
    }
}
