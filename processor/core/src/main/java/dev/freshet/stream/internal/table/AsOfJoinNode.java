package dev.freshet.stream.internal.table;

import dev.freshet.function.Fn;
import dev.freshet.function.TimeFn;
import dev.freshet.rdd.Joined;
import dev.freshet.rdd.Origin;
import dev.freshet.rdd.Pair;
import dev.freshet.state.internal.Cell;
import dev.freshet.state.internal.ElementMap;
import dev.freshet.state.internal.StateLogic;
import dev.freshet.state.internal.input.KeyedInput;
import dev.freshet.stream.internal.graph.Batch;
import dev.freshet.stream.internal.graph.LatenessNode;
import dev.freshet.stream.internal.graph.Node;
import dev.freshet.stream.internal.graph.StateNode;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Joins each record with the version that its key's row had at the record's time. A key has a map of the records that wait for the
 * watermark, and one of the versions that a record may still need. Its value is the next serial.
 */
public final class AsOfJoinNode<T extends @Nullable Object, K, W, R>
        extends StateNode<K, List<AsOfJoinNode.Timed>, Long, Joined<T, R>> {
    /** A record or a version, with its event time. */
    public record Timed(
            boolean isVersion, long time, @Nullable Object value) {}

    /** Orders the records that wait. The serial tells apart those of one time. */
    private record Place(long time, long serial) {}

    /** @param onTimeFrom the stream's own watermark: no record that is still to come is earlier */
    private record Logic<T, K, W, R>(Pairing<W, R> pairing, long onTimeFrom)
            implements StateLogic<K, List<Timed>, Long, Joined<T, R>> {
        @Override
        @SuppressWarnings("unchecked") // A record is a T, and a version a W.
        public void onInput(List<Timed> input, Cell<K, Long, Joined<T, R>> cell) {
            ElementMap<Long, Optional<W>> versions = versions(cell);
            ElementMap<Place, Optional<T>> waiting = waiting(cell);
            long serial = Objects.requireNonNullElse(cell.get(), 0L);
            for (Timed arrival : input) {
                if (arrival.isVersion()) {
                    versions.put(arrival.time(), Optional.ofNullable((W) arrival.value()));
                } else {
                    waiting.put(new Place(arrival.time(), serial++), Optional.ofNullable((T) arrival.value()));
                }
            }
            cell.set(serial);
            onTimer(cell);
        }

        @Override
        @SuppressWarnings("NullAway") // A record is null only if T allows it.
        public void onTimer(Cell<K, Long, Joined<T, R>> cell) {
            ElementMap<Long, Optional<W>> versions = versions(cell);
            ElementMap<Place, Optional<T>> waiting = waiting(cell);
            Place notPassed = new Place(cell.now(), 0);
            for (Pair<Place, Optional<T>> record : waiting.range(null, notPassed)) {
                W row = at(record.key().time(), versions).flatMap(Pair::value).orElse(null);
                Joined<T, R> joined = pairing.join(record.value().orElse(null), row);
                if (joined != null) {
                    cell.emit(joined);
                }
            }
            waiting.removeRange(null, notPassed);
            Place next = waiting.first(null, null);
            long prunable = prune(versions, next == null ? onTimeFrom : Math.min(onTimeFrom, next.time()));
            // While the stream is idle its watermark stands still, and a timer behind the join's would fire in every
            // batch.
            cell.setTimer(Math.min(next == null ? NEVER : next.time() + 1, prunable > cell.now() ? prunable : NEVER));
            if (!cell.hasElements()) {
                cell.remove();
            }
        }

        /** Drops the versions that no record from that time on can need. Returns the time at which another will be of no use. */
        private long prune(ElementMap<Long, Optional<W>> versions, long from) {
            at(from, versions).ifPresent(current -> versions.removeRange(null, current.key()));
            Long oldest = versions.first(null, null);
            Long second = oldest == null ? null : versions.first(oldest + 1, null);
            return second == null ? NEVER : second;
        }

        private Optional<Pair<Long, Optional<W>>> at(long time, ElementMap<Long, Optional<W>> versions) {
            Iterator<Pair<Long, Optional<W>>> earlier =
                    versions.descendingRange(null, time + 1).iterator();
            return earlier.hasNext() ? Optional.of(earlier.next()) : Optional.empty();
        }

        private ElementMap<Long, Optional<W>> versions(Cell<?, ?, ?> cell) {
            return cell.map("versions", Long.class);
        }

        private ElementMap<Place, Optional<T>> waiting(Cell<?, ?, ?> cell) {
            return cell.map("waiting", Place.class);
        }
    }

    private final Node<T> onTime;
    private final Fn<T, Pair<K, Timed>> keyed;
    private final Node<Pair<K, Timed>> versions;
    private final Pairing<W, R> pairing;

    private AsOfJoinNode(
            Origin origin,
            String name,
            Node<T> onTime,
            Fn<T, Pair<K, Timed>> keyed,
            Node<Pair<K, Timed>> versions,
            Pairing<W, R> pairing) {
        super(origin, List.of(onTime, versions), new Identity(name, "asOfJoin", Object.class), true);
        this.onTime = onTime;
        this.keyed = keyed;
        this.versions = versions;
        this.pairing = pairing;
    }

    public static <T extends @Nullable Object, K, W, R> Node<Joined<T, R>> of(
            Origin origin,
            String name,
            Node<T> records,
            TimeFn<? super T> time,
            Fn<? super T, ? extends @Nullable K> key,
            Node<Pair<K, Timed>> versions,
            Pairing<W, R> pairing) {
        return new AsOfJoinNode<T, K, W, R>(
                origin,
                name,
                LatenessNode.onTimeSide(origin, name, records, time),
                record -> Pair.of(key.call(record), new Timed(false, time.millis(record), record)),
                versions,
                pairing);
    }

    public static <K> Pair<K, Timed> version(long time, Pair<K, ?> row) {
        return Pair.of(TableNode.requireKey(row.key()), new Timed(true, time, row.value()));
    }

    @Override
    public KeyedInput<K, List<Timed>> input(Batch batch) {
        return KeyedInput.grouping(
                pairing.candidates(batch.rddOrEmpty(onTime).map(keyed)).union(batch.rddOrEmpty(versions)), origin);
    }

    @Override
    public StateLogic<K, List<Timed>, Long, Joined<T, R>> logic(Batch batch) {
        return new Logic<>(pairing, batch.watermark(onTime));
    }
}
