/** The routes of the status server. */
@NullMarked
package dev.freshet.status.internal;

import org.jspecify.annotations.NullMarked;
