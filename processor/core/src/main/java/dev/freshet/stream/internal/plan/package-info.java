/** When a batch is due, and how much it reads. */
@NullMarked
package dev.freshet.stream.internal.plan;

import org.jspecify.annotations.NullMarked;
