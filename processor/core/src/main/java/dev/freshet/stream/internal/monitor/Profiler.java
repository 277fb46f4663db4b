package dev.freshet.stream.internal.monitor;

import static java.util.Objects.requireNonNull;

import dev.freshet.rdd.Origin;
import dev.freshet.stream.internal.call.CallsNode;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.Meters;
import dev.freshet.stream.internal.graph.Node;
import dev.freshet.stream.internal.graph.SourceNode;
import dev.freshet.stream.internal.graph.StateNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds what each operator did in a batch, and how long it took. Only now and then is a batch profiled, so that the job does not
 * pay for it.
 */
public final class Profiler {
    /** One call of the API, which may have made several streams. */
    private record Part(Origin origin, String name, JobStatus.Work work, List<Node<?>> nodes, List<Node<?>> inputs) {}

    private record Count(long in, long out, long taskNanos) {}

    /** A batch that is profiled. */
    public final class Run {

        private final Map<Origin, Long> driverNanos = new HashMap<>();
        private final List<Count> counts = new ArrayList<>();

        public Meters meters() {
            return meters;
        }

        /** Time on the driver, as for a sink's commit. */
        public void add(Origin operator, long nanos) {
            driverNanos.merge(operator, nanos, Long::sum);
        }

        void computed() {
            for (Part part : parts) {
                long in = part.inputs().stream().mapToLong(meters::recordsOf).sum();
                long out = part.nodes().isEmpty()
                        ? in
                        : meters.recordsOf(part.nodes().get(part.nodes().size() - 1));
                counts.add(new Count(in, out, meters.nanosOf(part.origin())));
            }
        }

        /** Tasks run side by side, so they divide the time that the batch took to compute. */
        void committed(long batch, long computeNanos, long journalNanos) {
            double taskNanos =
                    Math.max(1, counts.stream().mapToLong(Count::taskNanos).sum());
            double total = Math.max(
                    1,
                    computeNanos
                            + journalNanos
                            + driverNanos.values().stream()
                                    .mapToLong(Long::longValue)
                                    .sum());
            List<JobStatus.Operator> operators = new ArrayList<>();
            for (int i = 0; i < parts.size(); i++) {
                Part part = parts.get(i);
                Count count = counts.get(i);
                double nanos =
                        computeNanos * (count.taskNanos() / taskNanos) + driverNanos.getOrDefault(part.origin(), 0L);
                operators.add(new JobStatus.Operator(
                        part.name(),
                        part.origin().callSite(),
                        part.work(),
                        parentsOf(part),
                        count.in(),
                        count.out(),
                        nanos / total));
            }
            long now = graph.services().now();
            // A process's first batch is tiny, and mostly loads classes.
            boolean wasFirst = last == null;
            last = new JobStatus.Profile(batch, now, operators, journalNanos / total);
            due = wasFirst
                    ? now + LEAST_PAUSE
                    : now + Math.max(LEAST_PAUSE, Math.min(LONGEST_PAUSE, PAUSE_PER_BATCH * computeNanos / 1_000_000));
        }
    }

    private static final long LEAST_PAUSE = 1000;
    private static final long LONGEST_PAUSE = 120_000;
    private static final long PAUSE_PER_BATCH = 15;

    private final Graph graph;
    private final Meters meters = new Meters();
    private final List<Part> parts = new ArrayList<>();
    private final Map<Origin, Integer> places = new HashMap<>();
    private volatile long due;
    private volatile JobStatus.@Nullable Profile last;

    Profiler(Graph graph) {
        this.graph = graph;
        for (Node<?> node : graph.nodes()) {
            int place = places.computeIfAbsent(node.origin, unused -> parts.size());
            if (place == parts.size()) {
                parts.add(new Part(node.origin, "", JobStatus.Work.COMPUTING, new ArrayList<>(), new ArrayList<>()));
            }
            Part part = named(parts.get(place), node);
            parts.set(place, part);
            node.parents.stream()
                    .filter(parent -> !part.nodes().contains(parent))
                    .forEach(part.inputs()::add);
            part.nodes().add(node);
        }
        graph.writes()
                .forEach(write -> parts.add(new Part(
                        write.origin(), write.name(), JobStatus.Work.SINK, List.of(), List.of(write.input()))));
        graph.actions()
                .forEach(action -> parts.add(
                        new Part(action.origin(), "", JobStatus.Work.SINK, List.of(), List.of(action.input()))));
    }

    private static Part named(Part part, Node<?> node) {
        if (node instanceof SourceNode<?> source) {
            return new Part(part.origin(), source.name, JobStatus.Work.READING, part.nodes(), part.inputs());
        } else if (node instanceof CallsNode<?, ?, ?> calls) {
            return new Part(part.origin(), calls.name(), JobStatus.Work.CALL, part.nodes(), part.inputs());
        } else if (node instanceof StateNode<?, ?, ?, ?> state) {
            return new Part(part.origin(), state.identity.name(), part.work(), part.nodes(), part.inputs());
        }
        return part;
    }

    private List<Integer> parentsOf(Part part) {
        return Stream.concat(part.inputs().stream(), part.nodes().stream().flatMap(node -> node.lookedUp().stream()))
                .map(parent -> requireNonNull(places.get(parent.origin)))
                .distinct()
                .toList();
    }

    /** A batch with no input would say little of a job that has some. */
    Optional<Run> startIfDue(boolean hasInput) {
        long now = graph.services().now();
        if (now < due || !hasInput) {
            return Optional.empty();
        }
        due = now + PAUSE_PER_BATCH * LEAST_PAUSE; // In case this batch never commits.
        meters.reset();
        return Optional.of(new Run());
    }

    void forget() {
        last = null;
    }

    JobStatus.@Nullable Profile last() {
        return last;
    }
}
