package dev.freshet.rdd;

import java.util.List;

/** Each partition of the child reads a few partitions of the parent, within its own task. */
public abstract non-sealed class NarrowDependency<T> extends Dependency<T> {
    private final Rdd<T> rdd;

    /** A dependency on this parent. */
    protected NarrowDependency(Rdd<T> rdd) {
        this.rdd = rdd;
    }

    @Override
    public final Rdd<T> rdd() {
        return rdd;
    }

    /** The indexes of the parent's partitions that this partition of the child reads. */
    public abstract List<Integer> getParents(int partition);
}
