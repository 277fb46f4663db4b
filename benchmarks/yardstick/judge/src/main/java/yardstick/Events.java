package yardstick;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Makes the same input at every run, and writes each record to its topic and, for the oracle, to a file of that name. */
final class Events implements AutoCloseable {
    static final int PARTITIONS = 8;

    /** 2026-01-01 at 07:50 UTC, so that the hour changes. */
    private static final long START = 1_767_253_800_000L;

    private static final int SESSION_GAP = 10_000;
    private static final List<String> STATES = List.of("AZ", "CA", "ID", "OR", "WA", "WY");
    private static final List<String> CHANNELS = List.of("Google", "Facebook", "Baidu", "Apple");

    private final SplittableRandom random = new SplittableRandom(1);
    private final String letters = random.ints(1 << 16, 'a', 'z' + 1)
            .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
            .toString();
    private final Map<String, Writer> files = new HashMap<>();
    private final Map<String, Integer> counts = new HashMap<>();
    private final KafkaProducer<byte[], byte[]> producer;
    private final Path directory;
    private final String prefix;

    Events(String servers, Path directory, String prefix) {
        this.directory = directory;
        this.prefix = prefix;
        this.producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", servers, "batch.size", 262_144, "linger.ms", 50),
                new ByteArraySerializer(),
                new ByteArraySerializer());
    }

    /**
     * Of each 50 events, a millisecond apart, one is a person, three are auctions and the rest are bids. Half of the bids are for
     * one hot auction, and three in four are from one hot bidder. Some events with negative ids follow a minute later, and close the windows.
     */
    void nexmark(long events, boolean withBids) throws IOException {
        long[] bidders = new long[SESSION_GAP];
        for (long event = 0; event < events; event++) {
            long ts = START + event;
            long person = event / 50 + 1;
            long auction = event / 50 * 3 + Math.min(3, event % 50);
            if (event % 50 == 0) {
                person(person, ts);
            } else if (event % 50 <= 3) {
                auction(auction, recent(person, 1000, 4), ts);
            } else if (withBids) {
                // The systems disagree on whether a pause of exactly the gap ends a session, so there is none.
                long bidder = recent(person, 1000, 4);
                bidder += bidder == bidders[(int) (event % SESSION_GAP)] ? 1 : 0;
                bidders[(int) (event % SESSION_GAP)] = bidder;
                bid(recent(auction, 100, 2), bidder, ts);
            }
        }
        for (int i = 1; i <= PARTITIONS; i++) {
            person(-i, START + events + 60_000);
            auction(-i, -i, START + events + 60_000);
            bid(-i, -i, START + events + 60_000);
        }
        for (long id = 0; id < 10_000; id++) {
            send("side", id, "{'id':" + id + ",'label':'" + text(12) + "'}");
        }
    }

    /** Changes of orders, of which about a third replace or delete one, and a tenth as many of customers. */
    void revenue(long changes) throws IOException {
        for (long serial = 0; serial < changes; serial++) {
            boolean isOrder = serial % 11 > 0;
            String customer = "customer-" + random.nextLong(changes / 20);
            String id = isOrder ? "order-" + random.nextLong(changes) : customer;
            String fields = random.nextInt(20) == 0
                    ? null
                    : isOrder
                            ? "'customer':'" + customer + "','cents':" + random.nextInt(100, 10_000)
                            : "'tier':'tier-" + random.nextInt(10) + "'";
            String topic = isOrder ? "orders" : "customers";
            file(topic)
                    .write(json("{'serial':" + serial + ",'id':'" + id + "'" + (fields == null ? "" : "," + fields)
                            + "}\n"));
            Future<?> unused = producer.send(new ProducerRecord<>(
                    prefix + "-" + topic,
                    id.getBytes(UTF_8),
                    fields == null ? null : json("{" + fields + "}").getBytes(UTF_8)));
        }
    }

    private void person(long id, long ts) throws IOException {
        send(
                "person",
                id,
                "{'id':" + id + ",'name':'" + text(12) + "','email':'" + text(7) + "@example.com','card':'" + text(19)
                        + "','city':'" + text(9) + "','state':'" + STATES.get(random.nextInt(STATES.size())) + "','ts':"
                        + ts + ",'extra':'" + text(130) + "'}");
    }

    private void auction(long id, long seller, long ts) throws IOException {
        long initial = price();
        send(
                "auction",
                id,
                "{'id':" + id + ",'item':'" + text(12) + "','description':'" + text(50) + "','initial':" + initial
                        + ",'reserve':" + (initial + price()) + ",'ts':" + ts + ",'expires':"
                        + (ts + random.nextInt(1, 3333)) + ",'seller':" + seller + ",'category':"
                        + random.nextInt(10, 15) + ",'extra':'" + text(390) + "'}");
    }

    private void bid(long auction, long bidder, long ts) throws IOException {
        int channel = random.nextInt(20_000);
        boolean isKnown = channel >= 10_000;
        send(
                "bid",
                null,
                "{'auction':" + auction + ",'bidder':" + bidder + ",'price':" + price() + ",'channel':'"
                        + (isKnown ? CHANNELS.get(channel % 4) : "channel-" + channel)
                        + "','url':'https://www.example.com/" + text(4) + "/" + text(4) + "/" + text(4)
                        + "/item.htm?query=1" + (isKnown || channel % 10 == 0 ? "" : "&channel_id=" + channel)
                        + "','ts':" + ts + ",'extra':'" + text(68) + "'}");
    }

    /** The hot id of this hundred or, one time in so many, any of the last ones. */
    private long recent(long last, int active, int oneIn) {
        return Math.max(1, random.nextInt(oneIn) > 0 ? last / 100 * 100 : last - random.nextInt(active));
    }

    private long price() {
        return Math.round(Math.pow(10, 6 * random.nextDouble()) * 100);
    }

    private String text(int length) {
        int from = random.nextInt(letters.length() - length);
        return letters.substring(from, from + length);
    }

    private void send(String topic, Long key, String text) throws IOException {
        String value = json(text);
        file(topic).append(value).append('\n');
        Future<?> unused = producer.send(new ProducerRecord<>(
                prefix + "-" + topic,
                counts.merge(topic, 1, Integer::sum) % PARTITIONS,
                key == null
                        ? null
                        : ByteBuffer.allocate(Long.BYTES).putLong(key).array(),
                value.getBytes(UTF_8)));
    }

    private static String json(String text) {
        return text.replace('\'', '"');
    }

    private Writer file(String topic) throws IOException {
        if (!files.containsKey(topic)) {
            files.put(topic, Files.newBufferedWriter(directory.resolve(topic)));
        }
        return files.get(topic);
    }

    @Override
    public void close() throws IOException {
        producer.close();
        for (Writer file : files.values()) {
            file.close();
        }
    }
}
