package dev.freshet.state.internal;

import dev.freshet.Config;
import dev.freshet.rdd.Dependency;
import dev.freshet.rdd.OneToOneDependency;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.TaskContext;
import dev.freshet.state.internal.store.StateStore;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * An accepted version of a state, as a task reaches it. The task's RDD has the deltas that lead to it among its parents.
 *
 * @param number how many deltas the state has taken
 */
record StateVersion(UUID state, long number, Config config) implements Serializable {
    /** The inputs, then the deltas since the last snapshot, newest first, and that snapshot. */
    static List<Dependency<?>> parents(List<? extends Rdd<?>> inputs, List<? extends Rdd<?>> history) {
        List<Dependency<?>> parents = new ArrayList<>(inputs.size() + history.size());
        inputs.forEach(input -> parents.add(new OneToOneDependency<>(input)));
        for (int i = history.size() - 1; i >= 0; i--) {
            parents.add(new OneToOneDependency<>(history.get(i)));
        }
        return parents;
    }

    /** Brings a partition's store to this version, from the {@link #parents} that follow the inputs. */
    @SuppressWarnings("unchecked") // They are deltas.
    StateStore open(CachedPartition cached, List<Dependency<?>> history, int index, TaskContext task) {
        return cached.advance(
                number - (history.size() - 1),
                number,
                StateRdd.tokenOf(history.get(0).rdd(), index),
                earlier -> StateRdd.deltasOf(
                        (Rdd<Delta<Object>>)
                                history.get((int) (number - earlier)).rdd(),
                        index,
                        task),
                config,
                task);
    }
}
