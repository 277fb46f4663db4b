package dev.freshet.stream.internal.runtime;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.function.VoidFn;
import dev.freshet.metrics.Metrics;
import dev.freshet.rdd.FreshetContext;
import dev.freshet.stream.internal.environment.Environment;
import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.graph.Graph;

/**
 * A job that is not yet defined. {@code StreamContext.definitionOf} makes one.
 *
 * @param type the job's class
 * @param define calls the job's {@code define}, which fills the graph
 */
public record JobDefinition(Class<?> type, VoidFn<Graph> define) {
    /** The name that a fresh start gives the job. */
    public String name(Config config) {
        return config.find("job.name").orElseGet(() -> JobFingerprint.of(type).name());
    }

    /** Checks the settings and defines the job. Connects to nothing. The caller closes the graph. */
    public Graph build(Config config, Environment environment) {
        Settings.check(config);
        FreshetContext context = FreshetContext.forJob(config, type.getClassLoader());
        Graph graph = new Graph(new JobServices(context, config, new Metrics(""), environment));
        try {
            fill(graph);
            Settings.checkConnectors(graph);
            return graph;
        } catch (RuntimeException | Error failure) {
            graph.close();
            throw failure;
        }
    }

    private void fill(Graph graph) {
        try {
            define.call(graph);
        } catch (FreshetException refusal) {
            throw refusal;
        } catch (Exception failure) {
            throw new FreshetException(type.getName() + ".define failed: " + failure, failure);
        }
        graph.finish(type.getName());
    }
}
