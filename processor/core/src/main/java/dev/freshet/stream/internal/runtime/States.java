package dev.freshet.stream.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.freshet.FreshetException;
import dev.freshet.SettingsException;
import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.checkpoint.DataFiles;
import dev.freshet.checkpoint.JournalEntry;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.connector.Decision;
import dev.freshet.internal.Causes;
import dev.freshet.state.MapSpec;
import dev.freshet.state.internal.row.SortKey;
import dev.freshet.stream.internal.environment.Failures;
import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.StateNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The job's stateful operators together: matched with a snapshot by name, advanced by batches, and saved. */
final class States implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(States.class);
    private static final long SLOW_TO_LOAD = 1_000_000;
    /** After a table's name, among the modes, this leads to the names of the tables that it is made of. */
    private static final String INPUTS = "/inputs";

    private final JobServices services;
    private final Decisions decisions;
    private final List<StateNode<?, ?, ?, ?>> nodes;
    private final Map<String, Manifest.State> kept = new TreeMap<>();
    private final List<String> dropped = new ArrayList<>();
    private final List<String> rebuilt = new ArrayList<>();
    /** By state, the maps that the user has consented to drop. */
    private final Map<String, Set<String>> droppedMaps = new TreeMap<>();

    private final long firstSerial;

    /** Asks for a decision about each stored state that the job cannot go on with. */
    States(Graph graph, Decisions decisions, @Nullable Manifest manifest) {
        this.decisions = decisions;
        this.services = graph.services();
        this.nodes = graph.states();
        this.firstSerial = manifest == null ? 1 : manifest.serial() + 1;
        if (manifest != null) {
            manifest.states().forEach(this::keepOrDrop);
            nodes.forEach(node -> rebuildIfInputsAreNew(node, manifest));
        }
    }

    /** A table that starts empty gives all its rows again, and another table has other rows. What is built on either must start anew. */
    private void rebuildIfInputsAreNew(StateNode<?, ?, ?, ?> node, Manifest manifest) {
        String name = node.identity.name();
        boolean areSame = inputsOf(node).equals(manifest.stateModes().getOrDefault(name + INPUTS, ""))
                && node.builtFrom().stream().allMatch(input -> kept.containsKey(input.identity.name()));
        if (!areSame && kept.remove(name) != null) {
            LOG.info("The table '{}' is built anew, since the tables that it is made of have changed", name);
            rebuilt.add(name);
        }
    }

    private static String inputsOf(StateNode<?, ?, ?, ?> node) {
        return node.builtFrom().stream().map(input -> input.identity.name()).collect(Collectors.joining(" "));
    }

    private void keepOrDrop(String name, Manifest.State stored) {
        if (drop(name, stored.since(), stored.keys()).isTaken()) {
            LOG.warn("As decided, the state '{}' with {} keys is dropped.", name, stored.keys());
            dropped.add(name);
            return;
        }
        kept.put(name, stored);
        StateNode<?, ?, ?, ?> node = nodes.stream()
                .filter(candidate -> candidate.identity.name().equals(name))
                .findFirst()
                .orElseThrow(() -> unusable(name, "no operator of the job has that name."));
        StateNode.Identity now = node.identity;
        if (!now.kind().equals(stored.kind())) {
            throw unusable(name, "it was " + stored.kind() + " and now is " + now.kind() + ".");
        }
        classChange(stored.valueType(), now.valueType()).ifPresent(change -> {
            throw unusable(name, change);
        });
        stored.maps().forEach((map, was) -> keepOrDropMap(node, map, was));
    }

    private void keepOrDropMap(StateNode<?, ?, ?, ?> node, String map, Manifest.StoredMap stored) {
        String state = node.identity.name();
        Decision drop = decisions.of(
                "drop.state",
                state + "/" + map,
                stored.since(),
                "Deletes the map '" + map + "' of every key for good. The rest of the state stays.");
        if (drop.isTaken()) {
            LOG.warn("As decided, the map '{}' of the state '{}' is dropped.", map, state);
            dropped.add(state + "/" + map);
            droppedMaps.computeIfAbsent(state, first -> new TreeSet<>()).add(map);
            return;
        }
        MapSpec<?, ?> now = node.declaredMaps().stream()
                .filter(spec -> spec.name().equals(map))
                .findFirst()
                .orElse(null);
        Optional<String> change;
        if (now == null) {
            change = Optional.of("its StateSpec no longer declares it.");
        } else if (!SortKey.describe(now.elementType()).equals(stored.elementType())) {
            change = Optional.of("it was sorted by " + stored.elementType() + " and now is by "
                    + SortKey.describe(now.elementType()) + ".");
        } else {
            change = classChange(stored.valueType(), now.valueType());
        }
        if (change.isPresent()) {
            throw Decision.ask(
                    "The map '" + map + "' of the checkpoint's state '" + state + "' cannot be used: " + change.get()
                            + "\nThe earlier code can still use it.",
                    drop);
        }
    }

    private Optional<String> classChange(String stored, Class<?> now) {
        if (now.getName().equals(services.context().codec().currentName(stored))) {
            return Optional.empty();
        }
        // Without $, so that the setting can be pasted into a shell.
        String was = stored.replace('$', '.');
        String is = now.getName().replace('$', '.');
        return Optional.of("its class was " + was + " and now is " + is
                + ". If the class was renamed, this setting keeps the state: state.rename." + was + "=" + is);
    }

    /** The declared maps of a state, as a manifest lists them. */
    Map<String, Manifest.StoredMap> mapsOf(StateNode<?, ?, ?, ?> node) {
        Manifest.State stored = kept.get(node.identity.name());
        Set<String> gone = droppedMaps.getOrDefault(node.identity.name(), Set.of());
        Map<String, Manifest.StoredMap> maps = new TreeMap<>();
        for (MapSpec<?, ?> spec : node.declaredMaps()) {
            Manifest.StoredMap was = stored == null || gone.contains(spec.name())
                    ? null
                    : stored.maps().get(spec.name());
            maps.put(
                    spec.name(),
                    new Manifest.StoredMap(
                            SortKey.describe(spec.elementType()),
                            spec.valueType().getName(),
                            was == null ? firstSerial : was.since()));
        }
        return maps;
    }

    void loadKept(DataFiles data) {
        for (StateNode<?, ?, ?, ?> node : kept()) {
            Manifest.State stored = requireNonNull(kept.get(node.identity.name()));
            if (stored.keys() >= SLOW_TO_LOAD) {
                LOG.info("Loading the state '{}', which has {} keys", node.identity.name(), stored.keys());
            }
            node.open(
                    data,
                    stored.partitions(),
                    stored.keyTypes(),
                    droppedMaps.getOrDefault(node.identity.name(), Set.of()));
            read(node, node.state()::load);
        }
    }

    void startNew(DataFiles data, int parallelism) {
        for (StateNode<?, ?, ?, ?> node : nodes) {
            if (!kept.containsKey(node.identity.name())) {
                node.open(data, Collections.nCopies(parallelism, List.of()), List.of(), Set.of());
                node.seed();
            }
        }
    }

    /** Makes the changes of a journal entry, except those to state that is dropped. */
    void restore(long batch, Map<String, JournalEntry.StateChanges> changes) {
        for (StateNode<?, ?, ?, ?> node : kept()) {
            JournalEntry.StateChanges ofNode = changes.get(node.identity.name());
            if (ofNode != null) {
                read(node, () -> node.state().restore(batch, ofNode));
            }
        }
    }

    void finishRestoring() {
        kept().forEach(node -> node.state().finishRestoring());
    }

    /** Whether the job goes on with just the states of the manifest, and adapts none. */
    boolean areAsIn(Manifest manifest) {
        return dropped.isEmpty()
                && nodes.size() == kept.size()
                && kept.equals(manifest.states())
                && modes().equals(manifest.stateModes())
                && nodes.stream()
                        .allMatch(node -> mapsOf(node)
                                .equals(requireNonNull(kept.get(node.identity.name()))
                                        .maps()));
    }

    /** Runs what reads a state from the checkpoint, and offers to drop the state if today's code cannot read it. */
    private void read(StateNode<?, ?, ?, ?> node, Runnable reading) {
        try {
            reading.run();
        } catch (FreshetException failure) {
            Optional<CheckpointException> damage = Causes.find(failure, CheckpointException.class);
            if (damage.isPresent()) {
                throw damage.get();
            }
            if (Failures.outage(failure).isPresent()
                    || failure instanceof SettingsException
                    || Causes.include(failure, Error.class)
                    || Causes.include(failure, IOException.class)
                    || Thread.currentThread().isInterrupted()) {
                throw failure; // Not the state's fault, so dropping it is no way out.
            }
            throw unusable(node.identity.name(), String.valueOf(failure.getMessage()));
        }
    }

    /** The names of the stored states that the user has consented to drop. */
    List<String> dropped() {
        return dropped;
    }

    /** The names of the stored tables that are built anew. */
    List<String> rebuilt() {
        return rebuilt;
    }

    /** The operators that go on from the snapshot. The others start empty. */
    List<StateNode<?, ?, ?, ?>> kept() {
        return nodes.stream()
                .filter(node -> kept.containsKey(node.identity.name()))
                .toList();
    }

    /**
     * Computes a batch for each operator whose RDD it has made, and returns the heap that the changes take. Downstream
     * first, which computes the rest.
     */
    long compute() {
        long bytes = 0;
        for (int i = nodes.size() - 1; i >= 0; i--) {
            String name = nodes.get(i).identity.name();
            bytes += nodes.get(i).state().compute(change -> unusable(name, change));
        }
        return bytes;
    }

    /** The computed batch's changes for the journal, by state. */
    Map<String, JournalEntry.StateChanges> changes() {
        Map<String, JournalEntry.StateChanges> changes = new TreeMap<>();
        nodes.forEach(node -> node.state().changes().ifPresent(some -> changes.put(node.identity.name(), some)));
        return changes;
    }

    void accept() {
        nodes.forEach(node -> node.state().accept());
    }

    void discard() {
        nodes.forEach(node -> node.state().discard());
    }

    Map<String, String> modes() {
        Map<String, String> modes = new TreeMap<>();
        nodes.forEach(node -> node.mode().ifPresent(mode -> modes.put(node.identity.name(), mode)));
        nodes.stream()
                .filter(node -> !node.builtFrom().isEmpty())
                .forEach(node -> modes.put(node.identity.name() + INPUTS, inputsOf(node)));
        return modes;
    }

    /** Adapts each state that was stored in another mode or with other maps.  */
    void adaptTo(Map<String, String> storedModes) {
        for (StateNode<?, ?, ?, ?> node : kept()) {
            Optional.ofNullable(storedModes.get(node.identity.name()))
                    .or(node::unrecordedMode)
                    .filter(stored -> !node.mode().equals(Optional.of(stored)))
                    .ifPresent(node::adaptToMode);
            if (droppedMaps.containsKey(node.identity.name())) {
                node.adaptToDroppedMaps();
            }
        }
    }

    void releaseInput() {
        nodes.forEach(node -> node.state().releaseInput());
    }

    long unsavedBytes() {
        return nodes.stream().mapToLong(node -> node.state().unsavedBytes()).sum();
    }

    /** The serial of the first manifest to hold a state. It tells the state from an earlier one of the same name. */
    long since(String name) {
        Manifest.State stored = kept.get(name);
        return stored == null ? firstSerial : stored.since();
    }

    private FreshetException unusable(String name, String why) {
        Manifest.State stored = kept.get(name);
        return Decision.ask(
                "The checkpoint's state '" + name + "' cannot be used: " + why + "\nThe earlier code can still use it.",
                drop(name, since(name), stored == null ? 0 : stored.keys()));
    }

    private Decision drop(String name, long since, long keys) {
        return decisions.of(
                "drop.state",
                name,
                since,
                "Deletes the state '" + name + "' for good: " + keys
                        + " keys at the last snapshot, and all since. Its input is read again only if the source gets a new name too.");
    }

    @Override
    public void close() {
        nodes.forEach(StateNode::close);
    }
}
