package dev.freshet.stream.internal.runtime;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.checkpoint.Checkpoint;
import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.checkpoint.Frontier;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.checkpoint.Owner;
import dev.freshet.checkpoint.Save;
import dev.freshet.connector.Marker;
import dev.freshet.internal.Causes;
import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.monitor.JobMetrics;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts a save in the place of what the checkpoint holds, if {@code recovery.restore} consents. One manifest commits that. */
final class Restore {
    private static final Logger LOG = LoggerFactory.getLogger(Restore.class);
    private static final String KEY = "recovery.restore";
    private static final Pattern OCCASION = Pattern.compile("@\\d+-[0-9a-f]{8}$");

    /** Batch ids have twelve digits. A save is not this old, unless it is a stopped checkpoint that has had no batch. */
    private static final long MOST_MILLIS = Duration.ofDays(3650).toMillis();

    private Restore() {}

    /** The setting's value, unless the checkpoint has been restored by it already. */
    static Optional<String> pending(Config config, @Nullable Manifest manifest) {
        return config.find(KEY)
                .map(String::strip)
                .filter(value -> !value.isEmpty())
                .filter(value -> manifest == null || !manifest.past().consents().contains(asUsed(value)));
    }

    static Save open(JobServices services, String value) {
        String location = locationIn(value);
        return Save.find(services.environment().storeOfSaves(KEY, location, services.config()))
                .orElseThrow(
                        () -> new FreshetException(
                                KEY + " names " + location
                                        + ", which holds no whole save. Give the TO of freshet checkpoint save, or one folder below save.dir/JOB."));
    }

    static void runIfAsked(Graph graph, Owner owner, JobMetrics metrics) {
        Config config = graph.services().config();
        if (config.find(KEY).isEmpty()) {
            return;
        }
        Manifest present = readIfSound(owner.checkpoint());
        String value = pending(config, present).orElse(null);
        if (value == null) {
            return;
        }
        requireNoOtherConsent(config);
        Save save = open(graph.services(), value);
        Manifest saved = save.manifest();
        String jobName = config.getString("job.name", (present == null ? saved : present).jobName());
        Map<String, Optional<Marker>> markers;
        try (Sinks sinks = new Sinks(graph, jobName, owner, present, metrics)) {
            markers = sinks.open();
        }
        OptionalLong last = owner.checkpoint().highestBatch();
        // A checkpoint that is lost has forgotten its consents too, but each restore leaves other markers.
        String now = last.isPresent() ? owner.checkpoint().identity() + "@" + last.getAsLong() : describe(markers);
        String consent = locationIn(value) + "@" + saved.frontier().batch() + "-"
                + Decisions.checksum(save.files().identity(), saved.serial(), now);
        if (!consent.equals(value)) {
            throw ask(saved, last, consent);
        }
        Set<String> consents = new TreeSet<>(saved.past().consents());
        consents.addAll(present == null ? List.of() : present.past().consents());
        consents.add(asUsed(value));
        long batch =
                1 + highestId(saved.frontier(), last, markers, graph.services().now());
        owner.publish(save.copyTo(owner, batch, jobName, List.copyOf(consents)));
        LOG.warn(
                "As decided, the job has gone back to the save of batch {}, which is now batch {}",
                saved.frontier().batch(),
                batch);
    }

    /** The save may bring back the very occasion that one of them names, such as a state that was dropped by mistake. */
    private static void requireNoOtherConsent(Config config) {
        List<String> others = config.withPrefix("").keySet().stream()
                .filter(key -> key.matches("((source|sink)\\..*\\.)?recovery\\..*")
                        && !key.equals(KEY)
                        && !config.getString(key).isBlank())
                .sorted()
                .toList();
        if (!others.isEmpty()) {
            throw new FreshetException("After a restore, earlier decisions could take effect again. Leave out "
                    + String.join(" and ", others) + ". The job asks again where it must.");
        }
    }

    /** What is replaced need not be readable. */
    private static @Nullable Manifest readIfSound(Checkpoint checkpoint) {
        try {
            return checkpoint.readSnapshot().map(Checkpoint.Contents::manifest).orElse(null);
        } catch (CheckpointException failure) {
            if (failure instanceof CheckpointException.Unavailable || Causes.include(failure, IOException.class)) {
                throw failure;
            }
            return null;
        }
    }

    /** No id may come twice. Markers miss the batches that had no output, but there is at most one batch a millisecond. */
    private static long highestId(Frontier saved, OptionalLong last, Map<String, Optional<Marker>> markers, long now) {
        long elapsed = Math.min(Math.max(0, now - saved.context().time()), MOST_MILLIS);
        long known = Math.max(saved.batch(), last.orElse(saved.batch() + elapsed));
        return markers.values().stream()
                .flatMap(Optional::stream)
                .mapToLong(Marker::batch)
                .reduce(known, Math::max);
    }

    private static String describe(Map<String, Optional<Marker>> markers) {
        return new TreeMap<>(markers)
                .values().stream()
                        .flatMap(Optional::stream)
                        .map(marker -> marker.checkpoint() + "@" + marker.batch())
                        .collect(Collectors.joining(" "));
    }

    private static FreshetException ask(Manifest saved, OptionalLong last, String consent) {
        return new FreshetException(
                "The save holds the job '" + saved.jobName() + "' after batch "
                        + saved.frontier().batch()
                        + ", at "
                        + Instant.ofEpochMilli(saved.frontier().context().time())
                        + (last.isPresent()
                                ? ". The checkpoint has got to batch " + last.getAsLong()
                                : ". The checkpoint is empty")
                        + ".\nTo go on, stop every replica of the job, and start it with this setting:\n  " + KEY + "="
                        + consent
                        + "\n      Replaces all state and positions with the save's, for good. The input since the save is read again, and its output is repeated.");
    }

    private static String locationIn(String value) {
        return OCCASION.matcher(value).replaceFirst("");
    }

    /** Without the location, since a checkpoint holds no settings. */
    private static String asUsed(String value) {
        return "restore=" + value.substring(locationIn(value).length());
    }
}
