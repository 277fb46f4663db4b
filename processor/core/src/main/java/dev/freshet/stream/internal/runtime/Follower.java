package dev.freshet.stream.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.checkpoint.Checkpoint;
import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.checkpoint.JournalEntry;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.stream.internal.environment.Failures;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.monitor.JobMetrics;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a standby's state up with the owner's journal. It reads no input and calls none of the job's functions.
 *
 * <p>An entry may yet be void, so it is applied only once something names its {@linkplain Manifest.Past stamp}: the next entry, a
 * heartbeat or a snapshot.
 */
final class Follower implements AutoCloseable {
    /** How far one call has got. */
    enum Reach {
        /** There is more to read at once. */
        BEHIND,
        /** The state has been given up, and the next call loads it again. */
        LOST,
        /** The owner has not yet shown that the state counts. */
        UNCONFIRMED,
        CAUGHT_UP
    }

    private static final Logger LOG = LoggerFactory.getLogger(Follower.class);
    /** Between so many, the standby looks at the owner again. */
    private static final int ENTRIES_AT_A_TIME = 50;

    private final Graph graph;
    private final Queries queries;
    private final JobMetrics metrics;

    /** The stamp of the state at the last snapshot, and after each batch that was applied since. */
    private final NavigableMap<Long, String> stamps = new TreeMap<>();

    private @Nullable States states;
    private String snapshotFile = "";
    private long journalEpoch;
    private long lastRead;
    private @Nullable JournalEntry unproven;
    /** A snapshot that an overtaken owner has written late may hold a batch that never counted. */
    private boolean confirmed;

    private boolean serving;
    private boolean halfDone;

    /** Whether the state has changed since queries were last shown it. */
    private boolean moved;

    Follower(Graph graph, Queries queries, JobMetrics metrics) {
        this.graph = graph;
        this.queries = queries;
        this.metrics = metrics;
    }

    boolean isServing() {
        return serving;
    }

    /**
     * After a failure it starts again from the newest snapshot, unless the store was only away.
     *
     * @param finished the stamp in the owner's last heartbeat
     */
    Reach follow(Checkpoint checkpoint, String finished, boolean looksForSnapshot) {
        try {
            if (states == null && !load(checkpoint)) {
                return Reach.UNCONFIRMED;
            }
            Reach reach =
                    advance(checkpoint, finished, looksForSnapshot || !confirmed ? newSnapshot(checkpoint) : null);
            serving |= reach == Reach.CAUGHT_UP;
            if (serving) {
                queries.accepted(stamps.lastKey(), requireNonNull(states).kept());
                queries.committed(stamps.lastKey());
                moved = false;
                metrics.followed(stamps.lastKey(), reach == Reach.CAUGHT_UP);
            }
            return reach;
        } catch (RuntimeException failure) {
            if (halfDone || Failures.outage(failure).isEmpty()) {
                close();
            } else if (moved) {
                queries.withdraw(); // They would wait for a batch that cannot be shown until the store is back.
            }
            throw failure;
        }
    }

    /** Gives the state up to a recovery that has read these contents, and returns its last batch. Empty if it is of no use to that. */
    OptionalLong handOver(Checkpoint checkpoint, Checkpoint.Contents contents) {
        try {
            while (states != null && !contents.manifestFile().equals(snapshotFile)) {
                if (contents.manifest() == null) {
                    close();
                } else {
                    advance(checkpoint, "", contents);
                }
            }
        } catch (FreshetException | CheckpointException failure) {
            LOG.info("The standby's state is loaded again: {}", failure.getMessage());
            close();
        }
        OptionalLong last = states == null ? OptionalLong.empty() : OptionalLong.of(stamps.lastKey());
        forget();
        return last;
    }

    private boolean load(Checkpoint checkpoint) {
        Checkpoint.Contents snapshot = checkpoint.readSnapshot().orElse(null);
        if (snapshot == null) {
            return false;
        }
        Manifest manifest = requireNonNull(snapshot.manifest());
        Config config = graph.services().config();
        if (Restore.pending(config, manifest).isPresent()) {
            throw new FreshetException("It has recovery.restore, which waits until every other replica has stopped.");
        }
        states = new States(graph, new Decisions(config, checkpoint.identity()), manifest);
        graph.services().context().setDefaultParallelism(manifest.parallelism());
        changeState(loading -> loading.loadKept(checkpoint.dataFiles()));
        stamps.put(manifest.frontier().batch(), manifest.past().stamp());
        snapshotFile = snapshot.manifestFile();
        readOnAfter(manifest);
        return true;
    }

    /** A snapshot counts if it was there before the next claim, since every later owner then sees it. */
    private Checkpoint.@Nullable Contents newSnapshot(Checkpoint checkpoint) {
        String newest = checkpoint.newestManifest().orElse("");
        if (newest.isEmpty() || newest.compareTo(snapshotFile) < 0 || (confirmed && newest.equals(snapshotFile))) {
            return null;
        }
        Checkpoint.Contents snapshot = checkpoint.readSnapshot(newest);
        return snapshot.manifestEpoch() == checkpoint.epoch() && !checkpoint.hasNewerOwner() ? snapshot : null;
    }

    private Reach advance(Checkpoint checkpoint, String finished, Checkpoint.@Nullable Contents snapshot) {
        Manifest ahead = snapshot == null ? null : snapshot.manifest();
        int read = 0;
        while (read < ENTRIES_AT_A_TIME) {
            applyIfNamedBy(finished);
            if (ahead != null) {
                applyIfNamedBy(ahead.past().stamp());
                if (adopt(ahead)) {
                    snapshotFile = requireNonNull(snapshot).manifestFile();
                    ahead = null;
                }
            }
            if (!readNext(checkpoint)) {
                break;
            }
            read++;
        }
        if (ahead != null && read < ENTRIES_AT_A_TIME) {
            LOG.info(
                    "The owner has changed the state, or deleted entries that the standby lacks, so the state is loaded again");
            close();
            return Reach.LOST;
        }
        changeState(States::finishRestoring);
        if (read == ENTRIES_AT_A_TIME) {
            return Reach.BEHIND;
        }
        return confirmed ? Reach.CAUGHT_UP : Reach.UNCONFIRMED;
    }

    private boolean readNext(Checkpoint checkpoint) {
        JournalEntry entry = checkpoint.readEntry(journalEpoch, lastRead + 1).orElse(null);
        if (entry == null || entry.results() == null) {
            return false;
        }
        applyIfNamedBy(entry.results().follows());
        if (!entry.results().follows().equals(stamps.lastEntry().getValue())) {
            return false;
        }
        lastRead++;
        unproven = entry; // One that it replaces was void.
        return true;
    }

    private void applyIfNamedBy(String stamp) {
        JournalEntry entry = unproven;
        if (entry != null && stamp.equals(Manifest.Past.stampOfEntry(journalEpoch, entry.batch()))) {
            changeState(restoring -> restoring.restore(
                    entry.batch(), requireNonNull(entry.results()).states()));
            stamps.put(entry.batch(), stamp);
            unproven = null;
            confirmed = true;
        }
    }

    /** Takes the snapshot's files in the place of the entries that it covers, if it holds the same state as those. */
    private boolean adopt(Manifest manifest) {
        long batch = manifest.frontier().batch();
        Map.Entry<Long, String> covered = stamps.floorEntry(batch);
        boolean otherJournal = manifest.journalEpoch() != journalEpoch;
        if (covered == null
                || !covered.getValue().equals(manifest.past().stamp())
                || (otherJournal && stamps.lastKey() > batch)) {
            return false;
        }
        changeState(following -> {
            following.finishRestoring();
            following
                    .kept()
                    .forEach(node -> node.state()
                            .followSnapshot(
                                    batch,
                                    requireNonNull(manifest.states().get(node.identity.name()))
                                            .partitions()));
        });
        stamps.headMap(batch).clear();
        stamps.put(batch, manifest.past().stamp());
        confirmed = true;
        if (otherJournal || lastRead <= batch) {
            readOnAfter(manifest);
        }
        return true;
    }

    private void readOnAfter(Manifest manifest) {
        journalEpoch = manifest.journalEpoch();
        lastRead = manifest.frontier().batch();
        unproven = null;
    }

    private void changeState(Consumer<States> change) {
        halfDone = true;
        moved = true;
        change.accept(requireNonNull(states));
        halfDone = false;
    }

    private void forget() {
        states = null;
        stamps.clear();
        snapshotFile = "";
        unproven = null;
        confirmed = false;
        serving = false;
        halfDone = false;
    }

    @Override
    public void close() {
        if (states != null) {
            queries.withdraw();
            states.close();
        }
        forget();
    }
}
