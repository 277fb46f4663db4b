package dev.freshet.kafka.internal.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.Config;
import dev.freshet.connector.RefusedRecordException;
import dev.freshet.connector.SinkWriter;
import dev.freshet.kafka.internal.client.KafkaErrors;
import dev.freshet.kafka.internal.client.SerdePool;
import dev.freshet.metrics.Counter;
import dev.freshet.rdd.TaskContext;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** The part of a Kafka sink that runs in tasks. */
record ChunkEncoder<T>(
        String name,
        String topic,
        Config config,
        Counter encodedBytes,
        Counter letters,
        RecordPacker.Factory<T> packers)
        implements SinkWriter.Encoder<T, PackedRecords> {
    @Override
    public PackedRecords encode(Iterator<? extends T> elements, TaskContext task) {
        RecordPacker<T> packer =
                SerdePool.borrow(task, List.of(RecordPacker.class, name), () -> packers.create(config));
        PackedRecords chunk = new PackedRecords(topic, encodedBytes::add);
        Optional<String> letterTopic = letterTopic();
        letterTopic.ifPresent(unused -> chunk.limitRecordsTo(new DeadLetters(config).largestRecord()));
        elements.forEachRemaining(new Consumer<T>() {
            private Headers headers = new RecordHeaders();

            @Override
            public void accept(T element) {
                try {
                    packer.pack(element, topic, headers, chunk);
                } catch (RuntimeException e) {
                    KafkaErrors.throwUnlessAboutRecord(e);
                    divert(
                            element,
                            headers,
                            e,
                            letterTopic.orElseThrow(() ->
                                    new RefusedRecordException("Sink '" + name + "' cannot encode a record: " + e, e)),
                            chunk);
                }
                if (headers.toArray().length > 0) {
                    headers = new RecordHeaders();
                }
            }
        });
        return chunk;
    }

    /** Where the records go that cannot be written, if anywhere. */
    Optional<String> letterTopic() {
        return config.find("dead.letters").map(String::strip);
    }

    /** A record that has no bytes is kept as its text. */
    private void divert(T element, Headers headers, RuntimeException failure, String to, PackedRecords chunk) {
        DeadLetters packer = new DeadLetters(config);
        if (failure instanceof PackedRecords.Oversized large) {
            packer.packRefused(name, large.key, large.value, headers, String.valueOf(large.getMessage()), to, chunk);
        } else {
            packer.packRefused(
                    name, null, String.valueOf(element).getBytes(UTF_8), headers, failure.toString(), to, chunk);
        }
        letters.increment();
    }
}
