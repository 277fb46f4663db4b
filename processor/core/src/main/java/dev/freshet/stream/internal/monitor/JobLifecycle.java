package dev.freshet.stream.internal.monitor;

import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.SourceNode;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job's name, phase and health. The job's threads say what happens, and any thread may ask. */
public final class JobLifecycle {
    /** The problem is the cause of a health that is not good, and otherwise empty. */
    public record Condition(Health health, String problem) {}

    private static final Logger LOG = LoggerFactory.getLogger(JobLifecycle.class);

    /** A job that commits has no outage, even if one question to its brokers is slow. */
    private static final long RECENT_MILLIS = 5000;

    private final JobServices services;
    private final List<SourceNode<?>> sources;
    private final StallWatch stalls;
    private volatile String name = "";
    private volatile JobStatus.Phase phase = JobStatus.Phase.RECOVERING;
    private volatile String problem = "";
    private volatile long committedAt;

    public JobLifecycle(String name, Graph graph) {
        this.services = graph.services();
        this.sources = graph.sources();
        this.stalls = new StallWatch(graph, () -> phase == JobStatus.Phase.RUNNING);
        setName(name);
    }

    /** Until the first recovery has read the checkpoint, this is only the name that a fresh start would take. */
    public String name() {
        return name;
    }

    public void setName(String next) {
        name = next;
        services.metrics().setJobName(next);
    }

    public StallWatch stalls() {
        return stalls;
    }

    public JobStatus.Phase phase() {
        return phase;
    }

    public void setPhase(JobStatus.Phase next, String why) {
        problem = why;
        phase = next;
    }

    /** The cause of an outage stays on show. A recovery proves little: the next batch may meet the same outage. */
    public void setPhase(JobStatus.Phase next) {
        phase = next;
    }

    /** The job has committed a batch. */
    void committed() {
        endOutage();
        committedAt = services.now();
    }

    /** The job has found nothing to read. While input waits, that only means that none is fetched yet. */
    void idle() {
        if (hasOutage() && sources.stream().allMatch(source -> source.lag() == 0 && !source.isUnanswered())) {
            endOutage();
        }
    }

    /** Whether the job has met an outage, and has not got past it. */
    public boolean hasOutage() {
        return !problem.isEmpty();
    }

    private void endOutage() {
        if (hasOutage()) {
            problem = "";
            LOG.info("Job '{}' is running again", name);
        }
    }

    public Condition condition() {
        JobStatus.Phase now = phase;
        String why = problem;
        return switch (now) {
            case STOPPED -> new Condition(Health.STOPPED, "");
            case FAILED -> new Condition(Health.FAILED, why);
            case STANDBY -> new Condition(Health.STANDBY, "");
            case WAITING -> new Condition(Health.WAITING, why);
            case RECOVERING -> new Condition(why.isEmpty() ? Health.STARTING : Health.WAITING, why);
            case RUNNING -> whileRunning(why);
        };
    }

    private Condition whileRunning(String lastOutage) {
        Optional<String> stall = stalls.problem();
        if (stall.isPresent()) {
            return new Condition(Health.STALLED, stall.get());
        }
        if (!lastOutage.isEmpty()) {
            return new Condition(Health.WAITING, lastOutage);
        }
        for (SourceNode<?> source : sources) {
            if (source.isUnanswered() && services.now() - committedAt > RECENT_MILLIS) {
                return new Condition(
                        Health.WAITING,
                        "Source '" + source.name + "' gets no answer when it asks where its input ends.");
            }
        }
        return stalls.warning().map(slow -> new Condition(Health.SLOW, slow)).orElse(new Condition(Health.RUNNING, ""));
    }
}
