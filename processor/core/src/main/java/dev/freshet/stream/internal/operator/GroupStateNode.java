package dev.freshet.stream.internal.operator;

import dev.freshet.FreshetException;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.PairRdd;
import dev.freshet.rdd.Rdd;
import dev.freshet.state.MapSpec;
import dev.freshet.state.StateFn;
import dev.freshet.state.StateSpec;
import dev.freshet.state.internal.input.KeyedInput;
import dev.freshet.state.internal.row.SortKey;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Node;
import dev.freshet.stream.internal.graph.StateNode;
import dev.freshet.stream.internal.graph.Times;
import dev.freshet.stream.internal.graph.TransformNode;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the job's own state function. It emits the function's results and, if asked, each key's state in a {@link Snapshot}. */
public final class GroupStateNode<K extends @Nullable Object, V extends @Nullable Object, S>
        extends StateNode<K, List<V>, Pair<String, S>, Object> {
    /** The operators that run on this node. */
    public enum Operator {
        MAP("mapWithState"),
        FLAT_MAP_GROUPS("flatMapGroupsWithState");

        public final String method;

        Operator(String method) {
            this.method = method;
        }

        /** What the checkpoint knows the operator by. */
        String kind(boolean eventTime) {
            return method + (eventTime ? "(eventTime)" : "(batchTime)");
        }
    }

    /** A key's state among the function's results, which {@link #snapshots} picks out again. */
    private record Snapshot<K, S>(K key, S state) {}

    private static final Set<String> KINDS = Stream.of(Operator.values())
            .flatMap(operator -> Stream.of(operator.kind(true), operator.kind(false)))
            .collect(Collectors.toUnmodifiableSet());

    private final Node<Pair<K, V>> input;
    private final GroupStateLogic<K, V, S> logic;
    private final @Nullable PairRdd<K, S> initial;
    private @Nullable Node<Pair<K, S>> snapshots;

    public GroupStateNode(
            Origin origin,
            Operator operator,
            String name,
            Node<Pair<K, V>> input,
            StateSpec<S> spec,
            StateFn<K, V, S, ?> function,
            @Nullable PairRdd<K, S> initial) {
        super(
                origin,
                List.of(input),
                new Identity(name, operator.kind(spec.isEventTime()), spec.type()),
                spec.isEventTime());
        if (spec.isEventTime() && spec.timeout().isPresent()) {
            throw origin.misuse(
                    "has a timeout in a spec of event time. Call state.setTimeoutTimestamp with a time taken from the records.");
        }
        spec.maps().forEach(map -> requireUsable(map, spec, origin));
        if (initial != null) {
            services.context().requireOwn(initial);
        }
        this.input = input;
        this.initial = initial;
        this.logic = new GroupStateLogic<>(
                function,
                spec.maps(),
                spec.isEventTime(),
                spec.timeout()
                        .map(idle -> Times.positive("timeout", idle, origin))
                        .orElse(0L),
                spec.ttl().map(idle -> Times.positive("ttl", idle, origin)).orElse(0L));
    }

    private static void requireUsable(MapSpec<?, ?> map, StateSpec<?> spec, Origin origin) {
        if (!map.name().matches("[A-Za-z0-9._-]{1,100}")) {
            throw origin.misuse("has a map named '" + map.name()
                    + "'. Use up to 100 letters, digits, dots, dashes and underscores.");
        } else if (spec.maps().stream()
                        .filter(other -> other.name().equals(map.name()))
                        .count()
                > 1) {
            throw origin.misuse("has two maps named '" + map.name() + "'. Give each a name of its own.");
        }
        try {
            SortKey.describe(map.elementType());
        } catch (FreshetException unsortable) {
            throw origin.misuse("cannot keep the " + map + ". " + unsortable.getMessage());
        }
    }

    @Override
    public List<MapSpec<?, ?>> declaredMaps() {
        return logic.maps();
    }

    @Override
    public void adaptToDroppedMaps() {
        visitAllKeys(new GroupStateLogic.RemoveEmptyKeys<>());
    }

    /** Whether stored state of this kind is a pair of its timer's purpose and the job's own state. */
    public static boolean storesTimerPurpose(String kind) {
        return KINDS.contains(kind);
    }

    static <K, S> Object snapshotOf(K key, S state) {
        return new Snapshot<>(key, state);
    }

    @SuppressWarnings("unchecked") // All else is what the function returned.
    public <R extends @Nullable Object> Node<R> results() {
        return new TransformNode<R>(origin, List.of(this), TransformNode.Kind.WIDE, batch ->
                (Rdd<R>) batch.rddOrEmpty(this).filter(output -> !(output instanceof Snapshot)));
    }

    @SuppressWarnings("unchecked")
    public Node<Pair<K, S>> snapshots(Origin call) {
        if (snapshots == null) {
            snapshots = new TransformNode<Pair<K, S>>(
                    call,
                    List.of(this),
                    TransformNode.Kind.TICKING,
                    batch -> batch.rddOrEmpty(this)
                            .filter(Snapshot.class::isInstance)
                            .map(output -> (Snapshot<K, S>) output)
                            .mapToPair(held -> Pair.of(held.key(), held.state())));
        }
        return snapshots;
    }

    @Override
    public void seed() {
        if (initial != null) {
            seed(initial, logic.seeding());
        }
    }

    @Override
    public @Nullable Object answer(Object key, Committed batch) {
        return batch.storedIn(this, key) instanceof Pair<?, ?> purposeAndState ? purposeAndState.value() : null;
    }

    @Override
    public KeyedInput<K, List<V>> input(Batch batch) {
        return KeyedInput.grouping(batch.rddOrEmpty(input), origin);
    }

    @Override
    public GroupStateLogic<K, V, S> logic(Batch batch) {
        return logic;
    }

    @Override
    public boolean visitsAll(Batch batch) {
        return snapshots != null && snapshots.consumers() > 0;
    }
}
