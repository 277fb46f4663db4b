/** Calls to other services: the operator that makes many at once, and the clients that a job's functions share. */
@NullMarked
package dev.freshet.stream.internal.call;

import org.jspecify.annotations.NullMarked;
