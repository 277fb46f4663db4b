package dev.freshet.checkpoint;

/**
 * The kinds of file, each with the version that this release writes. It reads that version and all before it. A version
 * rises only for a change that an earlier release must not pass over: a record can gain other fields without it.
 */
public enum FileKind {
    OWNER(2),
    STARTED(2),
    BEAT(2),
    MANIFEST(2),
    /** An entry holds small parts of the two kinds below, so its version rises with theirs. */
    JOURNAL_ENTRY(2),
    /** Rows of one partition of a state, in a snapshot or in the journal. */
    STATE(2),
    /** What one sink saved of one batch. */
    OUTPUT(1),
    BROADCAST(1),
    /** One partition of an RDD that a program without streams has checkpointed. */
    RDD(1);

    final int version;

    FileKind(int version) {
        this.version = version;
    }
}
