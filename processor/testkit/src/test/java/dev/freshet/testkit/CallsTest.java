package dev.freshet.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.UnavailableException;
import dev.freshet.function.Fn;
import dev.freshet.function.Fn0;
import dev.freshet.rdd.Pair;
import dev.freshet.stream.Attempt;
import dev.freshet.stream.Calls;
import dev.freshet.stream.DStream;
import dev.freshet.stream.Job;
import dev.freshet.stream.Resource;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

final class CallsTest {
    /** What the job's functions reach, on any engine of this JVM. */
    private static volatile Fn<Integer, Object> service;

    private static final List<String> EVENTS = new CopyOnWriteArrayList<>();

    @BeforeEach
    void forget() {
        EVENTS.clear();
    }

    private static Job calling(Calls calls) {
        return streams -> streams.read("in", Jobs.<Integer>source())
                .mapConcurrently("call", calls, number -> service.call(number))
                .write("out", Jobs.sink());
    }

    private static List<Integer> numbers(int count) {
        return IntStream.range(0, count).boxed().toList();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void exactlySoManyCallsAreInFlightAndTheOrderIsKept(int partitions) {
        CountDownLatch allAreIn = new CountDownLatch(8);
        CountDownLatch othersAreDone = new CountDownLatch(99);
        AtomicInteger running = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        service = number -> {
            most.accumulateAndGet(running.incrementAndGet(), Math::max);
            allAreIn.countDown();
            allAreIn.await();
            if (number == 0) {
                othersAreDone.await(); // One slow call holds up no other.
            }
            running.decrementAndGet();
            othersAreDone.countDown();
            return -number;
        };
        try (JobTester job = Jobs.start(calling(Calls.inFlight(8)), "engine.threads=2")) {
            job.send("in", 0, numbers(100).subList(0, 50))
                    .send("in", partitions - 1, numbers(100).subList(50, 100));
            assertThat(job.runBatch().drain("out"))
                    .isEqualTo(numbers(100).stream()
                            .map(number -> Attempt.of(number, -number))
                            .toList());
            assertThat(most).hasValue(8);
            assertThat(Jobs.metric(job, "freshet_calls_total")).isEqualTo(100);
            assertThat(Jobs.metric(job, "freshet_calls_in_flight")).isZero();
        }
    }

    @Test
    void theLastTryDecides() {
        AtomicIntegerArray tries = new AtomicIntegerArray(3);
        service = number -> {
            int attempt = tries.incrementAndGet(number);
            if (number == 0 || (number == 1 && attempt == 1)) {
                throw new IOException("try " + attempt);
            } else if (number == 2) {
                new CountDownLatch(1).await();
            }
            return "fine";
        };
        try (JobTester job = Jobs.start(
                calling(Calls.inFlight(2).timeout(Duration.ofMillis(500)).retries(1)))) {
            assertThat(job.send("in", numbers(3)).runBatch().drain("out"))
                    .containsExactly(
                            Attempt.failure(0, "java.io.IOException: try 2"),
                            Attempt.of(1, "fine"),
                            Attempt.failure(
                                    2, "java.util.concurrent.TimeoutException: The call timed out after 500 ms."));
            assertThat(Jobs.metric(job, "freshet_calls_total")).isEqualTo(6);
            assertThat(Jobs.metric(job, "freshet_call_failures_total")).isEqualTo(2);
        }
    }

    @Test
    void anOutageFailsNoRecord() {
        service = number -> {
            throw new UnavailableException("The service is away.", null);
        };
        try (JobTester job = Jobs.start(calling(Calls.inFlight(2)))) {
            assertThatThrownBy(job.send("in", numbers(2))::runBatch).hasMessageContaining("The service is away.");
            service = number -> null;
            assertThat(job.runBatch().drain("out")).containsExactly(Attempt.of(0, null), Attempt.of(1, null));
        }
    }

    @Test
    void callsThatIgnoreTheirInterruptKeepTheirPlacesAndTheJobSaysSo() {
        Semaphore release = new Semaphore(0);
        service = number -> {
            EVENTS.add("called");
            release.acquireUninterruptibly();
            return number;
        };
        try (JobTester job = Jobs.start(calling(Calls.inFlight(2).timeout(Duration.ofMillis(2))))) {
            assertThatThrownBy(job.send("in", numbers(5))::runBatch)
                    .hasMessageContaining("Give the client a timeout of its own");
            assertThat(EVENTS).hasSize(2);
        } finally {
            release.release(5);
        }
    }

    @ParameterizedTest
    @EnumSource(CrashPoint.class)
    void oneAnswerReachesStateAndEverySink(CrashPoint point) {
        AtomicLong next = new AtomicLong();
        service = number -> next.incrementAndGet();
        Job scoring = streams -> {
            DStream<Long> scores = streams.read("in", Jobs.<Integer>source())
                    .mapConcurrently("call", Calls.inFlight(4), number -> (Long) service.call(number))
                    .map(Attempt::value);
            scores.write("scores", Jobs.sink());
            scores.mapToPair(score -> Pair.of("all", score))
                    .runningReduce("total", Long::sum)
                    .values()
                    .write("totals", Jobs.sink());
        };
        try (JobTester job = Jobs.start(scoring)) {
            List<Long> scores =
                    job.send("in", numbers(20)).crashDuringBatch(point).drain("scores");
            long total = scores.stream().mapToLong(Long::longValue).sum();
            assertThat(scores).hasSize(20);
            assertThat(job.drain("totals")).containsExactly(total);
            assertThat(job.query("total", "all", Long.class).value()).contains(total);
        }
    }

    @Test
    void aJournalOfInputIsRefused() {
        assertThatThrownBy(() -> Jobs.start(calling(Calls.inFlight(1)), "checkpoint.journal=input"))
                .hasMessageContainingAll("mapConcurrently at CallsTest.java", "Remove that setting");
    }

    private record Client(String name) implements AutoCloseable {
        @Override
        public void close() {
            EVENTS.add("closed " + name);
        }
    }

    private static Job using(Fn0<Client> open) {
        return streams -> {
            Resource<Client> client = streams.resource("client", open);
            streams.read("in", Jobs.<Integer>source())
                    .mapConcurrently(
                            "call", Calls.inFlight(4), number -> client.get().name())
                    .map(Attempt::value)
                    .write("out", Jobs.sink());
        };
    }

    @Test
    void aResourceIsOpenedOnceAndClosedAndItsReplacementIsNeither() {
        try (JobTester job = Jobs.start(using(() -> new Client("real " + EVENTS.add("opened"))))) {
            assertThat(EVENTS).isEmpty();
            assertThat(job.send("in", numbers(20)).runBatch().drain("out")).containsOnly("real true");
            job.replace("client", new Client("fake"));
            assertThat(job.send("in", numbers(1))
                            .runBatch()
                            .restart()
                            .send("in", numbers(1))
                            .runBatch()
                            .drain("out"))
                    .containsExactly("fake", "fake");
            assertThatThrownBy(() -> job.replace("other", "")).hasMessageContaining("It has [client]");
        }
        assertThat(EVENTS).containsExactly("opened", "closed real true");
    }

    @Test
    void theTimeThatAResourceTakesToOpenIsNoCallsTime() {
        Job slowToOpen = streams -> {
            Resource<String> client = streams.resource("client", () -> {
                Thread.sleep(1500); // Not a wait for anything: it is what outlasts the timeout.
                return "open";
            });
            streams.read("in", Jobs.<Integer>source())
                    .mapConcurrently("call", Calls.inFlight(4).timeout(Duration.ofSeconds(1)), number -> client.get())
                    .map(attempt -> attempt.failed() ? attempt.error() : attempt.value())
                    .write("out", Jobs.sink());
        };
        try (JobTester job = Jobs.start(slowToOpen)) {
            assertThat(job.send("in", numbers(4)).runBatch().drain("out"))
                    .hasSize(4)
                    .containsOnly("open");
        }
    }

    @Test
    void aResourceThatCannotBeOpenedFailsTheJobAndNotItsRecords() {
        try (JobTester job = Jobs.start(using(() -> {
            throw new IOException("no certificate");
        }))) {
            assertThatThrownBy(job.send("in", numbers(2))::runBatch)
                    .hasMessageContainingAll("resource 'client' could not be opened", "no certificate");
        }
    }
}
