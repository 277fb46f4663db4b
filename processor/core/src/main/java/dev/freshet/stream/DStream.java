package dev.freshet.stream;

import dev.freshet.function.Fn;
import dev.freshet.function.TimeFn;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.StorageLevel;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.Node;
import dev.freshet.stream.internal.graph.TransformNode;
import dev.freshet.stream.internal.operator.WindowNode;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A stream of records. */
public sealed class DStream<T extends @Nullable Object> extends DStreamLike<T, Rdd<T>> permits MapWithStateDStream {
    DStream(Graph graph, Node<T> node) {
        super(graph, node);
    }

    @Override
    final Rdd<T> typed(Rdd<T> rdd) {
        return rdd;
    }

    /** The records for which the function is true. */
    public DStream<T> filter(Fn<? super T, Boolean> keep) {
        return new DStream<>(graph, narrow("filter", rdd -> rdd.filter(keep)));
    }

    /** The records of both streams, which must have the same slide. The watermark is the slower one's. */
    public DStream<T> union(DStream<T> other) {
        return new DStream<>(
                graph, combine("union", TransformNode.Kind.NARROW, other, (mine, theirs) -> mine.union(theirs)));
    }

    /**
     * Deals each batch's records into this many partitions, with a shuffle. {@link #withWatermark} cannot follow it.
     */
    public DStream<T> repartition(int numPartitions) {
        return new DStream<>(graph, wide("repartition", rdd -> rdd.repartition(numPartitions)));
    }

    /** Persists at {@link StorageLevel#MEMORY_ONLY_SER}. */
    public DStream<T> cache() {
        return persist(StorageLevel.MEMORY_ONLY_SER);
    }

    /** Keeps each RDD of the returned stream until its batch ends, with disk added. A stream with two consumers is kept anyway. */
    public DStream<T> persist(StorageLevel level) {
        return new DStream<>(graph, persisted(level));
    }

    /** A window that slides with every interval, or with each of this stream's own slides. */
    public DStream<T> window(String name, Duration length) {
        return window(name, length, step());
    }

    /** At each slide, the records of the batches in the window, in the order they came. */
    public DStream<T> window(String name, Duration length, Duration slide) {
        return new DStream<>(graph, WindowNode.of(Origin.capture("window"), name, node, length, slide));
    }

    /**
     * Gives the stream a watermark: the least of its source partitions' latest event times, less the delay. It must come
     * before any operator that moves records between partitions.
     */
    public DStream<T> withWatermark(TimeFn<? super T> time, Duration delay) {
        return new DStream<>(graph, watermarked(time, delay));
    }
}
