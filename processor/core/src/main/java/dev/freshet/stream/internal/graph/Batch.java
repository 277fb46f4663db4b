package dev.freshet.stream.internal.graph;

import static java.util.Objects.requireNonNull;

import dev.freshet.UnavailableException;
import dev.freshet.checkpoint.Frontier;
import dev.freshet.checkpoint.Plan;
import dev.freshet.connector.Slice;
import dev.freshet.internal.Setting;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.PairRdd;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.RddInfo;
import dev.freshet.rdd.ReportingRdd;
import dev.freshet.stream.internal.environment.JobServices;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One batch's lineage. A stream's RDD is made when something first asks for it. */
public final class Batch implements AutoCloseable {
    /** What a node made, and what its consumers read. They differ if it is kept for several. */
    private record Made(@Nullable Rdd<?> computed, @Nullable Rdd<?> shared) {}

    private final JobServices services;
    private final long id;
    private final Plan.Context last;
    private final Plan.Context context;
    private final Map<String, List<Slice<?>>> slices;
    private final boolean journalsState;
    private final long mark;
    private @Nullable Meters meters;
    private final Map<Node<?>, Made> made = new LinkedHashMap<>();
    private final List<Rdd<?>> kept = new ArrayList<>();

    public Batch(
            JobServices services,
            Frontier before,
            Plan.Context context,
            Map<String, List<Slice<?>>> slices,
            boolean journalsState) {
        this.services = services;
        this.id = before.batch() + 1;
        this.last = before.context();
        this.context = context;
        this.slices = slices;
        this.journalsState = journalsState;
        this.mark = services.context().mark();
    }

    /** Comes before any RDD is made. Null leaves the batch unprofiled. */
    public void profileWith(@Nullable Meters next) {
        meters = next;
    }

    /** The origin that an operator's work has in this batch. */
    public Origin timed(Origin operator) {
        return meters == null ? operator : meters.timed(operator);
    }

    public long id() {
        return id;
    }

    /** Whether tasks encode their changes to state for the journal. */
    boolean journalsState() {
        return journalsState;
    }

    public long time() {
        return context.time();
    }

    /** What closes windows and fires timers. It is {@link Watermarks#NONE} until one is known. */
    public long watermark(Node<?> node) {
        return context.watermarks().getOrDefault(requireNonNull(node.watermarkKey()), Watermarks.NONE);
    }

    /** What lateness is judged by, so that what an operator upstream closes in this batch is not late. */
    long lastWatermark(Node<?> node) {
        return last.watermarks().getOrDefault(requireNonNull(node.watermarkKey()), Watermarks.NONE);
    }

    public List<Slice<?>> slicesOf(SourceNode<?> source) {
        return slices.getOrDefault(source.name, List.of());
    }

    @SuppressWarnings("unchecked") // Each node's entry was made by that node.
    public <T extends @Nullable Object> @Nullable Rdd<T> rddOf(Node<T> node) {
        return (Rdd<T>) make(node).shared();
    }

    public <T extends @Nullable Object> Rdd<T> rddOrEmpty(Node<T> node) {
        Rdd<T> rdd = rddOf(node);
        return rdd == null ? services.context().emptyRdd() : rdd;
    }

    public <K extends @Nullable Object, V extends @Nullable Object> PairRdd<K, V> pairsOf(Node<Pair<K, V>> node) {
        return PairRdd.from(rddOrEmpty(node));
    }

    private Made make(Node<?> node) {
        Made found = made.get(node);
        if (found == null) {
            found = services.context().withOrigin(timed(node.origin), () -> {
                Rdd<?> rdd = node.compute(this);
                if (rdd != null) {
                    if (meters != null) {
                        meters.count(node, rdd);
                    }
                    services.environment().inspect(rdd);
                }
                return new Made(rdd, rdd != null && node.consumers > 1 ? keep(rdd) : rdd);
            });
            made.put(node, found);
        }
        return found;
    }

    /** The same records, computed once and held until the batch is closed. */
    public <T extends @Nullable Object> Rdd<T> keep(Rdd<T> rdd) {
        // A node of its own, since the RDD may be one that the job has persisted for all batches.
        Rdd<T> copy = rdd.mapPartitions(records -> records, true);
        copy.retainForBatch();
        kept.add(copy);
        return copy;
    }

    /** The memory that kept records take beyond {@code storage.memory}, because their class cannot go to disk. */
    public long overflowBytes() {
        long bytes =
                kept.stream().mapToLong(rdd -> RddInfo.fromRdd(rdd).memSize()).sum();
        return Math.max(0, bytes - services.setting(Setting.STORAGE_MEMORY));
    }

    public void computeAll(Rdd<?> rdd) {
        services.context().runJob(rdd, (task, records) -> {
            records.forEachRemaining(record -> {});
            return true;
        });
    }

    /** What each partition of a node's RDD reported, in order. What the outputs left unread is read now. */
    @SuppressWarnings("unchecked") // Each node's entry was made by that node.
    public <R> List<R> reportsOf(ReportingNode<?, R> node) {
        ReportingRdd<?, R> rdd = (ReportingRdd<?, R>) requireNonNull(make(node).computed());
        if (rdd.reports().size() < rdd.partitions().size()) {
            computeAll(rdd);
        }
        return rdd.reports();
    }

    /** State and sinks could disagree if they had read two computations of one partition, so such a batch is planned anew. */
    public void requireOneComputation() {
        if (services.context().hasComputedTwice(mark)) {
            throw new UnavailableException(
                    "A part of batch " + id
                            + " was computed twice, as when an executor is lost, so the batch is planned anew.",
                    null);
        }
    }

    public List<Rdd<?>> rdds() {
        return made.values().stream()
                .<Rdd<?>>flatMap(node -> Stream.ofNullable(node.shared()))
                .toList();
    }

    /** Frees the batch's blocks and shuffles at once, rather than when the collector finds them. */
    @Override
    public void close() {
        services.context().releaseShuffles(rdds(), mark);
        kept.forEach(rdd -> rdd.unpersist(false));
    }
}
