package dev.freshet.kafka.internal.read;

import static java.util.Objects.requireNonNull;

import dev.freshet.connector.Range;
import dev.freshet.connector.Slice;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Decodes a slice's records one by one, as the task asks for them. */
final class SliceRecords<T> implements Slice.Records<T> {
    private final SliceContext<T> input;
    private final RecordDecoder<T> decoder;
    private final KafkaSlice.Feed feed;
    private List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = List.of();
    private int index;
    private boolean ended;
    private @Nullable T ahead;

    SliceRecords(SliceContext<T> input, RecordDecoder<T> decoder, KafkaSlice.Feed feed) {
        this.input = input;
        this.decoder = decoder;
        this.feed = feed;
    }

    @Override
    public boolean hasNext() {
        while (ahead == null && hasRecord()) {
            ahead = input.decode(decoder, records.get(index++));
        }
        return ahead != null;
    }

    @Override
    public T next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        T element = requireNonNull(ahead);
        ahead = null;
        return element;
    }

    @Override
    public void forEachRemaining(Consumer<? super T> action) {
        if (ahead != null) {
            action.accept(next());
        }
        while (hasRecord()) {
            T element = input.decode(decoder, records.get(index++));
            if (element != null) {
                action.accept(element);
            }
        }
    }

    private boolean hasRecord() {
        if (index == records.size() && !ended) {
            records = feed.next();
            index = 0;
            ended = records.isEmpty();
        }
        return !ended;
    }

    @Override
    public Range range() {
        return feed.range();
    }

    @Override
    public Optional<Slice.Place> place() {
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> run = records;
        int last = index - 1;
        return last < 0 || last >= run.size() ? Optional.empty() : Optional.of(input.placeOf(run.get(last)));
    }
}
