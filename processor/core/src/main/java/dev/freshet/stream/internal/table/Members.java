package dev.freshet.stream.internal.table;

import dev.freshet.codec.Codec;
import dev.freshet.rdd.Iterators;
import dev.freshet.rdd.Pair;
import dev.freshet.state.internal.Cell;
import dev.freshet.state.internal.ElementMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/**
 * The rows that belong to one stored key, in the order of their places. An element is a list of keys and rows in turn. It nearly
 * always has one row, but keys that differ can share a place, as 1.0 and 1.00 do.
 */
final class Members<K, V> implements Iterable<Pair<K, V>> {
    private final ElementMap<byte[], List<Object>> places;
    private final Codec codec;

    Members(Cell<?, ?, ?> cell) {
        this.places = cell.map("rows", byte[].class);
        this.codec = cell.codec();
    }

    void add(byte[] place, K key, V row) {
        List<Object> entries = places.get(place);
        if (entries == null) {
            entries = new ArrayList<>(2);
        }
        int at = 0;
        while (at < entries.size() && Arrays.compare(codec.toBytes(entries.get(at)), codec.toBytes(key)) < 0) {
            at += 2;
        }
        entries.add(at, key);
        entries.add(at + 1, row);
        places.put(place, entries);
    }

    /** Returns the row as it was added. */
    @SuppressWarnings("unchecked") // It was added as such.
    V remove(byte[] place, K key) {
        List<Object> entries = places.get(place);
        for (int at = 0; entries != null && at < entries.size(); at += 2) {
            if (entries.get(at).equals(key)) {
                V row = (V) entries.remove(at + 1);
                entries.remove(at);
                if (entries.isEmpty()) {
                    places.remove(place);
                } else {
                    places.put(place, entries);
                }
                return row;
            }
        }
        throw TableNode.neverCame();
    }

    @Override
    public Iterator<Pair<K, V>> iterator() {
        return Iterators.concat(places.range(null, null).iterator(), place -> rowsIn(place.value()));
    }

    @SuppressWarnings("unchecked") // They were added as such.
    private Iterator<Pair<K, V>> rowsIn(List<Object> entries) {
        List<Pair<K, V>> rows = new ArrayList<>(entries.size() / 2);
        for (int at = 0; at < entries.size(); at += 2) {
            rows.add(Pair.of((K) entries.get(at), (V) entries.get(at + 1)));
        }
        return rows.iterator();
    }
}
