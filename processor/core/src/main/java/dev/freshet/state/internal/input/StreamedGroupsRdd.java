package dev.freshet.state.internal.input;

import static java.util.Objects.requireNonNull;

import dev.freshet.rdd.Aggregator;
import dev.freshet.rdd.Iterators;
import dev.freshet.rdd.Pair;
import dev.freshet.rdd.PairRdd;
import dev.freshet.rdd.Partition;
import dev.freshet.rdd.Rdd;
import dev.freshet.rdd.TaskContext;
import dev.freshet.state.internal.row.Row;
import dev.freshet.state.internal.row.RowCodec;
import dev.freshet.storage.ExternalSorter;
import dev.freshet.storage.Sizes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The other side of a shuffle by a state's keys: each key once, with its values in order. What does not fit in memory is sorted on
 * disk by hash, and a key with many values then gets them as they are read.
 */
final class StreamedGroupsRdd<V> extends Rdd<KeyedValues<Iterable<V>>> {
    /** Some values of one key. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Piece<V>(int hash, byte[] key, List<V> values) {
        Row row() {
            return new Row(key, 0);
        }
    }

    private static final int PIECE_VALUES = 256;

    private final UUID state;

    StreamedGroupsRdd(PairRdd<Integer, KeyedValues<V>> shuffled, UUID state) {
        super(shuffled);
        this.state = state;
    }

    @Override
    public Iterator<KeyedValues<Iterable<V>>> compute(Partition partition, TaskContext task) {
        return new PushedIterator<>(task, output -> {
            RowCodec codec = RowCodec.of(state, task);
            KeyedValues.Builder<Iterable<V>> groups =
                    new KeyedValues.Builder<>(codec, KeyedValues.Builder.MAX_BYTES, output);
            Iterator<Pair<Integer, KeyedValues<V>>> runs = task.iterator(firstParent(), partition);
            KeyCombiner<V, List<V>> first = group(runs, codec, task);
            if (runs.hasNext()) {
                ExternalSorter<Piece<V>> sorter = task.sorter(Comparator.comparingInt(Piece::hash));
                spill(first, sorter);
                while (runs.hasNext()) {
                    spill(group(runs, codec, task), sorter);
                }
                new Merge<>(sorter.sorted(), codec).into(groups);
            } else {
                first.forEach(groups::add);
            }
            groups.flush();
        });
    }

    /** Takes as many runs as fit in memory. */
    private KeyCombiner<V, List<V>> group(
            Iterator<Pair<Integer, KeyedValues<V>>> runs, RowCodec codec, TaskContext task) {
        KeyCombiner<V, List<V>> groups = new KeyCombiner<>(Aggregator.grouping(origin()), codec, task.codec());
        for (long bytes = 0; runs.hasNext() && bytes < task.memoryBudget(); ) {
            KeyedValues<V> run = runs.next().value();
            groups.add(new KeyedValues<>(codec.adopt(run.keys()), run.values()));
            bytes += Sizes.estimate(run);
        }
        return groups;
    }

    private static <V> void spill(KeyCombiner<V, List<V>> groups, ExternalSorter<Piece<V>> sorter) {
        groups.forEach((key, values) -> {
            for (int from = 0; from < values.size(); from += PIECE_VALUES) {
                List<V> some = values.subList(from, Math.min(values.size(), from + PIECE_VALUES));
                sorter.add(new Piece<>(key.hash(), key.toBytes(), new ArrayList<>(some)));
            }
            values.clear();
        });
        sorter.spill();
    }

    private static final class Merge<V> {
        private final Iterator<Piece<V>> sorted;
        private final RowCodec codec;
        /** Pieces that were passed over, since their keys only share the hash of the one being read. */
        private final Deque<Piece<V>> passed = new ArrayDeque<>();

        private @Nullable Piece<V> ahead;

        Merge(Iterator<Piece<V>> sorted, RowCodec codec) {
            this.sorted = sorted;
            this.codec = codec;
            this.ahead = sorted.next();
        }

        void into(KeyedValues.Builder<Iterable<V>> groups) {
            while (ahead != null || !passed.isEmpty()) {
                Piece<V> first = passed.isEmpty() ? take() : passed.remove();
                Piece<V> second = following(first);
                if (second == null) {
                    groups.add(first.row(), first.values());
                } else {
                    Stream<Piece<V>> pieces =
                            Stream.concat(Stream.of(first), Stream.iterate(second, Objects::nonNull, this::following));
                    Iterator<V> values = Iterators.concat(
                            pieces.iterator(), piece -> piece.values().iterator());
                    groups.handOn(first.row(), () -> values);
                }
            }
        }

        /** The next piece of the same key. */
        private @Nullable Piece<V> following(Piece<V> last) {
            for (Iterator<Piece<V>> earlier = passed.iterator(); earlier.hasNext(); ) {
                Piece<V> piece = earlier.next();
                if (isSameKey(last.row(), piece.row())) {
                    earlier.remove();
                    return piece;
                }
            }
            while (ahead != null && ahead.hash() == last.hash()) {
                Piece<V> piece = take();
                if (isSameKey(last.row(), piece.row())) {
                    return piece;
                }
                passed.add(piece);
            }
            return null;
        }

        private boolean isSameKey(Row one, Row other) {
            return one.hasKeyBytesOf(other)
                    || (one.isLoose() && codec.equalTo(one).test(other));
        }

        private Piece<V> take() {
            Piece<V> piece = requireNonNull(ahead);
            ahead = sorted.hasNext() ? sorted.next() : null;
            return piece;
        }
    }
}
