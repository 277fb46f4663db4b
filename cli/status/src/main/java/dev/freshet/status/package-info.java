/** The server of a job's probes, metrics, status page and state. */
@NullMarked
package dev.freshet.status;

import org.jspecify.annotations.NullMarked;
