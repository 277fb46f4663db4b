package dev.freshet.stream.internal.upkeep;

import dev.freshet.checkpoint.Checkpoint;
import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.checkpoint.Save;
import dev.freshet.checkpoint.Store;
import dev.freshet.internal.Setting;
import dev.freshet.stream.internal.environment.Background;
import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.monitor.JobStatus;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a save every {@code save.interval}, beside the batches, and keeps the last so many. A failure is reported, and does not stop the job. */
public final class ScheduledSaves {
    private static final Logger LOG = LoggerFactory.getLogger(ScheduledSaves.class);
    private static final DateTimeFormatter NAMES = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH-mm-ss.SSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);
    private static final long LEAST_PAUSE = 1000;
    private static final long RETRY_MILLIS = 60_000;

    private final JobServices services;
    private final String directory;
    private final Background work;
    private final AtomicLong failures = new AtomicLong();
    private volatile long due;
    private volatile String problem = "";
    private volatile double newest = Double.NaN;

    public ScheduledSaves(JobServices services) {
        this.services = services;
        this.directory = services.setting(Setting.SAVE_DIR).strip();
        this.work = new Background(services.environment());
        if (!directory.isEmpty()) {
            open(""); // A wrong location is a wrong setting, and stops the start.
            services.metrics()
                    .gauge(
                            "freshet_save_timestamp_seconds",
                            "When the newest scheduled save was taken.",
                            Map.of(),
                            () -> newest / 1e3);
            services.metrics()
                    .counter("freshet_save_failures_total", "Scheduled saves that failed.", Map.of(), failures::get);
        }
    }

    /** Null unless saves are scheduled. */
    public JobStatus.@Nullable Saves status() {
        double at = newest;
        return directory.isEmpty()
                ? null
                : new JobStatus.Saves(Double.isNaN(at) ? null : Long.valueOf((long) at), failures.get(), problem);
    }

    public void takeIfDue(Checkpoint checkpoint, String jobName) {
        if (!directory.isEmpty() && services.now() >= due && work.isDone()) {
            work.start(() -> take(checkpoint, jobName));
        }
    }

    /** The saves that are there say when the next is due, so the schedule outlasts restarts and hand-overs. */
    private void take(Checkpoint checkpoint, String jobName) {
        long interval = services.setting(Setting.SAVE_INTERVAL).toMillis();
        long now = services.now();
        try {
            if (!Save.isPossible(checkpoint)) {
                due = now
                        + Math.min(
                                interval,
                                services.setting(Setting.CHECKPOINT_INTERVAL).toMillis() + LEAST_PAUSE);
                return;
            }
            Store folder = open(jobName);
            NavigableMap<String, Boolean> saves = Save.listIn(folder, checkpoint.identity());
            saves.keySet().removeIf(name -> timeOf(name).isEmpty());
            OptionalLong last = saves.keySet().stream()
                    .filter(saves::get)
                    .mapToLong(name -> timeOf(name).orElseThrow())
                    .filter(time -> time <= now)
                    .max();
            if (last.isEmpty() || now - last.getAsLong() >= interval) {
                String name = NAMES.format(Instant.ofEpochMilli(now));
                last.ifPresent(time -> newest = (double) time);
                deleteAllBut(saves.size(), saves.headMap(name, false), folder);
                Store place = open(jobName + "/" + name);
                LOG.info(
                        "Saved batch {} to {}",
                        Save.take(checkpoint, place).manifest().frontier().batch(),
                        place.locate(""));
                deleteAllBut(services.setting(Setting.SAVE_KEEP) - 1, saves.headMap(name, false), folder);
                last = OptionalLong.of(now);
            }
            newest = (double) last.getAsLong();
            due = last.getAsLong() + interval;
            problem = "";
        } catch (CheckpointException failure) {
            if (Thread.currentThread().isInterrupted()) {
                return; // The job is stopping.
            }
            failures.incrementAndGet();
            problem = String.valueOf(failure.getMessage());
            due = now + Math.min(interval, RETRY_MILLIS);
            LOG.warn("A save failed. The job goes on, and tries again within a minute: {}", failure.getMessage());
        }
    }

    /** Keeps the newest that are whole. One that was cut short goes in any case, since it may be what fills the disk. */
    private static void deleteAllBut(int kept, NavigableMap<String, Boolean> saves, Store folder) {
        int whole = 0;
        for (String name : List.copyOf(saves.descendingKeySet())) {
            if (!saves.getOrDefault(name, false) || ++whole > kept) {
                Save.delete(folder, name);
                saves.remove(name);
            }
        }
    }

    private Store open(String below) {
        return services.environment()
                .storeOfSaves("save.dir", directory.replaceFirst("/*$", "/") + below, services.config());
    }

    /** Empty for a folder that somebody else has put there. */
    private static OptionalLong timeOf(String name) {
        try {
            return OptionalLong.of(NAMES.parse(name, Instant::from).toEpochMilli());
        } catch (DateTimeParseException other) {
            return OptionalLong.empty();
        }
    }
}
