package dev.freshet.state.internal.row;

import dev.freshet.codec.ClassTable;
import dev.freshet.codec.Codec;
import dev.freshet.codec.StableHash;
import dev.freshet.codec.StoreCodec;
import dev.freshet.rdd.TaskContext;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns the keys and values of one state into the bytes of rows, and back. For one thread. */
public final class RowCodec {
    /** Names a state's {@link ClassTable} among a JVM's resources. All its tasks there share it, so they can share rows. */
    public record TableId(UUID state) implements Serializable {}

    final ClassTable classes;
    final StoreCodec values;
    private final Codec codec;
    private final boolean plain;

    public RowCodec(Codec codec, ClassTable classes) {
        this(codec, classes, false);
    }

    private RowCodec(Codec codec, ClassTable classes, boolean plain) {
        this.codec = codec;
        this.classes = classes;
        this.plain = plain;
        this.values = plain ? codec.describing(classes) : codec.forStore(classes);
    }

    public static RowCodec of(UUID state, TaskContext task) {
        return new RowCodec(task.codec(), task.resource(new TableId(state), ClassTable::new));
    }

    /** Needs none of the job's classes, and gives what {@link Codec#describe} does. */
    public static RowCodec plain() {
        return new RowCodec(new Codec(RowCodec.class.getClassLoader(), Map.of()), new ClassTable(), true);
    }

    /** A codec like this one, for rows that were packed under other classes. */
    RowCodec under(byte[] descriptions) {
        return new RowCodec(codec, new ClassTable(descriptions), plain);
    }

    /** A new object at each call, as is a value. */
    public @Nullable Object key(Row row) {
        return values.unpack(row.bytes, row.keyAt, row.keyEnd);
    }

    public @Nullable Object value(Row row) {
        return row.hasValue() ? values.unpack(row.bytes, row.valueAt, row.valueEnd) : null;
    }

    public byte[] pack(Object value) {
        return values.pack(value);
    }

    public @Nullable Object unpack(byte[] value) {
        return values.unpack(value, 0, value.length);
    }

    /** A row that only names the key. */
    public Row rowOf(@Nullable Object key) {
        return rowOf(key, StableHash.of(key));
    }

    /** Finds a key whose bytes differ from those of this loose one, but which equals it. */
    public Predicate<Row> equalTo(Row loose) {
        Object key = key(loose);
        return other -> other.isLoose() && Objects.equals(key, key(other));
    }

    /** Whether any row here names a class. Other rows mean the same under any code. */
    public boolean usesClasses() {
        return classes.descriptions().length > 0;
    }

    /** The rows in this JVM's bytes. Those of a file or of another JVM may number their classes otherwise. */
    public Rows adopt(Rows rows) {
        return classes.covers(rows.classes()) ? rows : repack(rows, sortKey -> true);
    }

    /** Unpacks each key and value and packs it again, which shows that today's classes can read them. */
    public Rows repack(Rows rows, Predicate<byte[]> keepsElement) {
        RowCodec theirs = under(rows.classes());
        RowBuffer to = new RowBuffer(this);
        for (Row row : rows) {
            if (row.isElement() && !keepsElement.test(row.sortKey())) {
                continue;
            }
            Row key = rowOf(theirs.key(row), row.hash());
            byte[] value = packOrNull(theirs.value(row));
            if (row.isElement()) {
                to.addElement(key, row.sortKey(), value);
            } else {
                List<Element> inline = new ArrayList<>();
                for (Element element : Element.split(row.inline())) {
                    if (keepsElement.test(element.sortKey())) {
                        inline.add(new Element(element.sortKey(), values.pack(theirs.unpack(element.value()))));
                    }
                }
                to.addValue(key, value, row.timer(), row.formerTimer(), Element.join(inline), row.isSpread());
            }
        }
        return to.take();
    }

    Row rowOf(@Nullable Object key, int hash) {
        int length = values.packKey(key);
        byte[] flags = {(byte) (StoreCodec.isCanonical(key) ? 0 : Row.LOOSE)};
        return Row.of(hash, Arrays.copyOf(values.buffer(), length), flags);
    }

    byte @Nullable [] packOrNull(@Nullable Object value) {
        return value == null ? null : pack(value);
    }

    Codec.Reader reader(InputStream file) {
        return plain ? Codec.describe(file) : codec.reader(file);
    }

    Codec.Writer writer(OutputStream file) {
        return codec.writer(file);
    }
}
