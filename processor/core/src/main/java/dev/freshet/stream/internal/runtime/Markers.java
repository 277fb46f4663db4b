package dev.freshet.stream.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.freshet.FreshetException;
import dev.freshet.checkpoint.Checkpoint;
import dev.freshet.checkpoint.JournalEntry;
import dev.freshet.connector.Decision;
import dev.freshet.connector.Marker;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Judges the journal's last batch, the only one that can be in doubt, by the markers of the fenced sinks. */
final class Markers {
    private static final Logger LOG = LoggerFactory.getLogger(Markers.class);

    private final Decisions decisions;
    private final Checkpoint checkpoint;
    private final Checkpoint.Contents contents;
    private final Map<String, Optional<Marker>> found;
    private final long last;

    /** The markers are by sink, in the order of their definition. */
    Markers(
            Decisions decisions,
            Checkpoint checkpoint,
            Checkpoint.Contents contents,
            Map<String, Optional<Marker>> found) {
        this.decisions = decisions;
        this.checkpoint = checkpoint;
        this.contents = contents;
        this.found = found;
        this.last = contents.lastBatch();
    }

    /** In mid-run, this process has had its own marker in each sink. */
    void checkForeign(String jobName, boolean midRun) {
        found.forEach((sink, marker) -> {
            if (marker.isEmpty() || isOurs(sink)) {
                return;
            }
            if (midRun) {
                throw sharedName(jobName, "Sink '" + sink + "' holds the marker of another checkpoint");
            }
            LOG.warn(
                    "Sink '{}' was last written by a job named '{}' with another checkpoint. If that was this job, its output may be repeated.",
                    sink,
                    jobName);
        });
    }

    void checkNoneIsAhead() {
        for (String sink : found.keySet()) {
            if (isOurs(sink) && batchOf(sink) > last) {
                String missing = contents.manifest() == null
                        ? "its manifest"
                        : checkpoint.locateEntry(contents.manifest(), last + 1);
                throw new FreshetException(
                        "Sink '" + sink + "' has committed batch " + batchOf(sink)
                                + ", but the checkpoint ends at batch " + last + ": it is an older copy, or " + missing
                                + " is missing. Going on would repeat output. Put the newest checkpoint back. To accept the repeat, move this one elsewhere and name it in recovery.restore, or start afresh in an empty checkpoint.dir.");
            }
        }
    }

    /**
     * Throws if the user must decide.
     *
     * @param lastSender the epoch of the newest manifest, which each recovery publishes before it sends anything
     */
    Verdict judge(long lastSender) {
        checkNoneIsAhead();
        checkNoneIsRolledBack();
        JournalEntry entry = contents.lastEntry().orElse(null);
        if (entry == null) {
            return Verdict.NOTHING_OWED;
        }
        String first = entry.results() == null ? "" : entry.results().firstSink();
        if (found.containsKey(first) && isVoid(first, lastSender)) {
            return Verdict.VOID;
        }
        checkNotRenamed(found.keySet());
        List<String> owed = found.keySet().stream()
                .filter(sink -> entry.plan().sinks().contains(sink) && !sink.equals(first) && lacks(sink, lastSender))
                .toList();
        return owed.isEmpty() ? Verdict.NOTHING_OWED : howToSend(entry, owed);
    }

    /** For a dry run: throws if the last batch needs a decision because a marker is gone. */
    void checkLostMarkers(long lastSender) {
        JournalEntry entry = contents.lastEntry().orElseThrow();
        String first = entry.results() == null ? "" : entry.results().firstSink();
        List<String> asked = found.containsKey(first) && !anyHasLastBatch()
                ? List.of(first)
                : entry.plan().sinks().stream()
                        .filter(sink -> !sink.equals(first))
                        .toList();
        for (String sink : asked) {
            if (found.containsKey(sink) && !isOurs(sink)) {
                askWhetherToResend(sink, lastSender, "Sends batch " + last);
            }
        }
    }

    /** Whether some sink is known to have the last batch, which proves it decided. */
    boolean anyHasLastBatch() {
        return found.keySet().stream().anyMatch(this::hasLastBatch);
    }

    private boolean isVoid(String first, long lastSender) {
        if (!anyHasLastBatch()) {
            return isOurs(first)
                    || askWhetherToResend(first, lastSender, "Reads the input of batch " + last + " again");
        }
        if (isOurs(first) && !hasLastBatch(first)) {
            acceptLoss(first, last, last);
        }
        return false;
    }

    private boolean lacks(String sink, long lastSender) {
        if (isOurs(sink)) {
            return !hasLastBatch(sink) && !decisions.skipping(sink, last).isTaken();
        }
        return askWhetherToResend(sink, lastSender, "Sends batch " + last);
    }

    private Verdict howToSend(JournalEntry entry, List<String> owed) {
        List<String> named = entry.plan().sinks();
        JournalEntry.Results results = entry.results();
        boolean consented = named.stream()
                .anyMatch(sink -> decisions.recomputing(sink, last).isTaken());
        if (results != null && !consented) {
            Predicate<String> isSaved =
                    sink -> requireNonNull(results.outputs().get(sink)).chunks() != null;
            return new Verdict(
                    false,
                    owed.stream().filter(isSaved).toList(),
                    owed.stream().filter(isSaved.negate()).toList(),
                    false);
        }
        // Mended code may send records to a sink that had none. Those go first: after a crash, only the others' markers
        // would show that anything is owed.
        Stream<String> unnamed = found.keySet().stream()
                .filter(sink -> !named.contains(sink) && !hasLastBatch(sink) && (consented || isOurs(sink)));
        return new Verdict(
                false, List.of(), Stream.concat(unnamed, owed.stream()).toList(), true);
    }

    /** A sink that only goes may as well end a batch early. If another comes, that batch would be a gap between the two. */
    void checkNotRenamed(Set<String> sinks) {
        if (requireNonNull(contents.manifest()).sinks().keySet().containsAll(sinks)) {
            return;
        }
        for (String sink : contents.lastEntry().orElseThrow().plan().sinks()) {
            Decision skip = decisions.skipping(sink, last);
            if (!sinks.contains(sink) && !skip.isTaken()) {
                throw Decision.ask(
                        "The sink '" + sink + "' may lack batch " + last
                                + ", and the job now has a new sink in its place. To lose nothing, start the job with the old name and stop it cleanly.",
                        skip);
            }
        }
    }

    /** For a standby that has seen its owner finish the last batch too, so that none is in doubt. */
    Verdict judgeFinished() {
        checkNoneIsAhead();
        found.keySet().stream().filter(this::isOurs).forEach(sink -> checkNotRolledBack(sink, last));
        return Verdict.NOTHING_OWED;
    }

    void checkNoneIsRolledBack() {
        found.keySet().stream().filter(this::isOurs).forEach(sink -> checkNotRolledBack(sink, last - 1));
    }

    /** A later entry proves that a batch was committed. */
    private void checkNotRolledBack(String sink, long proven) {
        List<Long> lost = contents.journal().stream()
                .filter(entry -> entry.plan().sinks().contains(sink))
                .map(JournalEntry::batch)
                .filter(batch -> batch > batchOf(sink) && batch <= proven)
                .toList();
        if (!lost.isEmpty()) {
            acceptLoss(sink, lost.get(0), lost.get(lost.size() - 1));
        }
    }

    private void acceptLoss(String sink, long firstLost, long lastLost) {
        String loss = "Sink '" + sink + "' ends at batch " + batchOf(sink) + ", though it had committed batch "
                + lastLost + ", as after a failover to a replica that was behind.";
        Decision skip = decisions.of(
                "skip.batch", sink, firstLost, "Goes on. The output that the sink has lost is not sent again.");
        if (!skip.isTaken()) {
            throw Decision.ask(loss + " To lose nothing, restore its newest copy.", skip);
        }
        LOG.warn("{} The job goes on, as decided.", loss);
    }

    private boolean askWhetherToResend(String sink, long lastSender, String effect) {
        String fate = requireNonNull(found.get(sink)).isPresent() ? "belongs to another checkpoint" : "is gone";
        Decision resend = decisions.resending(sink, last, lastSender, effect);
        Decision skip = decisions.skipping(sink, last);
        if (!resend.isTaken() && !skip.isTaken()) {
            throw Decision.ask(
                    "The marker of sink '" + sink + "' " + fate + ", so it is not known whether batch " + last
                            + " was committed.",
                    resend,
                    skip);
        }
        LOG.warn(
                "The marker of sink '{}' {}. As decided, batch {} is {}.",
                sink,
                fate,
                last,
                resend.isTaken() ? "sent" : "left out");
        return resend.isTaken();
    }

    private boolean isOurs(String sink) {
        return requireNonNull(found.get(sink))
                .filter(marker -> marker.checkpoint().equals(checkpoint.identity()))
                .isPresent();
    }

    private boolean hasLastBatch(String sink) {
        return isOurs(sink) && batchOf(sink) == last;
    }

    private long batchOf(String sink) {
        return requireNonNull(found.get(sink)).orElseThrow().batch();
    }

    static FreshetException sharedName(String jobName, String evidence) {
        return new FreshetException(evidence + ": two jobs share the name '" + jobName
                + "'. Stop the other job, or give the newer one a job.name of its own.");
    }
}
