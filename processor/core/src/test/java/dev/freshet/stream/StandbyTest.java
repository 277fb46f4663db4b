package dev.freshet.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.UnavailableException;
import dev.freshet.stream.internal.monitor.JobStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two processes on one checkpoint, step by step. The simulation has the races. */
final class StandbyTest {
    private Rig owner;
    private Rig other;
    private final AtomicInteger calls = new AtomicInteger();

    @BeforeEach
    void startAnOwner(@TempDir Path directory) {
        owner = new Rig(directory);
        other = new Rig(directory);
        owner.settings.put("standby", "true");
        other.settings.put("standby", "true");
        owner.start(counting("counts")).driver.step();
        owner.batch("a", "b");
        owner.batch("a");
    }

    @AfterEach
    void close() {
        owner.close();
        other.close();
    }

    @Test
    void aStandbyAnswersOnlyWhatIsFinishedAndCallsNoFunction() {
        int called = calls.get();
        other.start(counting("counts"));
        assertThat(other.driver.lifecycle().phase()).isEqualTo(JobStatus.Phase.STANDBY);
        assertThat(countOf("a")).hasToString("1 after batch 1");

        pass(1000);
        assertThat(countOf("a")).hasToString("2 after batch 2");
        assertThat(calls).hasValue(called);

        owner.crashBeforeCommitOf("a");
        pass(1000);
        assertThat(countOf("a").value()).contains(2L);
    }

    @Test
    void itTakesOverAfterTheTimeoutWithoutTheSnapshotsFiles() throws IOException {
        other.start(counting("counts"));
        pass(60_000);
        assertThat(other.driver.isStandby()).isTrue();

        owner.close();
        passForTheStandby(4000);
        assertThat(other.driver.isStandby()).isTrue();
        for (Path file : owner.files()) {
            if (file.getParent().endsWith("data")) {
                Files.delete(file); // A recovery that loaded the state again would miss them.
            }
        }
        passForTheStandby(1200);
        assertThat(other.driver.isRunning()).isTrue();
        assertThat(batchOfTheOther("a")).containsExactly("a=3");
    }

    @Test
    void aQueryDoesNotWaitWhenTheStoreGoesAwayAmidTheJournal() {
        other.awayFor = name -> false;
        other.start(counting("counts"));
        pass(1000);
        other.awayFor = name -> name.contains("/journal/") && name.endsWith("000006");
        for (int batch = 3; batch <= 6; batch++) {
            owner.batch("a");
        }
        other.driver.step();
        assertThatThrownBy(() -> countOf("a"))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("Ask again when it is ready");
        other.awayFor = name -> false;
        pass(2000);
        assertThat(countOf("a")).hasToString("6 after batch 6");
    }

    @Test
    void itTakesOverAtOnceFromAnOwnerThatHasStopped() {
        other.start(counting("counts"));
        owner.stop();
        other.driver.step();
        other.driver.step();
        assertThat(batchOfTheOther("b")).containsExactly("b=2");
    }

    @Test
    void anOvertakenOwnerBecomesAStandby() {
        other.start(counting("counts"));
        passForTheStandby(6000);
        assertThat(batchOfTheOther("a")).containsExactly("a=3");

        owner.pass(6000);
        owner.driver.step();
        owner.driver.step();
        assertThat(owner.driver.lifecycle().phase()).isEqualTo(JobStatus.Phase.STANDBY);
    }

    @Test
    void codeThatCannotReadTheStateIsNeverReadyAndDisturbsNothing() {
        other.start(counting("renamed"));
        pass(60_000);
        assertThat(other.driver.lifecycle().phase()).isEqualTo(JobStatus.Phase.WAITING);
        assertThat(other.driver.status().problem()).contains("state 'counts' cannot be used", "recovery.drop.state");
        assertThat(owner.batch("a")).containsExactly("a=3");
    }

    @Test
    void filesStayForStandbysAndThenGo() throws IOException {
        pass(30_000);
        assertThat(owner.files()).anyMatch(file -> file.getParent().endsWith("journal"));
        pass(60_000);
        assertThat(owner.files()).noneMatch(file -> file.getParent().endsWith("journal"));
        assertThat(owner.files())
                .filteredOn(file -> file.getParent().endsWith("beat"))
                .hasSize(2);
    }

    @Test
    void aStandbyDoesNotStartAfreshInAWipedDirectory() throws IOException {
        other.start(counting("counts"));
        owner.close();
        for (Path file : owner.files()) {
            Files.delete(file);
        }
        assertThatThrownBy(() -> passForTheStandby(20_000)).hasMessageContaining("was deleted or replaced");
    }

    private Job counting(String state) {
        return streams -> owner.words(streams)
                .runningReduce(state, (sum, more) -> {
                    calls.incrementAndGet();
                    return sum + more;
                })
                .write("out", owner.out);
    }

    private Answer<Long> countOf(String word) {
        return other.driver.queries().ask("counts", word, Long.class, Answer::new);
    }

    private List<String> batchOfTheOther(String word) {
        owner.in.add(List.of(word));
        other.driver.runBatch();
        return owner.out.drain();
    }

    private void pass(long millis) {
        for (long passed = 0; passed < millis; passed += 500) {
            owner.pass(500);
            if (owner.driver.isRunning()) {
                owner.driver.step();
            }
            other.pass(500);
            if (other.driver != null) {
                other.driver.step();
            }
        }
    }

    private void passForTheStandby(long millis) {
        for (long passed = 0; passed < millis; passed += 100) {
            other.pass(100);
            other.driver.step();
        }
    }
}
