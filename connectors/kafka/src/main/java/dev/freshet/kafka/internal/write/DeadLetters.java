package dev.freshet.kafka.internal.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.Config;
import dev.freshet.kafka.internal.client.ClientSettings;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Writes a failed record as it was read, cut short if need be: one large record must not stop what is meant to go on. */
public final class DeadLetters {
    /** A record as it was read. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    public record Original(
            String topic,
            int partition,
            long offset,
            long timestamp,
            byte @Nullable [] key,
            byte @Nullable [] value,
            List<Header> headers) {}

    private static final int MAX_ERROR_CHARS = 1000;
    private static final int HEADER_FRAMING = 10;
    /** The framing of a batch and a record, and the header that reports the cut. */
    private static final int RESERVE = 200;

    private final long maxBytes;

    public DeadLetters(Config config) {
        this.maxBytes = ClientSettings.ofProducer(config, "max.request.size", 1 << 20);
    }

    public void pack(Original original, String error, String topic, Headers headers, PackedRecords chunk) {
        List<Header> added = List.of(
                errorHeader(error),
                header("topic", original.topic()),
                header("partition", original.partition()),
                header("offset", original.offset()),
                header("timestamp", original.timestamp()));
        pack(original.key(), original.value(), original.headers(), added, topic, headers, chunk);
    }

    /** Writes a record that a sink cannot write as it is. */
    void packRefused(
            String sink,
            byte @Nullable [] key,
            byte @Nullable [] value,
            Headers own,
            String error,
            String topic,
            PackedRecords chunk) {
        pack(
                key,
                value,
                List.of(own.toArray()),
                List.of(errorHeader(error), header("sink", sink)),
                topic,
                new RecordHeaders(),
                chunk);
    }

    /** A letter always is smaller, and the producer takes any record up to this size. */
    long largestRecord() {
        return maxBytes - RESERVE / 2;
    }

    private static Header errorHeader(String error) {
        return header("error", error.substring(0, Math.min(error.length(), MAX_ERROR_CHARS)));
    }

    private void pack(
            byte @Nullable [] wholeKey,
            byte @Nullable [] wholeValue,
            List<Header> own,
            List<Header> added,
            String topic,
            Headers headers,
            PackedRecords chunk) {
        byte[] key = wholeKey;
        byte[] value = wholeValue;
        long room = maxBytes - RESERVE - size(added);
        long headerBytes = size(own);
        long whole = length(key) + headerBytes + length(value);
        // The key says most about a record, and so is cut last.
        key = cut(key, room);
        room -= length(key);
        if (headerBytes <= room) {
            own.forEach(headers::add);
        }
        value = cut(value, headerBytes <= room ? room - headerBytes : room);
        added.forEach(headers::add);
        if (whole > room + length(key)) {
            headers.add(header("truncated", length(wholeKey) + length(wholeValue)));
        }
        chunk.add(topic, key, value, headers);
    }

    private static Header header(String name, Object value) {
        return new RecordHeader("freshet." + name, value.toString().getBytes(UTF_8));
    }

    private static long size(List<Header> headers) {
        return headers.stream()
                .mapToLong(header -> HEADER_FRAMING + length(header.key().getBytes(UTF_8)) + length(header.value()))
                .sum();
    }

    private static long length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }

    private static byte @Nullable [] cut(byte @Nullable [] bytes, long room) {
        return bytes == null || bytes.length <= room ? bytes : Arrays.copyOf(bytes, (int) Math.max(0, room));
    }
}
