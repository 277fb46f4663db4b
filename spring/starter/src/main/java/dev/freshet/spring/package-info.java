/** Runs each {@code Job} bean of a Spring Boot application. Inject {@link dev.freshet.spring.FreshetJobs} to reach them. */
@NullMarked
package dev.freshet.spring;

import org.jspecify.annotations.NullMarked;
