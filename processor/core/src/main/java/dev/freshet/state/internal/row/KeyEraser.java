package dev.freshet.state.internal.row;

import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.checkpoint.DataFiles;
import dev.freshet.checkpoint.FileKind;
import dev.freshet.checkpoint.Manifest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes a partition's files again without some keys. It needs none of the job's classes, and copies all other rows as they are. */
public final class KeyEraser {
    private final DataFiles data;
    private final long batch;
    private final Predicate<@Nullable Object> isErased;
    /** Whether the newest row of each key that was found has a value. */
    private final Map<@Nullable Object, Boolean> found = new HashMap<>();

    private long rows;

    /** The predicate sees keys as {@link RowCodec#plain} gives them. */
    public KeyEraser(DataFiles data, long batch, Predicate<@Nullable Object> isErased) {
        this.data = data;
        this.batch = batch;
        this.isErased = isErased;
    }

    /** The files that take the place of these. Values that were replaced or removed earlier go too. */
    public List<Manifest.DataFile> from(List<Manifest.DataFile> files) {
        List<Manifest.DataFile> left = new ArrayList<>();
        for (Manifest.DataFile file : files) {
            long kept = read(file, this::note, (runs, disk) -> {
                long count = 0;
                while (runs.hasNext()) {
                    count += runs.next().count();
                }
                return count;
            });
            rows += file.entries() - kept;
            if (kept == file.entries()) {
                left.add(file);
            } else if (kept > 0) {
                left.add(read(file, (key, row) -> {}, (runs, disk) -> disk.writeRuns(batch, runs)));
            }
        }
        return left;
    }

    public long rowsErased() {
        return rows;
    }

    /** Of those that had a value. */
    public long keysErased() {
        return found.values().stream().filter(live -> live).count();
    }

    private void note(@Nullable Object key, Row row) {
        if (!row.isElement()) {
            found.put(key, row.hasValue());
        }
    }

    private <R> R read(
            Manifest.DataFile file,
            BiConsumer<@Nullable Object, Row> erased,
            BiFunction<Iterator<Rows>, RowFiles, R> reader) {
        try (InputStream in = data.open(FileKind.STATE, file.name())) {
            RowFiles disk = new RowFiles(data, RowCodec.plain(), run -> without(run, erased), opened -> {});
            return reader.apply(disk.readRuns(in, file), disk);
        } catch (IOException failure) {
            throw new CheckpointException("Cannot read " + data.locate(file.name()) + ": " + failure, failure);
        }
    }

    private Rows without(Rows run, BiConsumer<@Nullable Object, Row> erased) {
        RowCodec keys = RowCodec.plain().under(run.classes());
        ByteArrayOutputStream kept = new ByteArrayOutputStream();
        int count = 0;
        for (Row row : run) {
            Object key = keys.key(row);
            if (isErased.test(key)) {
                erased.accept(key, row);
            } else {
                kept.write(row.bytes, row.start, row.end - row.start);
                count++;
            }
        }
        return new Rows(run.classes(), kept.toByteArray(), count);
    }
}
