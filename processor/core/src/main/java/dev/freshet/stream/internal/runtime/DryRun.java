package dev.freshet.stream.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.SettingsException;
import dev.freshet.checkpoint.Checkpoint;
import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.checkpoint.JournalEntry;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.checkpoint.Store;
import dev.freshet.connector.Marker;
import dev.freshet.connector.SinkContext;
import dev.freshet.stream.internal.environment.Failures;
import dev.freshet.stream.internal.graph.Graph;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** What {@code freshet check} does: as much of a recovery as is possible without fencing or writing. */
public final class DryRun {
    private final Graph graph;
    private final JobFingerprint code;
    private final Checkpoint checkpoint;
    private final Checkpoint.Contents contents;
    private final Manifest manifest;
    private final PeekedMarkers peeked;
    private final List<String> report = new ArrayList<>();
    private final List<String> losses = new ArrayList<>();

    /**
     * What the sinks showed before the checkpoint was read. A live job's markers can then be behind it, but never ahead.
     *
     * @param unread why a sink's marker is not among those found, by sink
     */
    public record PeekedMarkers(Map<String, Optional<Marker>> found, Map<String, String> unread) {
        public static PeekedMarkers of(Graph graph, String jobName) {
            PeekedMarkers markers = new PeekedMarkers(new LinkedHashMap<>(), new LinkedHashMap<>());
            for (Graph.Write<?> write : graph.writes()) {
                Config config = Settings.ofSink(write.name(), graph.services().config());
                try {
                    markers.found.put(
                            write.name(), write.sink().peekMarker(new SinkContext(jobName, write.name(), config)));
                } catch (Exception failure) {
                    markers.unread.put(write.name(), String.valueOf(failure.getMessage()));
                }
            }
            return markers;
        }
    }

    public DryRun(
            Graph graph,
            JobFingerprint code,
            Checkpoint checkpoint,
            Checkpoint.Contents contents,
            PeekedMarkers peeked) {
        this.graph = graph;
        this.code = code;
        this.checkpoint = checkpoint;
        this.contents = contents;
        this.manifest = requireNonNull(contents.manifest());
        this.peeked = peeked;
    }

    /** With a {@code recovery.restore} that is still to take effect, it is the save that the job must recover from. */
    public static Optional<String> ofPendingRestore(Graph graph, JobFingerprint code, Store store, boolean strict) {
        Config config = graph.services().config();
        try {
            return Restore.pending(config, null)
                    .flatMap(given -> Restore.pending(
                            config,
                            Checkpoint.find(store)
                                    .flatMap(Checkpoint::peekManifest)
                                    .orElse(null)))
                    .map(value -> Restore.open(graph.services(), value).files())
                    .map(save -> new DryRun(graph, code, save, save.read(), new PeekedMarkers(Map.of(), Map.of())))
                    .map(dry -> "This checks the save that recovery.restore names.\n" + dry.run(strict));
        } catch (CheckpointException failure) {
            throw Failures.explained(failure);
        }
    }

    /** Returns the report, or throws if the job would stop. If strict, it also throws if the job would lose something. */
    public String run(boolean strict) {
        List<NameDiff.Name> names = NameDiff.compare(graph, manifest);
        names.forEach(name -> report.add(name.toString()));
        try (Replay replay = new Replay(graph, code.name(), checkpoint, contents)) {
            Markers markers = new Markers(replay.decisions, checkpoint, contents, peeked.found());
            markers.checkNoneIsAhead();
            // Read after the checkpoint, a live job's markers cannot be behind it.
            if (!contents.journal().isEmpty()) {
                new Markers(
                                replay.decisions,
                                checkpoint,
                                contents,
                                PeekedMarkers.of(graph, replay.jobName).found())
                        .checkNoneIsRolledBack();
            }
            foreseeVerdict(markers);
            replay.openSources();
            replay.upToLastEntry();
            contents.lastEntry().ifPresent(last -> tryLastEntry(replay, last, markers.anyHasLastBatch()));
            replay.startBroadcasts(replay.startSources(contents.end()));
            replay.states.dropped().forEach(name -> losses.add("the state '" + name + "' is dropped"));
            replay.states
                    .rebuilt()
                    .forEach(name -> losses.add("the table '" + name
                            + "' is built anew, and emits no deletes for rows that it no longer has"));
        } catch (SettingsException wrong) {
            throw wrong;
        } catch (FreshetException failure) {
            String changes = names.stream()
                    .filter(name -> name.fate() != NameDiff.Fate.KEPT)
                    .map(name -> name + "\n")
                    .collect(Collectors.joining());
            throw new FreshetException("The job would not recover.\n" + changes + failure.getMessage(), failure);
        }
        listOtherLosses();
        if (strict && !losses.isEmpty()) {
            throw new FreshetException("The job would recover, but not whole:\n" + String.join("\n", losses));
        }
        losses.forEach(loss -> report.add("Loss: " + loss));
        peeked.unread().forEach((sink, why) -> report.add("Not checked: the marker of sink '" + sink + "', as " + why));
        report.add("Not checked: input that no batch has read yet, and whether the sinks take its output");
        if (contents.isJournalOfInput() && !manifest.code().equals(code.fingerprint())) {
            report.add("The journal was written by other code. Stop that job cleanly before you upgrade it.");
        }
        report.add("The job would recover: the snapshot of batch "
                + manifest.frontier().batch() + " loads, and "
                + contents.journal().size() + " later plans replay.");
        return String.join("\n", report);
    }

    /** A marker that is only behind proves nothing, since a live job or an open transaction may still raise it. */
    private void foreseeVerdict(Markers markers) {
        JournalEntry last = contents.lastEntry().orElse(null);
        if (last == null) {
            return;
        }
        if (peeked.unread().isEmpty()) {
            markers.checkLostMarkers(contents.manifestEpoch());
        }
        String first = last.results() == null ? "" : last.results().firstSink();
        Set<String> sinks = graph.writes().stream().map(Graph.Write::name).collect(Collectors.toSet());
        if (!sinks.contains(first) || markers.anyHasLastBatch()) {
            try {
                markers.checkNotRenamed(sinks);
            } catch (FreshetException question) {
                // A live job that is stopped cleanly leaves no batch to ask about.
                report.add("Unless the job is stopped cleanly first, the start will ask: " + question.getMessage());
            }
        } else {
            report.add("Batch " + last.batch() + " is in doubt. If sink '" + first
                    + "' has it, the other sinks get it too; if not, it is void and its input is read again.");
        }
    }

    /** The last batch is the only input at hand to try the code on, so it is computed even if recovery would not do that. */
    private void tryLastEntry(Replay replay, JournalEntry last, boolean decided) {
        boolean needed = last.results() == null
                || !graph.actions().isEmpty()
                || !(decided || last.plan().sinks().isEmpty());
        boolean sourcesRemain = graph.sources().stream()
                .map(source -> source.name)
                .toList()
                .containsAll(last.plan().ranges().keySet());
        boolean[] computed = {false};
        try {
            if (sourcesRemain || last.results() == null || !graph.actions().isEmpty()) {
                replay.compute(last, batch -> {
                    graph.writes().forEach(write -> batch.computeAll(batch.rddOrEmpty(write.input())));
                    graph.actions().forEach(action -> batch.computeAll(batch.rddOrEmpty(action.input())));
                    computed[0] = true;
                    replay.states.compute(); // It refuses keys of another class, as the first batch would.
                });
            }
        } catch (FreshetException failure) {
            if (needed || computed[0]) {
                throw failure;
            }
            report.add("Not checked: the code on the input of batch " + last.batch()
                    + ", which recovery does not need. " + failure.getMessage());
        }
        replay.apply(last);
    }

    private void listOtherLosses() {
        graph.services().context().codec().droppedFields().stream()
                .sorted()
                .forEach(field -> losses.add("the stored values of the field " + field + " are dropped"));
        graph.services().config().withPrefix("recovery.").keySet().stream()
                .filter(key -> !key.equals("drop.state"))
                .sorted()
                .forEach(key -> losses.add("recovery." + key + " is set, and may consent to a loss or a repeat"));
    }
}
