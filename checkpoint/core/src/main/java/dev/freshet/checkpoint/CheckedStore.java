package dev.freshet.checkpoint;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** A store whose files are in an {@link Envelope}, and whose failures are {@link CheckpointException}s that name the file. */
public record CheckedStore(Store store) implements Serializable {
    private interface Request<R> {
        R send() throws IOException;
    }

    public boolean create(FileKind kind, String name, Store.Content content) {
        return request(
                "write",
                name,
                () -> store.create(name, file -> {
                    try {
                        Envelope.write(kind, file, content);
                    } catch (UncheckedIOException failure) {
                        throw failure.getCause();
                    }
                }));
    }

    <T> boolean create(FileKind kind, String name, T value, RecordWriter.Format<T> format) {
        return create(kind, name, out -> {
            Encoder encoder = EncoderFactory.get().binaryEncoder(out, null);
            format.write(new RecordWriter(encoder), value);
            encoder.flush();
        });
    }

    /** The bytes of a file with so many bytes of content. */
    public static long fileSize(long content) {
        return Envelope.size(content);
    }

    /** Copies a file as it is, in whichever version, unless the new name is taken. A damaged one is never copied. */
    void copy(FileKind kind, String from, CheckedStore target, String to) {
        request("read", from, () -> {
            try (InputStream file = store.read(from)) {
                return target.request(
                        "write",
                        to,
                        () -> target.store.create(to, out -> {
                            try {
                                new Envelope.Reader(kind, new Tee(file, out), locate(from))
                                        .transferTo(OutputStream.nullOutputStream());
                            } catch (UncheckedIOException unwritten) {
                                throw unwritten.getCause();
                            }
                        }));
            }
        });
    }

    public InputStream open(FileKind kind, String name) {
        return request("read", name, () -> new Envelope.Reader(kind, store.read(name), locate(name)));
    }

    <T> T read(FileKind kind, String name, RecordReader.Format<T> format) {
        return readIfPresent(kind, name, format).orElseThrow(() -> missing(name));
    }

    <T> Optional<T> readIfPresent(FileKind kind, String name, RecordReader.Format<T> format) {
        return request("read", name, () -> {
            try (Envelope.Reader in = new Envelope.Reader(kind, store.read(name), locate(name))) {
                Decoder decoder = DecoderFactory.get().binaryDecoder(in.readAllBytes(), null);
                return Optional.of(format.read(new RecordReader(decoder, in.version())));
            } catch (NoSuchFileException absent) {
                return Optional.empty();
            }
        });
    }

    boolean exists(String name) {
        return request("look for", name, () -> store.exists(name));
    }

    List<String> list(String folder) {
        return request("list", folder, () -> store.list(folder));
    }

    void delete(String name) {
        request("delete", name, () -> {
            store.delete(name);
            return name;
        });
    }

    void deleteFolder(String folder) {
        request("delete", folder, () -> {
            store.deleteFolder(folder);
            return folder;
        });
    }

    void takeOver() {
        request("take over", "", () -> {
            store.takeOver();
            return store;
        });
    }

    public String locate(String name) {
        return store.locate(name);
    }

    private <R> R request(String verb, String name, Request<R> request) {
        try {
            return request.send();
        } catch (NoSuchFileException absent) {
            throw missing(name);
        } catch (IOException failure) {
            throw CheckpointException.cannot(verb, locate(name), failure);
        }
    }

    private CheckpointException missing(String name) {
        return CheckpointException.damaged(locate(name), "is missing");
    }

    /** Writes out what is read through it. */
    private static final class Tee extends FilterInputStream {
        private final OutputStream copy;

        Tee(InputStream in, OutputStream copy) {
            super(in);
            this.copy = copy;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            int read = in.read(bytes, offset, length);
            try {
                copy.write(bytes, offset, Math.max(0, read));
            } catch (IOException failure) {
                throw new UncheckedIOException(failure); // The reader would blame the file that it reads.
            }
            return read;
        }
    }
}
