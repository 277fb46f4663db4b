package dev.freshet.stream.internal.monitor;

import dev.freshet.internal.Setting;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.SourceNode;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices a batch that takes longer than {@code health.stall.timeout}, and names the records that it is stuck on. */
public final class StallWatch {
    private static final Logger LOG = LoggerFactory.getLogger(StallWatch.class);

    private static final long SLOW_MILLIS = 30_000;

    private final Graph graph;
    private final BooleanSupplier isRunning;
    private final AtomicBoolean logged = new AtomicBoolean();
    private volatile long lastStep;

    public StallWatch(Graph graph, BooleanSupplier isRunning) {
        this.graph = graph;
        this.isRunning = isRunning;
    }

    public void stepped() {
        lastStep = graph.services().now();
        logged.set(false);
    }

    /** Empty unless the job has stalled. For any thread; the first to find a stall logs it. */
    public Optional<String> problem() {
        long limit = graph.services().setting(Setting.STALL_TIMEOUT).toMillis();
        if (!isRunning.getAsBoolean() || graph.services().now() - lastStep <= limit) {
            return Optional.empty();
        }
        String problem = describe("A batch has taken longer than health.stall.timeout.");
        if (!logged.getAndSet(true)) {
            LOG.error("{}", problem);
        }
        return Optional.of(problem);
    }

    /** Empty unless a batch has taken far longer than batches are planned to. */
    Optional<String> warning() {
        long millis = graph.services().now() - lastStep;
        return millis > SLOW_MILLIS
                ? Optional.of(describe("A batch has been running for " + millis / 1000 + " s."))
                : Optional.empty();
    }

    private String describe(String what) {
        StringBuilder problem = new StringBuilder(what).append(" A thread dump shows where it is.");
        for (SourceNode<?> source : graph.sources()) {
            source.placesUnderWay().forEach(place -> problem.append('\n').append(source.blame("A task is at", place)));
        }
        return problem.toString();
    }
}
