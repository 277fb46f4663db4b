package dev.freshet.avro.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.apache.kafka.common.errors.SerializationException;

/** Reads Avro's binary encoding from one payload after another. No length or count is believed unless the payload can hold it. */
final class AvroInput {
    static final int MAX_DEPTH = 200;
    /** Nulls and empty records take no bytes, so the payload's length alone does not bound them. */
    static final int MAX_EMPTY_ITEMS = 100_000;

    private byte[] bytes = {};
    private int position;
    private int end;
    private int depth;
    private long itemsLeft;

    void reset(byte[] payload, int from, int until) {
        bytes = payload;
        position = from;
        end = until;
        depth = 0;
        itemsLeft = (long) until - from + MAX_EMPTY_ITEMS;
    }

    /** What is left, with a character for each byte. */
    String rest() {
        return new String(bytes, position, end - position, ISO_8859_1);
    }

    int remaining() {
        return end - position;
    }

    /** Most numbers are lengths of one byte. With the loop apart, this is small enough to be inlined. */
    long readLong() {
        byte first = bytes[advance(1)];
        return first >= 0 ? (first >>> 1) ^ -(first & 1) : readLongAfter(first);
    }

    private long readLongAfter(byte first) {
        long zigzag = first & 0x7fL;
        for (int shift = 7; shift < Long.SIZE; shift += 7) {
            byte next = bytes[advance(1)];
            zigzag |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return (zigzag >>> 1) ^ -(zigzag & 1);
            }
        }
        throw new SerializationException("a number is longer than 10 bytes");
    }

    int readInt() {
        long value = readLong();
        if (value != (int) value) {
            throw new SerializationException(value + " is too large for an int");
        }
        return (int) value;
    }

    boolean readBoolean() {
        byte value = bytes[advance(1)];
        if (value != 0 && value != 1) {
            throw new SerializationException(value + " is not a boolean");
        }
        return value == 1;
    }

    float readFloat() {
        return Float.intBitsToFloat((int) readLittleEndian(Float.BYTES));
    }

    double readDouble() {
        return Double.longBitsToDouble(readLittleEndian(Double.BYTES));
    }

    String readString() {
        int length = readLength();
        return new String(bytes, advance(length), length, UTF_8);
    }

    /** Bytes were never promised to be text, so those that are not UTF-8 are refused, not replaced. */
    String readBytesAsText(String where) {
        int length = readLength();
        try {
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(bytes, advance(length), length))
                    .toString();
        } catch (CharacterCodingException e) {
            throw new SerializationException(where + " was written as bytes that are not UTF-8, so it is no string", e);
        }
    }

    /** The content of a fixed, of bytes or of a string. */
    byte[] readBytes(Schema schema) {
        return readFixed(schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : readLength());
    }

    byte[] readFixed(int length) {
        int from = advance(length);
        return Arrays.copyOfRange(bytes, from, from + length);
    }

    /** The length of a string or of bytes. */
    int readLength() {
        long length = readLong();
        if (length < 0 || length > remaining()) {
            throw new SerializationException("a length is " + length + " where " + remaining() + " bytes remain");
        }
        return (int) length;
    }

    /** The index of a union's branch or an enum's symbol. */
    int readIndex(int choices) {
        long index = readLong();
        if (index < 0 || index >= choices) {
            throw new SerializationException("choice " + index + " is made among " + choices + " branches or symbols");
        }
        return (int) index;
    }

    /** Moves past the index of a union's branch only if it is this one. */
    boolean takeIndex(int index) {
        int before = position;
        if (readLong() == index) {
            return true;
        }
        position = before;
        return false;
    }

    /** Runs the action for each item of an array or entry of a map. */
    void forEachItem(Consumer<AvroInput> item) {
        for (long count = readLong(); count != 0; count = readLong()) {
            int blockEnd = -1;
            if (count < 0) {
                int size = readLength();
                blockEnd = position + size;
                count = -count;
            }
            if (count < 0 || count > itemsLeft) {
                throw new SerializationException(
                        "a collection claims " + count + " items in " + remaining() + " bytes");
            }
            itemsLeft -= count;
            for (long i = 0; i < count; i++) {
                item.accept(this);
            }
            if (blockEnd >= 0 && blockEnd != position) {
                throw new SerializationException("a collection's size does not match its items");
            }
        }
    }

    void enterRecord() {
        if (++depth > MAX_DEPTH) {
            throw new SerializationException("records are nested more than " + MAX_DEPTH + " deep");
        }
    }

    void leaveRecord() {
        depth--;
    }

    void skipBytes() {
        int length = readLength();
        position += length;
    }

    /** Moves on, and returns the position before. */
    int advance(int length) {
        if (length > remaining()) {
            throw new SerializationException("it ends too early");
        }
        position += length;
        return position - length;
    }

    private long readLittleEndian(int length) {
        int from = advance(length);
        long bits = 0;
        for (int i = 0; i < length; i++) {
            bits |= (bytes[from + i] & 0xffL) << (8 * i);
        }
        return bits;
    }
}
