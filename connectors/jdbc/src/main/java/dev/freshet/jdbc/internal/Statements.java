package dev.freshet.jdbc.internal;

import static java.util.Objects.requireNonNull;

import dev.freshet.function.VoidFn2;
import dev.freshet.rdd.Pair;
import java.io.Serializable;
import java.sql.PreparedStatement;
import org.jspecify.annotations.Nullable;

/** What a sink runs for each record. With a delete, records are pairs, and one with a null value goes to that. */
public record Statements<T>(String sql, @Nullable String deleteSql, VoidFn2<PreparedStatement, T> parameters)
        implements Serializable {
    public static <T> Statements<T> of(String sql, VoidFn2<PreparedStatement, T> parameters) {
        return new Statements<>(sql, null, parameters);
    }

    public static <K, V> Statements<Pair<K, V>> orDelete(
            String sql,
            VoidFn2<PreparedStatement, Pair<K, V>> row,
            String deleteSql,
            VoidFn2<PreparedStatement, K> key) {
        return new Statements<>(sql, requireNonNull(deleteSql, "deleteSql"), (statement, pair) -> {
            if (pair.value() == null) {
                key.call(statement, pair.key());
            } else {
                row.call(statement, pair);
            }
        });
    }

    boolean deletes(T record) {
        return deleteSql != null && ((Pair<?, ?>) record).value() == null;
    }
}
