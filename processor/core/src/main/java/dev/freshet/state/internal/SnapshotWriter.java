package dev.freshet.state.internal;

import dev.freshet.checkpoint.DataFiles;
import dev.freshet.checkpoint.Manifest.DataFile;
import dev.freshet.function.Fn2;
import dev.freshet.rdd.TaskContext;
import dev.freshet.state.internal.row.NewestRows;
import dev.freshet.state.internal.row.Row;
import dev.freshet.state.internal.row.RowCodec;
import dev.freshet.state.internal.row.RowFiles;
import dev.freshet.state.internal.row.RowSorter;
import dev.freshet.state.internal.row.Rows;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;

/**
 * The task that writes one partition's changes as a file, and returns the partition's files from then on.
 *
 * <p>The new file swallows each preceding one that is no larger than it has grown, as a carry runs through a binary counter.
 * So there are few files, and a row is rewritten only a logarithmic number of times.
 *
 * @param earlier each partition's files so far
 * @param rowsPerPartition about how many rows are live
 * @param mergesAll whether no earlier file may stay
 */
record SnapshotWriter(
        DataFiles data, UUID state, long batch, List<List<DataFile>> earlier, long rowsPerPartition, boolean mergesAll)
        implements Fn2<TaskContext, Iterator<Rows>, List<DataFile>> {
    private static final int MAX_FILES = 20;

    @Override
    public List<DataFile> call(TaskContext task, Iterator<Rows> changes) {
        RowCodec codec = RowCodec.of(state, task);
        RowSorter sorter = new RowSorter(codec, task);
        changes.forEachRemaining(sorter::add);
        List<Iterator<Row>> changeRuns = sorter.finish();
        long changed = sorter.distinct();
        List<DataFile> files = earlier.get(task.partitionIndex());
        if (changed == 0 && !mergesAll) {
            return files;
        }
        int kept = mergesAll ? 0 : filesToKeep(files, changed);
        RowFiles disk = new RowFiles(data, codec, codec::adopt, task::closeAtEnd);
        List<Iterator<Row>> runs = disk.read(files.subList(kept, files.size()));
        runs.addAll(changeRuns);
        Iterator<Row> rows = new NewestRows(runs, codec, kept > 0);
        List<DataFile> next = new ArrayList<>(files.subList(0, kept));
        if (rows.hasNext()) {
            next.add(disk.write(batch, rows));
        }
        return next;
    }

    private int filesToKeep(List<DataFile> files, long changed) {
        long stored = changed + files.stream().mapToLong(DataFile::entries).sum();
        if (stored > 3 * rowsPerPartition) {
            return 0; // Mostly removed keys, which only a full merge drops.
        }
        int kept = files.size();
        for (long size = changed;
                kept > 0 && (kept >= MAX_FILES || files.get(kept - 1).entries() <= size);
                kept--) {
            size += files.get(kept - 1).entries();
        }
        return kept;
    }
}
