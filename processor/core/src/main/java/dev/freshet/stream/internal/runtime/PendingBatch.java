package dev.freshet.stream.internal.runtime;

import dev.freshet.FreshetException;
import dev.freshet.checkpoint.JournalEntry;
import dev.freshet.checkpoint.JournalEntry.SavedOutput;
import dev.freshet.checkpoint.JournalEntry.StateChanges;
import dev.freshet.checkpoint.Owner;
import dev.freshet.checkpoint.Plan;
import dev.freshet.connector.Marker;
import dev.freshet.stream.internal.environment.Background;
import dev.freshet.stream.internal.environment.Environment;
import dev.freshet.stream.internal.environment.Environment.Milestone;
import dev.freshet.stream.internal.monitor.BatchTiming;
import dev.freshet.stream.internal.monitor.JobMetrics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A batch that is computed, on its way to the journal and the sinks. It knows how far it has got, so after a sink's
 * outage it goes on from memory.
 */
final class PendingBatch {
    /** Where a job's batches go. */
    record Destination(
            Owner owner,
            Sinks sinks,
            Decisions decisions,
            Environment environment,
            JobMetrics metrics,
            AtomicBoolean journalIsQuick) {}

    /** What becomes of the batch after an outage. */
    enum WayOn {
        /** The sinks that lack it get it from memory. */
        SEND,
        /** No sink has it, and a smaller one is to replace it. */
        VOID,
        /** Only the checkpoint can tell. */
        RECOVER
    }

    /** After so many, the batch may be too large ever to commit. */
    private static final int MAX_UNDECIDED_TRIES = 5;

    /** A transaction that stayed open for a slower write would hold up its sink's readers, and might time out. */
    private static final long QUICK_APPEND_MILLIS = 1000;

    private static final Logger LOG = LoggerFactory.getLogger(PendingBatch.class);

    private final Destination to;
    private final Plan plan;
    private final String follows;
    private final Marker marker;
    private final @Nullable Map<String, StateChanges> changes;
    private final ForeachCalls actions;
    private final BatchTiming timing;
    /** In the order in which they commit. */
    private final List<Output.Encoded<?>> unsent;

    private final Map<String, SavedOutput> saved = new TreeMap<>();
    private boolean appending;
    private boolean journaled;
    private boolean decided;
    private int tries;

    /** With no changes to state given, only the plan is journaled, and that alone decides the batch. */
    PendingBatch(
            Destination to,
            Plan plan,
            String follows,
            @Nullable Map<String, StateChanges> changes,
            List<Output.Encoded<?>> outputs,
            ForeachCalls actions,
            BatchTiming timing) {
        this.to = to;
        this.plan = plan;
        this.follows = follows;
        this.marker = to.sinks().markerOf(plan.batch());
        this.changes = changes;
        this.actions = actions;
        this.timing = timing;
        this.unsent = new ArrayList<>(outputs);
    }

    /** Every sink must have committed the batch before this one. */
    void commit() {
        tries++;
        if (!journaled) {
            timing.lap(BatchTiming.Step.WAIT);
            reached(Milestone.COMPUTED);
            journal();
            reached(Milestone.JOURNALED);
        }
        if (!decided) {
            decide();
            reached(Milestone.FIRST_SINK_COMMITTED);
        }
        while (!unsent.isEmpty()) {
            commitLater(unsent.get(0));
            unsent.remove(0);
        }
        reached(Milestone.ALL_SINKS_COMMITTED);
        actions.run(timing);
        timing.lap(BatchTiming.Step.COMMIT);
        to.metrics().committed(plan, timing);
    }

    /**
     * Takes note of the markers that the reopened sinks have shown.
     *
     * @param repeats whether the failure is one that comes again unless the batch is smaller, such as a transaction's timeout
     */
    WayOn afterOutage(boolean repeats) {
        if (appending) {
            return WayOn.RECOVER;
        }
        if (!journaled) {
            return WayOn.SEND;
        }
        for (Output.Encoded<?> output : List.copyOf(unsent)) {
            Optional<Marker> found = output.output().lastMarker();
            if (found.isEmpty()) {
                return WayOn.RECOVER;
            }
            if (found.get().equals(marker)) {
                output.countAsCommitted();
                unsent.remove(output);
                decided = true;
            }
        }
        boolean whole = unsent.stream().allMatch(Output.Encoded::isWhole);
        boolean mayBecomeVoid = changes != null && !decided && !unsent.isEmpty();
        if (mayBecomeVoid && (repeats || !whole || tries >= MAX_UNDECIDED_TRIES)) {
            return WayOn.VOID;
        }
        return whole ? WayOn.SEND : WayOn.RECOVER;
    }

    /** Whether the batch would be void if the job stopped now. */
    boolean isUndecided() {
        return changes != null && !decided;
    }

    Plan plan() {
        return plan;
    }

    private void journal() {
        unsent.forEach(output -> output.output().renewIfOld(to.sinks().markerOf(plan.batch() - 1)));
        JournalEntry entry = new JournalEntry(plan, changes == null ? null : results(changes));
        if (changes != null
                && to.journalIsQuick().get()
                && !unsent.isEmpty()
                && unsent.get(0).output().canPrepare()) {
            appendWhilePreparing(entry, unsent.get(0));
        } else {
            append(entry);
        }
    }

    /** Nobody sees what is prepared, so only the first sink's commit has to wait for the entry. */
    private void appendWhilePreparing(JournalEntry entry, Output.Encoded<?> first) {
        Background writing = new Background(to.environment());
        writing.start(() -> append(entry));
        try {
            prepare(first);
        } finally {
            writing.settle();
            writing.await(); // Its failure says more than the sink's, as when a newer process has taken over.
        }
    }

    private void append(JournalEntry entry) {
        long began = to.environment().now();
        appending = true;
        timing.journal(() -> to.owner().append(entry));
        appending = false;
        long millis = to.environment().now() - began;
        if (to.journalIsQuick().getAndSet(millis <= QUICK_APPEND_MILLIS) && millis > 10 * QUICK_APPEND_MILLIS) {
            LOG.warn(
                    "The checkpoint's store took {} ms for batch {}, so a sink's transaction may time out",
                    millis,
                    plan.batch());
        }
        journaled = true;
        timing.lap(BatchTiming.Step.JOURNAL);
    }

    /** Chooses the first sink, whose output needs no saving: if it has not committed, no sink has. */
    private JournalEntry.Results results(Map<String, StateChanges> states) {
        if (unsent.isEmpty()) {
            return new JournalEntry.Results("", states, Map.of(), follows);
        }
        Output.Encoded<?> first = unsent.stream()
                .filter(output -> !output.output().canPrepare())
                .findFirst()
                .orElseGet(() -> Collections.max(unsent, Comparator.comparingLong(Output.Encoded::bytes)));
        unsent.remove(first);
        // Those that may still refuse go early. Mended code can then give what they refuse to a sink that lacks the
        // batch.
        unsent.sort(Comparator.comparing(later -> later.output().canPrepare()));
        unsent.add(0, first);
        for (Output.Encoded<?> later : unsent.subList(1, unsent.size())) {
            saved.put(later.sink(), later.save(to.owner().checkpoint().dataFiles(), plan.batch()));
        }

        return new JournalEntry.Results(first.sink(), states, saved, follows);
    }

    private void decide() {
        if (changes != null) {
            unsent.stream().skip(1).forEach(this::prepare); // A refusal now leaves the batch void.
        }
        reached(Milestone.PREPARED);
        if (!unsent.isEmpty()) {
            send(unsent.get(0));
            unsent.remove(0);
        }
        decided = true;
    }

    private void commitLater(Output.Encoded<?> output) {
        try {
            send(output);
        } catch (FreshetException failure) {
            SavedOutput kept = saved.get(output.sink());
            throw kept == null || kept.chunks() == null
                    ? failure
                    : to.decisions()
                            .aboutSavedOutput(
                                    failure,
                                    output.sink(),
                                    plan.batch(),
                                    to.sinks().having(plan.batch()));
        }
    }

    private void prepare(Output.Encoded<?> output) {
        timing.spend(output.output().origin(), () -> output.prepare(marker));
    }

    private void send(Output.Encoded<?> output) {
        timing.spend(output.output().origin(), () -> output.commit(marker));
    }

    private void reached(Milestone milestone) {
        to.environment().reached(milestone, plan);
    }
}
