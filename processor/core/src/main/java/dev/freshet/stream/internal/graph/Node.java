package dev.freshet.stream.internal.graph;

import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Rdd;
import dev.freshet.stream.internal.environment.JobServices;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One stream of the graph: it says how a batch's RDD is made from its parents', and when it needs a batch. */
public abstract class Node<T extends @Nullable Object> {
    public static final long NEVER = Long.MAX_VALUE;

    /** The slide of a stream that has an RDD in every batch. */
    public static final long EACH_BATCH = 0;

    public final JobServices services;
    public final Origin origin;
    public final List<Node<?>> parents;

    /** Each operator of a chain takes some of a thread's stack. */
    private static final int LONGEST_CHAIN = 2000;

    private final int depth;

    /** The nodes and outputs that read this one. With several, a batch's RDD is kept so that it is computed once. */
    int consumers;

    private final long slide;
    private final SortedSet<String> watermarkSources = new TreeSet<>();

    protected Node(JobServices services, Origin origin, List<Node<?>> parents) {
        this.services = services;
        this.origin = origin;
        this.parents = parents;
        this.depth = 1 + parents.stream().mapToInt(parent -> parent.depth).max().orElse(0);
        if (depth > LONGEST_CHAIN) {
            throw origin.misuse(
                    "makes a chain of more than " + LONGEST_CHAIN
                            + " operators. Apply several functions in one map. To unite very many streams, unite them in pairs, and then those pairs.");
        }
        this.slide = parents.isEmpty() ? EACH_BATCH : parents.get(0).slide();
        if (parents.stream().anyMatch(parent -> parent.slide() != slide)) {
            throw origin.misuse(
                    "is given streams with different slides, whose RDDs would not meet. Give both a window with the same slide.");
        }
        if (parents.stream().allMatch(Node::hasWatermark)) {
            parents.forEach(parent -> watermarkSources.addAll(parent.watermarkSources()));
        }
    }

    /** The streams of tables in which this one looks rows up. Unlike its parents, they pass on neither slide nor watermark. */
    public List<Node<?>> lookedUp() {
        return List.of();
    }

    final List<Node<?>> inputs() {
        return Stream.concat(parents.stream(), lookedUp().stream()).toList();
    }

    /** How many nodes and outputs read this one. It is known once the graph is finished. */
    public final int consumers() {
        return consumers;
    }

    /** Null where the stream has no RDD at the batch's time, as between a window's slides. Called once per batch at most. */
    public abstract @Nullable Rdd<T> compute(Batch batch);

    /** The stream has an RDD only in batches whose time is a multiple of this, unless it is {@link #EACH_BATCH}. */
    public long slide() {
        return slide;
    }

    public final boolean hasRddIn(Batch batch) {
        return slide() == EACH_BATCH || Math.floorMod(batch.time(), slide()) == 0;
    }

    /** Whether the stream has something to emit in each interval or slide, though there is no input. */
    public boolean ticks() {
        return false;
    }

    /** The time from which a batch must run though there is no input. */
    public long dueAt(long lastBatchTime) {
        return slide() == EACH_BATCH && ticks() ? lastBatchTime + Math.max(1, Times.batchInterval(services)) : NEVER;
    }

    /** The next time after the last batch's that a batch must have exactly, as a window's slide. It may be before now. */
    public long slideAt(long lastBatchTime, long now) {
        // Of the ticks that an outage missed, only the last is made up for.
        return slide() != EACH_BATCH && ticks()
                ? Math.max(Times.ceil(lastBatchTime + 1, slide()), Times.floor(now, slide()))
                : NEVER;
    }

    /** The sources whose slices, in order, are the partitions of this stream's RDDs; none once records have moved. */
    public List<SourceNode<?>> partitionedLike() {
        return List.of();
    }

    /** Names what the output's watermark is made of, the same in every version of the job. Empty if it has none. */
    public SortedSet<String> watermarkSources() {
        return watermarkSources;
    }

    public final boolean hasWatermark() {
        return !watermarkSources().isEmpty();
    }

    /** Set by a node that reads its input's watermark. Plans keep the watermark under this key, so it never goes back. */
    @Nullable
    public String watermarkKey() {
        return null;
    }

    /** The watermark of the output, which an operator that emits late must hold back. The input's is a real time. */
    public long outputWatermark(long input) {
        return input;
    }

    /** Whether the watermark calls for a batch though there is no input. */
    public boolean isDueAtWatermark(long watermark) {
        return false;
    }
}
