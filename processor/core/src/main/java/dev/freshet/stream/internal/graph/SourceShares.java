package dev.freshet.stream.internal.graph;

import dev.freshet.checkpoint.Frontier;
import dev.freshet.connector.PlanContext;
import dev.freshet.connector.Slice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Divides a batch among a job's sources. What a quiet one leaves goes to those with a backlog.
 *
 * <p>Where some are read first, the others are planned, which fixes how far they go. Then the first ones note their ends, and
 * the others' slices are held until those are reached. All else that the others knew of by then follows with no further wait.
 */
public final class SourceShares {
    private static final Logger LOG = LoggerFactory.getLogger(SourceShares.class);
    private static final long REPORT_MILLIS = 30_000;

    /** A quiet source keeps this part of an even share, since it may have input that it does not know of yet. */
    private static final int RESERVE = 16;

    private final List<SourceNode<?>> sources;
    private final EventTimePacer pacer;
    private final Set<SourceNode<?>> onBacklog = new HashSet<>();

    private final Map<String, List<Slice<?>>> held = new HashMap<>();
    /** Whether the first sources have noted their ends since the others were last planned in full. */
    private boolean hasNoted;

    private long reportedAt;

    /** That of the latest plan, since a held slice is read in a later batch than it was planned for. */
    private volatile BooleanSupplier spent = () -> false;

    public SourceShares(List<SourceNode<?>> sources, EventTimePacer pacer) {
        this.sources = sources;
        this.pacer = pacer;
    }

    /** The slices of each source that has any, by its name. */
    public Map<String, List<Slice<?>>> plan(Frontier frontier, long records, long bytes, BooleanSupplier isSpent) {
        spent = isSpent;
        Map<SourceNode<?>, Long> shares = divide(records);
        Map<SourceNode<?>, Map<String, Long>> paced = new HashMap<>(pacer.share(shares));
        Function<SourceNode<?>, PlanContext> limits = source -> {
            Map<String, Long> paces = paced.getOrDefault(source, Map.of());
            long own = paces.isEmpty()
                    ? shares.getOrDefault(source, 1L)
                    : Math.min(records, paces.values().stream().reduce(0L, Long::sum));
            // Bytes follow the pace, or they would undo it. A quiet source may have few records but large ones.
            double part = paces.isEmpty() ? 1.0 / sources.size() : (double) own / records;
            return new PlanContext(own, Math.max(1, (long) (part * bytes)), paces, () -> spent.getAsBoolean());
        };
        List<SourceNode<?>> first =
                sources.stream().filter(source -> source.isFirst).toList();
        List<SourceNode<?>> others =
                sources.stream().filter(source -> !source.isFirst).toList();
        if (held.isEmpty() && hasNoted) {
            held.putAll(plan(others, source -> source.planKnown(frontier, limits.apply(source))));
        }
        if (held.isEmpty()) {
            held.putAll(plan(others, source -> source.plan(frontier, limits.apply(source))));
            hasNoted = !held.isEmpty() && !first.isEmpty();
            if (hasNoted) {
                first.forEach(SourceNode::noteEnds);
                reportedAt = first.get(0).services.now();
            }
        }
        if (!held.isEmpty()) {
            first.forEach(paced::remove); // They cannot keep pace with sources that wait for them.
        }
        Map<String, List<Slice<?>>> planned = plan(first, source -> source.plan(frontier, limits.apply(source)));
        if (!held.isEmpty()) {
            first.stream()
                    .filter(source -> !source.hasCaughtUp(frontier))
                    .findFirst()
                    .ifPresentOrElse(this::reportWaitFor, () -> {
                        planned.putAll(held);
                        held.clear();
                    });
        }
        return planned;
    }

    /** The slices that wait for the sources that are read first. */
    public Map<String, List<Slice<?>>> held() {
        return Collections.unmodifiableMap(held);
    }

    private Map<String, List<Slice<?>>> plan(
            List<SourceNode<?>> some, Function<SourceNode<?>, List<Slice<?>>> planner) {
        Map<String, List<Slice<?>>> planned = new HashMap<>();
        for (SourceNode<?> source : some) {
            List<Slice<?>> slices = planner.apply(source);
            if (slices.stream().anyMatch(Slice::isBacklog)) {
                onBacklog.add(source);
            } else {
                onBacklog.remove(source);
            }
            if (!slices.isEmpty()) {
                planned.put(source.name, slices);
            }
        }
        return planned;
    }

    private void reportWaitFor(SourceNode<?> first) {
        long now = first.services.now();
        if (now - reportedAt >= REPORT_MILLIS) {
            reportedAt = now;
            long lag = first.lag();
            LOG.warn(
                    "The sources {} wait for '{}', which is read first and {}",
                    held.keySet(),
                    first.name,
                    lag > 0
                            ? "has " + lag + " records to go"
                            : "has records that cannot be read yet, as behind an open transaction");
        }
    }

    /** Sources that want less than an even share get what they want, and the others split the rest. */
    private Map<SourceNode<?>, Long> divide(long records) {
        long even = Math.max(1, records / Math.max(1, sources.size()));
        Map<SourceNode<?>, Long> shares = new HashMap<>();
        List<SourceNode<?>> busy = new ArrayList<>();
        long left = records;
        for (SourceNode<?> source : sources) {
            long wanted = sources.size() == 1 || onBacklog.contains(source) ? even : source.lag() + even / RESERVE + 1;
            if (wanted >= even) {
                busy.add(source);
            } else {
                shares.put(source, wanted);
                left -= wanted;
            }
        }
        for (SourceNode<?> source : busy.isEmpty() ? sources : busy) {
            shares.put(source, busy.isEmpty() ? even : Math.max(1, left / busy.size()));
        }
        return shares;
    }
}
