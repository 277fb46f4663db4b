/** What runs beside the batches: heartbeats, saves, the deletion of old files, and the watch for a stall. */
@NullMarked
package dev.freshet.stream.internal.upkeep;

import org.jspecify.annotations.NullMarked;
