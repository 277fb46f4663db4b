package dev.freshet.stream;

import dev.freshet.rdd.Pair;
import dev.freshet.stream.internal.graph.Node;
import dev.freshet.stream.internal.table.AsOfJoinNode;

/** The rows of a table through event time, from {@link DStreamLike#versions}. Each {@link DStreamLike#asOfJoin} stores those that it needs. */
@SuppressWarnings("UnusedTypeParameter") // It gives the join its type.
public final class Versions<K, W> {
    final Node<Pair<K, AsOfJoinNode.Timed>> node;

    Versions(Node<Pair<K, AsOfJoinNode.Timed>> node) {
        this.node = node;
    }
}
