package dev.freshet.stream.internal.call;

import static java.util.Objects.requireNonNull;

import dev.freshet.FreshetException;
import dev.freshet.function.Fn0;
import dev.freshet.function.VoidFn;
import dev.freshet.internal.JobThreads;
import dev.freshet.stream.internal.environment.Failures;
import java.io.Serializable;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An object that is opened once in each JVM. A copy of this that comes with a task finds the object by its id. */
public final class SharedObject<T> implements Serializable {
    /** It is no fault of one record, so it is not made a failed attempt. */
    static final class NotOpened extends FreshetException {
        NotOpened(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    private final class Slot {
        final Supplier<@Nullable Object> replacement;
        volatile @Nullable T opened;
        boolean isClosed;

        Slot(Supplier<@Nullable Object> replacement) {
            this.replacement = replacement;
        }

        synchronized T open() {
            T object = opened;
            if (isClosed) {
                throw new NotOpened("The resource '" + name + "' is closed, since its job has stopped.", null);
            } else if (object == null) {
                try {
                    object = requireNonNull(open.call(), "the function returned null");
                } catch (Exception failure) {
                    throw new NotOpened("The resource '" + name + "' could not be opened: " + failure, failure);
                }
                opened = object;
            }
            return object;
        }

        synchronized void close() {
            T object = opened;
            opened = null;
            isClosed = true;
            if (object != null) {
                Failures.close("Resource", name, () -> close.call(object));
            }
        }
    }

    private static final Map<UUID, SharedObject<?>.Slot> SLOTS = new ConcurrentHashMap<>();

    private final UUID id = UUID.randomUUID();
    private final String name;
    private final Fn0<? extends T> open;
    private final VoidFn<? super T> close;
    private transient volatile @Nullable Slot slot;

    public SharedObject(
            String name, Fn0<? extends T> open, VoidFn<? super T> close, Supplier<@Nullable Object> replacement) {
        this.name = name;
        this.open = open;
        this.close = close;
        Slot own = new Slot(replacement);
        this.slot = own;
        SLOTS.put(id, own);
    }

    @SuppressWarnings("unchecked") // A test knows what its job uses.
    public T get() {
        Slot found = slot();
        Object replacement = found.replacement.get();
        T opened = found.opened;
        return replacement != null ? (T) replacement : opened != null ? opened : CallPool.untimed(found::open);
    }

    /** Called on the driver. */
    public void close() {
        slot().close();
        SLOTS.remove(id);
    }

    @SuppressWarnings("unchecked") // An id stands for one type.
    private Slot slot() {
        Slot found = slot;
        if (found == null) {
            found = (Slot) SLOTS.computeIfAbsent(id, unused -> {
                // This is an executor of Spark's, which ends with the job.
                Slot first = new Slot(() -> null);
                Runtime.getRuntime().addShutdownHook(JobThreads.daemon("close-" + name, first::close));
                return first;
            });
            slot = found;
        }
        return found;
    }
}
