/** Tables: operators that pass each other {@code Change}s of rows, and the joins of a stream with a table. */
@NullMarked
package dev.freshet.stream.internal.table;

import org.jspecify.annotations.NullMarked;
