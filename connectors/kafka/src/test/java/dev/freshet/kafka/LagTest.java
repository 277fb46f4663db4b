package dev.freshet.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.fixtures.KafkaProxy;
import dev.freshet.fixtures.TestKafka;
import dev.freshet.stream.RunningJob;
import java.util.Collections;
import java.util.concurrent.Semaphore;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

/** Lag is the end of the input less what is committed. */
final class LagTest extends ProxiedRig {
    private static void awaitLag(RunningJob running, Long lag) {
        eventually(() -> assertThat(running.status().pace().lag()).isEqualTo(lag));
    }

    @Test
    void recordsThatAreReadButNotCommittedCount() {
        Semaphore gate = new Semaphore(0);
        RunningJob running =
                start(streams -> streams.read("in", KafkaSource.topics(in).values(StringDeserializer::new))
                        .repartition(1)
                        .map(value -> {
                            gate.acquire();
                            return value;
                        })
                        .write("out", KafkaSink.topic(out).values(StringSerializer::new)));
        kafka.send(in, Collections.nCopies(300, "a"));
        eventually(() -> assertThat(gate.hasQueuedThreads()).isTrue());
        awaitLag(running, 300L);
        kafka.send(in, Collections.nCopies(11_000, "b"));
        awaitLag(running, 11_300L);
        gate.release(11_300);
        awaitLag(running, 0L);
    }

    @Test
    void recordsBehindAnOpenTransactionCountUntilItIsAborted() {
        RunningJob running = start(relay());
        try (KafkaProducer<byte[], byte[]> upstream = transactional()) {
            upstream.beginTransaction();
            TestKafka.get(upstream.send(record(in, null, "never")));
            kafka.send(in, "a", "b");
            awaitLag(running, 3L);
            upstream.abortTransaction();
        }
        assertThat(output(2)).containsExactly("a", "b");
        awaitLag(running, 0L);
    }

    @Test
    void whileTheBrokersAreSilentTheLagIsUnknownAndTheJobWaits() {
        RunningJob running = start(relay());
        awaitLag(running, 0L);
        proxy.follow(new KafkaProxy.Rule() {
            @Override
            public KafkaProxy.Fate request(RequestHeader header) {
                return KafkaProxy.Fate.HANG_UP;
            }
        });
        awaitLag(running, null);
        assertThat(running.isReady()).isFalse();
        assertThat(running.isHealthy()).isTrue();
        proxy.follow(KafkaProxy.NONE);
        eventually(() -> assertThat(running.isReady()).isTrue());
    }
}
