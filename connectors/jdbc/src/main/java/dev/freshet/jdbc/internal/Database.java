package dev.freshet.jdbc.internal;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.SettingsException;
import dev.freshet.UnavailableException;
import dev.freshet.connector.RefusedRecordException;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code jdbc.*} settings, checked: how to connect, how long to wait and how to report a failure. */
public final class Database {
    private static final Pattern TABLE = Pattern.compile("[A-Za-z_]\\w*(\\.[A-Za-z_]\\w*){0,2}");
    /** Lets a statement's own timeout come first, which also ends its wait on the server. */
    private static final int NETWORK_GRACE_SECONDS = 5;

    private final JdbcUrl url;
    private final Dialect dialect;
    private final Properties properties = new Properties();
    private final ClassLoader jobLoader;
    private final Driver driver;
    private final String markerTable;
    private final @Nullable String deadLetterTable;
    private final int timeoutSeconds;

    public Database(Config config, ClassLoader jobLoader) {
        this.jobLoader = jobLoader;
        url = new JdbcUrl(config.getString("jdbc.url").strip());
        markerTable = config.getString("jdbc.marker.table", "freshet_markers").strip();
        if (!TABLE.matcher(markerTable).matches()) {
            throw new SettingsException(
                    "jdbc.marker.table is '" + markerTable + "', but must be a name such as markers or ops.markers.");
        }
        deadLetterTable = config.find("dead.letters").map(String::strip).orElse(null);
        if (deadLetterTable != null && !TABLE.matcher(deadLetterTable).matches()) {
            throw new SettingsException("sink.NAME.dead.letters is '" + deadLetterTable
                    + "', but must be a table's name such as rejects or ops.rejects.");
        }
        long seconds =
                config.getDuration("jdbc.timeout", Duration.ofSeconds(30)).toSeconds();
        if (seconds < 1 || seconds > Duration.ofDays(1).toSeconds()) {
            throw new SettingsException("jdbc.timeout must be between 1s and 1d.");
        }
        timeoutSeconds = (int) seconds;
        dialect = Dialect.of(url.forDriver());
        properties.putAll(dialect.properties(timeoutSeconds));
        properties.keySet().removeIf(name -> url.sets(name.toString()));
        properties.putAll(config.withPrefix("jdbc."));
        properties.keySet().removeAll(Set.of("url", "marker.table", "timeout"));
        properties.putAll(url.properties());
        driver = findDriver();
    }

    private Driver findDriver() {
        for (Driver candidate : ServiceLoader.load(Driver.class, jobLoader)) {
            try {
                if (candidate.acceptsURL(url.forDriver())) {
                    return candidate;
                }
            } catch (SQLException e) {
                throw new SettingsException("jdbc.url is malformed: " + url.hideIn(String.valueOf(e.getMessage())));
            }
        }
        throw new SettingsException(
                "No JDBC driver takes jdbc.url. It must be like jdbc:postgresql://host:5432/database; "
                        + "for another database, add its driver's jar to the job.");
    }

    Dialect dialect() {
        return dialect;
    }

    public String markerTable() {
        return markerTable;
    }

    @Nullable
    String deadLetterTable() {
        return deadLetterTable;
    }

    public Connection connect() throws SQLException {
        Connection connection = driver.connect(url.forDriver(), properties);
        try {
            connection.setAutoCommit(false);
            connection.setNetworkTimeout(Runnable::run, (timeoutSeconds + NETWORK_GRACE_SECONDS) * 1000);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    void begin(Connection connection) throws SQLException {
        execute(connection, dialect.atBegin(timeoutSeconds));
    }

    void commit(Connection connection) throws SQLException {
        connection.commit();
        execute(connection, dialect.afterCommit());
    }

    private void execute(Connection connection, List<String> statements) throws SQLException {
        for (String sql : statements) {
            try (PreparedStatement statement = prepare(connection, sql)) {
                statement.execute();
            }
        }
    }

    PreparedStatement prepare(Connection connection, String sql) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        statement.setQueryTimeout(timeoutSeconds);
        return statement;
    }

    /** An {@link UnavailableException} if waiting can help. */
    public FreshetException failure(String what, SQLException thrown, String wayOut) {
        SQLException e = thrown instanceof BatchUpdateException && thrown.getNextException() != null
                ? thrown.getNextException()
                : thrown;
        String message = what + ": " + url.hideIn(String.valueOf(e.getMessage())) + codes(e) + ".";
        Throwable cause = url.isShownBy(e) ? null : e;
        if (!dialect.isCurable(e)) {
            return dialect.isAboutRow(e)
                    ? new RefusedRecordException(message + " " + wayOut, cause)
                    : new FreshetException(message + " " + wayOut, cause);
        }
        return new UnavailableException(
                dialect.isTimeout(e) ? message + " If the database needs longer, raise jdbc.timeout." : message, cause);
    }

    private static String codes(SQLException e) {
        String number = e.getErrorCode() == 0 ? "" : ", error " + e.getErrorCode();
        return e.getSQLState() == null ? "" : " (SQLSTATE " + e.getSQLState() + number + ")";
    }
}
