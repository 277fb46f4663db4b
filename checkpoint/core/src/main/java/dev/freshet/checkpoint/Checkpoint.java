package dev.freshet.checkpoint;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a checkpoint without changing it. */
public final class Checkpoint {
    /**
     * What recovery starts from.
     *
     * @param manifest the newest; none before the first start has finished
     * @param manifestFile the name that it was read from
     * @param journal the entries after it, in order
     */
    public record Contents(@Nullable Manifest manifest, String manifestFile, List<JournalEntry> journal) {
        public Frontier snapshot() {
            return manifest == null ? Frontier.START : manifest.frontier();
        }

        public long lastBatch() {
            return snapshot().batch() + journal.size();
        }

        /** Where the job stands if the last entry is decided. */
        public Frontier end() {
            Frontier frontier = snapshot();
            for (JournalEntry entry : journal) {
                frontier = frontier.after(entry.plan());
            }
            return frontier;
        }

        /** The epoch that published the manifest, or 0. */
        public long manifestEpoch() {
            return manifest == null ? 0 : Layout.epochOf(manifestFile);
        }

        /** Whether recovery must compute the journal's batches again. */
        public boolean isJournalOfInput() {
            return journal.stream().anyMatch(entry -> entry.results() == null);
        }

        /** For whoever lives on after the entries are applied, since they hold changes to state. */
        public Contents withoutJournal() {
            return new Contents(manifest, manifestFile, List.of());
        }

        /** The only entry that can be in doubt. */
        public Optional<JournalEntry> lastEntry() {
            return journal.isEmpty() ? Optional.empty() : Optional.of(journal.get(journal.size() - 1));
        }

        /** The data files that recovery could need, by name. */
        public Map<String, FileKind> dataFiles() {
            Map<String, FileKind> files = new TreeMap<>(manifest == null ? Map.of() : manifest.dataFiles());
            journal.forEach(entry -> files.putAll(entry.dataFiles()));
            return files;
        }
    }

    final CheckedStore store;
    final Layout layout;
    private final long epoch;

    Checkpoint(CheckedStore store, String identity, long epoch) {
        this.store = store;
        this.layout = new Layout(identity);
        this.epoch = epoch;
    }

    /** Empty if no job has ever claimed the store. */
    public static Optional<Checkpoint> find(Store raw) {
        CheckedStore store = new CheckedStore(raw);
        // Listed in this order, a rival's first start cannot look like manifests that have lost their owner.
        List<String> manifests = Layout.ours(store.list("")).stream()
                .filter(name -> name.contains("/manifest/"))
                .toList();
        List<String> owners = Layout.ours(store.list(Layout.OWNERS));
        Optional<String> started = store.readIfPresent(FileKind.STARTED, Layout.STARTED, Formats::readStarted);
        String identity;
        if (started.isPresent()) {
            identity = started.get();
        } else if (!owners.isEmpty()) {
            identity =
                    store.read(FileKind.OWNER, last(owners), Formats::readClaim).identity();
        } else if (manifests.isEmpty()) {
            return Optional.empty();
        } else {
            throw CheckpointException.damaged(
                    store.locate(Layout.STARTED), "is missing, though " + last(manifests) + " is there");
        }
        // Manifests count too: were an owner file lost, a reused epoch would sort new manifests before old ones.
        long epoch = Stream.concat(owners.stream(), manifests.stream().filter(name -> name.startsWith(identity)))
                .mapToLong(Layout::epochOf)
                .max()
                .orElse(0);
        return Optional.of(new Checkpoint(store, identity, epoch));
    }

    public String identity() {
        return layout.identity();
    }

    /** The number of the latest claim when this object was made. */
    public long epoch() {
        return epoch;
    }

    /** The path or URI of the entry of a batch that follows a snapshot, for messages. */
    public String locateEntry(Manifest snapshot, long batch) {
        return store.locate(layout.entry(snapshot.journalEpoch(), batch));
    }

    public DataFiles dataFiles() {
        return new DataFiles(store, layout, epoch);
    }

    /** The name of the newest manifest. While it stays the same, no file that {@link #read} leads to is deleted. */
    public Optional<String> newestManifest() {
        List<String> manifests = Layout.ours(store.list(layout.manifests()));
        return manifests.isEmpty() ? Optional.empty() : Optional.of(last(manifests));
    }

    /** The newest manifest, unless there is none or it cannot be read just now. */
    public Optional<Manifest> peekManifest() {
        try {
            return readSnapshot().map(Contents::manifest);
        } catch (CheckpointException unread) {
            return Optional.empty();
        }
    }

    /** The newest manifest, without the journal. */
    public Optional<Contents> readSnapshot() {
        return newestManifest().map(this::readSnapshot);
    }

    public Contents readSnapshot(String manifestFile) {
        return new Contents(
                store.read(FileKind.MANIFEST, manifestFile, Formats::readManifest), manifestFile, List.of());
    }

    public Optional<JournalEntry> readEntry(long journalEpoch, long batch) {
        return store.readIfPresent(FileKind.JOURNAL_ENTRY, layout.entry(journalEpoch, batch), Formats::readEntry);
    }

    /** The highest batch that an entry or a manifest is named after. None of them need be readable. */
    public OptionalLong highestBatch() {
        return Stream.of(layout.journal(), layout.manifests())
                .flatMap(folder -> Layout.ours(store.list(folder)).stream())
                .mapToLong(Layout::batchOf)
                .max();
    }

    /** Whether a process has claimed the checkpoint since this object was made. */
    public boolean hasNewerOwner() {
        return store.exists(Layout.owner(epoch + 1));
    }

    public Presences presences() {
        return new Presences(store, layout, epoch);
    }

    /** The beats of the owner that had the checkpoint when this object was made. */
    public Beats beats() {
        return new Beats(store, layout, epoch);
    }

    public Contents read() {
        boolean started = store.exists(Layout.STARTED);
        String newest = newestManifest().orElse("");
        Manifest manifest = newest.isEmpty() ? null : store.read(FileKind.MANIFEST, newest, Formats::readManifest);
        List<String> entries = Layout.ours(store.list(layout.journal()));
        if (manifest == null) {
            if (started || !entries.isEmpty()) {
                throw CheckpointException.damaged(
                        store.locate(layout.manifests()), "is missing: the job has run, but no manifest is left");
            }
            return new Contents(null, newest, List.of());
        }
        long last = entries.stream()
                .filter(name -> Layout.epochOf(name) == manifest.journalEpoch())
                .mapToLong(Layout::batchOf)
                .max()
                .orElse(0);
        List<JournalEntry> journal = new ArrayList<>();
        for (long batch = manifest.frontier().batch() + 1; batch <= last; batch++) {
            String name = layout.entry(manifest.journalEpoch(), batch);
            JournalEntry entry = store.read(FileKind.JOURNAL_ENTRY, name, Formats::readEntry);
            if (entry.batch() != batch) {
                throw CheckpointException.damaged(store.locate(name), "holds the entry of batch " + entry.batch());
            }
            journal.add(entry);
        }
        return new Contents(manifest, newest, journal);
    }

    /** Reads every file that recovery could need to its end, and returns how many data files there were. */
    public int verify(Contents contents) {
        Map<String, FileKind> files = contents.dataFiles();
        files.forEach((name, kind) -> {
            try (InputStream in = dataFiles().open(kind, name)) {
                in.transferTo(OutputStream.nullOutputStream());
            } catch (IOException failure) {
                throw CheckpointException.cannot("read", dataFiles().locate(name), failure);
            }
        });
        return files.size();
    }

    private static String last(List<String> names) {
        return names.get(names.size() - 1);
    }
}
