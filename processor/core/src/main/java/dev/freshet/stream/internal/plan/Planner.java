package dev.freshet.stream.internal.plan;

import dev.freshet.checkpoint.Frontier;
import dev.freshet.checkpoint.Plan;
import dev.freshet.connector.Slice;
import dev.freshet.internal.Setting;
import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.graph.EventTimePacer;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.Node;
import dev.freshet.stream.internal.graph.SourceShares;
import dev.freshet.stream.internal.graph.Watermarks;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Decides whether there is a next batch, and what it reads under which clocks. */
public final class Planner {
    /** A plan before it is computed, which fixes the ends of its slices. */
    public record Draft(
            long time,
            Map<String, Long> watermarks,
            Map<String, List<Slice<?>>> slices,
            boolean isBacklog,
            BooleanSupplier spent) {}

    /** When the caller wants a batch. */
    public enum Demand {
        /** A batch runs if there is input, or a timer, slide or watermark is due. */
        USUAL,
        /** A batch runs even with nothing to do, because a test asks for one. */
        ALWAYS,
        /** No more is read. A batch runs only if the last input moved a watermark. */
        ENDING
    }

    public final BatchSizer sizer;
    public final EventTimePacer pacer;
    public final Watermarks watermarks;
    private final Graph graph;
    private final JobServices services;
    private final SourceShares shares;
    private final long interval;
    private final LongSupplier encodedBytes;
    private final long startedAt;

    /** The supplier gives the bytes that all sinks have encoded so far. */
    public Planner(Graph graph, LongSupplier encodedBytes) {
        this.encodedBytes = encodedBytes;
        this.graph = graph;
        this.services = graph.services();
        this.sizer = new BatchSizer(
                services.config(),
                !graph.states().isEmpty() || services.context().isDistributed());
        this.pacer = new EventTimePacer(graph.nodes());
        this.shares = new SourceShares(graph.sources(), pacer);
        this.watermarks = new Watermarks(graph);
        this.startedAt = services.now();
        this.interval = services.setting(Setting.BATCH_INTERVAL).toMillis();
    }

    /** Null if there is no reason for a batch. */
    public @Nullable Draft draft(Frontier frontier, long now, Demand demand) {
        Plan.Context last = frontier.context();
        long slide = slideAt(last.time(), now);
        // A slide that was missed, as in an outage, is made up for first, and without today's input.
        boolean overdue = slide < now - slideGrace(demand);
        boolean inputEnded = demand == Demand.ENDING;
        BatchSizer.Limits limits = sizer.limits();
        long outputLimit = encodedBytes.getAsLong() + limits.outputBytes();
        BooleanSupplier spent = () -> services.now() - now > limits.millis() || encodedBytes.getAsLong() > outputLimit;
        Map<String, List<Slice<?>>> slices =
                overdue || inputEnded ? Map.of() : shares.plan(frontier, limits.records(), limits.inputBytes(), spent);
        Map<String, List<Slice<?>>> unread = new HashMap<>(shares.held()); // A source that is held back is not idle.
        unread.putAll(slices);
        Map<String, Long> next = overdue ? last.watermarks() : watermarks.next(last, unread, now, inputEnded);
        boolean wanted = switch (demand) {
            case ALWAYS -> true;
            case USUAL -> !slices.isEmpty() || nextDue(last.time(), now) <= now || watermarks.callForBatch(last, next);
            case ENDING -> watermarks.callForBatch(last, next);
        };
        if (!wanted) {
            return null;
        }
        boolean backlog = slide < now
                || !shares.held().isEmpty()
                || slices.values().stream().flatMap(List::stream).anyMatch(Slice::isBacklog);
        // Each batch is later than the last, and none may pass over a slide.
        long time = Math.min(slide, Math.max(now, last.time() + 1));
        return new Draft(time, next, slices, backlog, spent);
    }

    /** How long after a slide its batch may still read input. One batch on a backlog may take that long. */
    private long slideGrace(Demand demand) {
        return demand == Demand.ALWAYS ? 0 : Math.max(interval, BatchSizer.TARGET_MILLIS);
    }

    /** When a batch is next needed if no input comes. */
    public long nextDue(long lastTime, long now) {
        return Math.min(dueAt(lastTime), slideAt(lastTime, now));
    }

    public long slideAt(long lastTime, long now) {
        // A job that has run no batch has missed no slide.
        long since = lastTime == Frontier.START.context().time() ? startedAt : lastTime;
        return graph.nodes().stream()
                .mapToLong(node -> node.slideAt(since, now))
                .min()
                .orElse(Node.NEVER);
    }

    private long dueAt(long lastTime) {
        return graph.nodes().stream()
                .mapToLong(node -> node.dueAt(lastTime))
                .min()
                .orElse(Node.NEVER);
    }
}
