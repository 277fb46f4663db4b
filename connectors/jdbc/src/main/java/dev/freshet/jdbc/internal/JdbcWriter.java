package dev.freshet.jdbc.internal;

import dev.freshet.FreshetException;
import dev.freshet.codec.Codec;
import dev.freshet.connector.Marker;
import dev.freshet.connector.SinkContext;
import dev.freshet.connector.SinkWriter;
import dev.freshet.metrics.Counter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection, on which each method is one transaction. It never prepares a batch: two sinks with open transactions could wait
 * for each other's locks.
 */
public final class JdbcWriter<T> implements SinkWriter<T, RecordChunk<T>> {
    private interface Work<R> {
        R run() throws SQLException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(JdbcWriter.class);
    private static final String WAY_OUT =
            "Nothing of the batch is stored. Change the table or the job's code, and start the job again.";

    private final Database database;
    private final Connection connection;
    private final MarkerRow markerRow;
    private final String name;
    private final RowSender<T> rows;
    private final Counter encodedBytes;
    private final Codec codec;
    private volatile boolean inTransaction;
    private boolean hasWarnedOfSaving;

    private JdbcWriter(Database database, Connection connection, SinkContext context, Statements<T> statements) {
        this.database = database;
        this.connection = connection;
        this.markerRow = new MarkerRow(database, connection, context);
        this.name = context.name();
        this.rows = new RowSender<>(database, connection, context, statements);
        this.encodedBytes = context.encodedBytes();
        this.codec = context.codec();
    }

    public static <T> JdbcWriter<T> open(Database database, SinkContext context, Statements<T> statements) {
        JdbcWriter<T> writer;
        try {
            writer = new JdbcWriter<>(database, database.connect(), context, statements);
        } catch (SQLException e) {
            throw database.failure(
                    "Sink '" + context.name() + "' cannot connect to its database",
                    e,
                    "Check jdbc.url, jdbc.user and jdbc.password.");
        }
        try {
            writer.transaction("take over its marker", writer.markerRow.wayOut(), () -> {
                writer.markerRow.claim();
                writer.rows.checkDeadLetters();
                return true;
            });
            return writer;
        } catch (RuntimeException e) {
            writer.close();
            throw e;
        }
    }

    @Override
    public Encoder<T, RecordChunk<T>> encoder() {
        Counter counter = encodedBytes; // The encoder goes to tasks, and must not hold this writer.
        return (records, task) -> RecordChunk.collect(records, counter, () -> task.codec());
    }

    @Override
    public Optional<Marker> marker() {
        return transaction("read its marker", markerRow.wayOut(), markerRow::read);
    }

    @Override
    public void commit(Marker marker, List<RecordChunk<T>> chunks) {
        transaction("commit batch " + marker.batch(), WAY_OUT, () -> {
            // First, so that a fenced writer learns so before it trips over its successor's rows, and so that a
            // successor waits for the outcome of this transaction.
            markerRow.write(marker);
            insert(marker, chunks);
            return true;
        });
    }

    @Override
    public Optional<byte[]> save(RecordChunk<T> chunk) {
        try {
            return Optional.of(chunk.save(codec));
        } catch (FreshetException notStorable) {
            if (!hasWarnedOfSaving) {
                hasWarnedOfSaving = true;
                LOG.warn(
                        "Sink '{}' cannot save its output in the checkpoint, so after a crash its last batch is computed"
                                + " again. {}",
                        name,
                        notStorable.getMessage());
            }
            return Optional.empty();
        }
    }

    @Override
    public RecordChunk<T> restore(byte[] saved) {
        return RecordChunk.restore(saved, codec);
    }

    /** Sequences keep the numbers that they have given. */
    @Override
    public void rehearse(Marker marker, List<RecordChunk<T>> chunks) {
        transaction("commit batch " + marker.batch(), WAY_OUT, () -> {
            insert(marker, chunks);
            connection.rollback();
            return true;
        });
    }

    private void insert(Marker marker, List<RecordChunk<T>> chunks) throws SQLException {
        // Small chunks share a call, and large ones are decoded one at a time.
        List<T> records = new ArrayList<>();
        for (RecordChunk<T> chunk : chunks) {
            records.addAll(chunk.open(codec));
            if (records.size() >= RowSender.ROWS_PER_CALL) {
                rows.send(marker.batch(), records);
                records.clear();
            }
        }
        rows.send(marker.batch(), records);
    }

    private <R> R transaction(String task, String wayOut, Work<R> work) {
        inTransaction = true;
        try {
            database.begin(connection);
            R result = work.run();
            database.commit(connection);
            inTransaction = false;
            return result;
        } catch (SQLException e) {
            throw database.failure("Sink '" + name + "' cannot " + task, unmasked(e), wayOut);
        }
    }

    /** MySQL's driver, when it loses its connection in a batch, reports only that the statement is closed. */
    private SQLException unmasked(SQLException e) {
        try {
            return "S1009".equals(e.getSQLState()) && connection.isClosed()
                    ? new SQLException("The connection was lost.", "08006", e)
                    : e;
        } catch (SQLException unknown) {
            return e;
        }
    }

    @Override
    public void close() {
        try {
            if (inTransaction) {
                // A rollback may hang in an outage, and some drivers commit on close.
                connection.abort(Runnable::run);
            } else {
                connection.close();
            }
        } catch (SQLException e) {
            LOG.debug("Sink '{}' could not close its connection: SQLSTATE {}", name, e.getSQLState());
        }
    }
}
