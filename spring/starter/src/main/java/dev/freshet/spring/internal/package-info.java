/** The beans of the starter. */
@NullMarked
package dev.freshet.spring.internal;

import org.jspecify.annotations.NullMarked;
