package dev.freshet.stream.internal.graph;

import dev.freshet.FreshetException;
import dev.freshet.connector.Sink;
import dev.freshet.function.VoidFn2;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Rdd;
import dev.freshet.stream.internal.environment.JobServices;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** All that a job declared: its streams, outputs and broadcasts. It does not change once it is finished. */
public final class Graph implements AutoCloseable {
    /** A stream that goes to a sink. */
    public record Write<T extends @Nullable Object>(
            String name, Node<? extends T> input, Sink<T> sink, Origin origin) {}

    /** A stream that goes to a function on the driver. */
    public record Action<T extends @Nullable Object>(Node<T> input, VoidFn2<Rdd<T>, Long> function, Origin origin) {}

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_.-]{1,100}");

    private final JobServices services;
    private final Set<Node<?>> declared = new LinkedHashSet<>();
    private final List<Write<?>> writes = new ArrayList<>();
    private final List<Action<?>> actions = new ArrayList<>();
    private final List<ReferenceData<?>> broadcasts = new ArrayList<>();
    private final Deque<Runnable> closings = new ArrayDeque<>();
    private final Map<String, Origin> names = new HashMap<>();
    private final Map<String, Integer> ordinals = new HashMap<>();
    private List<Node<?>> nodes = List.of();
    private boolean defined;

    public Graph(JobServices services) {
        this.services = services;
    }

    /** Ends the definition: counts each stream's consumers, and drops the streams that lead to no output. */
    public void finish(String jobClass) {
        defined = true;
        if (writes.isEmpty() && actions.isEmpty()) {
            throw new FreshetException(jobClass + " has no output. End a stream with write, foreachRdd or print.");
        }
        writes.forEach(write -> use(write.input()));
        actions.forEach(action -> use(action.input()));
        for (Node<?> node : declared) {
            if (node.consumers == 0 && (node instanceof SourceNode || node instanceof StateNode)) {
                throw node.origin.misuse(
                        "leads to no output. End its stream with write, foreachRdd or print, or remove it.");
            }
        }
        nodes = declared.stream().filter(node -> node.consumers > 0).toList();
    }

    private static void use(Node<?> node) {
        if (node.consumers++ == 0) {
            node.inputs().forEach(Graph::use);
        }
    }

    /** Adds a stream, after those of its ancestors that were made along with it. */
    public void add(Node<?> node) {
        requireDefining(node.origin);
        if (declared.contains(node)) {
            return;
        }
        if (node.inputs().stream().anyMatch(parent -> !parent.services.equals(services))) {
            throw node.origin.misuse("is given a stream of another job. Make all streams from one StreamContext.");
        }
        node.inputs().forEach(this::add);
        if (node instanceof SourceNode<?> source) {
            claim("source", source.name, node.origin);
        } else if (node instanceof StateNode<?, ?, ?, ?> state) {
            claim("state", state.identity.name(), node.origin);
        }
        declared.add(node);
    }

    public void add(Write<?> write) {
        claim("sink", write.name(), write.origin());
        writes.add(write);
    }

    public void add(Action<?> action) {
        requireDefining(action.origin());
        actions.add(action);
    }

    /** Its name must have been claimed. */
    public void add(ReferenceData<?> broadcast) {
        broadcasts.add(broadcast);
    }

    /** The last one given is run first, once no task runs any more. It must not throw. */
    public void atClose(Runnable closing) {
        closings.push(closing);
    }

    @Override
    public void close() {
        try {
            services.context().close();
        } finally {
            while (!closings.isEmpty()) {
                closings.pop().run();
            }
        }
    }

    /** Reserves a name among those of its kind. */
    public void claim(String kind, String name, Origin origin) {
        requireDefining(origin);
        if (!isName(name)) {
            throw origin.misuse(
                    "has the name '" + name + "'. Use 1 to 100 letters, digits, dots, hyphens and underscores.");
        }
        Origin earlier = names.putIfAbsent(kind + "/" + name, origin);
        if (earlier != null) {
            throw origin.misuse(
                    "names a " + kind + " '" + name + "', as " + earlier.callSite() + " does. Give each its own name.");
        }
    }

    /** The key itself the first time, and then with a number after it. */
    public String unique(String key) {
        int ordinal = ordinals.merge(key, 1, Integer::sum);
        return ordinal == 1 ? key : key + "#" + ordinal;
    }

    /** Throws once the job is defined. */
    public void requireDefining(Origin origin) {
        if (defined) {
            throw origin.misuse("was called after the job started. Build streams in Job.define.");
        }
    }

    public JobServices services() {
        return services;
    }

    /** The streams that lead to an output. Parents come before their children. */
    public List<Node<?>> nodes() {
        return nodes;
    }

    public List<Write<?>> writes() {
        return Collections.unmodifiableList(writes);
    }

    public List<Action<?>> actions() {
        return Collections.unmodifiableList(actions);
    }

    public List<ReferenceData<?>> broadcasts() {
        return Collections.unmodifiableList(broadcasts);
    }

    public List<SourceNode<?>> sources() {
        return nodes.stream()
                .filter(SourceNode.class::isInstance)
                .<SourceNode<?>>map(SourceNode.class::cast)
                .toList();
    }

    public List<StateNode<?, ?, ?, ?>> states() {
        return nodes.stream()
                .filter(StateNode.class::isInstance)
                .<StateNode<?, ?, ?, ?>>map(StateNode.class::cast)
                .toList();
    }

    public static boolean isName(String name) {
        return NAME.matcher(name).matches();
    }
}
