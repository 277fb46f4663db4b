package dev.freshet.rdd;

import java.util.List;

/** Each partition of the child reads the parent's partition of the same index. */
public final class OneToOneDependency<T> extends NarrowDependency<T> {
    /** A dependency on this parent. */
    public OneToOneDependency(Rdd<T> rdd) {
        super(rdd);
    }

    @Override
    public List<Integer> getParents(int partition) {
        return List.of(partition);
    }
}
