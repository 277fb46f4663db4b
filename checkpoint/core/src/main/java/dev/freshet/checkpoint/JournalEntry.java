package dev.freshet.checkpoint;

import static java.util.Objects.requireNonNull;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the journal keeps of one batch.
 *
 * @param results none with {@code checkpoint.journal=input} and in format 1, where recovery computes the batch again
 */
public record JournalEntry(Plan plan, @Nullable Results results) {
    /**
     * What a batch produced.
     *
     * @param firstSink the sink whose commit decides the batch; empty if the batch has no output
     * @param states by name, for each state that the batch changed
     * @param outputs by name, for each sink with output but the first
     * @param follows the {@linkplain Manifest.Past stamp} of the state before the batch, which this entry proves
     */
    public record Results(
            String firstSink, Map<String, StateChanges> states, Map<String, SavedOutput> outputs, String follows) {}

    /**
     * One batch's changes to one state.
     *
     * @param keyTypes the classes of the keys that were seen
     * @param partitions the rows of each partition, in which no key occurs twice
     */
    public record StateChanges(List<String> keyTypes, List<List<JournalPart>> partitions) {}

    /**
     * One batch's output for one sink.
     *
     * @param chunks each chunk as the sink saved it, after its length in four bytes; none if the sink could not save them
     */
    public record SavedOutput(long records, @Nullable JournalPart chunks) {
        public static SavedOutput of(long records, List<byte[]> chunks, DataFiles data, long batch) {
            long size = chunks.stream()
                    .mapToLong(chunk -> (long) Integer.BYTES + chunk.length)
                    .sum();
            return new SavedOutput(records, JournalPart.of(data, FileKind.OUTPUT, batch, size, part -> {
                DataOutputStream out = new DataOutputStream(part);
                for (byte[] chunk : chunks) {
                    out.writeInt(chunk.length);
                    out.write(chunk);
                }
            }));
        }

        public void forEachChunk(DataFiles data, Consumer<byte[]> action) {
            JournalPart part = requireNonNull(chunks);
            try (DataInputStream in = new DataInputStream(part.open(data, FileKind.OUTPUT))) {
                while (in.available() > 0) {
                    action.accept(in.readNBytes(in.readInt()));
                }
            } catch (IOException failure) {
                throw CheckpointException.cannot("read", data.locate(part.file()), failure);
            }
        }
    }

    public long batch() {
        return plan.batch();
    }

    /** The data files that this entry needs, by name. */
    public Map<String, FileKind> dataFiles() {
        Map<String, FileKind> files = new TreeMap<>();
        plan.context().broadcasts().values().forEach(name -> files.put(name, FileKind.BROADCAST));
        if (results != null) {
            for (StateChanges state : results.states().values()) {
                state.partitions().forEach(parts -> parts.forEach(part -> files.put(part.file(), FileKind.STATE)));
            }
            for (SavedOutput output : results.outputs().values()) {
                if (output.chunks() != null) {
                    files.put(output.chunks().file(), FileKind.OUTPUT);
                }
            }
        }
        files.remove(""); // The parts that lie in the entry.
        return files;
    }
}
