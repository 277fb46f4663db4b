package dev.freshet.checkpoint;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A snapshot: all that a job needs to go on after a batch.
 *
 * @param serial counts the checkpoint's manifests, since a batch may have several
 * @param code a fingerprint of the job that wrote it
 * @param sinks the kind of each sink that may have a writer
 * @param journalEpoch the epoch whose entries follow this snapshot. Any other's may build on state that a recovery has changed.
 * @param nextBatchLimit how many records the next batch may read, since the one before it was void
 * @param stateModes by state, an argument of its operator that may change, if the stored entries are adapted
 * @param watermarkReaders by watermark, the states and sinks that it leads to
 */
public record Manifest(
        long serial,
        String jobName,
        String code,
        int parallelism,
        Frontier frontier,
        Map<String, String> sinks,
        Map<String, State> states,
        long journalEpoch,
        long nextBatchLimit,
        Map<String, String> stateModes,
        Map<String, List<String>> watermarkReaders,
        Past past) {
    public static final long NO_LIMIT = Long.MAX_VALUE;
    /**
     * How the checkpoint came to this snapshot.
     *
     * @param stamp names what last changed the state: an entry, or a snapshot that did more than sum entries up. Equal stamps mean
     *     equal state. It is empty in format 1.
     * @param unpurgedSince the time from which on the files may still hold values that were removed
     * @param consents those that must take effect only once, and have
     */
    public record Past(String stamp, long unpurgedSince, List<String> consents) {
        public static final long PURGED = Long.MAX_VALUE;
        static final Past FORMAT_ONE = new Past("", 0, List.of());

        /** Until the first purge. */
        public boolean hasFormatOneFiles() {
            return unpurgedSince == FORMAT_ONE.unpurgedSince;
        }

        public static String stampOfEntry(long epoch, long batch) {
            return epoch + "-" + batch;
        }

        public static String stampOfSnapshot(long epoch, long serial) {
            return epoch + "/" + serial;
        }
    }

    /**
     * The state of one operator.
     *
     * @param kind the operator, with the arguments that give its state a meaning
     * @param since the serial of the first manifest to hold this state
     * @param keyTypes the classes of the keys that were seen
     * @param valueType the class that the job declared for values, or {@code java.lang.Object}
     * @param partitions each partition's files, oldest first
     * @param maps those that the job declared, by name
     */
    public record State(
            String kind,
            long since,
            List<String> keyTypes,
            String valueType,
            long keys,
            List<List<DataFile>> partitions,
            Map<String, StoredMap> maps) {
        public State with(long otherKeys, List<List<DataFile>> otherFiles) {
            return new State(kind, since, keyTypes, valueType, otherKeys, otherFiles, maps);
        }

        public long bytes() {
            return partitions.stream()
                    .flatMap(List::stream)
                    .mapToLong(DataFile::bytes)
                    .sum();
        }
    }

    /**
     * A sorted map that each key of a state may hold.
     *
     * @param elementType what it is sorted by, in words
     * @param since the serial of the first manifest to hold this map
     */
    public record StoredMap(String elementType, String valueType, long since) {}

    /** A file of rows. */
    public record DataFile(String name, long entries, long bytes) implements Serializable {}

    /** The next manifest, for an owner that puts other state in this one's place. */
    public Manifest replacedBy(long epoch, String name, Frontier at, Map<String, State> others, List<String> consents) {
        Past replaced = new Past(Past.stampOfSnapshot(epoch, serial + 1), past.unpurgedSince(), consents);
        return new Manifest(
                serial + 1,
                name,
                code,
                parallelism,
                at,
                sinks,
                others,
                epoch,
                nextBatchLimit,
                stateModes,
                watermarkReaders,
                replaced);
    }

    /** The data files that this snapshot needs, by name. */
    public Map<String, FileKind> dataFiles() {
        Map<String, FileKind> all = new TreeMap<>();
        frontier.context().broadcasts().values().forEach(name -> all.put(name, FileKind.BROADCAST));
        for (State state : states.values()) {
            state.partitions().forEach(files -> files.forEach(file -> all.put(file.name(), FileKind.STATE)));
        }
        return all;
    }
}
