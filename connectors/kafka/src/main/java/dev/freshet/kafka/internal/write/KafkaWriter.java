package dev.freshet.kafka.internal.write;

import dev.freshet.FreshetException;
import dev.freshet.UnavailableException;
import dev.freshet.connector.FencedException;
import dev.freshet.connector.LimitedRetryException;
import dev.freshet.connector.Marker;
import dev.freshet.connector.RefusedRecordException;
import dev.freshet.connector.SinkContext;
import dev.freshet.connector.SinkWriter;
import dev.freshet.internal.Causes;
import dev.freshet.internal.JobThreads;
import dev.freshet.kafka.internal.bulk.BulkWriter;
import dev.freshet.kafka.internal.bulk.OutgoingRecord;
import dev.freshet.kafka.internal.client.ClientSettings;
import dev.freshet.kafka.internal.client.Clients;
import dev.freshet.kafka.internal.client.KafkaErrors;
import dev.freshet.kafka.internal.client.PathCounters;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.BufferExhaustedException;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Commits each batch in one transaction with its marker. It waits for slow brokers as long as they show signs of life. */
public final class KafkaWriter<T> implements SinkWriter<T, PackedRecords> {
    private static final Duration TIME_TO_ABORT = Duration.ofSeconds(2);
    private static final int FUTILE_SPLITS = 10;

    /** Fewer records are not worth further connections. */
    private static final long BULK_RECORDS = 1000;

    private final SinkContext context;
    private final ChunkEncoder<T> encoder;
    private final KafkaErrors errors;
    private final MarkerSlot slot;
    private final OutputTopics topics;
    private final KafkaProducer<byte[], byte[]> producer;
    private final DoubleSupplier throttleMillis;
    private final BulkWriter bulk;
    private final PathCounters sent;
    private final Receipts receipts = new Receipts();

    /** A flush knows no time limit, so it runs beside the thread that keeps one. */
    private final ExecutorService flusher = Executors.newSingleThreadExecutor(KafkaWriter::flushingThread);

    private long beganNanos;
    private long largestRecord;
    private boolean hasSentRecords;
    private boolean prepared;
    private boolean refused;

    private KafkaWriter(
            SinkContext context, ChunkEncoder<T> encoder, KafkaErrors errors, Clients clients, MarkerSlot slot) {
        this.context = context;
        this.encoder = encoder;
        this.errors = errors;
        this.slot = slot;
        this.topics = new OutputTopics(context.config(), errors, slot.consumer);
        Map<String, String> tuning = SinkProducer.tuning(context, topics.require(encoder.topic(), 0));
        encoder.letterTopic().ifPresent(letters -> topics.require(letters, 0));
        this.sent = PathCounters.of(context);
        this.producer = SinkProducer.fence(clients, errors, tuning);
        this.bulk = new BulkWriter(context.config(), errors.who(), producer, () -> clients.producerConfig(tuning));
        this.throttleMillis = Clients.metric(producer.metrics(), "produce-throttle-time-max");
    }

    public static <T> KafkaWriter<T> open(SinkContext context, String topic, RecordPacker.Factory<T> packers) {
        KafkaErrors errors = SinkProducer.errors(context, topic);
        Clients clients = Clients.connect(context.config(), errors);
        MarkerSlot slot = new MarkerSlot(clients, context, topic, errors);
        try {
            ChunkEncoder<T> encoder = new ChunkEncoder<>(
                    context.name(), topic, context.config(), context.encodedBytes(), context.deadLetters(), packers);
            return new KafkaWriter<>(context, encoder, errors, clients, slot);
        } catch (RuntimeException e) {
            slot.close();
            throw e instanceof KafkaException ? errors.explain(e) : e;
        }
    }

    /** Reads the marker without fencing, and so without proof that it is current. */
    public static Optional<Marker> peekMarker(SinkContext context, String topic) {
        KafkaErrors errors = SinkProducer.errors(context, topic);
        try (MarkerSlot slot = new MarkerSlot(Clients.connect(context.config(), errors), context, topic, errors)) {
            return MarkerSlot.markerIn(slot.peek());
        } catch (KafkaException e) {
            throw errors.explain(e);
        }
    }

    @Override
    public Encoder<T, PackedRecords> encoder() {
        return encoder;
    }

    @Override
    public Optional<Marker> marker() {
        try {
            OffsetAndMetadata committed = slot.read(producer);
            receipts.carrierEnd = committed != null
                    ? committed.offset()
                    : slot.consumer.endOffsets(Set.of(slot.carrier)).getOrDefault(slot.carrier, 0L);
            return MarkerSlot.markerIn(committed);
        } catch (KafkaException | IllegalStateException e) {
            throw errors.explain(e);
        }
    }

    @Override
    public boolean canPrepare() {
        return true;
    }

    @Override
    public void prepare(Marker marker, List<PackedRecords> chunks) {
        transact(() -> {
            send(marker, chunks);
            Future<?> flushed = flusher.submit(producer::flush);
            whileAlive(() -> await(flushed));
            Exception failure = receipts.failure.get();
            if (failure != null) {
                throw new KafkaException(failure);
            }
            prepared = true;
        });
    }

    @Override
    public void commit(Marker marker, List<PackedRecords> chunks) {
        boolean wasPrepared = prepared;
        prepared = false;
        transact(() -> {
            if (!wasPrepared) {
                send(marker, chunks);
            }
            whileAlive(producer::commitTransaction);
        });
    }

    @Override
    public Optional<byte[]> save(PackedRecords chunk) {
        return Optional.of(chunk.save());
    }

    @Override
    public PackedRecords restore(byte[] saved) {
        return PackedRecords.restore(saved);
    }

    private void transact(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            FreshetException explained = explain(Objects.requireNonNullElse(receipts.failure.get(), e));
            refused = !(explained instanceof UnavailableException);
            throw explained;
        }
    }

    private void send(Marker marker, List<PackedRecords> chunks) {
        long records = chunks.stream().mapToLong(PackedRecords::records).sum();
        long now = System.currentTimeMillis();
        Consumer<Consumer<OutgoingRecord>> all = action -> chunks.forEach(chunk -> chunk.forEach(now, action));
        chunks.forEach(chunk -> chunk.topics().forEach(topic -> topics.require(topic, 0)));
        // A writer's first records may be those that the last one failed on, so they go by the producer that can say
        // why.
        boolean inBulk =
                records >= BULK_RECORDS && hasSentRecords && throttleMillis.getAsDouble() == 0 && bulk.isOpen();
        hasSentRecords |= records > 0;
        if (inBulk) {
            begin(marker);
            Optional<Map<TopicPartition, Long>> ends = bulk.write(all);
            if (ends.isPresent()) {
                receipts.carrierEnd = ends.get().getOrDefault(slot.carrier, receipts.carrierEnd);
                sent.bulk().add(records);
                return;
            }
            whileAlive(producer::abortTransaction);
        }
        begin(marker);
        largestRecord = 0;
        all.accept(record -> send(record.forProducer()));
        sent.standard().add(records);
    }

    private void begin(Marker marker) {
        beganNanos = System.nanoTime();
        producer.beginTransaction();
        // The marker goes first. While the last transaction is still being completed, the broker holds records back
        // for 20 ms, but it answers an offset commit at once, and the client tries again within a millisecond.
        whileAlive(() -> slot.write(producer, marker, receipts.carrierEnd));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The commit fails if any record has.
    private void send(ProducerRecord<byte[], byte[]> record) {
        Integer partition = record.partition();
        if (partition != null) {
            topics.require(record.topic(), partition);
        }
        byte[] key = record.key();
        byte[] value = record.value();
        largestRecord = Math.max(largestRecord, (key == null ? 0L : key.length) + (value == null ? 0L : value.length));
        producer.send(record, receipts);
    }

    /** Waits on while records are acknowledged or a quota holds them back. Giving up would only send them again. */
    private void whileAlive(Runnable waiting) {
        long acknowledgedAt = System.nanoTime();
        while (true) {
            long acknowledged = receipts.count.get();
            try {
                waiting.run();
                return;
            } catch (TimeoutException e) {
                long now = System.nanoTime();
                boolean moved = receipts.count.get() > acknowledged;
                acknowledgedAt = moved ? now : acknowledgedAt;
                long toldToWait =
                        Duration.ofMillis((long) throttleMillis.getAsDouble()).toNanos();
                boolean throttled = toldToWait > 0
                        && now - acknowledgedAt < toldToWait + patience().toNanos();
                if (!(moved || throttled) || receipts.failure.get() != null) {
                    throw e;
                }
            }
        }
    }

    private void await(Future<?> flushed) {
        try {
            flushed.get(patience().toMillis(), TimeUnit.MILLISECONDS);
        } catch (java.util.concurrent.TimeoutException e) {
            throw new TimeoutException(
                    "Records were not acknowledged within " + patience().toMillis() + " ms");
        } catch (ExecutionException e) {
            throw new KafkaException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    private Duration patience() {
        return ClientSettings.patience(context.config());
    }

    private FreshetException explain(Exception failure) {
        Optional<RecordTooLargeException> tooLarge = Causes.find(failure, RecordTooLargeException.class);
        if (tooLarge.isPresent()) {
            return tooLarge(String.valueOf(tooLarge.get().getMessage()), tooLarge.get());
        }
        if (failure instanceof RetriableException && isSplittingInVain()) {
            // A producer in that state cannot even abort.
            Clients.close(() -> producer.close(Duration.ZERO));
            new KafkaSinkFence().fence(context);
            return tooLarge("The broker finds it too large.", failure);
        }
        // Another exception is no doing of Kafka's, but of a partitioner or interceptor, and would only come again.
        if (!(failure instanceof KafkaException
                || failure instanceof FreshetException
                || failure instanceof IllegalStateException)) {
            return new FreshetException(errors.who() + " cannot send: " + failure, failure);
        }
        FreshetException explained = errors.explain(failure);
        if (Causes.include(failure, InvalidRecordException.class)
                || Causes.include(failure, InvalidTimestampException.class)) {
            return new RefusedRecordException(String.valueOf(explained.getMessage()), failure);
        }
        if (Causes.include(failure, BufferExhaustedException.class) && throttleMillis.getAsDouble() > 0) {
            String problem = errors.who() + " is held back by a quota for longer than it may wait for room to send.";
            return new LimitedRetryException(problem, failure, problem + " Raise the quota, or kafka.max.block.ms.");
        }
        // The broker ends a transaction that has taken too long by fencing it, as a rival would.
        long limit = ClientSettings.ofProducer(context.config(), "transaction.timeout.ms", 60_000);
        boolean endedByBroker = explained instanceof FencedException || explained instanceof LimitedRetryException;
        return endedByBroker
                        && System.nanoTime() - beganNanos
                                > Duration.ofMillis(limit).toNanos()
                ? timedOut(limit, failure)
                : explained;
    }

    private FreshetException timedOut(long limitMillis, Throwable cause) {
        String problem =
                errors.who() + " could not commit a batch within the transaction timeout of " + limitMillis + " ms.";
        String wayOut = throttleMillis.getAsDouble() > 0
                ? " A quota holds it back. Raise the quota, or kafka.transaction.timeout.ms."
                : " Raise kafka.transaction.timeout.ms.";
        return new LimitedRetryException(problem, cause, problem + wayOut);
    }

    private FreshetException tooLarge(String reason, Throwable cause) {
        return new RefusedRecordException(
                errors.who() + " cannot write a record of " + largestRecord + " bytes: " + reason
                        + " Nothing of the batch was committed. Make the record smaller, or raise "
                        + "kafka.max.request.size and the topic's max.message.bytes.",
                cause);
    }

    /**
     * The producer splits a batch that the broker finds too large until the record to blame is alone. A neighbour of a few
     * bytes never comes off, and then it splits for ever, which from outside looks like an outage.
     */
    private boolean isSplittingInVain() {
        DoubleSupplier splits = Clients.metric(producer.metrics(), "batch-split-total");
        double before = splits.getAsDouble();
        long acknowledged = receipts.count.get();
        if (before > 0) {
            Clients.pause(Duration.ofSeconds(1));
        }
        return splits.getAsDouble() - before >= FUTILE_SPLITS && receipts.count.get() == acknowledged;
    }

    private static Thread flushingThread(Runnable work) {
        Thread thread = JobThreads.daemon("kafka-flush", work);
        return thread;
    }

    /** After a refusal no successor comes to end the transaction, and an open one would hold up the topic's readers. */
    @Override
    public void close() {
        Clients.close(() -> producer.close(refused || prepared ? TIME_TO_ABORT : Duration.ZERO));
        flusher.shutdownNow();
        bulk.close();
        slot.close();
    }

    /** Hears of each record on the producer's thread. */
    private final class Receipts implements Callback {
        final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
        final AtomicLong count = new AtomicLong();

        /** The offset that goes with the marker. It trails the topic's end by a batch, which keeps lag monitors quiet. */
        long carrierEnd;

        @Override
        public void onCompletion(RecordMetadata sent, @Nullable Exception exception) {
            count.incrementAndGet();
            if (exception != null) {
                failure.compareAndSet(null, exception);
            } else if (sent.partition() == 0 && sent.topic().equals(slot.carrier.topic())) {
                carrierEnd = Math.max(carrierEnd, sent.offset() + 1);
            }
        }
    }
}
