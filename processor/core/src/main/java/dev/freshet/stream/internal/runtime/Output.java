package dev.freshet.stream.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.freshet.FreshetException;
import dev.freshet.checkpoint.DataFiles;
import dev.freshet.checkpoint.JournalEntry.SavedOutput;
import dev.freshet.connector.Marker;
import dev.freshet.connector.SinkContext;
import dev.freshet.connector.SinkWriter;
import dev.freshet.function.Fn;
import dev.freshet.function.VoidFn;
import dev.freshet.metrics.Counter;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Rdd;
import dev.freshet.storage.Sizes;
import dev.freshet.stream.internal.environment.Failures;
import dev.freshet.stream.internal.environment.JobServices;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.monitor.JobMetrics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One sink while the job runs: it encodes a batch in tasks, and commits it on the driver. It outlasts its writers. */
final class Output<T extends @Nullable Object, C extends SinkWriter.Chunk> implements AutoCloseable {
    /** A batch's output, ready to send. */
    record Encoded<C extends SinkWriter.Chunk>(Output<?, C> output, List<C> chunks, long records, long heapBytes) {
        Encoded(Output<?, C> output, List<C> chunks) {
            this(output, chunks, recordsIn(chunks), heapOf(output, chunks));
        }

        String sink() {
            return output.name();
        }

        long bytes() {
            return chunks.stream().mapToLong(SinkWriter.Chunk::bytes).sum();
        }

        /** A sink of release 0.1.0 never got its chunks twice, so it may have emptied them in a commit that failed. */
        boolean isWhole() {
            return recordsIn(chunks) == records && heapOf(output, chunks) == heapBytes;
        }

        SavedOutput save(DataFiles data, long batch) {
            List<byte[]> saved = new ArrayList<>();
            for (C chunk : chunks) {
                Optional<byte[]> bytes = output.ask(writer -> writer.save(chunk));
                if (bytes.isEmpty()) {
                    return new SavedOutput(records, null);
                }
                saved.add(bytes.get());
            }
            return SavedOutput.of(records, saved, data, batch);
        }

        void prepare(Marker marker) {
            if (output.canPrepare()) {
                output.tell(writer -> writer.prepare(marker, chunks));
            }
        }

        void rehearse(Marker marker) {
            output.tell(writer -> writer.rehearse(marker, chunks));
        }

        void commit(Marker marker) {
            output.commit(marker, chunks);
            countAsCommitted();
        }

        void countAsCommitted() {
            output.committedRecords.addAndGet(records);
        }

        /** A chunk may keep its count when it is emptied. A sink that can prepare knows that it must not do that. */
        private static long heapOf(Output<?, ?> output, List<?> chunks) {
            return chunks.isEmpty() || output.canPrepare()
                    ? 0
                    : chunks.stream().mapToLong(Sizes::estimate).sum();
        }

        private static long recordsIn(List<? extends SinkWriter.Chunk> chunks) {
            return chunks.stream().mapToLong(SinkWriter.Chunk::records).sum();
        }
    }

    /** Far shorter than Kafka keeps a group's offsets, so that a missing marker always means a lost one. */
    private static final long MARKER_LIFE = Duration.ofHours(1).toMillis();

    private final JobServices services;
    private final Graph.Write<T> write;
    private final SinkContext context;
    private final AtomicLong committedRecords;
    private final Counter encodedBytes = Counter.unregistered();

    private @Nullable SinkWriter<T, C> writer;
    private SinkWriter.@Nullable Encoder<T, C> encoder;
    private Optional<Marker> lastMarker = Optional.empty();
    private long renewAt;

    Output(JobServices services, String jobName, Graph.Write<T> write, JobMetrics metrics) {
        this.services = services;
        this.write = write;
        this.context = new SinkContext(
                jobName,
                write.name(),
                Settings.ofSink(write.name(), services.config()),
                encodedBytes,
                services.context().codec(),
                services.metrics());
        this.committedRecords = metrics.recordsOut(write.name());
    }

    String name() {
        return write.name();
    }

    Origin origin() {
        return write.origin();
    }

    String kind() {
        return write.sink().kind();
    }

    /** What the sink's encoders have reported in all, those that are running too. For any thread. */
    long encodedBytes() {
        return encodedBytes.value();
    }

    /** Fences the sink's earlier writers. */
    @SuppressWarnings("unchecked") // All writers of one sink have the same kind of chunk.
    void open() {
        writer = (SinkWriter<T, C>)
                Failures.naming("Sink", name(), () -> write.sink().open(context));
        encoder = ask(SinkWriter::encoder);
        renewAt = Long.MIN_VALUE;
    }

    Optional<Marker> readMarker() {
        lastMarker = ask(SinkWriter::marker);
        return lastMarker;
    }

    /** The marker that this process last read or committed. */
    Optional<Marker> lastMarker() {
        return lastMarker;
    }

    boolean canPrepare() {
        return ask(SinkWriter::canPrepare);
    }

    Encoded<C> encode(Batch batch) {
        Rdd<? extends T> rdd = batch.rddOf(write.input());
        if (rdd == null) {
            return new Encoded<>(this, List.of());
        }
        SinkWriter.Encoder<T, C> encoder = requireNonNull(this.encoder); // The task must not capture this.
        Origin origin = batch.timed(write.origin());
        List<C> chunks = services.context().runJob(rdd, (task, records) -> {
            origin.takeTurn(task);
            try {
                return encoder.encode(records, task);
            } catch (FreshetException explained) {
                throw explained;
            } catch (Exception failure) {
                throw origin.failure(failure);
            }
        });
        return new Encoded<>(
                this, chunks.stream().filter(chunk -> chunk.records() > 0).toList());
    }

    Encoded<C> restore(SavedOutput saved, DataFiles data) {
        List<C> chunks = new ArrayList<>();
        saved.forEachChunk(data, bytes -> chunks.add(ask(open -> open.restore(bytes))));
        return new Encoded<>(this, chunks);
    }

    /** The marker must be that of a batch that is finished: every sink has it, or a snapshot has made it void. */
    void renewIfOld(Marker marker) {
        if (services.now() >= renewAt) {
            commit(marker, List.of());
        }
    }

    private void commit(Marker marker, List<C> chunks) {
        long now = services.now();
        tell(open -> open.commit(marker, chunks));
        lastMarker = Optional.of(marker);
        renewAt = now + MARKER_LIFE;
    }

    private <R> R ask(Fn<SinkWriter<T, C>, R> question) {
        return Failures.naming("Sink", name(), () -> question.call(requireNonNull(writer)));
    }

    private void tell(VoidFn<SinkWriter<T, C>> order) {
        ask(open -> {
            order.call(open);
            return open;
        });
    }

    @Override
    public void close() {
        SinkWriter<T, C> open = writer;
        writer = null;
        if (open != null) {
            Failures.close("Sink", name(), open);
        }
    }
}
