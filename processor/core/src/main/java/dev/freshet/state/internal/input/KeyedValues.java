package dev.freshet.state.internal.input;

import dev.freshet.state.internal.row.Row;
import dev.freshet.state.internal.row.RowBuffer;
import dev.freshet.state.internal.row.RowCodec;
import dev.freshet.state.internal.row.Rows;
import dev.freshet.storage.SizeSampler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Keys as rows, and a value for each. */
public record KeyedValues<V>(Rows keys, List<V> values) {
    /** Gathers keys and values, and hands them on in runs. */
    static final class Builder<V> {
        static final int MAX_BYTES = 512 << 10;

        private final RowBuffer keys;
        private final long maxBytes;
        private final Consumer<? super KeyedValues<V>> output;
        private final SizeSampler sampler = new SizeSampler();
        private List<V> values = new ArrayList<>();

        Builder(RowCodec codec, long maxBytes, Consumer<? super KeyedValues<V>> output) {
            this.keys = new RowBuffer(codec);
            this.maxBytes = maxBytes;
            this.output = output;
        }

        void add(Row key, V value) {
            values.add(value);
            sampler.add(value);
            add(key);
        }

        /** For a value that must be used before the next is made. */
        void handOn(Row key, V value) {
            values.add(value);
            keys.add(key);
            flush();
        }

        /** For rows that move by themselves. */
        void add(Row row) {
            keys.add(row);
            if (keys.size() + sampler.bytes() >= maxBytes) {
                flush();
            }
        }

        void flush() {
            if (keys.count() > 0) {
                output.accept(new KeyedValues<>(keys.take(), values));
                values = new ArrayList<>();
                sampler.reset();
            }
        }
    }
}
