package dev.freshet.state.internal;

import dev.freshet.FreshetException;
import dev.freshet.checkpoint.DataFiles;
import dev.freshet.codec.StableHash;
import dev.freshet.rdd.TaskContext;
import dev.freshet.state.internal.row.Row;
import dev.freshet.state.internal.row.RowCodec;
import dev.freshet.state.internal.row.RowFiles;
import dev.freshet.state.internal.row.SortKey;
import java.io.Serializable;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;

/** Reads one state from the checkpoint for a recovery, and shows that today's classes can read all of it. */
record StoredState(DataFiles data, UUID state, Set<String> droppedMaps) implements Serializable {
    RowFiles open(RowCodec codec, TaskContext task) {
        data.requireReachable();
        Predicate<byte[]> isKept = sortKey -> droppedMaps.isEmpty() || !droppedMaps.contains(SortKey.mapOf(sortKey));
        return new RowFiles(
                data,
                codec,
                rows -> rows.classes().length == 0 && droppedMaps.isEmpty() ? rows : codec.repack(rows, isKept),
                task::closeAtEnd);
    }

    /** The row's key, if it would not be looked for under the hash that it is stored under. */
    static Optional<Object> misplacedKey(Row row, RowCodec codec) {
        Object key = codec.usesClasses() && !row.isElement() ? codec.key(row) : null;
        return key == null || StableHash.of(key) == row.hash() ? Optional.empty() : Optional.of(key);
    }

    static FreshetException changedKeyClass(Object key) {
        return new FreshetException("its key class " + key.getClass().getName()
                + " has changed, or has a hashCode that differs between JVMs, so stored keys would not be found again."
                + " A key that is a record of strings, numbers and enums hashes alike in every JVM.");
    }
}
