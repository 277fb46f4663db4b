package yardstick;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Reads one topic from its beginning with read_committed. */
final class Reader implements AutoCloseable {
    private final KafkaConsumer<byte[], byte[]> consumer = Clients.consumer(Map.of(
            "isolation.level",
            "read_committed",
            "auto.offset.reset",
            "earliest",
            "max.poll.records",
            10_000,
            "receive.buffer.bytes",
            -1,
            "fetch.max.wait.ms",
            100));
    private final List<TopicPartition> partitions;

    Reader(String topic) {
        int count = consumer.partitionsFor(topic).size();
        if (count == 0) throw new IllegalStateException("no topic " + topic);
        partitions = IntStream.range(0, count)
                .mapToObj(p -> new TopicPartition(topic, p))
                .toList();
        consumer.assign(partitions);
    }

    /** Per partition, the offset below which every transaction is decided. */
    long[] stableOffsets() {
        Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
        return partitions.stream().mapToLong(ends::get).toArray();
    }

    void skipToEnd() {
        consumer.seekToEnd(partitions);
    }

    void poll(Consumer<ConsumerRecord<byte[], byte[]>> each) {
        consumer.poll(Duration.ofMillis(100)).forEach(each);
    }

    /** Reads at least everything that is committed now. */
    void drain(Consumer<ConsumerRecord<byte[], byte[]>> each) {
        long[] ends = stableOffsets();
        long deadline = System.currentTimeMillis() + 600_000;
        while (partitions.stream().anyMatch(p -> consumer.position(p) < ends[p.partition()])) {
            if (System.currentTimeMillis() > deadline) throw new IllegalStateException("no end after 10 minutes");
            poll(each);
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
