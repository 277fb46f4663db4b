package dev.freshet.kafka.internal.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.freshet.connector.SinkWriter;
import dev.freshet.kafka.internal.bulk.OutgoingRecord;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * One task's output, packed into a few byte arrays so that the collector has nothing to trace while it waits to be sent.
 *
 * <p>A record is a kind, a key and a value. A record of the kind {@code FULL} goes on with a topic's index, a partition, a
 * timestamp and headers. No record spans two blocks, and the zeros that follow a block's last record end it.
 */
public final class PackedRecords implements SinkWriter.Chunk {
    /** A record that is not added, since the producer would refuse it. */
    static final class Oversized extends RuntimeException {
        final byte @Nullable [] key;
        final byte @Nullable [] value;

        Oversized(int size, byte @Nullable [] key, byte @Nullable [] value) {
            super(
                    "The record has about " + size + " bytes, which is more than kafka.max.request.size allows.",
                    null,
                    false,
                    false);
            this.key = key;
            this.value = value;
        }
    }

    /** The partition or timestamp of a record that leaves it to the producer. */
    private static final int NONE = OutgoingRecord.NONE;

    private static final byte SAVED_VERSION = 1;
    private static final byte PLAIN = 1;
    private static final byte FULL = 2;
    private static final int FIRST_BLOCK = 2048;
    /** Well below the size at which the G1 collector gives an array whole regions of its own. */
    private static final int LARGEST_BLOCK = 128 * 1024;

    private final List<String> topics = new ArrayList<>();
    private final List<byte[]> blocks = new ArrayList<>();

    /** How much is filled of each block but the last. */
    private final List<Integer> used = new ArrayList<>();

    private int lastUsed;
    private final transient Map<String, Integer> topicIndexes = new HashMap<>();
    private transient ByteBuffer block = ByteBuffer.allocate(0);
    private final transient LongConsumer onGrowth;
    private long largest = Long.MAX_VALUE;
    private long records;
    private long bytes;

    /** The consumer is told the size of each new block. */
    PackedRecords(String sinkTopic, LongConsumer onGrowth) {
        this.onGrowth = onGrowth;
        indexOf(sinkTopic);
    }

    @Override
    public long records() {
        return records;
    }

    @Override
    public long bytes() {
        return bytes;
    }

    /** The sink's topic, and those that records have chosen. */
    List<String> topics() {
        return topics;
    }

    /** From now on, adding a larger record throws {@link Oversized}. */
    void limitRecordsTo(long size) {
        largest = size;
    }

    public void add(String topic, byte @Nullable [] key, byte @Nullable [] value, Headers headers) {
        add(topic, NONE, NONE, key, value, headers);
    }

    public void add(
            String topic,
            int partition,
            long timestamp,
            byte @Nullable [] key,
            byte @Nullable [] value,
            Headers headers) {
        Header[] all = headers.toArray();
        int size = 1 + size(key) + size(value);
        if (all.length == 0
                && partition == NONE
                && timestamp == NONE
                && size <= largest
                && topic.equals(topics.get(0))) {
            records++;
            reserve(size).put(PLAIN);
            put(key);
            put(value);
            return;
        }
        size += 3 * Integer.BYTES + Long.BYTES;
        for (Header header : all) {
            size += size(header.key().getBytes(UTF_8)) + size(header.value());
        }
        if (size > largest) {
            throw new Oversized(size, key, value);
        }
        records++;
        reserve(size).put(FULL);
        put(key);
        put(value);
        block.putInt(indexOf(topic)).putInt(partition).putLong(timestamp).putInt(all.length);
        for (Header header : all) {
            put(header.key().getBytes(UTF_8));
            put(header.value());
        }
    }

    /** Gives the records in order. Those with no timestamp of their own get this one. */
    void forEach(long now, Consumer<OutgoingRecord> action) {
        OutgoingRecord record = new OutgoingRecord();
        String sinkTopic = topics.get(0);
        for (byte[] packed : blocks) {
            ByteBuffer in = ByteBuffer.wrap(packed);
            record.bytes = packed;
            while (in.hasRemaining() && packed[in.position()] != 0) {
                byte kind = in.get();
                record.keyLength = in.getInt();
                record.keyAt = skip(in, record.keyLength);
                record.valueLength = in.getInt();
                record.valueAt = skip(in, record.valueLength);
                if (kind == PLAIN) {
                    record.topic = sinkTopic;
                    record.partition = NONE;
                    record.timestamp = now;
                    record.headers = List.of();
                } else {
                    readRest(in, now, record);
                }
                action.accept(record);
            }
        }
    }

    /**
     * The form that a journal keeps, which later releases must read: a version, the number of records, the number of
     * topics, each topic's name after its length, and the records.
     */
    byte[] save() {
        List<byte[]> names = topics.stream().map(topic -> topic.getBytes(UTF_8)).toList();
        int header = 1
                + Long.BYTES
                + Integer.BYTES
                + names.stream().mapToInt(PackedRecords::size).sum();
        ByteBuffer out = ByteBuffer.allocate(
                header + used.stream().mapToInt(Integer::intValue).sum() + lastUsed);
        out.put(SAVED_VERSION).putLong(records).putInt(names.size());
        names.forEach(name -> out.putInt(name.length).put(name));
        for (int i = 0; i < blocks.size(); i++) {
            out.put(blocks.get(i), 0, i < used.size() ? used.get(i) : lastUsed);
        }
        return out.array();
    }

    static PackedRecords restore(byte[] saved) {
        ByteBuffer in = ByteBuffer.wrap(saved);
        byte version = in.get();
        if (version != SAVED_VERSION) {
            throw new IllegalArgumentException(
                    "it was not saved by this version of the Kafka sink, but begins with " + version);
        }
        long records = in.getLong();
        int topics = in.getInt();
        PackedRecords chunk = new PackedRecords(new String(requireNonNull(get(in)), UTF_8), bytes -> {});
        for (int i = 1; i < topics; i++) {
            chunk.topics.add(new String(requireNonNull(get(in)), UTF_8));
        }
        chunk.reserve(in.remaining()).put(in);
        chunk.records = records;
        return chunk;
    }

    private void readRest(ByteBuffer in, long now, OutgoingRecord record) {
        record.topic = topics.get(in.getInt());
        record.partition = in.getInt();
        long timestamp = in.getLong();
        record.timestamp = timestamp == NONE ? now : timestamp;
        record.headers = new ArrayList<>();
        for (int headers = in.getInt(); headers > 0; headers--) {
            record.headers.add(new RecordHeader(new String(requireNonNull(get(in)), UTF_8), get(in)));
        }
    }

    /** Passes over a field, and returns where it began. */
    private static int skip(ByteBuffer in, int length) {
        int at = in.position();
        in.position(at + Math.max(0, length));
        return at;
    }

    private int indexOf(String topic) {
        return topicIndexes.computeIfAbsent(topic, name -> {
            topics.add(name);
            return topics.size() - 1;
        });
    }

    private ByteBuffer reserve(int size) {
        if (block.remaining() < size) {
            if (!blocks.isEmpty()) {
                used.add(lastUsed);
            }
            lastUsed = 0;
            block = ByteBuffer.allocate(Math.max(size, (int) Math.min(LARGEST_BLOCK, FIRST_BLOCK + bytes)));
            blocks.add(block.array());
            bytes += block.capacity();
            onGrowth.accept(block.capacity());
        }
        lastUsed += size;
        return block;
    }

    private static int size(byte @Nullable [] field) {
        return Integer.BYTES + (field == null ? 0 : field.length);
    }

    private void put(byte @Nullable [] field) {
        if (field == null) {
            block.putInt(-1);
        } else {
            block.putInt(field.length).put(field);
        }
    }

    private static byte @Nullable [] get(ByteBuffer in) {
        int length = in.getInt();
        if (length < 0) {
            return null;
        }
        byte[] field = new byte[length];
        in.get(field);
        return field;
    }
}
