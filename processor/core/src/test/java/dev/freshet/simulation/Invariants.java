package dev.freshet.simulation;

import dev.freshet.checkpoint.Checkpoint;
import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.checkpoint.FileKind;
import dev.freshet.checkpoint.Frontier;
import dev.freshet.checkpoint.JournalEntry;
import dev.freshet.checkpoint.Plan;
import dev.freshet.codec.Codec;
import dev.freshet.stream.Answer;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Watches every durable step, and holds it against the protocol's promises. */
final class Invariants {
    /**
     * A batch, as the checkpoint first showed it.
     *
     * @param epoch the newest claim at that time
     * @param rate the broadcast's value
     * @param version that of the code which computed it
     */
    record Planned(Plan plan, long epoch, long rate, int version) {}

    private static final Codec CODEC = new Codec(Invariants.class.getClassLoader(), Map.of());

    /** The batches that count as the checkpoint now stands. Void ones are left out. */
    final NavigableMap<Long, Planned> journal = new TreeMap<>();

    final Map<Long, List<String>> actions = new TreeMap<>();

    private final Simulation world;
    private final Map<Ledger, Long> fencedBy = new HashMap<>();
    /** The version of the code that wrote each entry, by file. */
    private final Map<String, Integer> versions = new HashMap<>();
    /** Every entry that the checkpoint has shown, by file. */
    private final Map<String, Planned> shown = new LinkedHashMap<>();
    /** The batches of which something has left the job. */
    private final NavigableMap<Long, Planned> visible = new TreeMap<>();

    private Checkpoint checkpoint;
    private Frontier frontier = Frontier.START;
    private Set<String> needed = Set.of();
    private long epoch;

    Invariants(Simulation world) {
        this.world = world;
    }

    long epoch() {
        return epoch;
    }

    boolean hasPlannedAllInput() {
        return frontier.positionsOf("in").equals(world.topic.ends());
    }

    void created(String file, int version) {
        if (file.startsWith("owner/")) {
            epoch++;
        } else if (file.contains("/journal/") || file.contains("/manifest/")) {
            versions.put(file, version);
            try {
                readCheckpoint();
            } catch (CheckpointException | IOException damage) {
                world.fail("The checkpoint cannot be read after " + file + " was created: " + damage.getMessage());
            }
        }
    }

    void deleted(String file) {
        check(
                !needed.contains(file) && !file.startsWith("owner/"),
                () -> "A file was deleted that recovery needs: " + file);
    }

    private void readCheckpoint() throws IOException {
        if (checkpoint == null) {
            checkpoint = Checkpoint.find(world.disk.store()).orElseThrow();
        }
        Checkpoint.Contents contents = checkpoint.read();
        needed = new HashSet<>(Set.of(contents.manifestFile()));
        contents.dataFiles()
                .keySet()
                .forEach(name -> needed.add(checkpoint.dataFiles().locate(name)));

        // A snapshot has the time of its batch, unless that is void.
        Frontier snapshot = contents.snapshot();
        world.restores.undoneAfter(contents.manifest()).ifPresent(saved -> goBack(saved, snapshot.batch()));
        journal.tailMap(snapshot.batch()).clear();
        shown.values().stream()
                .filter(planned -> planned.plan().batch() == snapshot.batch()
                        && planned.plan().context().equals(snapshot.context()))
                .forEach(planned -> journal.put(snapshot.batch(), visible.getOrDefault(snapshot.batch(), planned)));
        requireDelivered(snapshot.batch(), "A snapshot");
        for (JournalEntry entry : contents.journal()) {
            String file = checkpoint.locateEntry(contents.manifest(), entry.batch());
            if (!shown.containsKey(file)) {
                requireDelivered(entry.batch() - 1, "The next entry");
                shown.put(file, new Planned(entry.plan(), epoch, rateOf(entry.plan()), versions.get(file)));
            }
            journal.put(entry.batch(), shown.get(file));
            needed.add(file);
        }
        frontier = contents.end();
        visible.forEach((batch, planned) -> check(
                planned.equals(journal.get(batch)),
                () -> "The checkpoint has dropped or replaced batch " + batch + ", whose output has left the job"));
        needed.forEach(file ->
                check(world.disk.names().contains(file), () -> "A file is missing that recovery needs: " + file));
    }

    void checkpointLost() {
        checkpoint = null;
        frontier = Frontier.START;
        needed = Set.of();
    }

    /** What came after the save counts as never having happened. */
    private void goBack(long saved, long newId) {
        check(
                visible.isEmpty() || visible.lastKey() < newId,
                () -> "A restore goes on at batch " + newId + ", which has been used");
        shown.values().removeIf(planned -> planned.plan().batch() > saved);
        Stream.of(journal, visible, actions, world.trails.batches, world.rare.batches)
                .forEach(byBatch -> byBatch.keySet().removeIf(batch -> batch > saved));
    }

    /** A standby gives just what the first sink had committed by the batch that it names. */
    void answered(String key, Answer<String> answer) {
        Optional<String> committed = world.trails.batches.entrySet().stream()
                .filter(batch -> batch.getKey() <= answer.batchId())
                .flatMap(batch -> batch.getValue().stream())
                .filter(line -> line.startsWith(key + "="))
                .map(line -> line.substring(key.length() + 1))
                .reduce((earlier, later) -> later);
        check(
                committed.equals(answer.value()),
                () -> "A standby answers " + answer + " for " + key + ", but the sink has " + committed);
    }

    private long rateOf(Plan plan) throws IOException {
        try (InputStream rate = checkpoint
                .dataFiles()
                .open(FileKind.BROADCAST, plan.context().broadcasts().get("rate"))) {
            return (Long) CODEC.fromBytes(rate.readAllBytes());
        }
    }

    private void requireDelivered(long batch, String what) {
        Planned planned = journal.get(batch);
        if (planned == null) {
            return;
        }
        for (String sink : planned.plan().sinks()) {
            check(
                    world.sink(sink).batches.containsKey(batch),
                    () -> what + " follows batch " + batch + ", which sink " + sink + " has not committed");
        }
        check(
                !world.hasAction || actions.containsKey(batch),
                () -> what + " follows batch " + batch + ", which foreachRdd has not seen");
    }

    void fencing(long by, Ledger sink) {
        fencedBy.merge(sink, by, Math::max);
    }

    void committing(long by, Ledger sink, long batch, List<String> lines) {
        check(
                by >= fencedBy.get(sink),
                () -> "Owner " + by + " committed to sink " + sink.name + " after owner " + fencedBy.get(sink)
                        + " had fenced it");
        if (!lines.isEmpty()) {
            requireJournaled(by, batch);
            check(!sink.batches.containsKey(batch), () -> "Sink " + sink.name + " got batch " + batch + " twice");
        }
    }

    void acting(long by, long batch, List<String> lines) {
        requireJournaled(by, batch);
        check(
                lines.equals(actions.computeIfAbsent(batch, first -> lines)),
                () -> "foreachRdd saw batch " + batch + " with other records: " + lines);
    }

    /** An ownership check passes only for an entry that was there before the next claim. */
    private void requireJournaled(long by, long batch) {
        Planned planned = journal.get(batch);
        check(
                planned != null && planned.epoch() <= by,
                () -> "Owner " + by + " sent output of batch " + batch + ", which had no entry while it was the owner");
        if (planned != null) {
            visible.put(batch, planned);
        }
    }

    /** After a clean stop: the owner files, {@code started}, one manifest and what that lists. */
    void requireNoLitter() {
        for (String file : world.disk.names()) {
            check(
                    file.startsWith("owner/")
                            || file.equals("started")
                            || (needed.contains(file) && !file.contains("/journal/")),
                    () -> "A file is left over: " + file);
        }
    }

    /** It does not throw, since the job could catch that. */
    private void check(boolean holds, Supplier<String> problem) {
        if (!holds) {
            world.fail(problem.get());
        }
    }
}
