/** What the commands {@code check} and {@code checkpoint} do. */
@NullMarked
package dev.freshet.stream.internal.tools;

import org.jspecify.annotations.NullMarked;
