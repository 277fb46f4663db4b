/** What runs beside the batches: heartbeats, the roster of standbys, saves, and the deletion of old files. */
@NullMarked
package dev.freshet.stream.internal.upkeep;

import org.jspecify.annotations.NullMarked;
