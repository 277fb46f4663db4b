package dev.freshet.jdbc.internal;

import dev.freshet.internal.Causes;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientException;
import java.sql.Savepoint;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What differs between databases: what their errors mean, and how their waits are bounded. Only PostgreSQL tells every error apart by
 * its SQLSTATE. The others need their own error numbers.
 */
enum Dialect {
    STANDARD,

    POSTGRES {
        @Override
        Map<String, String> properties(int timeoutSeconds) {
            return Map.of("ApplicationName", "freshet", "socketTimeout", String.valueOf(timeoutSeconds));
        }

        @Override
        List<String> atBegin(int timeoutSeconds) {
            // Local to the transaction, so that it holds behind a connection pooler too.
            return List.of("set local idle_in_transaction_session_timeout = " + timeoutSeconds * 1000);
        }
    },

    /** With MariaDB. */
    MYSQL {
        private static final int FIRST_SERVER_ERROR = 1000;
        private static final int PACKET_TOO_LARGE = 1153;
        private static final int FORBIDDEN_BY_OPTION = 1290;
        private static final Set<Integer> PASSING = union(
                Set.of(1040, 1135, 1203, 1226, 1637), // Too many connections, threads, statements or transactions.
                Set.of(1021, 1037, 1041, 1114), // No disk space or memory.
                Set.of(1020, 1205, 1213, 1412, 1615), // Another transaction was in the way.
                Set.of(1317, 1927, 1969, 3024, 4031), // Killed or timed out.
                Set.of(1836, 3032, 3100)); // Read-only, offline, or out of its replication group.

        @Override
        Map<String, String> properties(int timeoutSeconds) {
            String millis = String.valueOf(timeoutSeconds * 1000);
            // A batch that goes on after an error reports the last one, which may only be a consequence.
            return Map.of("connectTimeout", millis, "socketTimeout", millis, "continueBatchOnError", "false");
        }

        @Override
        List<String> atBegin(int timeoutSeconds) {
            return List.of("set session wait_timeout = " + timeoutSeconds);
        }

        @Override
        List<String> afterCommit() {
            // The limit is not local to a transaction, and would end the connection between two batches.
            return List.of("set session wait_timeout = default");
        }

        @Override
        boolean passes(SQLException e) {
            int code = e.getErrorCode();
            String message = String.valueOf(e.getMessage());
            if (code < FIRST_SERVER_ERROR) {
                // The driver's own errors have no numbers. It reports a login that needs another setting as a lost
                // connection.
                return message.contains("is read-only") || (super.passes(e) && !message.contains("Public Key"));
            }
            // MariaDB's driver makes a transient exception of any error that it does not know, so the class says
            // nothing.
            return PASSING.contains(code)
                    || (code == FORBIDDEN_BY_OPTION && message.matches("(?s).*read[-_]only.*"))
                    || (hasPassingState(e) && code != PACKET_TOO_LARGE);
        }

        @Override
        boolean isMissingTable(SQLException e) {
            return hasState(e, List.of("42S02"));
        }
    },

    ORACLE {
        private static final Set<Integer> PASSING = union(
                Set.of(18, 20, 2391, 12516, 12518, 12519, 12520), // Too many sessions or processes.
                Set.of(257, 1652, 1653, 1654, 1688, 4030, 4031, 30036), // No disk space or memory.
                Set.of(51, 54, 60, 1555, 2049, 4021, 4068, 8177, 30006), // Another transaction was in the way.
                Set.of(28, 1013, 2396, 3113, 3114, 3135, 12170, 12537, 12541), // Killed, timed out or cut off.
                Set.of(1033, 1034, 1089, 1090, 1092, 1109, 12514, 12521, 12528), // Starting or stopping.
                Set.of(16000, 25402, 25405, 25408)); // A standby, or a failover.

        @Override
        boolean passes(SQLException e) {
            return PASSING.contains(e.getErrorCode()) || super.passes(e);
        }

        @Override
        boolean isMissingTable(SQLException e) {
            return e.getErrorCode() == 942;
        }

        @Override
        boolean isDuplicate(SQLException e) {
            return e.getErrorCode() == 1 || e.getErrorCode() == 955;
        }
    },

    /** With Azure SQL. Its driver's SQLSTATE is mostly "S000" and a number that tells where in the server the error arose. */
    SQL_SERVER {
        private static final int LOGIN_FAILED = 18456;
        private static final Set<Integer> PASSING = union(
                Set.of(10928, 10929, 17809, 40501, 49918, 49919, 49920), // Too many sessions, or throttled.
                Set.of(701, 1105, 1204, 8645, 9002), // No disk space, memory or locks.
                Set.of(1205, 1222, 3960, 41301, 41302, 41305, 41325, 41839), // Another transaction was in the way.
                Set.of(596, 922, 952, 6005, 42108, 42109), // Killed, starting or stopping.
                Set.of(976, 978, 983, 988, 3906, 4060, 4221), // A replica.
                Set.of(40020, 40143, 40166, 40197, 40540, 40613)); // A failover.

        @Override
        boolean passes(SQLException e) {
            return PASSING.contains(e.getErrorCode())
                    || hasState(e, List.of("HY008")) // Older drivers report a timeout so.
                    || (super.passes(e) && e.getErrorCode() != LOGIN_FAILED);
        }

        @Override
        boolean isMissingTable(SQLException e) {
            return e.getErrorCode() == 208;
        }

        @Override
        boolean isDuplicate(SQLException e) {
            return Set.of(2601, 2627, 2714).contains(e.getErrorCode());
        }
    };

    /**
     * A lost connection, a deadlock or serialization failure, a lack of resources, a shutdown or cancel, a lock or idle timeout,
     * and the read-only server of a failover.
     */
    private static final List<String> PASSING_STATES = List.of("08", "40", "53", "57", "55P03", "25P03", "25006");
    /** The server rejects the connection, as for a missing password; a deferred constraint fails; the database is dropped. */
    private static final List<String> LASTING_STATES = List.of("08004", "40002", "57P04");

    static Dialect of(String url) {
        if (url.startsWith(JdbcUrl.POSTGRES)) {
            return POSTGRES;
        }
        // A wrapping driver puts its own name first, as in jdbc:aws-wrapper:mysql://.
        String names = url.split("[/@;?]", 2)[0];
        if (names.contains(":mysql") || names.contains(":mariadb")) {
            return MYSQL;
        }
        if (names.contains(":oracle:")) {
            return ORACLE;
        }
        return names.contains(":sqlserver:") ? SQL_SERVER : STANDARD;
    }

    /** The driver's settings unless the job gives them. Without a timeout, a login to a silent host would wait for ever. */
    Map<String, String> properties(int timeoutSeconds) {
        return Map.of();
    }

    /** A process that freezes or loses its machine in a transaction would hold its locks for hours, and block its successor. */
    List<String> atBegin(int timeoutSeconds) {
        return List.of();
    }

    List<String> afterCommit() {
        return List.of();
    }

    /** Whether waiting can help. The error of a batch may have no code, and the real one as its cause. */
    final boolean isCurable(SQLException e) {
        SQLException telling = Causes.of(e).stream()
                .filter(SQLException.class::isInstance)
                .map(SQLException.class::cast)
                .filter(cause -> cause.getSQLState() != null || cause.getErrorCode() != 0)
                .findFirst()
                .orElse(e);
        return passes(telling) || isTimeout(e);
    }

    final boolean isTimeout(SQLException e) {
        return hasState(e, List.of("57014")) || Causes.include(e, SQLTimeoutException.class);
    }

    boolean passes(SQLException e) {
        return e instanceof SQLTransientException || e instanceof SQLRecoverableException || hasPassingState(e);
    }

    /** PostgreSQL's code, then those of X/Open and of drivers that tell no more than the class. */
    boolean isMissingTable(SQLException e) {
        return hasState(e, List.of("42P01", "42S0", "S0002", "42704", "42000"));
    }

    /** A key, a table or a table's row type exists already. */
    boolean isDuplicate(SQLException e) {
        return hasState(e, List.of("23505", "23000", "42P07", "42S01", "42710"));
    }

    /** A value that does not fit its column, or a constraint. MySQL reports a failed check under no state of its own. */
    final boolean isAboutRow(SQLException e) {
        return hasState(e, List.of("22", "23"))
                || (hasState(e, List.of("HY000")) && Set.of(1366, 3819).contains(e.getErrorCode()));
    }

    /** Oracle and SQL Server have no such statement. */
    final void release(Connection connection, Savepoint savepoint) throws SQLException {
        if (this != ORACLE && this != SQL_SERVER) {
            connection.releaseSavepoint(savepoint);
        }
    }

    static boolean hasPassingState(SQLException e) {
        return hasState(e, PASSING_STATES) && !hasState(e, LASTING_STATES);
    }

    static boolean hasState(SQLException e, List<String> prefixes) {
        return prefixes.stream().anyMatch(String.valueOf(e.getSQLState())::startsWith);
    }

    @SafeVarargs
    static Set<Integer> union(Set<Integer>... groups) {
        Set<Integer> all = new HashSet<>();
        for (Set<Integer> group : groups) {
            all.addAll(group);
        }
        return all;
    }
}
