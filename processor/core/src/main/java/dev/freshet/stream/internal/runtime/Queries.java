package dev.freshet.stream.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.freshet.FreshetException;
import dev.freshet.UnavailableException;
import dev.freshet.internal.Causes;
import dev.freshet.internal.StateLostException;
import dev.freshet.state.internal.StateReader;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.StateNode;
import java.lang.invoke.MethodType;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Answers queries of state, on their callers' threads. It goes by the last batch that the state has taken and all sinks have
 * committed, whichever of the two came later.
 */
public final class Queries {
    /** Makes the answer that the API gives. */
    public interface Answers<V, A> {
        A of(Optional<V> value, long batch);
    }

    private record Version(StateReader reader, long number) {}

    /** Each state as one batch left it. */
    private record Cut(long batch, Map<StateNode<?, ?, ?, ?>, Version> versions) implements StateNode.Committed {
        @Override
        public @Nullable Object storedIn(StateNode<?, ?, ?, ?> state, Object key) {
            Version version = versionOf(state);
            return version.reader().read(version.number(), key);
        }

        StateReader keysOf(StateNode<?, ?, ?, ?> state) {
            return versionOf(state.keyedLike()).reader();
        }

        private Version versionOf(StateNode<?, ?, ?, ?> state) {
            Version version = versions.get(state);
            if (version == null) {
                throw new UnavailableException(
                        "This standby cannot answer, since the state '" + state.identity.name()
                                + "' is new in its code. Ask again when it has taken over.",
                        null);
            }
            return version;
        }
    }

    private static final Duration PATIENCE = Duration.ofSeconds(15);

    private final Map<String, StateNode<?, ?, ?, ?>> states = new TreeMap<>();
    private @Nullable Cut accepted;
    private long committed = -1;
    private volatile @Nullable Cut served;

    Queries(Graph graph) {
        graph.states().forEach(state -> states.put(state.identity.name(), state));
    }

    public <V, A> A ask(String name, Object key, Class<V> type, Answers<V, A> answers) {
        requireNonNull(key, "A query's key cannot be null.");
        StateNode<?, ?, ?, ?> state = named(name);
        @SuppressWarnings("unchecked") // The class of a primitive is a Class of its box.
        Class<V> boxed = (Class<V>) MethodType.methodType(type).wrap().returnType();
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (Cut cut = current(); ; cut = after(cut, deadline)) {
            Object value;
            try {
                value = state.answer(key, cut);
            } catch (Exception failure) {
                if (Causes.include(failure, StateLostException.class)) {
                    continue; // On a backlog a store takes a batch in while that is still being committed.
                }
                throw failure instanceof FreshetException explained ? explained : state.origin.failure(failure);
            }
            if (value == null && !cut.keysOf(state).mayHave(key)) {
                throw new FreshetException("The keys of the state '" + name + "' are "
                        + cut.keysOf(state).keyTypes() + ", and this one is a "
                        + key.getClass().getName() + ".");
            }
            Class<?> found = value != null ? value.getClass() : state.identity.valueType();
            if (!boxed.isAssignableFrom(found) && (value != null || !found.isAssignableFrom(boxed))) {
                throw new FreshetException(
                        "The state '" + name + "' holds a " + found.getName() + ", and not a " + type.getName() + ".");
            }
            return answers.of(Optional.ofNullable(boxed.cast(value)), cut.batch());
        }
    }

    public Set<String> keyTypesOf(String name) {
        return current().keysOf(named(name)).keyTypes();
    }

    /** The states have taken this batch, and nothing of it is computed any more. */
    void accepted(long batch) {
        accepted(batch, states.values());
    }

    /** A standby has only the states that its owner has too. */
    void accepted(long batch, Collection<StateNode<?, ?, ?, ?>> loaded) {
        Map<StateNode<?, ?, ?, ?>, Version> versions = new HashMap<>();
        loaded.forEach(state -> versions.put(
                state, new Version(state.state().reader, state.state().show())));
        synchronized (this) {
            accepted = new Cut(batch, versions);
            serveIfCommitted();
        }
    }

    synchronized void committed(long batch) {
        committed = batch;
        serveIfCommitted();
    }

    /** Until the next recovery there are no answers. */
    synchronized void withdraw() {
        accepted = null;
        committed = -1;
        served = null;
        notifyAll();
    }

    private synchronized void serveIfCommitted() {
        if (accepted != null && accepted.batch() <= committed) {
            served = accepted;
            notifyAll();
        }
    }

    private StateNode<?, ?, ?, ?> named(String name) {
        StateNode<?, ?, ?, ?> state = states.get(name);
        if (state == null) {
            throw new FreshetException("The job has no state '" + name + "'. It has " + states.keySet() + ".");
        }
        return state;
    }

    private Cut current() {
        Cut cut = served;
        if (cut == null) {
            throw new UnavailableException(
                    "The job cannot answer, since it is recovering or has stopped. Ask again when it is ready.", null);
        }
        return cut;
    }

    private synchronized Cut after(Cut cut, long deadline) {
        try {
            while (cut.equals(served)) {
                long left = deadline - System.nanoTime();
                if (left <= 0) {
                    throw new UnavailableException(
                            "The job cannot answer until it has committed the batch after " + cut.batch()
                                    + ". Ask again later.",
                            null);
                }
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new FreshetException("The query was interrupted.", interrupted);
        }
        return current();
    }
}
