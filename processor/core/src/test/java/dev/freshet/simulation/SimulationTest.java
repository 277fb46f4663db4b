package dev.freshet.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** See docs/fault-tests.md for the system properties. */
class SimulationTest {
    private static final String SET = "simulation.set.";
    private static final int REPORT_EVERY = 5000;

    private final PrintStream log = System.err;
    private final Map<String, String> settings = new HashMap<>();
    private final Map<String, Long> totals = Collections.synchronizedMap(new TreeMap<>());

    @BeforeEach
    void readSettingsAndSilenceTheJobs(@TempDir Path scratch) {
        settings.put("scratch.dir", scratch.toString());
        System.getProperties().stringPropertyNames().stream()
                .filter(key -> key.startsWith(SET))
                .forEach(key -> settings.put(key.substring(SET.length()), System.getProperty(key)));
        System.setErr(new PrintStream(OutputStream.nullOutputStream()));
    }

    @AfterEach
    void restoreTheLog() {
        System.setErr(log);
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // A run may be of any length; each seed has its own deadline.
    void everyBatchIsCommittedOnceWhateverFails() {
        long first = Long.getLong("simulation.first", 0);
        long seeds = Long.getLong("simulation.seeds", 2000);
        for (long from = first; from < first + seeds; from += REPORT_EVERY) {
            long until = Math.min(from + REPORT_EVERY, first + seeds);
            LongStream.range(from, until)
                    .parallel()
                    .mapToObj(seed -> run(seed, seeds == 1))
                    .flatMap(Optional::stream)
                    .findFirst()
                    .ifPresent(Assertions::fail);
            log.println("Seeds " + first + " to " + (until - 1) + " passed: " + totals);
        }
        if (seeds >= 1000) {
            assertThat(totals)
                    .containsKeys(
                            "superseded",
                            "stopped by a full disk",
                            "stopped by a refusal",
                            "recovery.resend",
                            "recovery.skip.batch",
                            "restores",
                            "lost checkpoints",
                            "takeovers with loaded state",
                            "answers of standbys");
            assertThat(totals.get("void batches")).isPositive();
        }
    }

    @Test
    void aSeedAlwaysRunsAlike() {
        for (long seed = 0; seed < 30; seed++) {
            assertThat(traceOf(seed)).isEqualTo(traceOf(seed));
        }
    }

    private Optional<String> run(long seed, boolean traced) {
        Simulation simulation = new Simulation(seed, settings);
        Optional<String> problem = simulation.runInTime();
        simulation.counts().forEach((what, count) -> totals.merge(what, count, Long::sum));
        if (traced) {
            log.println(simulation.trace());
        }
        return problem.map(what -> "With -Dsimulation.first=" + seed + " -Dsimulation.seeds=1: " + what);
    }

    private String traceOf(long seed) {
        Simulation simulation = new Simulation(seed, settings);
        assertThat(simulation.runInTime()).isEmpty();
        return simulation.trace();
    }
}
