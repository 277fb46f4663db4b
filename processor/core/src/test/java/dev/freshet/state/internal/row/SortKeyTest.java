package dev.freshet.state.internal.row;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.rdd.Pair;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

final class SortKeyTest {
    private static final byte[] PREFIX = SortKey.prefixOf("map");

    record Stamp(String who, Instant when, int serial) {}

    record Chain(Chain next) {}

    private final Random random = new Random(1);

    @Test
    void bytesSortAsTheirValuesDoAndGiveThemBack() {
        check(Long.class, this::number);
        check(Integer.class, () -> (int) number());
        check(Short.class, () -> (short) number());
        check(Byte.class, () -> (byte) number());
        check(Character.class, () -> (char) number());
        check(Boolean.class, random::nextBoolean);
        check(
                Double.class,
                () -> random.nextInt(4) == 0
                        ? List.of(0.0, -0.0, Double.NaN, 1 / 0.0).get(random.nextInt(4))
                        : number() / 7.0);
        check(Float.class, () -> number() / 7f);
        check(BigInteger.class, () -> BigInteger.valueOf(number()).multiply(BigInteger.TEN.pow(random.nextInt(50))));
        check(BigDecimal.class, () -> BigDecimal.valueOf(number() % 1200, random.nextInt(-60, 6)));
        check(String.class, this::text);
        check(UUID.class, () -> new UUID(number() % 3, number()));
        check(Instant.class, this::instant);
        check(Duration.class, () -> Duration.ofNanos(number()));
        check(LocalDate.class, () -> zoned().toLocalDate());
        check(LocalTime.class, () -> zoned().toLocalTime());
        check(LocalDateTime.class, () -> zoned().toLocalDateTime());
        check(OffsetDateTime.class, () -> zoned().toOffsetDateTime());
        check(MonthDay.class, () -> MonthDay.from(zoned()));
        check(OffsetTime.class, () -> zoned().toOffsetDateTime().toOffsetTime());
        check(YearMonth.class, () -> YearMonth.from(zoned()));
        check(
                ZonedDateTime.class,
                this::zoned,
                Comparator.comparing(ZonedDateTime::toInstant)
                        .thenComparing(time -> time.getZone().getId()));
        check(
                Stamp.class,
                () -> new Stamp(random.nextInt(5) == 0 ? null : text(), instant(), random.nextInt(3)),
                Comparator.comparing(Stamp::who, Comparator.nullsFirst(Comparator.<String>naturalOrder()))
                        .thenComparing(Stamp::when)
                        .thenComparing(Stamp::serial));
    }

    @Test
    void theBytesThatCheckpointsHoldStayAsTheyAre() {
        byte[] bytes = SortKey.encode(PREFIX, new Stamp("é", Instant.ofEpochSecond(-2, 300), 0), Stamp.class);
        assertThat(HexFormat.of().formatHex(bytes))
                .isEqualTo("6e627100" + "018103" + "038000ea00" + "0e7efe82012c" + "0480");
        assertThat(SortKey.mapOf(bytes)).isEqualTo("map");
        assertThat(SortKey.plain(bytes)).isEqualTo(List.of("é", "1969-12-31T23:59:58.000000300Z", 0));
        assertThat(SortKey.describe(Stamp.class)).isEqualTo("(String who, Instant when, Integer serial)");
    }

    @Test
    void whatHasNoOrderIsRefused() {
        for (Class<?> type : List.of(Object.class, List.class, DayOfWeek.class, byte[].class, Chain.class)) {
            assertThatThrownBy(() -> SortKey.describe(type))
                    .hasMessageContainingAll(type.getTypeName(), "a record of these");
        }
        assertThatThrownBy(() -> SortKey.encode(PREFIX, Pair.of(1, Pair.of(2, 3)), Pair.class))
                .hasMessageContaining("by its own class");
    }

    private <T extends Comparable<? super T>> void check(Class<T> type, Supplier<T> values) {
        check(type, values, Comparator.naturalOrder());
    }

    private <T> void check(Class<T> type, Supplier<T> values, Comparator<T> order) {
        for (int i = 0; i < 500; i++) {
            T one = values.get();
            T other = values.get();
            byte[] bytes = SortKey.encode(PREFIX, one, type);
            assertThat(Integer.signum(Arrays.compareUnsigned(bytes, SortKey.encode(PREFIX, other, type))))
                    .as("%s and %s", one, other)
                    .isEqualTo(Integer.signum(order.compare(one, other)));
            assertThat(order.compare(type.cast(SortKey.decode(bytes, PREFIX.length, type)), one))
                    .as("%s", one)
                    .isZero();
        }
    }

    private long number() {
        return random.nextLong() >> random.nextInt(Long.SIZE);
    }

    private String text() {
        String letters = "\0a~\177\200é\ud83d\uffff";
        return random.ints(random.nextInt(4), 0, letters.length())
                .mapToObj(at -> letters.substring(at, at + 1))
                .collect(Collectors.joining());
    }

    private Instant instant() {
        return Instant.ofEpochSecond(number() % 10_000_000_000L, random.nextInt(2) * 300L);
    }

    private ZonedDateTime zoned() {
        return instant().atZone(ZoneId.of(random.nextBoolean() ? "Europe/Berlin" : "-03:00"));
    }
}
