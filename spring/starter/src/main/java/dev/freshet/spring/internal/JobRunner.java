package dev.freshet.spring.internal;

import static java.util.Objects.requireNonNull;

import dev.freshet.FreshetException;
import dev.freshet.internal.JobThreads;
import dev.freshet.spring.FreshetJobs;
import dev.freshet.stream.Job;
import dev.freshet.stream.RunningJob;
import dev.freshet.stream.internal.monitor.JobStatus;
import io.prometheus.client.Collector.MetricFamilySamples;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;

/** Starts and stops the {@code Job} beans with the application. */
final class JobRunner implements FreshetJobs, SmartLifecycle, ApplicationListener<ApplicationReadyEvent> {
    /** The jobs that have started, by their beans' names. One that has failed stays. */
    private final Map<String, RunningJob> jobs = new ConcurrentSkipListMap<>();

    private final ApplicationContext context;
    private volatile boolean running;

    JobRunner(ApplicationContext context) {
        this.context = context;
    }

    @Override
    public void start() {
        Map<String, Job> beans = context.getBeansOfType(Job.class);
        try {
            JobSettings.of(beans.keySet(), context.getEnvironment())
                    .forEach((name, config) -> jobs.put(
                            name,
                            RunningJob.start(requireNonNull(beans.get(name)), config)
                                    .onFailure(this::breakLiveness)));
        } catch (RuntimeException failure) {
            stop(); // Spring stops only what has started whole.
            throw failure;
        }
        running = true;
    }

    /** Spring Boot declares the application live once it has started, also over a job that has failed by then. */
    @Override
    public void onApplicationEvent(ApplicationReadyEvent ready) {
        jobs.values().forEach(job -> job.onFailure(this::breakLiveness));
    }

    private void breakLiveness(FreshetException failure) {
        AvailabilityChangeEvent.publish(context, failure, LivenessState.BROKEN);
    }

    /** Side by side, so that all have the whole of their {@code shutdown.timeout}. */
    @Override
    public void stop() {
        running = false;
        jobs.values().stream()
                .map(job -> CompletableFuture.runAsync(
                        job::close, work -> JobThreads.daemon("stop", work).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Before the web server starts and after it has stopped, since its requests may query the jobs. */
    @Override
    public int getPhase() {
        return 0;
    }

    @Override
    public RunningJob get(String bean) {
        RunningJob job = jobs.get(bean);
        if (job == null) {
            throw new IllegalStateException("No job bean '" + bean
                    + "' has started. Jobs start once all beans are made. These have: " + jobs.keySet());
        }
        return job;
    }

    List<MetricFamilySamples> metrics() {
        return jobs.values().stream()
                .flatMap(job -> Collections.list(job.metrics().registry().metricFamilySamples()).stream())
                .toList();
    }

    /** An outage leaves a job healthy: it waits and says why, and a restart would not help. */
    boolean isHealthy() {
        return jobs.values().stream().allMatch(RunningJob::isHealthy);
    }

    Map<String, Object> describe() {
        Map<String, Object> phases = new TreeMap<>();
        jobs.forEach((name, job) -> {
            JobStatus status = job.status();
            phases.put(
                    name,
                    Map.of(
                            "health",
                            status.health().name(),
                            "batch",
                            Objects.<Object>requireNonNullElse(status.batch(), "unknown"),
                            "problem",
                            status.problem()));
        });
        return phases;
    }
}
