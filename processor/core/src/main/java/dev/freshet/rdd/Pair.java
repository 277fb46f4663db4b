package dev.freshet.rdd;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A key and its value. Either may be null. */
public record Pair<K extends @Nullable Object, V extends @Nullable Object>(K key, V value) implements Serializable {
    /** The same as the constructor. Either part may be null. */
    public static <K extends @Nullable Object, V extends @Nullable Object> Pair<K, V> of(K key, V value) {
        return new Pair<>(key, value);
    }

    @Override
    public String toString() {
        return "(" + key + ", " + value + ")";
    }
}
