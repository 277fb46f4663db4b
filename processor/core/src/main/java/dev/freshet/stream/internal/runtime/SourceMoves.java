package dev.freshet.stream.internal.runtime;

import dev.freshet.checkpoint.Frontier;
import dev.freshet.checkpoint.Manifest;
import dev.freshet.connector.Decision;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.SourceNode;
import dev.freshet.stream.internal.graph.Watermarks;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves a source to its setting {@code start}, once, if the user consents. The source then begins as a new one does. */
final class SourceMoves {
    private static final Logger LOG = LoggerFactory.getLogger(SourceMoves.class);

    private final Graph graph;
    private final Decisions decisions;
    private final List<String> consents;

    SourceMoves(Graph graph, Decisions decisions, @Nullable Manifest manifest) {
        this.graph = graph;
        this.decisions = decisions;
        this.consents =
                new ArrayList<>(manifest == null ? List.of() : manifest.past().consents());
    }

    /** Those that the checkpoint had used, and those that {@link #forgetPositions} has. The next snapshot must keep them. */
    List<String> consents() {
        return List.copyOf(consents);
    }

    Frontier forgetPositions(Frontier frontier) {
        Frontier moved = frontier;
        for (SourceNode<?> source : graph.sources()) {
            Set<String> partitions = frontier.positionsOf(source.name).keySet();
            Optional<String> start = source.config().find("start").map(String::strip);
            if (start.isPresent() && !partitions.isEmpty() && mayMove(source.name, start.get())) {
                moved = moved.without(source.name, partitions)
                        .with(Watermarks.without(moved.context(), source, partitions));
            }
        }
        return moved;
    }

    /** The occasion counts the source's moves and leaves the batch out, so that it can be given while the job runs. */
    private boolean mayMove(String source, String start) {
        String prefix = "move=" + source + "@";
        long number =
                1 + consents.stream().filter(used -> used.startsWith(prefix)).count();
        String occasion = source + "@" + number + "-" + Decisions.checksum(decisions.identity(), start);
        Decision move = Decision.of(
                decisions.config(),
                "move",
                occasion,
                "Moves the source there, and keeps all state. Records that it passes over are never processed. Those that it reads again count twice, or are late.");
        if (move.isTaken()) {
            LOG.warn("As decided, the source '{}' is moved to {}", source, start);
            consents.add("move=" + occasion);
        } else {
            String problem = "The checkpoint has positions for the source '" + source + "', so source." + source
                    + ".start=" + start + " does not move it.";
            LOG.info(
                    "{}",
                    String.valueOf(Decision.ask(problem, move).getMessage()).replace("To go on,", "To move it,"));
        }
        return move.isTaken();
    }
}
