package dev.freshet.checkpoint;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A copy of one snapshot. It is laid out like a checkpoint, so that whatever reads one reads a save too. */
public record Save(Checkpoint files, Manifest manifest) {
    /** Each try keeps the files that it has, and a snapshot's large files change rarely. */
    private static final int ATTEMPTS = 50;

    /** Copies the newest snapshot, also beside a live job. The manifest comes last, so a save that has one is whole. */
    public static Save take(Checkpoint from, Store raw) {
        CheckedStore to = new CheckedStore(raw);
        if (!isPossible(from)) {
            throw new CheckpointException("No snapshot in " + from.store.locate("")
                    + " holds a batch yet. Save once the job has had input, and checkpoint.interval has passed.");
        }
        if (!to.list("").isEmpty()
                || !to.create(FileKind.STARTED, Layout.STARTED, from.identity(), Formats::writeStarted)) {
            throw new CheckpointException(
                    to.locate("") + " is not empty. Save to a new place, or delete what is there.");
        }
        Set<String> copied = new HashSet<>();
        Checkpoint.Contents snapshot = copyNewest(from, to, copied);
        Manifest manifest = requireNonNull(snapshot.manifest());
        copied.removeAll(manifest.dataFiles().keySet());
        copied.forEach(name -> to.delete(from.layout.data() + name));
        // The next owner clears away a save that it takes for cut short.
        boolean whole =
                to.list(from.layout.data()).size() == manifest.dataFiles().size() && to.exists(Layout.STARTED);
        if (!whole || !to.create(FileKind.MANIFEST, snapshot.manifestFile(), manifest, Formats::writeManifest)) {
            throw new CheckpointException(
                    "Another process has changed " + to.locate("") + " meanwhile. Save to a new place.");
        }
        return new Save(new Checkpoint(to, from.identity(), snapshot.manifestEpoch()), manifest);
    }

    /** A restore needs the time of a batch, to tell which ids may have been used since. */
    public static boolean isPossible(Checkpoint from) {
        return from.peekManifest()
                .map(manifest -> manifest.frontier().context().time() > 0)
                .orElse(true);
    }

    private static Checkpoint.Contents copyNewest(Checkpoint from, CheckedStore to, Set<String> copied) {
        for (int attempt = 1; ; attempt++) {
            String newest = from.newestManifest()
                    .orElseThrow(() -> new CheckpointException(from.store.locate("") + " has no snapshot yet."));
            try {
                Checkpoint.Contents snapshot = from.readSnapshot(newest);
                requireNonNull(snapshot.manifest()).dataFiles().forEach((name, kind) -> {
                    if (!copied.contains(name)) {
                        from.store.copy(kind, from.layout.data() + name, to, from.layout.data() + name);
                        copied.add(name);
                    }
                });
                return snapshot;
            } catch (CheckpointException failure) {
                if (attempt == ATTEMPTS || from.newestManifest().equals(Optional.of(newest))) {
                    throw failure;
                }
            }
        }
    }

    /** Empty if the store holds no save, or one that was cut short. */
    public static Optional<Save> find(Store raw) {
        return Checkpoint.find(raw)
                .flatMap(files ->
                        files.readSnapshot().map(snapshot -> new Save(files, requireNonNull(snapshot.manifest()))));
    }

    /** The folders at the top of a store, each with whether it holds a whole save. Those that hold a save of another checkpoint are left out. */
    public static NavigableMap<String, Boolean> listIn(Store raw, String identity) {
        NavigableMap<String, Boolean> saves = new TreeMap<>();
        Set<String> foreign = new HashSet<>();
        Set<String> started = new HashSet<>();
        for (String name : new CheckedStore(raw).list("")) {
            String[] folderAndRest = name.split("/", 2);
            if (folderAndRest.length == 2) {
                boolean isManifest = folderAndRest[1].contains("/manifest/");
                saves.merge(folderAndRest[0], isManifest, Boolean::logicalOr);
                if (folderAndRest[1].equals(Layout.STARTED)) {
                    started.add(folderAndRest[0]);
                }
                if (isManifest && !folderAndRest[1].startsWith(identity)) {
                    foreign.add(folderAndRest[0]);
                }
            }
        }
        saves.keySet().removeAll(foreign);
        // A manifest that lands late may be all that there is of a save which was cleared away.
        saves.replaceAll((folder, hasManifest) -> hasManifest && started.contains(folder));
        return saves;
    }

    /** The files that make it a save go first, so that what a crash leaves does not pass for one. */
    public static void delete(Store raw, String folder) {
        CheckedStore store = new CheckedStore(raw);
        store.list(folder + "/").stream()
                .filter(name -> name.contains("/manifest/"))
                .forEach(store::delete);
        store.delete(folder + "/" + Layout.STARTED);
        store.deleteFolder(folder + "/");
    }

    /** Copies the files under new names of the owner's epoch, and returns the manifest whose publication would make them count. */
    public Manifest copyTo(Owner owner, long batch, String jobName, List<String> consents) {
        Checkpoint target = owner.checkpoint();
        Map<String, String> names = new HashMap<>();
        manifest.dataFiles().forEach((name, kind) -> {
            String copy = Layout.newDataFile(target.epoch(), batch);
            files.store.copy(kind, files.layout.data() + name, target.store, target.layout.data() + copy);
            names.put(name, copy);
        });
        Map<String, Manifest.State> states = new TreeMap<>(manifest.states());
        states.replaceAll((name, state) -> state.with(
                state.keys(),
                state.partitions().stream()
                        .map(partition -> partition.stream()
                                .map(file -> new Manifest.DataFile(
                                        requireNonNull(names.get(file.name())), file.entries(), file.bytes()))
                                .toList())
                        .toList()));
        Plan.Context saved = manifest.frontier().context();
        Map<String, String> broadcasts = new TreeMap<>(saved.broadcasts());
        broadcasts.replaceAll((name, file) -> requireNonNull(names.get(file)));
        Plan.Context context = new Plan.Context(saved.time(), saved.watermarks(), saved.eventTimes(), broadcasts);
        return manifest.replacedBy(
                target.epoch(),
                jobName,
                new Frontier(batch, context, manifest.frontier().positions()),
                states,
                consents);
    }
}
