package dev.freshet.stream.internal.runtime;

import dev.freshet.checkpoint.Checkpoint;
import dev.freshet.checkpoint.DataFiles;
import dev.freshet.checkpoint.Frontier;
import dev.freshet.checkpoint.JournalEntry;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.checkpoint.Plan;
import dev.freshet.connector.Decision;
import dev.freshet.connector.Slice;
import dev.freshet.internal.Setting;
import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.SourceNode;
import dev.freshet.stream.internal.graph.Watermarks;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rebuilds a job's state from a snapshot and the journal. It writes nothing, so a dry run can use it too. After a source's
 * outage it goes on from the entry that it had reached.
 */
final class Replay implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Replay.class);
    private static final long REPORT_MILLIS = 5000;

    final Graph graph;
    final String jobName;
    final States states;
    final Decisions decisions;
    private final JobServices services;

    private final DataFiles data;

    /** After the last entry that is part of the state. */
    private Frontier frontier;

    private Checkpoint.Contents contents;
    private boolean reusesState;
    private boolean loaded;
    private boolean halfDone;

    /** Checks that the checkpoint fits the job. Opens nothing yet. */
    Replay(Graph graph, String defaultName, Checkpoint checkpoint, Checkpoint.Contents contents) {
        Manifest manifest = contents.manifest();
        this.graph = graph;
        this.services = graph.services();
        this.contents = contents;
        this.data = checkpoint.dataFiles();
        this.decisions = new Decisions(services.config(), checkpoint.identity());
        this.jobName = services.config().getString("job.name", manifest == null ? defaultName : manifest.jobName());
        Settings.requireJobName(services.config(), manifest == null ? jobName : manifest.jobName());
        this.states = new States(graph, decisions, manifest);
        this.frontier = contents.snapshot();
    }

    /** Goes on with the state that a standby has loaded, which holds the batches up to this one. */
    void reuseState(long batch) {
        reusesState = true;
        contents.journal().stream()
                .filter(entry -> entry.batch() <= batch)
                .forEach(entry -> frontier = frontier.after(entry.plan()));
    }

    void openSources() {
        graph.sources().forEach(source -> source.open(jobName));
    }

    /** The part of {@link #upToLastEntry} that needs no source. */
    void loadAhead() {
        recover(entry -> entry.results() != null);
    }

    /** Loads the snapshot, applies each entry that a later one proves, and returns where the job then stands. */
    Frontier upToLastEntry() {
        recover(entry -> true);
        return frontier;
    }

    private void recover(Predicate<JournalEntry> canApply) {
        if (!loaded) {
            Manifest manifest = contents.manifest();
            int parallelism = manifest == null ? services.setting(Setting.PARALLELISM) : manifest.parallelism();
            services.context().setDefaultParallelism(parallelism);
            changeState(() -> {
                if (reusesState) {
                    states.kept().forEach(node -> node.state().writeTo(data));
                } else {
                    states.loadKept(data);
                }
                states.startNew(data, parallelism);
            });
            loaded = true;
        }
        states.discard(); // What an outage cut short.
        long reported = services.now();
        for (JournalEntry entry : contents.journal()) {
            if (entry.batch() > frontier.batch() && entry.batch() < contents.lastBatch()) {
                if (!canApply.test(entry)) {
                    return;
                }
                computeStateOf(entry);
                apply(entry);
            }
            if (services.now() - reported >= REPORT_MILLIS) {
                reported = services.now();
                LOG.info("Recovered batch {}, on the way to {}", entry.batch(), contents.lastBatch());
            }
        }
    }

    /** Does nothing for an entry that holds its changes to state. */
    void computeStateOf(JournalEntry entry) {
        if (entry.results() == null && !states.kept().isEmpty()) {
            compute(entry, batch -> {});
        }
    }

    /** Computes the next entry's batch again for whoever wants its RDDs. State does not change until {@link #apply}. */
    void compute(JournalEntry entry, Consumer<Batch> reader) {
        Plan plan = entry.plan();
        Map<String, List<Slice<?>>> slices = new HashMap<>();
        graph.sources().forEach(source -> slices.put(source.name, source.replay(plan)));
        plan.ranges().keySet().stream()
                .filter(name -> !slices.containsKey(name))
                .forEach(this::passOver);
        restoreBroadcasts(plan);
        try (Batch batch = new Batch(services, frontier, plan.context(), slices, false)) {
            if (entry.results() == null) {
                states.kept().forEach(batch::rddOf);
            }
            reader.accept(batch);
            if (entry.results() == null) {
                states.compute();
            }
        }
    }

    /** Makes the next entry part of the state: the changes that it holds, or else those just computed. */
    void apply(JournalEntry entry) {
        JournalEntry.Results results = entry.results();
        if (results == null) {
            states.accept();
            states.releaseInput();
        } else {
            states.discard(); // Another computation may have had another result.
            changeState(() -> states.restore(entry.batch(), results.states()));
        }
        frontier = frontier.after(entry.plan());
    }

    /** Called after the last entry that is applied. */
    void finish() {
        states.discard();
        changeState(states::finishRestoring);
        contents = contents.withoutJournal();
    }

    void restoreBroadcasts(Plan plan) {
        graph.broadcasts()
                .forEach(broadcast ->
                        broadcast.restore(data, plan.context().broadcasts().get(broadcast.name)));
    }

    /** Returns the frontier with the positions at which the sources now start. */
    Frontier startSources(Frontier from) {
        Frontier started = from;
        for (SourceNode<?> source : graph.sources()) {
            Map<String, String> saved = from.positionsOf(source.name);
            started = started.movedTo(source.name, source.ask(reader -> reader.start(saved)));
            Set<String> gone = source.forgotten();
            started = started.without(source.name, gone).with(Watermarks.without(started.context(), source, gone));
        }
        return started;
    }

    void startBroadcasts(Frontier from) {
        graph.broadcasts()
                .forEach(broadcast ->
                        broadcast.start(data, from.context().broadcasts().get(broadcast.name)));
    }

    /** False if a failure has left the state between two batches. */
    boolean isSound() {
        return !halfDone;
    }

    private void changeState(Runnable change) {
        halfDone = true;
        change.run();
        halfDone = false;
    }

    private void passOver(String source) {
        Decision drop = decisions.of(
                "drop.source",
                source,
                contents.lastBatch(),
                "Goes on without that source. What it gave to batches that are computed again is lost from their results.");
        if (!drop.isTaken()) {
            throw Decision.ask(
                    "A batch of the journal must be computed again, and has input from the source '" + source
                            + "', which the job no longer has. To lose nothing, start the earlier code and stop it cleanly.",
                    drop);
        }
    }

    void closeSources() {
        graph.sources().forEach(SourceNode::close);
    }

    @Override
    public void close() {
        closeSources();
        states.close();
    }
}
