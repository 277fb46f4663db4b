package dev.freshet.stream.internal.upkeep;

import dev.freshet.checkpoint.Checkpoint;
import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.checkpoint.Presences;
import dev.freshet.internal.Setting;
import dev.freshet.stream.internal.environment.Background;
import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.monitor.JobStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets the owner know its standbys, for the status page and the alerts. Each standby replaces a small file every {@code standby.timeout}. */
public final class Roster {
    private static final Logger LOG = LoggerFactory.getLogger(Roster.class);

    /** A file that is still there after so many looks is that of a standby which has gone. Clocks need not agree for that. */
    private static final int LOOKS_UNTIL_GONE = 3;

    private static final String READY = "ready ";
    private static final String LOADING = "loading ";

    private final JobServices services;
    private final boolean expectsStandbys;
    private final Background work;
    private final Map<String, Integer> looks = new HashMap<>();
    private volatile List<JobStatus.Standby> standbys = List.of();
    private @Nullable String announced;
    private long due;

    public Roster(JobServices services) {
        this.services = services;
        this.expectsStandbys = services.setting(Setting.STANDBY);
        this.work = new Background(services.environment());
        if (expectsStandbys) {
            services.metrics()
                    .gauge(
                            "freshet_standbys_ready",
                            "In the owner, the standbys that have caught up.",
                            Map.of(),
                            () -> standbys.stream()
                                    .filter(JobStatus.Standby::isReady)
                                    .count());
        }
    }

    /** Null without the setting {@code standby}. */
    public @Nullable List<JobStatus.Standby> standbys() {
        return expectsStandbys ? standbys : null;
    }

    /** For a standby. */
    public void announceIfDue(Checkpoint checkpoint, boolean isReady) {
        standbys = List.of();
        ifDue(() -> {
            String earlier = announced;
            // Kubernetes puts the pod's name there.
            announced = checkpoint
                    .presences()
                    .add((isReady ? READY : LOADING) + System.getenv().getOrDefault("HOSTNAME", "unnamed"));
            if (earlier != null) {
                checkpoint.presences().delete(earlier);
            }
        });
    }

    /** For the owner. */
    public void lookIfDue(Checkpoint checkpoint) {
        ifDue(() -> {
            Presences files = checkpoint.presences();
            List<String> names = files.names();
            List<JobStatus.Standby> found = new ArrayList<>();
            looks.keySet().retainAll(names);
            for (String name : names) {
                if (name.equals(announced) || looks.merge(name, 1, Integer::sum) >= LOOKS_UNTIL_GONE) {
                    files.delete(name);
                } else {
                    files.read(name)
                            .ifPresent(text -> found.add(new JobStatus.Standby(
                                    text.substring(text.indexOf(' ') + 1), text.startsWith(READY))));
                }
            }
            found.sort(Comparator.comparing(JobStatus.Standby::host));
            standbys = List.copyOf(found);
        });
    }

    private void ifDue(Runnable task) {
        if (expectsStandbys && services.now() >= due && work.isDone()) {
            due = services.now() + services.setting(Setting.STANDBY_TIMEOUT).toMillis();
            work.start(() -> {
                try {
                    task.run();
                } catch (CheckpointException failure) {
                    LOG.debug(
                            "The roster of standbys is out of date",
                            failure); // The job meets the same failure, and reports it.
                }
            });
        }
    }
}
