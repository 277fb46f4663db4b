package dev.freshet.state.internal;

import static java.util.Objects.requireNonNull;

import dev.freshet.codec.Codec;
import dev.freshet.state.internal.row.Element;
import dev.freshet.state.internal.row.Row;
import dev.freshet.state.internal.row.RowCodec;
import dev.freshet.state.internal.store.StateStore;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One key's state while a {@link StateLogic} works on it. What is stored is bytes, so each value that is read is a new object, and a
 * change to one that was set goes unnoticed.
 */
public final class Cell<K, S, R> {
    private final RowCodec rows;
    private final Codec codec;
    private final StateStore store;
    private final DeltaBuilder<R> delta;
    private final long now;
    private final Row keyRow;
    private final @Nullable Row stored;
    private final boolean hasInput;
    private @Nullable Object key;
    private byte @Nullable [] value;
    private boolean isValueSet;
    private long timer;
    private long firedTimer;
    private @Nullable Elements elements;

    Cell(StepTask<?, ?, ?, R> step, Row keyRow, @Nullable Row stored, boolean hasInput) {
        this.rows = step.rows;
        this.codec = step.codec;
        this.store = step.store;
        this.delta = step.delta;
        this.now = step.now;
        this.keyRow = keyRow;
        this.stored = stored;
        this.hasInput = hasInput;
        this.timer = stored == null ? Row.NEVER : stored.timer();
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // A key is null only if K allows it.
    public K key() {
        if (key == null) {
            key = rows.key(keyRow);
        }
        return (K) key;
    }

    /** The key as it first came. One that equals it may be spelled otherwise, and would then sort otherwise. */
    @SuppressWarnings({"unchecked", "NullAway"}) // A key is null only if K allows it.
    public K storedKey() {
        return stored == null || !keyRow.isLoose() ? key() : (K) rows.key(stored);
    }

    /** The watermark for an event-time operator, otherwise the batch's time. */
    public long now() {
        return now;
    }

    public boolean hasInput() {
        return hasInput;
    }

    public boolean exists() {
        return isValueSet ? value != null : stored != null;
    }

    @SuppressWarnings("unchecked")
    public @Nullable S get() {
        if (isValueSet) {
            return value == null ? null : (S) rows.unpack(value);
        }
        return stored == null ? null : (S) rows.value(stored);
    }

    public void set(S next) {
        value = rows.pack(requireNonNull(next, "state cannot be null"));
        isValueSet = true;
    }

    /** Whether the value's bytes differ from those that the batch began with. */
    public boolean isChanged() {
        if (!isValueSet) {
            return false;
        }
        return value == null ? stored != null : stored == null || !stored.hasValue(value);
    }

    /** Removes the value, the timer and the maps. */
    public void remove() {
        value = null;
        isValueSet = true;
        timer = Row.NEVER;
        clearMaps();
    }

    /** A map lasts only while the key has a value. */
    public <E, V> ElementMap<E, V> map(String name, Class<E> elementType) {
        return new ElementMap<>(elements(), rows, name, elementType);
    }

    /** Whether any map has an element. */
    public boolean hasElements() {
        return mayHaveElements()
                && elements().range(Element.NONE, Elements.END, false).hasNext();
    }

    public void clearMaps() {
        if (mayHaveElements()) {
            elements().remove(Element.NONE, Elements.END);
        }
    }

    public long timer() {
        return timer;
    }

    /** In {@link StateLogic#onTimer}, the time that the timer was set to. */
    public long firedTimer() {
        return firedTimer;
    }

    /** A timer lasts only while the key has a value. */
    public void setTimer(long time) {
        timer = time;
    }

    public void emit(R output) {
        delta.emit(output);
    }

    public Codec codec() {
        return codec;
    }

    /** A deep copy, or the object itself if it cannot change. */
    public <T> T copy(T shared) {
        return codec.copy(shared);
    }

    /** Clears the timer, before {@link StateLogic#onTimer} is called for it. */
    void fire() {
        firedTimer = timer;
        timer = Row.NEVER;
    }

    /**
     * Ends the key's turn, and adds what has changed to the delta.
     *
     * @param emitsChanges see {@link StateLogic#emitsChanges}
     */
    void finish(boolean emitsChanges) {
        // A key keeps the bytes that it came with, though an equal one may have others.
        Row named = stored == null ? keyRow : stored;
        if (emitsChanges && value != null && keyRow.isLoose() && !named.hasKeyBytesOf(keyRow)) {
            delta.emitNextChangeAs(key());
        }

        if (!exists()) {
            remove();
        }
        byte[] formerInline = stored == null ? Element.NONE : stored.inline();
        boolean wasSpread = stored != null && stored.isSpread();
        byte[] inline = elements != null ? elements.close() : wasSpread ? null : formerInline;
        if (exists()
                && (stored == null
                        || (value != null && (emitsChanges || !stored.hasValue(value)))
                        || timer != stored.timer()
                        || (!wasSpread && !Arrays.equals(inline, formerInline)))) {
            delta.changeKey(
                    named,
                    stored,
                    value != null ? value : requireNonNull(stored).value(),
                    timer,
                    inline);
        }
        if (elements != null && inline == null) {
            elements.writeChanges(named, delta);
        }
        if (!exists() && stored != null) {
            delta.changeKey(named, stored, null, Row.NEVER, Element.NONE);
        }
    }

    private boolean mayHaveElements() {
        return elements != null || (stored != null && (stored.isSpread() || stored.inline().length > 0));
    }

    private Elements elements() {
        if (elements == null) {
            elements = new Elements(store, stored);
        }
        return elements;
    }
}
