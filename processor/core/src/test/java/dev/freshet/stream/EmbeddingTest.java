package dev.freshet.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.freshet.Config;
import dev.freshet.UnavailableException;
import dev.freshet.internal.Setting;
import dev.freshet.rdd.Pair;
import dev.freshet.state.StateSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job on its own threads, as a program that embeds it sees it. */
final class EmbeddingTest {
    @TempDir
    Path directory;

    private final ListSource<String> in = new ListSource<>();
    private final ListSink out = new ListSink();
    private final Semaphore entered = new Semaphore(0);
    private final Semaphore release = new Semaphore(0);

    private Job counting() {
        return streams -> streams.read("in", in)
                .mapToPair(word -> Pair.of(word, 1L))
                .mapWithState("counts", StateSpec.batchTime(Long.class), (word, one, state) -> {
                    if (word.equals("slow")) {
                        entered.release();
                        release.acquire();
                    } else if (word.equals("bad")) {
                        throw new IOException("a bad word");
                    }
                    state.update(state.exists() ? state.get() + 1 : 1);
                    return Pair.of(word, state.get());
                })
                .write("out", out);
    }

    private Config config(String name, String... more) {
        Map<String, String> settings = new HashMap<>(Map.of(
                "job.name",
                name,
                "checkpoint.dir",
                directory.resolve(name).toString(),
                "parallelism",
                "1",
                "batch.interval",
                "0"));
        Stream.of(more).map(setting -> setting.split("=", 2)).forEach(setting -> settings.put(setting[0], setting[1]));
        return Config.of(settings);
    }

    private RunningJob start(String... more) {
        RunningJob job = RunningJob.start(counting(), config("words", more));
        await().until(job::isReady);
        return job;
    }

    private static long count(RunningJob job, String word) {
        return job.query("counts", word, Long.class).value().orElse(0L);
    }

    @Test
    void aQueryWaitsForNoBatchAndSeesNothingOfIt() throws InterruptedException {
        try (RunningJob job = start()) {
            in.add(List.of("a"));
            await().until(() -> count(job, "a") == 1);
            in.add(List.of("a", "slow"));
            entered.acquire();
            assertThat(count(job, "a")).isEqualTo(1);

            out.beforeCommit = marker -> {
                entered.release();
                release.acquire();
            };
            release.release();
            entered.acquire();
            assertThat(count(job, "a")).isEqualTo(1);
            release.release();
            await().until(() -> count(job, "a") == 2);
        }
    }

    /** On a backlog the state takes each batch while it is being committed. Snapshots come often, and the sink is often away. */
    @Test
    void underLoadNoAnswerIsAheadOfTheSink() {
        AtomicInteger commits = new AtomicInteger();
        out.beforeCommit = marker -> {
            if (commits.incrementAndGet() % 150 == 0) {
                throw new UnavailableException("away", null);
            }
        };
        try (RunningJob job = start("batch.max.records=20", "checkpoint.interval=5ms")) {
            in.add(Collections.nCopies(8000, "a"));
            Set<Long> seen = new HashSet<>();
            long published = 0;
            for (long answer = 0; answer < 8000; seen.add(answer)) {
                long next = count(job, "a");
                published += out.drain().size();
                assertThat(next).isBetween(answer, published);
                answer = next;
            }
            assertThat(seen).hasSizeGreaterThan(2);
        }
    }

    @Test
    void aFailureReachesEachListenerOnceAndEndsTheAnswers() {
        List<String> heard = new CopyOnWriteArrayList<>();
        try (RunningJob job = start()) {
            job.onFailure(failure -> {
                        throw new IllegalStateException("This listener keeps no other from hearing.");
                    })
                    .onFailure(failure -> heard.add(failure.getMessage()));
            in.add(List.of("bad"));
            await().until(() -> !heard.isEmpty());
            job.onFailure(failure -> heard.add("late"));

            assertThat(heard).hasSize(2).endsWith("late").first().asString().contains("a bad word");
            assertThatThrownBy(() -> count(job, "a")).isInstanceOf(UnavailableException.class);
        }
    }

    @Test
    void aJobObjectIsCheckedBesideItsLiveJob() {
        try (RunningJob job = start()) {
            in.add(List.of("a"));
            await().until(() -> count(job, "a") == 1);
            assertThat(RunningJob.check(counting(), config("words")))
                    .contains("state 'counts' is kept", "The job would recover");
            assertThatThrownBy(() ->
                            RunningJob.check(streams -> streams.read("in", in).write("out", out), config("words")))
                    .hasMessageContaining("would not recover");
        }
    }

    @Test
    void jobsOfOneJvmShareItsMemoryAndNameTheirThreads() {
        try (RunningJob first = start()) {
            long alone = Setting.STORAGE_MEMORY.in(config("words"));
            try (RunningJob second = RunningJob.start(
                    streams -> streams.read("in", new ListSource<String>()).write("out", new ListSink()),
                    config("other"))) {
                await().until(second::isReady);
                assertThat(Setting.STORAGE_MEMORY.in(config("words"))).isLessThan(alone);
                assertThat(Setting.STORAGE_MEMORY.in(config("words", "storage.memory=1m")))
                        .isEqualTo(1 << 20);
                assertThat(Thread.getAllStackTraces().keySet().stream().map(Thread::getName))
                        .contains(
                                "freshet-driver@words",
                                "freshet-reaper@words",
                                "freshet-driver@other",
                                "freshet-background@other");
            }
            assertThat(Setting.STORAGE_MEMORY.in(config("words"))).isEqualTo(alone);
            assertThat(first.isHealthy()).isTrue();
        }
    }
}
