package dev.freshet.stream.internal.tools;

import static java.util.Objects.requireNonNull;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.checkpoint.Checkpoint;
import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.checkpoint.Frontier;
import dev.freshet.checkpoint.JournalPart;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.checkpoint.Store;
import dev.freshet.internal.Causes;
import dev.freshet.state.internal.row.Element;
import dev.freshet.state.internal.row.Row;
import dev.freshet.state.internal.row.RowCodec;
import dev.freshet.state.internal.row.RowFiles;
import dev.freshet.state.internal.row.SortKey;
import dev.freshet.stream.internal.environment.Environment;
import dev.freshet.stream.internal.environment.Failures;
import dev.freshet.stream.internal.environment.SystemEnvironment;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.operator.GroupStateNode;
import dev.freshet.stream.internal.runtime.DryRun;
import dev.freshet.stream.internal.runtime.JobDefinition;
import dev.freshet.stream.internal.runtime.JobFingerprint;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks at a checkpoint without changing it, also beside a live job. Each method returns its report or throws. */
public final class CheckpointTools {
    private interface Look<R> {
        R at(Checkpoint checkpoint, Checkpoint.Contents contents);
    }

    private static final int ATTEMPTS = 20;

    private CheckpointTools() {}

    public static String check(JobDefinition job, Config config) {
        return check(job, config, false);
    }

    /** A dry run of a job's recovery. If strict, it also fails where the job would go on with a loss. */
    public static String check(JobDefinition job, Config config, boolean strict) {
        try (SystemEnvironment environment = new SystemEnvironment(job.type().getClassLoader())) {
            Graph graph = job.build(config, environment);
            try {
                Store store = environment.store(config);
                JobFingerprint code = JobFingerprint.of(job.type());
                Optional<String> ofSave = DryRun.ofPendingRestore(graph, code, store, strict);
                if (ofSave.isPresent()) {
                    return ofSave.get();
                }
                return look(
                                store,
                                (checkpoint, contents) -> DryRun.PeekedMarkers.of(
                                        graph,
                                        requireNonNull(contents.manifest()).jobName()))
                        .flatMap(markers -> look(
                                store,
                                (checkpoint, contents) ->
                                        new DryRun(graph, code, checkpoint, contents, markers).run(strict)))
                        .orElseThrow(() -> new FreshetException("There is no checkpoint in " + store.locate("")
                                + ", so the job would start afresh. If it has run before, correct checkpoint.dir."));
            } finally {
                graph.close();
            }
        }
    }

    public static String show(String location, Config config) {
        return existing(location, config, CheckpointTools::describe);
    }

    private static String describe(Checkpoint checkpoint, Checkpoint.Contents contents) {
        Manifest manifest = requireNonNull(contents.manifest());
        Frontier frontier = contents.end();
        List<String> lines = new ArrayList<>();
        BiConsumer<String, Object> row = (label, value) -> lines.add(String.format("%-12s%s", label, value));
        row.accept("job", manifest.jobName());
        row.accept("identity", checkpoint.identity() + ", start number " + checkpoint.epoch());
        row.accept("parallelism", manifest.parallelism());
        row.accept("snapshot", "batch " + manifest.frontier().batch());
        row.accept(
                "journal",
                contents.journal().size() + " later plans"
                        + (contents.journal().isEmpty() || contents.isJournalOfInput() ? "" : ", with their results"));
        row.accept(
                "last batch",
                frontier.batch() == 0
                        ? "none"
                        : frontier.batch() + " at "
                                + Instant.ofEpochMilli(frontier.context().time()));
        new TreeMap<>(frontier.positions()).forEach((source, positions) -> {
            row.accept("source", source);
            new TreeMap<>(positions)
                    .forEach((partition, position) -> row.accept("", "  " + partition + " at " + position));
        });
        frontier.context()
                .watermarks()
                .forEach((key, time) -> row.accept("watermark", key + " at " + Instant.ofEpochMilli(time)));
        manifest.states()
                .forEach((name, state) -> row.accept(
                        "state",
                        name + ": " + state.kind() + ", " + state.keys() + " keys, " + state.bytes() + " bytes"));
        frontier.context().broadcasts().keySet().forEach(name -> row.accept("broadcast", name));
        manifest.sinks().forEach((name, kind) -> row.accept("sink", kind.isEmpty() ? name : name + ": " + kind));
        return String.join("\n", lines);
    }

    /** Reads every file that recovery could need. */
    public static String verify(String location, Config config) {
        return existing(
                location,
                config,
                (checkpoint, contents) -> "The checkpoint is whole: the manifest of batch "
                        + contents.snapshot().batch() + ", "
                        + contents.journal().size() + " later plans and " + checkpoint.verify(contents)
                        + " data files pass their checksums.");
    }

    /** * Gives each key, and each element of its maps, as a tree of maps, lists and plain values: the last snapshot with the journal's changes, those of a
     * last batch that may yet be void included. It needs none of the job's classes.
     */
    public static void dump(
            String location,
            Config config,
            @Nullable String only,
            Predicate<@Nullable Object> keys,
            Consumer<Map<String, Object>> rows) {
        List<AutoCloseable> files = new ArrayList<>();
        try {
            // All files are opened before the first row is given, so a live job cannot delete one on the way.
            List<Runnable> partitions = existing(location, config, (checkpoint, contents) -> {
                List<Runnable> opened = new ArrayList<>();
                Manifest manifest = requireNonNull(contents.manifest());
                (only == null ? manifest.states() : Map.of(only, requireState(manifest, only)))
                        .forEach((name, state) -> {
                            for (int partition = 0;
                                    partition < state.partitions().size();
                                    partition++) {
                                RowCodec codec = RowCodec.plain();
                                Iterator<Row> stored = new RowFiles(
                                                checkpoint.dataFiles(),
                                                codec,
                                                run -> codec.repack(run, sortKey -> true),
                                                files::add)
                                        .readLatest(
                                                state.partitions().get(partition),
                                                changesTo(name, partition, contents));
                                opened.add(() -> stored.forEachRemaining(row -> {
                                    if (orItsWindows(keys).test(codec.key(row))) {
                                        toTrees(name, state.kind(), row, codec, rows);
                                    }
                                }));
                            }
                        });

                return opened;
            });
            partitions.forEach(Runnable::run);
        } catch (CheckpointException failure) {
            throw Failures.explained(failure);
        } finally {
            files.forEach(file -> Failures.naming("Checkpoint", location, () -> {
                file.close();
                return file;
            }));
        }
    }

    private static List<JournalPart> changesTo(String state, int partition, Checkpoint.Contents contents) {
        return contents.journal().stream()
                .flatMap(entry -> Stream.ofNullable(entry.results()))
                .flatMap(results -> Stream.ofNullable(results.states().get(state)))
                .flatMap(changes -> changes.partitions().get(partition).stream())
                .toList();
    }

    private static void toTrees(
            String state, String kind, Row row, RowCodec codec, Consumer<Map<String, Object>> trees) {
        Map<String, Object> named = new LinkedHashMap<>();
        named.put("state", state);
        named.put("key", codec.key(row));
        if (!row.isElement()) {
            Map<String, Object> tree = new LinkedHashMap<>(named);
            Object value = codec.value(row);
            if (GroupStateNode.storesTimerPurpose(kind) && value instanceof Map<?, ?> purposeAndState) {
                value = purposeAndState.get("value");
            }
            tree.put("value", value);
            if (row.timer() != Row.NEVER) {
                tree.put("timer", row.timer());
            }
            trees.accept(tree);
        }
        for (Element element :
                row.isElement() ? List.of(new Element(row.sortKey(), row.value())) : Element.split(row.inline())) {
            Map<String, Object> tree = new LinkedHashMap<>(named);
            tree.put("map", SortKey.mapOf(element.sortKey()));
            tree.put("element", SortKey.plain(element.sortKey()));
            tree.put("value", codec.unpack(element.value()));
            trees.accept(tree);
        }
    }

    private static <R> R existing(String location, Config config, Look<R> look) {
        return look(Environment.openStore("DIR", location, config), look).orElseThrow(() -> none(location));
    }

    /** Fixed windows are stored under their key together with their bounds. */
    static Predicate<@Nullable Object> orItsWindows(Predicate<@Nullable Object> keys) {
        return key -> keys.test(key)
                || (key instanceof Map<?, ?> fields
                        && fields.keySet().equals(Set.of("key", "start", "end"))
                        && keys.test(fields.get("key")));
    }

    static FreshetException none(String location) {
        return new FreshetException("There is no checkpoint in " + location + ". Give a job's checkpoint.dir.");
    }

    static Manifest.State requireState(Manifest manifest, String name) {
        Manifest.State state = manifest.states().get(name);
        if (state == null) {
            throw new FreshetException("The checkpoint has no state '" + name + "'. It has "
                    + manifest.states().keySet() + ".");
        }
        return state;
    }

    /** Looks again if a live job's next snapshot deleted files meanwhile. Empty if no job has got as far as a snapshot. */
    private static <R> Optional<R> look(Store store, Look<R> look) {
        try {
            Optional<Checkpoint> found = Checkpoint.find(store);
            for (int attempt = 1; found.isPresent(); attempt++) {
                Checkpoint checkpoint = found.get();
                Optional<String> manifest = checkpoint.newestManifest();
                try {
                    Checkpoint.Contents contents = checkpoint.read();
                    return contents.manifest() == null ? Optional.empty() : Optional.of(look.at(checkpoint, contents));
                } catch (RuntimeException failure) {
                    if (attempt == ATTEMPTS
                            || !Causes.include(failure, CheckpointException.class)
                            || manifest.equals(checkpoint.newestManifest())) {
                        throw failure;
                    }
                }
            }
            return Optional.empty();
        } catch (CheckpointException failure) {
            throw Failures.explained(failure);
        }
    }
}
