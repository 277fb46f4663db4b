package dev.freshet.state.internal.row;

import dev.freshet.FreshetException;
import dev.freshet.codec.ClassTable;
import dev.freshet.codec.Codec;
import dev.freshet.codec.StoreCodec;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Date;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns what a map is sorted by into bytes that sort alike, and back. A value is its type's tag and its parts, each a number or a
 * text. Checkpoints hold these bytes, and a tag is a type's place in the list, so types are only ever added at its end.
 */
public final class SortKey {
    private record Type<T>(Class<T> type, BiConsumer<SortKey, T> write, Function<SortKey, T> read) {}

    private record Shape(List<Field> fields, Constructor<?> constructor) {}

    private static final int NULL = 0;
    private static final int RECORD = 1;
    private static final int FIRST_TYPE = 2;
    /** The value that follows has its bits flipped, which reverses its order. */
    private static final int REVERSED = 126;
    /** A part of a row's key that has no order of its own, as the text of its stored bytes. */
    private static final int PACKED = 127;

    private static final int ZERO = 0x80;
    private static final int MAX_PADDED_DIGITS = 40;

    @SuppressWarnings("JavaUtilDate")
    private static final List<Type<?>> TYPES = List.of(
            number(Long.class, Long::longValue, Long::valueOf),
            new Type<>(String.class, SortKey::putText, SortKey::text),
            number(Integer.class, Integer::longValue, bits -> (int) bits),
            number(Short.class, Short::longValue, bits -> (short) bits),
            number(Byte.class, Byte::longValue, bits -> (byte) bits),
            number(Character.class, letter -> letter, bits -> (char) bits),
            number(Boolean.class, flag -> flag ? 1 : 0, bits -> bits != 0),
            number(Double.class, SortKey::bitsOf, SortKey::doubleOf),
            number(Float.class, value -> bitsOf(value.doubleValue()), bits -> (float) doubleOf(bits)),
            new Type<>(BigDecimal.class, SortKey::putDecimal, SortKey::decimal),
            new Type<>(
                    BigInteger.class,
                    (out, value) -> out.putDecimal(new BigDecimal(value)),
                    in -> in.decimal().toBigInteger()),
            new Type<>(
                    UUID.class,
                    (out, id) -> out.put(id.getMostSignificantBits()).put(id.getLeastSignificantBits()),
                    in -> new UUID(in.number(), in.number())),
            new Type<>(Instant.class, SortKey::putInstant, SortKey::instant),
            new Type<>(
                    Duration.class,
                    (out, span) -> out.put(span.getSeconds()).put(span.getNano()),
                    in -> Duration.ofSeconds(in.number(), in.number())),
            number(LocalDate.class, LocalDate::toEpochDay, LocalDate::ofEpochDay),
            number(LocalTime.class, LocalTime::toNanoOfDay, LocalTime::ofNanoOfDay),
            new Type<>(
                    LocalDateTime.class,
                    (out, time) -> out.put(time.toLocalDate().toEpochDay())
                            .put(time.toLocalTime().toNanoOfDay()),
                    in -> LocalDate.ofEpochDay(in.number()).atTime(LocalTime.ofNanoOfDay(in.number()))),
            new Type<>(
                    OffsetDateTime.class,
                    (out, time) -> out.putInstant(time.toInstant())
                            .put(time.getOffset().getTotalSeconds()),
                    in -> in.instant().atOffset(ZoneOffset.ofTotalSeconds((int) in.number()))),
            new Type<>(
                    ZonedDateTime.class,
                    (out, time) -> out.putInstant(time.toInstant())
                            .putText(time.getZone().getId()),
                    in -> in.instant().atZone(ZoneId.of(in.text()))),
            number(Year.class, Year::getValue, year -> Year.of((int) year)),
            new Type<>(
                    YearMonth.class,
                    (out, month) -> out.put(month.getYear()).put(month.getMonthValue()),
                    in -> YearMonth.of((int) in.number(), (int) in.number())),
            number(Date.class, Date::getTime, Date::new),
            new Type<>(
                    MonthDay.class,
                    (out, day) -> out.put(day.getMonthValue()).put(day.getDayOfMonth()),
                    in -> MonthDay.of((int) in.number(), (int) in.number())),
            new Type<>(OffsetTime.class, SortKey::putOffsetTime, SortKey::offsetTime));

    private static final ClassValue<Shape> SHAPES = new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
            try {
                List<RecordComponent> components = List.of(type.getRecordComponents());
                Field[] fields = new Field[components.size()];
                for (int i = 0; i < fields.length; i++) {
                    fields[i] = type.getDeclaredField(components.get(i).getName());
                }
                Constructor<?> constructor = type.getDeclaredConstructor(
                        Stream.of(fields).map(Field::getType).toArray(Class<?>[]::new));
                Field.setAccessible(fields, true);
                constructor.setAccessible(true);
                return new Shape(List.of(fields), constructor);
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }
    };

    private byte[] bytes;
    private int at;

    private SortKey(byte[] bytes, int at) {
        this.bytes = bytes;
        this.at = at;
    }

    /** What the sort keys of a map begin with. */
    public static byte[] prefixOf(String map) {
        return new SortKey(new byte[map.length() + 1], 0).putText(map).written();
    }

    /** The name of the map that a sort key is in. */
    public static String mapOf(byte[] sortKey) {
        return new SortKey(sortKey, 0).text();
    }

    /** What follows the name of the map, with a record as a list and what is no number or boolean as text. */
    public static @Nullable Object plain(byte[] sortKey) {
        SortKey in = new SortKey(sortKey, 0);
        in.text();
        return in.value(null);
    }

    /** The type in words that change only if its order does. Throws a {@link FreshetException} if nothing can be sorted by it. */
    public static String describe(Class<?> declared) {
        return describe(declared, new HashSet<>());
    }

    /** The declared type is needed to read a record again. Without one, any record will do. */
    public static byte[] encode(byte[] prefix, Object value, @Nullable Class<?> declared) {
        SortKey out = new SortKey(Arrays.copyOf(prefix, prefix.length + 24), prefix.length);
        out.putValue(value, declared, null);
        return out.written();
    }

    /** The place of a table's row among others. Any key has one, though keys that differ may share it. */
    public static byte[] ofRow(Object key, Codec codec) {
        SortKey out = new SortKey(new byte[24], 0);
        out.putValue(key, null, codec);
        return out.written();
    }

    /** The place of a row in a ranking. Of rows that rank alike, the one with the lesser key is first. */
    public static byte[] ofRank(@Nullable Object rank, boolean greatestFirst, Object key, Codec codec) {
        SortKey out = new SortKey(new byte[32], 0).putByte(RECORD).put(2);
        int rankAt = greatestFirst ? out.putByte(REVERSED).at : out.at;
        out.putValue(rank, null, null);
        if (greatestFirst) {
            flip(out.bytes, rankAt, out.at);
        }
        out.putValue(key, null, codec);
        return out.written();
    }

    public static @Nullable Object decode(byte[] sortKey, int from, Class<?> declared) {
        return new SortKey(sortKey, from).value(declared);
    }

    private static String describe(Class<?> declared, Set<Class<?>> around) {
        if (!declared.isRecord()) {
            Class<?> boxed = MethodType.methodType(declared).wrap().returnType();
            // A component whose type is a variable, as in Pair, is checked when it has a value.
            return declared == Object.class && !around.isEmpty()
                    ? "?"
                    : TYPES.get(indexOf(boxed)).type().getSimpleName();
        } else if (!around.add(declared)) {
            throw unsortable(declared);
        }
        StringJoiner words = new StringJoiner(", ", "(", ")");
        SHAPES.get(declared)
                .fields()
                .forEach(field -> words.add(describe(field.getType(), around) + " " + field.getName()));
        around.remove(declared);
        return words.toString();
    }

    /** With a codec, what cannot be sorted goes by its stored bytes. */
    @SuppressWarnings("unchecked") // The type was found by the value's class.
    private void putValue(@Nullable Object value, @Nullable Class<?> declared, @Nullable Codec codec) {
        if (value == null) {
            putByte(NULL);
        } else if (value instanceof Record) {
            if (declared != null && declared != value.getClass()) {
                throw new FreshetException(
                        "A map cannot be sorted by a " + value.getClass().getName() + " that is declared as "
                                + declared.getName() + ". Declare each record in a map's element by its own class.");
            }
            List<Field> fields = SHAPES.get(value.getClass()).fields();
            putByte(RECORD).put(fields.size());
            for (Field field : fields) {
                putValue(get(field, value), declared == null ? null : field.getType(), codec);
            }
        } else if (codec != null && find(value.getClass()) < 0) {
            // In a table of their own, classes get the same numbers in every JVM, and under any name.
            StoreCodec packer = codec.forStore(new ClassTable());
            int length = packer.packKey(value);
            putByte(PACKED).putText(HexFormat.of().formatHex(packer.buffer(), 0, length));
        } else {
            int index = indexOf(value.getClass());
            ((Type<Object>) TYPES.get(index)).write().accept(putByte(FIRST_TYPE + index), value);
        }
    }

    private @Nullable Object value(@Nullable Class<?> declared) {
        int tag = bytes[at++];
        if (tag == PACKED) {
            return text();
        } else if (tag == REVERSED) {
            SortKey flipped = new SortKey(bytes.clone(), at);
            flip(flipped.bytes, at, bytes.length);
            Object value = flipped.value(declared);
            at = flipped.at;
            return value;
        } else if (tag >= FIRST_TYPE) {
            Object value = TYPES.get(tag - FIRST_TYPE).read().apply(this);
            return declared != null || value instanceof Number || value instanceof Boolean ? value : value.toString();
        } else if (tag == NULL) {
            return null;
        }
        @Nullable Object[] values = new Object[(int) number()];
        Shape shape = declared == null ? null : SHAPES.get(declared);
        for (int i = 0; i < values.length; i++) {
            values[i] = value(shape == null ? null : shape.fields().get(i).getType());
        }
        try {
            return shape == null ? Arrays.asList(values) : shape.constructor().newInstance(values);
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            throw new FreshetException(
                    declared + " cannot be made from the stored element " + Arrays.asList(values)
                            + ". Make its constructor accept them.",
                    e);
        }
    }

    /** The first byte has the sign and how many bytes follow. */
    private SortKey put(long number) {
        int length = Long.BYTES - Long.numberOfLeadingZeros(number < 0 ? ~number : number) / Byte.SIZE;
        putByte(number < 0 ? ZERO - 1 - length : ZERO + length);
        while (length-- > 0) {
            putByte((int) (number >> (Byte.SIZE * length)));
        }
        return this;
    }

    private long number() {
        int head = bytes[at++] & 0xff;
        long number = head < ZERO ? -1 : 0;
        for (int length = head < ZERO ? ZERO - 1 - head : head - ZERO; length > 0; length--) {
            number = number << Byte.SIZE | (bytes[at++] & 0xff);
        }
        return number;
    }

    /** In the order of {@link String#compareTo}. A zero ends it. */
    private SortKey putText(String text) {
        for (int i = 0; i < text.length(); i++) {
            int code = text.charAt(i) + 1;
            if (code >= 0x80) {
                putByte(0x80 | code >> 16).putByte(code >> Byte.SIZE);
            }
            putByte(code);
        }
        return putByte(0);
    }

    private String text() {
        StringBuilder text = new StringBuilder();
        for (int code = bytes[at++]; code != 0; code = bytes[at++]) {
            if (code < 0) {
                code = (code & 1) << 16 | (bytes[at] & 0xff) << Byte.SIZE | (bytes[at + 1] & 0xff);
                at += 2;
            }
            text.append((char) (code - 1));
        }
        return text.toString();
    }

    private SortKey putInstant(Instant time) {
        return put(time.getEpochSecond()).put(time.getNano());
    }

    private Instant instant() {
        return Instant.ofEpochSecond(number(), number());
    }

    private void putOffsetTime(OffsetTime time) {
        int offset = time.getOffset().getTotalSeconds();
        put(time.toLocalTime().toNanoOfDay() - TimeUnit.SECONDS.toNanos(offset)).put(offset);
    }

    private OffsetTime offsetTime() {
        long nanos = number();
        int offset = (int) number();
        return LocalTime.ofNanoOfDay(nanos + TimeUnit.SECONDS.toNanos(offset))
                .atOffset(ZoneOffset.ofTotalSeconds(offset));
    }

    /** The sign, the place of the point, the digits from 1 to 10, and a zero. In a negative number all but the sign are negated. */
    private void putDecimal(BigDecimal given) {
        BigDecimal value = given.stripTrailingZeros();
        int sign = value.signum();
        put(sign).put(sign * ((long) value.precision() - value.scale()));
        value.unscaledValue().abs().toString().chars().forEach(digit -> putByte(ZERO + sign * (digit - '0' + 1)));
        putByte(ZERO);
    }

    private BigDecimal decimal() {
        int sign = (int) number();
        long point = sign * number();
        StringBuilder digits = new StringBuilder();
        for (int digit = (bytes[at++] & 0xff) - ZERO; digit != 0; digit = (bytes[at++] & 0xff) - ZERO) {
            digits.append(Math.abs(digit) - 1);
        }
        if (sign == 0) {
            at++; // Its one digit looked like the end.
            return BigDecimal.ZERO;
        }
        BigDecimal value =
                new BigDecimal(new BigInteger((sign < 0 ? "-" : "") + digits), (int) (digits.length() - point));
        return value.scale() < 0 && point <= MAX_PADDED_DIGITS ? value.setScale(0) : value;
    }

    private SortKey putByte(int value) {
        if (at == bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * at);
        }
        bytes[at++] = (byte) value;
        return this;
    }

    private byte[] written() {
        return Arrays.copyOf(bytes, at);
    }

    private static <T> Type<T> number(Class<T> type, ToLongFunction<T> to, LongFunction<T> from) {
        return new Type<>(type, (out, value) -> out.put(to.applyAsLong(value)), in -> from.apply(in.number()));
    }

    /** In the order of {@link Double#compare}. */
    private static long bitsOf(double value) {
        long bits = Double.doubleToLongBits(value);
        return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }

    private static double doubleOf(long bits) {
        return Double.longBitsToDouble(bits < 0 ? bits ^ Long.MAX_VALUE : bits);
    }

    private static void flip(byte[] bytes, int from, int to) {
        for (int i = from; i < to; i++) {
            bytes[i] = (byte) ~bytes[i];
        }
    }

    private static int indexOf(Class<?> type) {
        int index = find(type);
        if (index < 0) {
            throw unsortable(type);
        }
        return index;
    }

    private static int find(Class<?> type) {
        for (int index = 0; index < TYPES.size(); index++) {
            if (TYPES.get(index).type() == type) {
                return index;
            }
        }
        return -1;
    }

    private static FreshetException unsortable(Class<?> type) {
        return new FreshetException("Nothing can be sorted by " + type.getTypeName()
                + ". Use a number, a String, a time, a UUID, or a record of these.");
    }

    private static @Nullable Object get(Field field, Object record) {
        try {
            return field.get(record);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
