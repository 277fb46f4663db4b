package dev.freshet.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.UnavailableException;
import dev.freshet.connector.LimitedRetryException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class RetriesTest {
    private final RuntimeException odd = new LimitedRetryException("An odd answer", null, "Mend the service.");

    @TempDir
    Path checkpoint;

    private int failures;

    @Test
    void anErrorThatOnlyRepeatsStopsTheJobWithItsWayOut() {
        try (Rig rig = new Rig(checkpoint)) {
            rig.start(rig.counting());

            assertThatThrownBy(() -> failCommits(rig, odd, 100))
                    .hasMessageMatching("The job gives up after \\d+ tries. Mend the service.");
        }
    }

    @Test
    void anOutageIsWaitedOutHoweverLong() {
        try (Rig rig = new Rig(checkpoint)) {
            rig.start(rig.counting());

            assertThat(failCommits(rig, new UnavailableException("No answer", null), 100))
                    .hasSize(1);
        }
    }

    @Test
    void errorsWithProgressBetweenThemDoNotAddUp() {
        try (Rig rig = new Rig(checkpoint)) {
            rig.start(rig.counting());
            for (int day = 0; day < 5; day++) {
                assertThat(failCommits(rig, odd, 5)).hasSize(1);
                rig.driver.step();
                rig.now += 60_000;
                rig.driver.step();
            }
        }
    }

    /** Sends one record, whose commit fails so many times. Returns what the sink has gained once it works again. */
    private List<String> failCommits(Rig rig, RuntimeException failure, int times) {
        failures = 0;
        rig.out.beforeCommit = marker -> {
            if (failures < times) {
                failures++;
                throw failure;
            }
        };
        rig.in.add(List.of("a"));
        List<String> gained = List.of();
        while (gained.isEmpty()) {
            rig.now += rig.driver.step();
            gained = rig.out.drain();
        }
        return gained;
    }
}
