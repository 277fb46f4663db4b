package dev.freshet.stream.internal.runtime;

import dev.freshet.FreshetException;
import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.checkpoint.Frontier;
import dev.freshet.checkpoint.Plan;
import dev.freshet.connector.Range;
import dev.freshet.connector.RefusedRecordException;
import dev.freshet.connector.Slice;
import dev.freshet.internal.Causes;
import dev.freshet.rdd.FreshetContext;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.TaskContext;
import dev.freshet.stream.internal.environment.Failures;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.SourceNode;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the input record on which a batch fails. It computes the batch again on the first so many records, halving the doubt each
 * time, so it works through shuffles, state and sinks alike. Nothing is committed.
 *
 * @param before the state must be as this batch left it
 */
record RecordSearch(
        Graph graph,
        States states,
        Sinks sinks,
        Frontier before,
        Plan.Context context,
        Map<String, List<Slice<?>>> slices) {
    private static final Logger LOG = LoggerFactory.getLogger(RecordSearch.class);

    /** The first so many records of a slice. */
    private record Part<T>(String source, Slice<T> whole, long count) implements Slice<T> {
        @Override
        public String partition() {
            return whole.partition();
        }

        @Override
        public boolean isBacklog() {
            return false;
        }

        @Override
        public Records<T> read(TaskContext task) throws Exception {
            Records<T> records = whole.read(task);
            return new Records<>() {
                private long given;

                @Override
                public boolean hasNext() {
                    return given < count && records.hasNext();
                }

                @Override
                public T next() {
                    given++;
                    return records.next();
                }

                @Override
                public Range range() {
                    return Range.of(partition(), "", "", given);
                }
            };
        }

        Part<T> cutTo(long records) {
            return new Part<>(source, whole, Math.min(count, records));
        }
    }

    /** How many records a part has, and where its last one is. */
    private record End(long count, Slice.@Nullable Place place) implements Serializable {}

    static boolean mayHaveRecordToBlame(Throwable failure) {
        return (Origin.isFailureOfFunction(failure) || Causes.include(failure, RefusedRecordException.class))
                && Failures.outage(failure).isEmpty()
                && !Causes.include(failure, Error.class)
                && !Causes.include(failure, CheckpointException.class)
                && !Thread.currentThread().isInterrupted();
    }

    /**
     * Returns the failure, with the record and a way past it if one is found.
     *
     * @param triesSinks whether it was a sink that refused the batch
     */
    RuntimeException run(RuntimeException failure, boolean triesSinks) {
        try {
            return search(triesSinks).orElse(failure);
        } catch (FreshetException | CheckpointException other) {
            LOG.warn("The record that the batch fails on could not be found: {}", other.getMessage());
            return failure;
        }
    }

    private Optional<RuntimeException> search(boolean triesSinks) {
        LOG.info("Batch {} has failed. Parts of it are computed again, to find the record", before.batch() + 1);
        List<Part<?>> all = new ArrayList<>();
        // In this order, each part of the batch is a batch that the job could have planned.
        for (SourceNode<?> source : graph.sources().stream()
                .sorted(Comparator.comparing(source -> !source.isFirst))
                .toList()) {
            for (Slice<?> slice : slices.getOrDefault(source.name, List.of())) {
                Part<?> part = new Part<>(source.name, slice, Long.MAX_VALUE);
                all.add(part.cutTo(endOf(part).count()));
            }
        }
        long passing = 0;
        long failing = all.stream().mapToLong(Part::count).sum();
        FreshetException failure = failing == 0 ? null : attempt(all, triesSinks);
        if (failure == null || attempt(List.of(), triesSinks) != null) {
            return Optional.empty();
        }
        while (failing - passing > 1) {
            long middle = passing + (failing - passing) / 2;
            FreshetException found = attempt(first(middle, all), triesSinks);
            if (found == null) {
                passing = middle;
            } else {
                failing = middle;
                failure = found;
            }
        }
        List<Part<?>> shortest = first(failing, all);
        // A failure that comes and goes has no record to blame.
        if (attempt(shortest, triesSinks) == null || attempt(first(passing, all), triesSinks) != null) {
            return Optional.empty();
        }
        return blame(shortest.get(shortest.size() - 1), failure, passing == 0);
    }

    private Optional<RuntimeException> blame(Part<?> last, FreshetException failure, boolean isFirst) {
        String doubt = isFirst
                ? "No record of the batch has passed, so the fault may be in none: if any input would fail so, mend that instead. "
                : "";
        SourceNode<?> source = graph.sources().stream()
                .filter(node -> node.name.equals(last.source()))
                .findFirst()
                .orElseThrow();
        return Optional.ofNullable(endOf(last).place())
                .map(place -> new FreshetException(
                        source.blame(failure.getMessage() + "\n" + doubt + "That begins with", place),
                        failure.getCause()));
    }

    private static List<Part<?>> first(long records, List<Part<?>> all) {
        List<Part<?>> parts = new ArrayList<>();
        long left = records;
        for (Part<?> part : all) {
            if (left > 0 && part.count() > 0) {
                parts.add(part.cutTo(left));
                left -= part.count();
            }
        }
        return parts;
    }

    /** Null if the batch passes with this input. */
    private @Nullable FreshetException attempt(List<Part<?>> parts, boolean triesSinks) {
        Map<String, List<Slice<?>>> input = new HashMap<>();
        parts.forEach(part ->
                input.computeIfAbsent(part.source(), name -> new ArrayList<>()).add(part));
        try (Batch batch = new Batch(graph.services(), before, context, input, false)) {
            List<Output.Encoded<?>> outputs = sinks.encode(batch);
            graph.actions().forEach(action -> batch.computeAll(batch.rddOrEmpty(action.input())));
            states.compute();
            if (triesSinks) {
                sinks.close();
                sinks.open();
                outputs.forEach(output -> output.rehearse(sinks.markerOf(batch.id())));
            }
            return null;
        } catch (FreshetException failure) {
            if (!mayHaveRecordToBlame(failure)) {
                throw failure;
            }
            return failure;
        } finally {
            states.discard();
        }
    }

    /** A record that cannot be read ends the part. It has a decision of its own. */
    private End endOf(Part<?> part) {
        FreshetContext engine = graph.services().context();
        return engine.runJob(engine.parallelize(List.of(0), 1), (task, unused) -> {
                    Slice.Records<?> records = part.whole().read(task);
                    long count = 0;
                    try {
                        for (; count < part.count() && records.hasNext(); count++) {
                            records.next();
                        }
                    } catch (FreshetException unreadable) {
                        if (Failures.outage(unreadable).isPresent()) {
                            throw unreadable;
                        }
                    }
                    return new End(count, records.place().orElse(null));
                })
                .get(0);
    }
}
