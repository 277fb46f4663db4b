package dev.freshet.stream.internal.runtime;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.connector.LimitedRetryException;
import org.junit.jupiter.api.Test;

final class RetriesClockTest {
    private final Retries retries = new Retries();
    private final RuntimeException odd = new LimitedRetryException("An odd answer", null, "Mend it.");

    @Test
    void slowRecoveriesDoNotPassForProgress() {
        assertThatThrownBy(() -> failEvery(70_000, 8)).hasMessage("The job gives up after 8 tries. Mend it.");
    }

    @Test
    void manyTriesWithinSecondsAreNoReasonToGiveUp() {
        assertThatThrownBy(() -> failEvery(1000, 100)).hasMessageContaining("after 31 tries");
    }

    /** Each time one step succeeds, and the next fails. */
    private void failEvery(long millis, int times) {
        for (int i = 0; i < times; i++) {
            retries.progressed(i * millis);
            retries.failed(odd, i * millis + 1, "job");
        }
    }
}
