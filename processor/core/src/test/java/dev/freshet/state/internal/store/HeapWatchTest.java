package dev.freshet.state.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

final class HeapWatchTest {
    @Test
    void itWarnsOnceStateTakesMoreThanAThirdOfTheHeap() {
        PrintStream err = System.err;
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            HeapWatch watch = new HeapWatch(() -> 100 << 20);
            watch.add(34 << 20);
            assertThat(log.toString(UTF_8)).isEmpty();
            watch.add(1 << 20);
            watch.add(1 << 20);
        } finally {
            System.setErr(err);
        }
        assertThat(log.toString(UTF_8))
                .contains("35% of the heap", "state.store=rocksdb")
                .doesNotContain("36%");
    }
}
