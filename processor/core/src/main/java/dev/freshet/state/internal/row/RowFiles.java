package dev.freshet.state.internal.row;

import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.checkpoint.DataFiles;
import dev.freshet.checkpoint.FileKind;
import dev.freshet.checkpoint.JournalPart;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.codec.Codec;
import dev.freshet.rdd.Iterators;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * State on disk: a snapshot's files, whose rows are in the order of their places so that they merge as streams, and the
 * journal's parts, whose rows are as a batch made them. Both are runs of rows, each with the descriptions of its classes.
 *
 * <p>A file of format 1 holds single rows instead: a hash, a form, the key and, as the form says, a value and a timer. A run
 * begins like such a row, with a form of its own.
 */
public final class RowFiles {
    /** Rows, and what they add to the state if they are changes in the journal. */
    public record Run(Rows rows, Growth growth) {}

    /** A merge holds one run of each file. */
    public static final int RUN_BYTES = 128 << 10;

    private static final int REMOVED = 0;
    private static final int VALUE_AND_TIMER = 2;
    private static final int RUN = 3;

    private final DataFiles data;
    private final RowCodec codec;
    private final UnaryOperator<Rows> intake;
    private final Consumer<AutoCloseable> closer;
    private final List<Codec.Reader> readers = new ArrayList<>();

    /**
     * @param intake turns the rows of a file into the codec's own
     * @param closer is given each file that is opened
     */
    public RowFiles(DataFiles data, RowCodec codec, UnaryOperator<Rows> intake, Consumer<AutoCloseable> closer) {
        this.data = data;
        this.codec = codec;
        this.intake = intake;
        this.closer = closer;
    }

    public static void write(Run run, Codec.Writer out) {
        Growth growth = run.growth();
        for (long number : new long[] {run.rows().count(), RUN, growth.keys(), growth.elements(), growth.bytes()}) {
            out.writeLong(number);
        }
        out.writeBytes(run.rows().classes());
        out.writeBytes(run.rows().bytes());
    }

    public Manifest.DataFile write(long batch, Iterator<Row> rows) {
        return writeRuns(batch, RowBuffer.runs(rows, codec, RUN_BYTES));
    }

    Manifest.DataFile writeRuns(long batch, Iterator<Rows> runs) {
        long[] entriesAndBytes = new long[2];
        String name = data.create(FileKind.STATE, batch, file -> {
            try (Codec.Writer out = codec.writer(file)) {
                runs.forEachRemaining(run -> {
                    write(new Run(run, Growth.NONE), out);
                    entriesAndBytes[0] += run.count();
                });
                entriesAndBytes[1] = out.bytesWritten();
            }
        });
        return new Manifest.DataFile(name, entriesAndBytes[0], entriesAndBytes[1]);
    }

    /** The rows of each file. */
    public List<Iterator<Row>> read(List<Manifest.DataFile> files) {
        List<Iterator<Row>> all = new ArrayList<>();
        for (Manifest.DataFile file : files) {
            all.add(Iterators.concat(readRuns(data.open(FileKind.STATE, file.name()), file), Rows::iterator));
        }
        return all;
    }

    /** Leaves out those that the intake has emptied. */
    Iterator<Rows> readRuns(InputStream in, Manifest.DataFile file) {
        return Iterators.concat(
                new Runs(in, file),
                run -> Stream.of(run.rows()).filter(rows -> rows.count() > 0).iterator());
    }

    public Iterator<Run> readChanges(List<JournalPart> parts) {
        return Iterators.concat(parts.iterator(), part -> new Runs(part.open(data, FileKind.STATE), null));
    }

    /** The live rows of one partition's files, once the journal's changes are made, which are given oldest first. */
    public Iterator<Row> readLatest(List<Manifest.DataFile> files, List<JournalPart> changes) {
        List<Iterator<Row>> runs = read(files);
        List<Row> changed = new ArrayList<>();
        readChanges(changes).forEachRemaining(run -> run.rows().forEach(changed::add));
        changed.sort(Comparator.comparingLong(Row::place)); // Stable, so a key's last change stays last.
        runs.add(changed.iterator());
        return new NewestRows(runs, codec, false);
    }

    /** See {@link Codec.Reader#explainsHash}. */
    public boolean explainsHash(Object key, int storedHash) {
        return readers.stream().anyMatch(reader -> reader.explainsHash(key, storedHash));
    }

    private final class Runs implements Iterator<Run> {
        private final Codec.Reader in;
        private final Manifest.@Nullable DataFile listed;
        private long rowsRead;

        Runs(InputStream file, Manifest.@Nullable DataFile listed) {
            closer.accept(file);
            this.in = codec.reader(file);
            this.listed = listed;
            readers.add(in);
        }

        @Override
        public boolean hasNext() {
            boolean more = in.hasNext();
            if (listed != null && (more ? rowsRead >= listed.entries() : rowsRead != listed.entries())) {
                throw new CheckpointException("The checkpoint is damaged: " + data.locate(listed.name())
                        + " is not the file that the manifest lists. Go back to a save with recovery.restore.");
            }
            return more;
        }

        @Override
        public Run next() {
            int countOrHash = (int) in.readLong();
            long form = in.readLong();
            if (form != RUN) {
                return new Run(formatOneRows(countOrHash, form), Growth.NONE);
            }
            Growth growth = new Growth(in.readLong(), in.readLong(), in.readLong());
            rowsRead += countOrHash;
            return new Run(intake.apply(new Rows(in.readBytes(), in.readBytes(), countOrHash)), growth);
        }

        private Rows formatOneRows(int hash, long form) {
            RowBuffer rows = new RowBuffer(codec);
            while (true) {
                Row key = codec.rowOf(in.readKey(), hash);
                byte[] value = form == REMOVED ? null : codec.packOrNull(in.read());
                long timer = form == VALUE_AND_TIMER ? in.readLong() : Row.NEVER;
                rows.addValue(key, value, timer, Row.NEVER, Element.NONE, false);
                rowsRead++;
                if (rows.size() >= RUN_BYTES || !hasNext()) {
                    return rows.take();
                }
                hash = (int) in.readLong();
                form = in.readLong();
            }
        }
    }
}
