package dev.freshet.state.internal;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.checkpoint.DataFiles;
import dev.freshet.checkpoint.JournalEntry;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.checkpoint.Manifest.DataFile;
import dev.freshet.internal.Causes;
import dev.freshet.rdd.FreshetContext;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.StorageLevel;
import dev.freshet.state.internal.input.KeyedInput;
import dev.freshet.state.internal.input.RoutingRdd;
import dev.freshet.state.internal.row.Growth;
import dev.freshet.state.internal.row.RowCodec;
import dev.freshet.state.internal.row.Rows;
import dev.freshet.state.internal.store.StateStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The driver's handle on one operator's state: the last snapshot and the deltas since. Used by the batch loop's thread, which lets others read through the {@link #reader}. */
public final class KeyedState<R> implements AutoCloseable {
    /** Leaves even a timer at the very earliest time for the job's own next batch. */
    private record Idle<R>() implements StateLogic<Object, List<Object>, Object, R> {
        @Override
        public void onInput(List<Object> none, Cell<Object, Object, R> cell) {}

        @Override
        public void onTimer(Cell<Object, Object, R> cell) {
            cell.setTimer(cell.firedTimer());
        }
    }

    public final StateReader reader;

    private final FreshetContext context;
    private final Config config;
    private DataFiles data;
    private final String name;
    private final Origin origin;
    /** The snapshot, then each later delta. */
    private final List<Rdd<Delta<R>>> history = new ArrayList<>();

    private final Set<String> keyTypes = new TreeSet<>();
    /** The version that each restored entry has led to, by its batch. */
    private final NavigableMap<Long, Long> versionAfter = new TreeMap<>();

    private List<List<DataFile>> files;
    private UUID id = UUID.randomUUID();
    private long version;
    /** The batch under way, which is not yet part of the state. */
    private @Nullable StateRdd<?, ?, ?, R> computing;
    /** What its partitions reported, once all have. */
    private List<StepReport> reports = List.of();
    /** The last batch, while it still depends on its input. */
    private @Nullable Rdd<Delta<R>> uncut;

    private boolean restored;
    private long unsavedBytes;
    private boolean keysConfirmed;
    /** Whether the files cannot be merged with new ones, so that the next snapshot must write all anew. */
    private boolean filesAreOutdated;

    private Set<String> droppedMaps;
    private volatile Totals totals = Totals.EMPTY;

    public KeyedState(
            FreshetContext context,
            Config config,
            DataFiles data,
            String name,
            Origin origin,
            List<List<DataFile>> files,
            List<String> keyTypes,
            Set<String> droppedMaps) {
        this.droppedMaps = droppedMaps;
        this.filesAreOutdated = !droppedMaps.isEmpty();
        this.context = context;
        this.config = config;
        this.data = data;
        this.name = name;
        this.origin = origin;
        this.files = files;
        this.reader = new StateReader(context, origin);
        keyTypes.forEach(type -> this.keyTypes.add(KeyTypes.renamed(type, context.codec())));
        history.add(snapshotRdd());
    }

    /** Reads the snapshot into the stores, so that what cannot be read stops the start and not some later batch. */
    public void load() {
        try {
            loadSnapshot();
        } catch (FreshetException failure) {
            if (!Causes.include(failure, StateCheckpointRdd.FormerHashException.class)) {
                throw failure;
            }
            close();
            id = UUID.randomUUID();
            history.add(context.withOrigin(
                    origin, () -> new RehashedRdd<R>(new StateCheckpointRdd<>(context, stored(), files, true), id)));
            filesAreOutdated = true;
            loadSnapshot();
        }
    }

    private void loadSnapshot() {
        UUID state = id;
        long snapshot = version;
        Config settings = config;
        totals = sum(context.runJob(history.get(0), (task, entries) -> {
            CachedPartition cached = CachedPartition.of(state, task, task.partitionIndex());
            synchronized (cached) {
                StateStore store = cached.advance(snapshot, snapshot, Delta.STORED, unused -> entries, settings, task);
                return cached.totals(Growth.NONE, store.forEachDue(Long.MIN_VALUE, due -> {}), 0, Set.of());
            }
        }));
    }

    /** Adds a batch to the lineage and returns its outputs. */
    public <K, V, S> Rdd<R> next(KeyedInput<K, V> input, StateStep<K, V, S, R> step) {
        StateRdd<K, V, S, R> deltas = new StateRdd<>(input.route(id, files.size()), history, accepted(), step, data);
        deltas.setName(name).persist(StorageLevel.MEMORY_AND_DISK);
        computing = deltas;
        return new OutputsRdd<>(deltas, step.logic().emitsChanges());
    }

    /** Gives each probe the value that its key has after the batch under way. It stores nothing. */
    public <K, T, S> Rdd<Match<K, T, S>> lookUp(Rdd<Pair<K, T>> probes, Origin call) {
        return new LookupRdd<>(RoutingRdd.ofPairs(probes, call, id, files.size()), computing, history, accepted());
    }

    /** Lets the reader have the state as it is now, and returns the number of that version. */
    public long show() {
        reader.show(accepted(), history, files.size(), keyTypes);
        return version;
    }

    private StateVersion accepted() {
        return new StateVersion(id, version, config);
    }

    /** Whether the state was empty when it was loaded, and has taken no batch since. */
    public boolean isBlank() {
        return version == 0 && totals.keys() == 0;
    }

    /**
     * Computes what the batch's outputs left uncomputed, and returns the heap that its changes take.
     *
     * @param keysChanged makes the error for input whose keys are of another type than the stored ones
     */
    public long compute(Function<String, RuntimeException> keysChanged) {
        Totals next = computeReports();
        if (!keysConfirmed
                && !next.keyTypes().isEmpty()
                && totals.keys() > 0
                && !keyTypes.isEmpty()
                && Collections.disjoint(keyTypes, next.keyTypes())) {
            throw keysChanged.apply("its keys were " + keyTypes + " and now are " + next.keyTypes() + ".");
        }
        return next.changedBytes();
    }

    /** What the computed batch has for the journal, if it changed anything. */
    public Optional<JournalEntry.StateChanges> changes() {
        if (reports.stream().allMatch(report -> report.changes().isEmpty())) {
            return Optional.empty();
        }
        return Optional.of(new JournalEntry.StateChanges(
                List.copyOf(new TreeSet<>(reported().keyTypes())),
                reports.stream().map(StepReport::changes).toList()));
    }

    /** Makes the computed batch, if there is one, part of the state. */
    public void accept() {
        Set<String> seen = reported().keyTypes();
        keysConfirmed |= !seen.isEmpty();
        keyTypes.addAll(seen);
        advance();
    }

    /** Forgets a batch that was not accepted. The stores have not taken its delta, and never will. */
    public void discard() {
        if (computing != null) {
            computing.unpersist(false);
            computing = null;
        }
        reports = List.of();
    }

    /** Lets go of the accepted batch's input. From here on its deltas cannot be computed again. */
    public void releaseInput() {
        if (uncut != null) {
            uncut.cutToBlocks();
            uncut = null;
        }
    }

    /** Takes the changes of a journal entry as the next version. No function of the job is called. */
    public void restore(long batch, JournalEntry.StateChanges changes) {
        Rdd<Delta<R>> deltas =
                context.withOrigin(origin, () -> new JournaledChangesRdd<R>(context, stored(), changes.partitions()));
        deltas.setName(name).persist(StorageLevel.MEMORY_AND_DISK);
        history.add(deltas);
        context.runJob(deltas, (task, parts) -> parts.hasNext());
        deltas.cutToBlocks();
        changes.keyTypes().forEach(type -> keyTypes.add(KeyTypes.renamed(type, context.codec())));
        versionAfter.put(batch, ++version);
        restored = true;
    }

    /** Cuts the lineage at a snapshot that another process has taken of the same state. Restoring must be finished. */
    public void followSnapshot(long batch, List<List<DataFile>> written) {
        Map.Entry<Long, Long> last = versionAfter.floorEntry(batch);
        int covered = last == null ? 1 : history.size() - (int) (version - last.getValue());
        versionAfter.headMap(batch, true).clear();
        reader.pause(() -> {
            cutAfter(covered, written);
            show();
        });
    }

    /** For a standby that has taken over, and writes under its own epoch from now on. */
    public void writeTo(DataFiles owned) {
        data = owned;
    }

    /** A step that does nothing brings the stores up to date, and finds the totals. */
    public void finishRestoring() {
        if (restored) {
            StateStep<Object, List<Object>, Object, R> step =
                    new StateStep<>(new Idle<>(), Long.MIN_VALUE, false, origin, StateStep.NOT_JOURNALED);
            context.withOrigin(
                    origin, () -> next(KeyedInput.grouping(context.<Pair<Object, Object>>emptyRdd(), origin), step));
            computeReports();
            advance();
            releaseInput();
            restored = false;
        }
    }

    private Totals computeReports() {
        StateRdd<?, ?, ?, R> deltas = computing;
        if (deltas != null) {
            if (deltas.reports().size() < files.size()) {
                context.runJob(deltas, (task, parts) -> {
                    parts.forEachRemaining(part -> {}); // The report comes with the last.
                    return true;
                });
            }
            reports = deltas.reports();
        }
        return reported();
    }

    private Totals reported() {
        return sum(reports.stream().map(StepReport::totals).toList());
    }

    private void advance() {
        StateRdd<?, ?, ?, R> deltas = computing;
        if (deltas != null) {
            deltas.accept(reports);
            totals = reported();
            unsavedBytes += totals.changedBytes();
            history.add(deltas);
            version++;
            uncut = deltas;
            computing = null;
            reports = List.of();
        }
    }

    public Totals totals() {
        return totals;
    }

    /** The heap that deltas take until a snapshot releases them. */
    public long unsavedBytes() {
        return unsavedBytes;
    }

    /** Begins a snapshot of the state as it is now. With another number of partitions or outdated files, no batch may run until it is adopted. */
    public Snapshot snapshot(long batch, int partitions, boolean purges) {
        return new Snapshot(batch, partitions, purges);
    }

    /** A snapshot on its way: {@link #write} on any thread, then {@link #adopt} once a manifest lists its files. */
    public final class Snapshot {
        private final long batch;
        private final int partitions;
        private final List<Rdd<Delta<R>>> covered = List.copyOf(history);
        private final UUID state = id;
        private final boolean writesAll;
        /** Whether all files are merged, so that no value is left that was removed or replaced. */
        private final boolean purges;

        private final long bytes = unsavedBytes;
        private final Totals size = totals;
        private final List<String> types = List.copyOf(keyTypes);
        private List<List<DataFile>> written = files;

        private Snapshot(long batch, int partitions, boolean purges) {
            this.purges = purges;
            this.batch = batch;
            this.partitions = partitions;
            this.writesAll = filesAreOutdated || partitions != files.size();
        }

        public Manifest.State write(String kind, long since, String valueType, Map<String, Manifest.StoredMap> maps) {
            if (writesAll) {
                Rdd<Rows> moved = RoutingRdd.<Rows, Void>shuffle(
                                new HistoryRdd<>(covered),
                                state,
                                partitions,
                                (runs, codec, task, output) -> runs.forEachRemaining(
                                        run -> codec.adopt(run).forEach(output::add)))
                        .map(run -> run.value().keys());
                write(moved, Collections.nCopies(partitions, List.of()));
            } else if (covered.size() > 1) {
                write(new HistoryRdd<>(covered.subList(1, covered.size())), written);
            } else if (purges) {
                write(context.parallelize(List.<Rows>of(), partitions), written);
            }
            return new Manifest.State(kind, since, types, valueType, size.keys(), written, maps);
        }

        private void write(Rdd<Rows> changes, List<List<DataFile>> earlier) {
            written = context.runJob(
                    changes,
                    new SnapshotWriter(
                            data, state, batch, earlier, (size.keys() + size.elements()) / partitions, purges));
        }

        /** Cuts the lineage: the last batch covered now depends on the files alone, and all before it are released. */
        public void adopt() {
            reader.pause(() -> {
                cut();
                show();
            });
        }

        private void cut() {
            if (writesAll) {
                close();
                filesAreOutdated = false;
                droppedMaps = Set.of();
                files = written;
                id = UUID.randomUUID();
                history.add(snapshotRdd());
                load();
            } else {
                if (covered.size() > 1 && covered.size() == history.size() && totals.changedBytes() > Delta.BYTES) {
                    catchUp();
                }
                cutAfter(covered.size(), written);
            }
            unsavedBytes -= bytes;
        }
    }

    @Override
    public void close() {
        reader.withdraw();
        history.forEach(delta -> delta.unpersist(false));
        history.clear();
        discard();
        uncut = null;
        for (int partition = 0; partition < files.size(); partition++) {
            context.dropResource(new CachedPartition.Id(id, partition));
        }
        context.dropResource(new RowCodec.TableId(id));
    }

    /** The files take the place of the first so many versions of the history. */
    private void cutAfter(int covered, List<List<DataFile>> written) {
        if (covered > 1 || !written.equals(files)) {
            files = written;
            history.get(covered - 1).cutLineage(snapshotRdd());
            history.subList(0, covered).forEach(delta -> delta.unpersist(false));
            history.subList(0, covered - 1).clear();
        }
    }

    /** Before the last delta's blocks go: a store that lacked it would have to be loaded anew. */
    private void catchUp() {
        UUID state = id;
        long last = version;
        Rdd<Delta<R>> deltas = history.get(history.size() - 1);
        context.runJob(deltas, (task, unchecked) -> {
            CachedPartition cached = CachedPartition.of(state, task, task.partitionIndex());
            synchronized (cached) {
                cached.catchUp(last, StateRdd.deltasOf(deltas, task.partitionIndex(), task));
            }
            return true;
        });
    }

    private Rdd<Delta<R>> snapshotRdd() {
        return context.withOrigin(origin, () -> new StateCheckpointRdd<R>(context, stored(), files, false));
    }

    private StoredState stored() {
        return new StoredState(data, id, droppedMaps);
    }

    private static Totals sum(List<Totals> partitions) {
        Totals sum = Totals.EMPTY;
        for (Totals partition : partitions) {
            sum = sum.plus(partition);
        }
        return sum;
    }
}
