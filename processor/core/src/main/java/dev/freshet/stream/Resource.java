package dev.freshet.stream;

import dev.freshet.stream.internal.call.SharedObject;
import java.io.Serializable;

/** An object that a job's functions share, from {@link StreamContext#resource}. Functions may capture it. */
public final class Resource<T> implements Serializable {
    private final SharedObject<T> shared;

    Resource(SharedObject<T> shared) {
        this.shared = shared;
    }

    /**
     * The object, which is opened at the first call in this JVM. Many threads use it at once.
     *
     * @throws dev.freshet.FreshetException if it cannot be opened, which fails the job unless the cause is a {@link
     *     dev.freshet.UnavailableException}
     */
    public T get() {
        return shared.get();
    }
}
