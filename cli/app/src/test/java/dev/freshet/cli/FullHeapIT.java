package dev.freshet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.fixtures.TestKafka;
import dev.freshet.kafka.KafkaSource;
import dev.freshet.stream.Job;
import dev.freshet.stream.StreamContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job whose live objects slowly fill the heap, so that each collection frees just enough to go on. */
@Tag("long")
final class FullHeapIT {
    @TempDir
    Path directory;

    public static final class Leaking implements Job {
        @Override
        public void define(StreamContext streams) {
            streams.read(
                            "in",
                            KafkaSource.topics(streams.config().getString("job.in"))
                                    .values(StringDeserializer::new))
                    .foreachRdd((records, batch) -> leak());
        }

        private static void leak() {
            Runtime jvm = Runtime.getRuntime();
            Map<Long, List<Long>> kept = new TreeMap<>();
            Random random = new Random(0);
            for (long i = 0; kept.size() < Integer.MAX_VALUE; i++) {
                // It grows quickly to four fifths of the heap, and then mostly replaces what it has.
                long keys = jvm.maxMemory() * 4 / 5 / 104 + i / 100;
                kept.put(i < keys ? i : random.nextLong(keys), List.of(i));
            }
        }
    }

    @Test
    void theProcessEndsAndSaysWhy() throws IOException {
        TestKafka kafka = TestKafka.shared();
        String in = kafka.topic("in", 1);
        kafka.send(in, "a");
        ProcessBuilder job = Program.freshetWith(
                directory,
                "run",
                Leaking.class.getName(),
                Program.set(Stream.of(
                        "kafka.bootstrap.servers=" + kafka.bootstrapServers(),
                        "checkpoint.dir=" + directory,
                        "http.port=0",
                        "job.in=" + in)));
        job.environment().put("JDK_JAVA_OPTIONS", "-Xmx256m -XX:+UseParallelGC");
        Program.Result result = Program.run(job);
        assertThat(result.status()).isOne();
        assertThat(result.err()).contains("ran out of memory", "state.store=rocksdb");
    }
}
