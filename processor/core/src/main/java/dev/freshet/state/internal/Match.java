package dev.freshet.state.internal;

import org.jspecify.annotations.Nullable;

/** What a look-up has found for one probe. */
public record Match<K, T, V>(K key, T probe, @Nullable V found) {}
