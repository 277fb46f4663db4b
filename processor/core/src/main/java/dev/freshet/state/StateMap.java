package dev.freshet.state;

import dev.freshet.rdd.Pair;
import org.jspecify.annotations.Nullable;

/**
 * A sorted map that belongs to one key of the stream, during one call of a state function. Its own keys are called elements.
 * A call costs what it reads and changes, however large the
 * map is. Neither the map nor its ranges may be kept beyond the call. Freshet implements it, and may add methods.
 */
public interface StateMap<E, V> {
    /** A copy of the element's value, or null if there is none. A change to it lasts only if it is passed to {@link #put}. */
    @Nullable
    V get(E element);

    /** Null is refused: call {@link #remove}. */
    void put(E element, V value);

    /** Deletes the element, if it is there. */
    void remove(E element);

    /**
     * The elements from {@code from}, inclusive, to {@code to}, exclusive, with their values, least first. Null is no bound. They are
     * read as the loop goes on, and the loop may put and remove elements.
     */
    Iterable<Pair<E, V>> range(@Nullable E from, @Nullable E to);

    /**
     * The same elements as {@link #range} gives for the same arguments, greatest first. So {@code from} is still the lower bound.
     *
     * @throws IllegalArgumentException if {@code from} is above {@code to}
     */
    Iterable<Pair<E, V>> descendingRange(@Nullable E from, @Nullable E to);
}
