package dev.freshet.stream.internal.call;

import java.io.Serializable;

/** One operator's name, and how it may call. */
public record CallLimits(String operator, int inFlight, long timeoutMillis, int retries) implements Serializable {}
