package dev.freshet.stream.internal.tools;

import static java.util.Objects.requireNonNull;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.checkpoint.Checkpoint;
import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.checkpoint.Owner;
import dev.freshet.checkpoint.Save;
import dev.freshet.checkpoint.Store;
import dev.freshet.state.internal.row.KeyEraser;
import dev.freshet.stream.internal.environment.Environment;
import dev.freshet.stream.internal.environment.Failures;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The commands that write: one makes a save, and one erases a key. Each returns its report or throws. */
public final class CheckpointChanges {
    private CheckpointChanges() {}

    /** Also beside a live job. */
    public static String save(String location, String to, Config config) {
        Store target = Environment.openStore("TO", to, config);
        try {
            Checkpoint checkpoint = find(Environment.openStore("DIR", location, config), location);
            Manifest saved = Save.take(checkpoint, target).manifest();
            return "Saved the job '" + saved.jobName() + "' after batch "
                    + saved.frontier().batch() + ". To go back there, start it with recovery.restore=" + to;
        } catch (CheckpointException failure) {
            throw Failures.explained(failure);
        }
    }

    /** It claims the checkpoint as a job would, and one manifest commits the change. The predicate sees keys as a dump shows them. */
    public static String erase(String location, Config config, String state, Predicate<@Nullable Object> isErased) {
        Store store = Environment.openStore("DIR", location, config);
        try {
            Checkpoint found = find(store, location);
            requireErasable(found.read(), state); // Before the claim, which would stop a live job.
            if (found.beats().after(0).isPresent() && !found.beats().isReleased()) {
                throw notStopped();
            }
            Owner owner = Owner.claim(store, System.currentTimeMillis());
            Manifest manifest = requireErasable(owner.checkpoint().read(), state);
            Manifest.State stored = requireNonNull(manifest.states().get(state));
            KeyEraser eraser = new KeyEraser(
                    owner.checkpoint().dataFiles(),
                    manifest.frontier().batch(),
                    CheckpointTools.orItsWindows(isErased));
            List<List<Manifest.DataFile>> files =
                    stored.partitions().stream().map(eraser::from).toList();
            Map<String, Manifest.State> states = new TreeMap<>(manifest.states());
            states.put(state, stored.with(stored.keys() - eraser.keysErased(), files));
            Manifest erased = manifest.replacedBy(
                    owner.checkpoint().epoch(),
                    manifest.jobName(),
                    manifest.frontier(),
                    states,
                    manifest.past().consents());
            owner.publish(erased);
            owner.deleteBefore(erased);
            return eraser.rowsErased() == 0
                    ? "No file of the state '" + state
                            + "' holds that key. Give a key as freshet checkpoint dump shows it."
                    : "Erased the key from the state '" + state + "': " + eraser.rowsErased()
                            + " rows. Saves and other states keep their own copies.";
        } catch (CheckpointException failure) {
            throw Failures.explained(failure);
        }
    }

    private static Manifest requireErasable(Checkpoint.Contents contents, String state) {
        Manifest manifest = requireNonNull(contents.manifest());
        CheckpointTools.requireState(manifest, state);
        if (!contents.journal().isEmpty()) {
            throw notStopped();
        }
        if (manifest.past().hasFormatOneFiles()) {
            throw new FreshetException(
                    "Some files are still those of release 0.1.0. Start the job with this release, and stop it with SIGTERM. A save of such files can only be deleted.");
        }
        return manifest;
    }

    private static FreshetException notStopped() {
        return new FreshetException(
                "The job is running, or was not stopped cleanly. Stop it and its standbys with SIGTERM. If it has crashed, start it once first; if it then fails, start it without standby=true.");
    }

    private static Checkpoint find(Store store, String location) {
        return Checkpoint.find(store)
                .filter(found -> found.newestManifest().isPresent())
                .orElseThrow(() -> CheckpointTools.none(location));
    }
}
