package dev.freshet.stream.internal.graph;

import static java.util.Objects.requireNonNull;

import dev.freshet.Config;
import dev.freshet.checkpoint.Frontier;
import dev.freshet.checkpoint.Plan;
import dev.freshet.connector.Decision;
import dev.freshet.connector.PlanContext;
import dev.freshet.connector.Progress;
import dev.freshet.connector.Range;
import dev.freshet.connector.Slice;
import dev.freshet.connector.Source;
import dev.freshet.connector.SourceContext;
import dev.freshet.connector.SourceReader;
import dev.freshet.function.Fn;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.ReportingRdd;
import dev.freshet.stream.internal.environment.Failures;
import dev.freshet.stream.internal.environment.JobServices;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A named source, and its reader while the job runs. */
public final class SourceNode<T extends @Nullable Object> extends ReportingNode<T, Range> {
    public final String name;
    public final Source<T> source;
    /** Whether the other sources' records wait for those that this one held before them. */
    public final boolean isFirst;

    private final Map<Integer, Slice.Records<?>> underWay = new ConcurrentHashMap<>();

    private volatile @Nullable SourceReader<T> reader;
    private volatile Map<String, Progress> lastProgress = Map.of();

    public SourceNode(JobServices services, Origin origin, String name, Source<T> source, boolean isFirst) {
        super(services, origin, List.of());
        this.name = name;
        this.source = source;
        this.isFirst = isFirst;
    }

    public Config config() {
        return services.config().overriddenBy("source." + name + ".");
    }

    public void open(String jobName) {
        SourceContext context = new SourceContext(
                jobName,
                name,
                config(),
                services.metrics(),
                services.context().isDistributed(),
                services.environment()::wake);
        reader = Failures.naming("Source", name, () -> source.open(context));
    }

    public <R> R ask(Fn<SourceReader<T>, R> question) {
        return Failures.naming("Source", name, () -> question.call(requireNonNull(reader)));
    }

    public List<Slice<?>> plan(Frontier frontier, PlanContext limits) {
        return List.copyOf(ask(open -> open.plan(frontier.positionsOf(name), limits)));
    }

    List<Slice<?>> planKnown(Frontier frontier, PlanContext limits) {
        return List.copyOf(ask(open -> open.planKnown(frontier.positionsOf(name), limits)));
    }

    public List<Slice<?>> replay(Plan plan) {
        return plan.ranges().getOrDefault(name, List.of()).stream()
                .<Slice<?>>map(range -> ask(
                        open -> open.replay(Range.of(range.partition(), range.from(), range.until(), range.records()))))
                .toList();
    }

    void noteEnds() {
        ask(open -> {
            open.noteEnds();
            return true;
        });
    }

    public boolean hasCaughtUp(Frontier frontier) {
        return ask(open -> open.hasCaughtUp(frontier.positionsOf(name)));
    }

    /** The partitions whose positions the checkpoint may drop. */
    public Set<String> forgotten() {
        return ask(SourceReader::forgotten);
    }

    public void committed(Frontier frontier) {
        requireNonNull(reader).committed(frontier.positionsOf(name));
    }

    /** For any thread. During a recovery it gives what was last known. */
    public Map<String, Progress> progress() {
        SourceReader<T> open = reader;
        return open == null ? lastProgress : open.progress();
    }

    /** For any thread. Empty while it is unknown. */
    public OptionalLong uncommitted() {
        SourceReader<T> open = reader;
        return open == null ? OptionalLong.empty() : open.lag();
    }

    /** For any thread. Whether an open reader cannot find where its input ends. */
    public boolean isUnanswered() {
        SourceReader<T> open = reader;
        return open != null && open.lag().isEmpty();
    }

    /** The records that wait to be read, as last known. */
    public long lag() {
        return progress().values().stream().mapToLong(Progress::lag).sum();
    }

    /** For a process that no longer reads, and so knows nothing of lag. */
    public void forgetProgress() {
        lastProgress = Map.of();
    }

    /** The records that tasks in this JVM are working on. For any thread. */
    public List<Slice.Place> placesUnderWay() {
        return underWay.values().stream()
                .flatMap(records -> records.place().stream())
                .toList();
    }

    /** Words a problem with one record, and offers to pass over that record. */
    public String blame(String problem, Slice.Place place) {
        Decision skip = Decision.of(
                config(),
                "skip.record",
                place.occasion(),
                "Skips this one record. No state and no sink gets anything of it.");
        return String.valueOf(
                Decision.ask(problem + " the record of source '" + name + "' in " + place.description() + ".", skip)
                        .getMessage());
    }

    public void close() {
        underWay.clear();
        SourceReader<T> open = reader;
        lastProgress = Map.copyOf(progress());
        reader = null;
        if (open != null) {
            Failures.close("Source", name, open);
        }
    }

    @Override
    @SuppressWarnings("unchecked") // A batch's slices of this source came from its reader.
    public ReportingRdd<T, Range> compute(Batch batch) {
        underWay.clear();
        SourceRdd<T> rdd =
                new SourceRdd<>(services.context(), origin, (List<Slice<T>>) (List<?>) batch.slicesOf(this), underWay);
        rdd.setName(name);
        return rdd;
    }

    @Override
    public List<SourceNode<?>> partitionedLike() {
        return List.of(this);
    }
}
