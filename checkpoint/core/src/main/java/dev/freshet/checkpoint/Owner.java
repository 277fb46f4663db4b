package dev.freshet.checkpoint;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * The one process that may write a checkpoint, in one epoch.
 *
 * <p>It creates each entry and manifest if absent, and <em>then</em> checks that no newer owner exists. A write that passed
 * the check came before the next claim, so the next owner sees it. A write that did not pass is never acted on.
 */
public final class Owner {
    private final Checkpoint checkpoint;
    private final CheckedStore store;
    private final Layout layout;
    private final long epoch;
    private final Claim claim;

    /** Whether an entry or a manifest of this epoch may be there, or may still land, that a recovery must not build on. */
    private volatile boolean spent;

    private volatile boolean claimsNext;
    private volatile boolean markedStarted;
    private volatile boolean mayFindEarlierBeats = true;

    private Owner(CheckedStore store, Claim claim, long epoch) {
        this.checkpoint = new Checkpoint(store, claim.identity(), epoch);
        this.store = store;
        this.layout = checkpoint.layout;
        this.epoch = epoch;
        this.claim = claim;
    }

    /** Takes the checkpoint from whoever has it. */
    public static Owner claim(Store raw, long now) {
        while (true) {
            Optional<Owner> owner = claimAfter(raw, Checkpoint.find(raw), now);
            if (owner.isPresent()) {
                return owner.get();
            }
        }
    }

    /** Claims exactly the epoch after the one that was found. Empty if another process was first. */
    public static Optional<Owner> claimAfter(Store raw, Optional<Checkpoint> found, long now) {
        CheckedStore store = new CheckedStore(raw);
        String token = UUID.randomUUID().toString();
        Claim claim = new Claim(found.map(Checkpoint::identity).orElse(token), token, now);
        long epoch = found.map(Checkpoint::epoch).orElse(0L) + 1;
        if (!store.create(FileKind.OWNER, Layout.owner(epoch), claim, Formats::writeClaim)) {
            return Optional.empty();
        }
        store.takeOver();
        return Optional.of(new Owner(store, claim, epoch));
    }

    /**
     * The owner under which this process can recover again. Once it has tried to write, that is one of the next epoch, so
     * that a write which lands late counts as an earlier owner's. It never takes the checkpoint back from another process.
     */
    public Owner forRecovery() {
        check();
        if (!spent) {
            return this;
        }
        claimsNext = true;
        store.create(FileKind.OWNER, Layout.owner(epoch + 1), claim, Formats::writeClaim);
        check();
        store.takeOver();
        return new Owner(store, claim, epoch + 1);
    }

    public Checkpoint checkpoint() {
        return checkpoint;
    }

    /** Throws {@link CheckpointException.Superseded} unless this process still is the owner. */
    public void check() {
        for (long next = epoch + 1; store.exists(Layout.owner(next)); next++) {
            if (!claimsNext || !holds(next)) {
                throw superseded("A newer process has taken over the checkpoint " + store.locate(""));
            }
        }
        if (!holds(epoch)) {
            throw superseded("The checkpoint was deleted or replaced while the job ran: "
                    + store.locate(Layout.owner(epoch)) + " is no longer this process's");
        }
    }

    /** Makes an entry durable. Only when this has returned may the batch's output leave the job. */
    public void append(JournalEntry entry) {
        spent = true;
        String name = layout.entry(epoch, entry.batch());
        checkAfterWriting(name, store.create(FileKind.JOURNAL_ENTRY, name, entry, Formats::writeEntry));
    }

    /** Makes a snapshot the one that recovery starts from. */
    public void publish(Manifest manifest) {
        spent = true;
        String name = nameOf(manifest);
        checkAfterWriting(name, store.create(FileKind.MANIFEST, name, manifest, Formats::writeManifest));
        markStarted();
    }

    /**
     * Publishes the manifest that a recovery has read once more, under this epoch. An earlier recovery that did not see the
     * journal's last entry may still publish a snapshot without it, and that snapshot must not become the newest.
     */
    public void republish(Checkpoint.Contents contents) {
        String name = nameOf(requireNonNull(contents.manifest()));
        if (!name.equals(contents.manifestFile())) {
            boolean wasSpent = spent;
            spent = true;
            store.copy(FileKind.MANIFEST, contents.manifestFile(), store, name);
            spent = wasSpent;
        }
        check();
    }

    /** Deletes what a published manifest supersedes. A later owner's files are not ours to judge. */
    public void deleteBefore(Manifest manifest) {
        deleteBefore(manifest, List.of());
    }

    /** The same, when later manifests have been published. One of the same batch has files that the first does not list. */
    public void deleteBefore(Manifest manifest, List<Manifest> later) {
        long batch = manifest.frontier().batch();
        Set<String> needed = new HashSet<>(manifest.dataFiles().keySet());
        later.forEach(kept -> needed.addAll(kept.dataFiles().keySet()));
        String published = nameOf(manifest);
        Predicate<String> covered = name ->
                Layout.epochOf(name) < epoch || (Layout.epochOf(name) == epoch && Layout.batchOf(name) <= batch);
        // Manifests go first, so that none is left whose files are gone.
        deleteIn(layout.manifests(), name -> name.compareTo(published) < 0);
        deleteIn(layout.journal(), covered);
        deleteIn(
                layout.data(),
                covered.and(
                        name -> !needed.contains(name.substring(layout.data().length()))));
        if (mayFindEarlierBeats) {
            deleteIn(layout.beats(), name -> Layout.epochOf(name) < epoch);
            deleteIn(layout.standbys(), name -> Layout.epochOf(name) < epoch);
            mayFindEarlierBeats = false;
        }
    }

    private boolean holds(long claimed) {
        return store.readIfPresent(FileKind.OWNER, Layout.owner(claimed), Formats::readClaim)
                .filter(claim::equals)
                .isPresent();
    }

    private void checkAfterWriting(String name, boolean created) {
        check();
        if (!created) {
            throw new CheckpointException.Unavailable(
                    store.locate(name) + " was written late by an earlier attempt.", null);
        }
    }

    /** Release 0.1.0 reads this file before it claims, so the newer version stops it before it can disturb a live job. */
    private void markStarted() {
        if (markedStarted) {
            return;
        }
        if (store.readIfPresent(FileKind.STARTED, Layout.STARTED, RecordReader::isFormatOne)
                .orElse(false)) {
            store.delete(Layout.STARTED);
        }
        if (!store.exists(Layout.STARTED)) {
            store.create(FileKind.STARTED, Layout.STARTED, claim.identity(), Formats::writeStarted);
        }
        markedStarted = true;
    }

    private void deleteIn(String folder, Predicate<String> superseded) {
        Layout.ours(store.list(folder)).stream().filter(superseded).forEach(store::delete);
    }

    private String nameOf(Manifest manifest) {
        return layout.manifest(epoch, manifest.frontier().batch(), manifest.serial());
    }

    private static CheckpointException superseded(String what) {
        return new CheckpointException.Superseded(what + ". This process stops, and commits nothing more.");
    }
}
