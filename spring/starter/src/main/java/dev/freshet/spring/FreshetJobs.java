package dev.freshet.spring;

import dev.freshet.stream.RunningJob;

/**
 * The application's jobs, by the names of their beans. They run from the start of the application to its end. Freshet implements this
 * interface, and may add methods.
 */
public interface FreshetJobs {
    /**
     * The job of a bean, to {@linkplain RunningJob#query query} or to watch. Call it where it is needed, not while beans are being made.
     *
     * @throws IllegalStateException if no job of that name has started
     */
    RunningJob get(String beanName);
}
