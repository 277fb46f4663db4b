import dev.freshet.function.Fn;
import dev.freshet.function.Fn2;
import dev.freshet.json.Json;
import dev.freshet.kafka.KafkaSink;
import dev.freshet.kafka.KafkaSource;
import dev.freshet.rdd.Pair;
import dev.freshet.state.Windows;
import dev.freshet.stream.DStream;
import dev.freshet.stream.Job;
import dev.freshet.stream.PairDStream;
import dev.freshet.stream.StreamContext;
import dev.freshet.stream.Table;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.LongDeserializer;

/** The queries of Nexmark. The setting job.query chooses one, and job.input begins the topics' names. See yardstick/nexmark. */
@SuppressWarnings("DefaultPackage") // It is run from its source file.
public final class Nexmark implements Job {
    private static final Duration DELAY = Duration.ofSeconds(4);
    private static final Duration TEN_SECONDS = Duration.ofSeconds(10);
    private static final BigDecimal EURO = new BigDecimal("0.908");
    private static final long HOUR = 3_600_000;
    private static final long DAY = 24 * HOUR;
    private static final Pattern CHANNEL_ID = Pattern.compile("(&|^)channel_id=([^&]*)");
    private static final Map<String, String> KNOWN_CHANNELS =
            Map.of("apple", "0", "google", "1", "facebook", "2", "baidu", "3");

    record Person(long id, String name, String city, String state, long ts) {}

    record Auction(
            long id,
            String item,
            String description,
            long initial,
            long reserve,
            long ts,
            long expires,
            long seller,
            long category,
            String extra) {}

    record Bid(long auction, long bidder, long price, String channel, String url, long ts, String extra) {}

    // The parts of an auction or a bid that some queries read.

    record Terms(long id, long ts, long expires, long seller, long category) {}

    record Offer(long auction, long bidder, long price, long ts) {}

    record Noted(long auction, long bidder, long price, long ts, String extra) {}

    private StreamContext streams;

    @Override
    public void define(StreamContext context) {
        streams = context;
        String query = streams.config().getString("job.query");
        switch (query) {
            case "q0" -> append(read("bid", Noted.class));
            case "q1" -> inEuros();
            case "q2" -> selection();
            case "q3" -> localItems();
            case "q4" -> averagePriceByCategory();
            case "q5" -> hotItems();
            case "q7" -> highestBid();
            case "q8" -> newSellers();
            case "q9" -> winningBids();
            case "q11" -> sessions();
            case "q12" -> bidsByArrival();
            case "q13" -> sideInput();
            case "q14" -> calculation();
            case "q15" -> dailyReport();
            case "q16" -> channelReport();
            case "q17" -> auctionReport();
            case "q18" -> lastBids();
            case "q19" -> topTenBids();
            case "q20" -> bidsWithAuctions();
            case "q21" -> channelIds();
            case "q22" -> urlDirectories();
            default -> throw new IllegalArgumentException("There is no query " + query + ".");
        }
    }

    private void inEuros() {
        record Row(long auction, long bidder, BigDecimal price, long ts, String extra) {}
        append(read("bid", Noted.class)
                .map(bid -> new Row(bid.auction(), bid.bidder(), euros(bid.price()), bid.ts(), bid.extra())));
    }

    private void selection() {
        record Row(long auction, long price) {}
        append(read("bid", Row.class).filter(bid -> bid.auction() % 123 == 0));
    }

    private void localItems() {
        record Row(String name, String city, String state, long id) {}
        Set<String> states = Set.of("OR", "ID", "CA");
        append(table("auction", Terms.class)
                .filter((id, auction) -> auction.category() == 10)
                .join(
                        "sold",
                        table("person", Person.class).filter((id, person) -> states.contains(person.state())),
                        Terms::seller)
                .mapValues(sold -> new Row(
                        sold.right().name(),
                        sold.right().city(),
                        sold.right().state(),
                        sold.left().id()))
                .changes()
                .values());
    }

    private void averagePriceByCategory() {
        record Best(long category, long price) {}
        record Sum(long total, long count) {}
        record Row(long category, long average) {}
        upsert(read("bid", Offer.class)
                .tableJoin(table("auction", Terms.class), Offer::auction)
                .filter(bid -> bid.left().ts() >= bid.right().ts()
                        && bid.left().ts() <= bid.right().expires())
                .mapToPair(bid -> Pair.of(
                        bid.left().auction(),
                        new Best(bid.right().category(), bid.left().price())))
                .reduceToTable("best", (one, other) -> one.price() >= other.price() ? one : other)
                .groupBy((auction, best) -> best.category())
                .aggregate(
                        "sums",
                        () -> new Sum(0, 0),
                        (sum, best) -> new Sum(sum.total() + best.price(), sum.count() + 1),
                        (sum, best) -> new Sum(sum.total() - best.price(), sum.count() - 1))
                .changes()
                .mapToPair(sum -> Pair.of(
                        sum.key(),
                        new Row(sum.key(), sum.value().total() / sum.value().count()))));
    }

    /** All keys of a window close in one batch, so the batch can find their greatest. */
    private void hotItems() {
        record Row(long auction, long num) {}
        append(read("bid", Offer.class)
                .withWatermark(Offer::ts, DELAY)
                .mapToPair(bid -> Pair.of(bid.auction(), bid))
                .windowedAggregate(
                        "counts",
                        Offer::ts,
                        Windows.sliding(TEN_SECONDS, Duration.ofSeconds(2)),
                        () -> 0L,
                        (count, bid) -> count + 1,
                        Long::sum)
                .mapToPair(count ->
                        Pair.of(count.key().start(), new Row(count.key().key(), count.value())))
                .reduceByKey((one, other) ->
                        one.num() > other.num() || (one.num() == other.num() && one.auction() < other.auction())
                                ? one
                                : other)
                .values());
    }

    private void highestBid() {
        Fn2<Noted, Noted, Noted> higher = (one, other) ->
                one.price() > other.price() || (one.price() == other.price() && one.ts() < other.ts()) ? one : other;
        append(read("bid", Noted.class)
                .withWatermark(Noted::ts, DELAY)
                .mapToPair(bid -> Pair.of("all", bid))
                .windowedAggregate(
                        "highest",
                        Noted::ts,
                        Windows.tumbling(TEN_SECONDS),
                        () -> new Noted(0, 0, -1, 0, ""),
                        higher,
                        higher)
                .values());
    }

    private void newSellers() {
        record Seen(String name, boolean sells, long ts) {
            Seen and(Seen other) {
                return new Seen(name.isEmpty() ? other.name : name, sells || other.sells, ts);
            }
        }
        record Row(long id, String name, long starttime) {}
        append(read("person", Person.class)
                .withWatermark(Person::ts, DELAY)
                .mapToPair(person -> Pair.of(person.id(), new Seen(person.name(), false, person.ts())))
                .union(read("auction", Terms.class)
                        .withWatermark(Terms::ts, DELAY)
                        .mapToPair(auction -> Pair.of(auction.seller(), new Seen("", true, auction.ts()))))
                .windowedAggregate(
                        "seen",
                        Seen::ts,
                        Windows.tumbling(TEN_SECONDS),
                        () -> new Seen("", false, 0),
                        Seen::and,
                        Seen::and)
                .filter(seen -> seen.value().sells() && !seen.value().name().isEmpty())
                .map(seen -> new Row(
                        seen.key().key(), seen.value().name(), seen.key().start() / 1000)));
    }

    private void winningBids() {
        upsert(read("bid", Noted.class)
                .tableJoin(table("auction", Auction.class), Noted::auction)
                .filter(bid -> bid.left().ts() >= bid.right().ts()
                        && bid.left().ts() <= bid.right().expires())
                .mapToPair(bid -> Pair.of(bid.left().auction(), bid))
                .runningReduce(
                        "best",
                        (one, other) -> one.left().price() > other.left().price()
                                        || (one.left().price() == other.left().price()
                                                && one.left().ts()
                                                        < other.left().ts())
                                ? one
                                : other));
    }

    private void sessions() {
        record Row(long bidder, long bids, long starttime, long endtime) {
            Row plus(Row other) {
                return new Row(
                        other.bidder,
                        bids + other.bids,
                        Math.min(starttime, other.starttime),
                        Math.max(endtime, other.endtime));
            }
        }
        append(read("bid", Offer.class)
                .withWatermark(Offer::ts, DELAY)
                .mapToPair(bid ->
                        Pair.of(bid.bidder(), new Row(bid.bidder(), 1, bid.ts(), bid.ts() + TEN_SECONDS.toMillis())))
                .windowedAggregate(
                        "sessions",
                        Row::starttime,
                        Windows.session(TEN_SECONDS),
                        () -> new Row(0, 0, Long.MAX_VALUE, 0),
                        Row::plus,
                        Row::plus)
                .values());
    }

    private void bidsByArrival() {
        record Row(long bidder, long bids) {}
        append(read("bid", Offer.class)
                .mapToPair(bid -> Pair.of(bid.bidder(), 1L))
                .reduceByKeyAndWindow("counts", Long::sum, TEN_SECONDS, TEN_SECONDS)
                .map(count -> new Row(count.key(), count.value())));
    }

    private void sideInput() {
        record Side(String label) {}
        record Row(long auction, long bidder, long price, long ts, String label) {}
        append(read("bid", Offer.class)
                .tableJoin(table("side", Side.class), bid -> Math.abs(bid.auction()) % 10_000)
                .map(bid -> new Row(
                        bid.left().auction(),
                        bid.left().bidder(),
                        bid.left().price(),
                        bid.left().ts(),
                        bid.right().label())));
    }

    private void calculation() {
        record Row(long auction, long bidder, BigDecimal price, String period, long ts, String extra, long letters) {}
        BigDecimal least = BigDecimal.valueOf(1_000_000);
        BigDecimal most = BigDecimal.valueOf(50_000_000);
        append(read("bid", Noted.class)
                .filter(bid -> euros(bid.price()).compareTo(least) > 0
                        && euros(bid.price()).compareTo(most) < 0)
                .map(bid -> {
                    long hour = bid.ts() / HOUR % 24;
                    String period =
                            hour >= 8 && hour <= 18 ? "dayTime" : hour <= 6 || hour >= 20 ? "nightTime" : "otherTime";
                    return new Row(
                            bid.auction(),
                            bid.bidder(),
                            euros(bid.price()),
                            period,
                            bid.ts(),
                            bid.extra(),
                            bid.extra().chars().filter(letter -> letter == 'c').count());
                }));
    }

    /** The bids of one bidder, or for one auction, in each range of prices. */
    record Tally(boolean ofBidder, long low, long middle, long high, long latest) {
        static Tally of(boolean ofBidder, long price, long ts) {
            int range = rangeOf(price);
            return new Tally(ofBidder, range == 1 ? 1 : 0, range == 2 ? 1 : 0, range == 3 ? 1 : 0, ts);
        }

        Tally plus(Tally other) {
            return new Tally(
                    ofBidder,
                    low + other.low,
                    middle + other.middle,
                    high + other.high,
                    Math.max(latest, other.latest));
        }
    }

    /** Each array has the total, and then a number for each range of prices. */
    static final class Report {
        final long[] bids = new long[4];
        final long[] bidders = new long[4];
        final long[] auctions = new long[4];
        long latest;

        Report count(Tally tally, int sign) {
            long[] counts = {tally.low() + tally.middle() + tally.high(), tally.low(), tally.middle(), tally.high()};
            for (int i = 0; i < counts.length; i++) {
                bids[i] += tally.ofBidder() ? sign * counts[i] : 0;
                (tally.ofBidder() ? bidders : auctions)[i] += counts[i] > 0 ? sign : 0;
            }
            latest = Math.max(latest, tally.latest());
            return this;
        }
    }

    record Visit(long auction, long bidder, long price, String channel, long ts) {}

    private PairDStream<Pair<String, Long>, Report> reports(Fn<Visit, String> channelOf) {
        record Who(String channel, long day, boolean isBidder, long id) {}
        return read("bid", Visit.class)
                .flatMapToPair(bid -> List.of(
                                Pair.of(
                                        new Who(channelOf.call(bid), bid.ts() / DAY, true, bid.bidder()),
                                        Tally.of(true, bid.price(), bid.ts())),
                                Pair.of(
                                        new Who(channelOf.call(bid), bid.ts() / DAY, false, bid.auction()),
                                        Tally.of(false, bid.price(), bid.ts())))
                        .iterator())
                .reduceToTable("tallies", Tally::plus)
                .groupBy((who, tally) -> Pair.of(who.channel(), who.day()))
                .aggregate(
                        "reports",
                        Report::new,
                        (report, tally) -> report.count(tally, 1),
                        (report, tally) -> report.count(tally, -1))
                .changes();
    }

    private void dailyReport() {
        @SuppressWarnings("ArrayRecordComponent") // It is only written.
        record Row(long epochday, long[] bids, long[] bidders, long[] auctions) {}
        upsert(reports(bid -> "")
                .mapToPair(day -> Pair.of(
                        day.key(),
                        new Row(day.key().value(), day.value().bids, day.value().bidders, day.value().auctions))));
    }

    private void channelReport() {
        @SuppressWarnings("ArrayRecordComponent") // It is only written.
        record Row(String channel, long epochday, long lastminute, long[] bids, long[] bidders, long[] auctions) {}
        upsert(reports(Visit::channel)
                .mapToPair(day -> Pair.of(
                        day.key(),
                        new Row(
                                day.key().key(),
                                day.key().value(),
                                day.value().latest / 60_000,
                                day.value().bids,
                                day.value().bidders,
                                day.value().auctions))));
    }

    private void auctionReport() {
        record Prices(Tally bids, long least, long most, long total) {
            Prices plus(Prices other) {
                return new Prices(
                        bids.plus(other.bids),
                        Math.min(least, other.least),
                        Math.max(most, other.most),
                        total + other.total);
            }
        }
        record Row(
                long auction, long epochday, List<Long> bids, long cheapest, long dearest, long average, long total) {}
        upsert(read("bid", Offer.class)
                .mapToPair(bid -> Pair.of(
                        Pair.of(bid.auction(), bid.ts() / DAY),
                        new Prices(Tally.of(false, bid.price(), 0), bid.price(), bid.price(), bid.price())))
                .runningReduce("prices", Prices::plus)
                .mapToPair(day -> {
                    Prices prices = day.value();
                    Tally bids = prices.bids();
                    long count = bids.low() + bids.middle() + bids.high();
                    return Pair.of(
                            day.key(),
                            new Row(
                                    day.key().key(),
                                    day.key().value(),
                                    List.of(count, bids.low(), bids.middle(), bids.high()),
                                    prices.least(),
                                    prices.most(),
                                    prices.total() / count,
                                    prices.total()));
                }));
    }

    private void lastBids() {
        upsert(read("bid", Bid.class)
                .mapToPair(bid -> Pair.of(Pair.of(bid.bidder(), bid.auction()), bid))
                .runningReduce("last", (one, other) -> one.ts() > other.ts() ? one : other));
    }

    /** Bids never change, so each auction need keep only its best ten. */
    private void topTenBids() {
        record Row(
                long auction, long bidder, long price, String channel, String url, long ts, String extra, long place) {}
        upsert(read("bid", Bid.class)
                .mapToPair(bid -> Pair.of(bid.auction(), List.of(bid)))
                .runningReduce("best", (some, more) -> {
                    List<Bid> all = new ArrayList<>(some);
                    all.addAll(more);
                    all.sort(Comparator.comparingLong(Bid::price).reversed().thenComparingLong(Bid::ts));
                    return List.copyOf(all.subList(0, Math.min(10, all.size())));
                })
                .flatMapToPair(best -> IntStream.rangeClosed(1, best.value().size())
                        .mapToObj(place -> {
                            Bid bid = best.value().get(place - 1);
                            return Pair.of(
                                    Pair.of(best.key(), place),
                                    new Row(
                                            bid.auction(),
                                            bid.bidder(),
                                            bid.price(),
                                            bid.channel(),
                                            bid.url(),
                                            bid.ts(),
                                            bid.extra(),
                                            place));
                        })
                        .iterator()));
    }

    private void bidsWithAuctions() {
        append(read("bid", Bid.class)
                .tableJoin(
                        table("auction", Auction.class).filter((id, auction) -> auction.category() == 10),
                        Bid::auction));
    }

    record Link(long auction, long bidder, long price, String channel, String url) {}

    private void channelIds() {
        record Row(long auction, long bidder, long price, String channel, String id) {}
        append(read("bid", Link.class)
                .map(bid -> {
                    String id = KNOWN_CHANNELS.get(bid.channel().toLowerCase(Locale.ROOT));
                    if (id == null) {
                        Matcher named = CHANNEL_ID.matcher(bid.url());
                        id = named.find() ? named.group(2) : null;
                    }
                    return new Row(bid.auction(), bid.bidder(), bid.price(), bid.channel(), id);
                })
                .filter(row -> row.id() != null));
    }

    private void urlDirectories() {
        record Row(long auction, long bidder, long price, String channel, String dir1, String dir2, String dir3) {}
        append(read("bid", Link.class).map(bid -> {
            String[] parts = bid.url().split("/", -1);
            return new Row(bid.auction(), bid.bidder(), bid.price(), bid.channel(), parts[3], parts[4], parts[5]);
        }));
    }

    private static BigDecimal euros(long dollars) {
        return EURO.multiply(BigDecimal.valueOf(dollars));
    }

    private static int rangeOf(long price) {
        return price < 10_000 ? 1 : price < 1_000_000 ? 2 : 3;
    }

    private <T> DStream<T> read(String name, Class<T> type) {
        return streams.read(name, topic(name).values(Json.deserializer(type)));
    }

    private <T> Table<Long, T> table(String name, Class<T> type) {
        return streams.table(name, topic(name).pairs(LongDeserializer::new, Json.deserializer(type)));
    }

    private KafkaSource topic(String name) {
        return KafkaSource.topics(streams.config().getString("job.input") + "-" + name);
    }

    private <T> void append(DStream<T> rows) {
        rows.write(
                "out", KafkaSink.topic(streams.config().getString("job.output")).values(Json.serializer()));
    }

    private <K, V> void upsert(PairDStream<K, V> rows) {
        rows.write(
                "out",
                KafkaSink.topic(streams.config().getString("job.output")).pairs(Json.serializer(), Json.serializer()));
    }
}
