package dev.freshet.state.internal;

import static java.util.Objects.requireNonNull;

import dev.freshet.rdd.Pair;
import dev.freshet.state.StateMap;
import dev.freshet.state.internal.row.Element;
import dev.freshet.state.internal.row.RowCodec;
import dev.freshet.state.internal.row.SortKey;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** One of a key's maps. Operators have a few more methods than jobs, and may give sort keys of their own as {@code byte[]}. */
public final class ElementMap<E, V> implements StateMap<E, V> {
    private final Elements elements;
    private final RowCodec codec;
    private final byte[] prefix;
    private final Class<E> type;

    ElementMap(Elements elements, RowCodec codec, String name, Class<E> type) {
        this.elements = elements;
        this.codec = codec;
        this.prefix = SortKey.prefixOf(name);
        this.type = type;
    }

    @Override
    public @Nullable V get(E element) {
        byte[] value = elements.get(sortKey(element));
        return value == null ? null : unpack(value);
    }

    @Override
    public void put(E element, V value) {
        elements.put(
                sortKey(element),
                codec.pack(requireNonNull(value, "A map's value cannot be null. Call remove instead.")));
    }

    @Override
    public void remove(E element) {
        byte[] sortKey = sortKey(element);
        elements.remove(sortKey, Element.after(sortKey));
    }

    /** Removes a {@link #range}, without reading it now. */
    public void removeRange(@Nullable E from, @Nullable E to) {
        elements.remove(lower(from), upper(to));
    }

    /** The least element of a {@link #range}, without its value. */
    public @Nullable E first(@Nullable E from, @Nullable E to) {
        Iterator<Element> range = elements.range(lower(from), upper(to), false);
        return range.hasNext() ? elementOf(range.next()) : null;
    }

    @Override
    public Iterable<Pair<E, V>> range(@Nullable E from, @Nullable E to) {
        return range(lower(from), upper(to), false);
    }

    @Override
    public Iterable<Pair<E, V>> descendingRange(@Nullable E from, @Nullable E to) {
        byte[] lower = lower(from);
        byte[] upper = upper(to);
        if (Arrays.compareUnsigned(lower, upper) > 0) {
            throw new IllegalArgumentException(
                    "descendingRange takes the lower bound first, as range does. Swap its arguments.");
        }
        return range(lower, upper, true);
    }

    private Iterable<Pair<E, V>> range(byte[] from, byte[] to, boolean descending) {
        return () -> new Iterator<>() {
            private final Iterator<Element> range = elements.range(from, to, descending);
            private byte @Nullable [] last;

            @Override
            public boolean hasNext() {
                return range.hasNext();
            }

            @Override
            public Pair<E, V> next() {
                Element next = range.next();
                last = next.sortKey();
                return Pair.of(elementOf(next), unpack(next.value()));
            }

            @Override
            public void remove() {
                if (last == null) {
                    throw new IllegalStateException("Call next first.");
                }
                elements.remove(last, Element.after(last));
                last = null;
            }
        };
    }

    private byte[] lower(@Nullable E from) {
        return from == null ? prefix : sortKey(from);
    }

    private byte[] upper(@Nullable E to) {
        if (to != null) {
            return sortKey(to);
        }
        byte[] end = Element.after(prefix);
        end[prefix.length] = Elements.END[0];
        return end;
    }

    private byte[] sortKey(E element) {
        if (element instanceof byte[] own && type == byte[].class) {
            byte[] sortKey = Arrays.copyOf(prefix, prefix.length + own.length);
            System.arraycopy(own, 0, sortKey, prefix.length, own.length);
            return sortKey;
        }
        return SortKey.encode(prefix, requireNonNull(element, "A map's element cannot be null."), type);
    }

    @SuppressWarnings("unchecked") // It was put as such.
    private E elementOf(Element element) {
        byte[] sortKey = element.sortKey();
        return (E)
                (type == byte[].class
                        ? Arrays.copyOfRange(sortKey, prefix.length, sortKey.length)
                        : requireNonNull(SortKey.decode(sortKey, prefix.length, type)));
    }

    @SuppressWarnings("unchecked")
    private V unpack(byte[] value) {
        return (V) requireNonNull(codec.unpack(value));
    }
}
