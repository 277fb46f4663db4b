package yardstick;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;

/** The command line behind kit.sh. */
public final class Kit {
    private static final String USAGE = """
      usage: kit.sh COMMAND ...      (commands that use a broker find it at 127.0.0.1:$KAFKA_PORT)
        broker PORT DIR [KEY=VALUE...]            run a broker until killed; prints "ready"; restarts from DIR
        secure-port                               print the broker's port for TLS with SCRAM
        topic TOPIC [PARTITIONS]                  create a topic (8 partitions unless told)
        delete REGEX                              delete the topics whose whole name matches
        count TOPIC                               print the sum of the end offsets; exit 1 if there is no such topic
        ads SEED                                  print the ad table of `campaigns` as CSV
        generate WORKLOAD TOPIC N SEED [FROM]     write records FROM..N-1 as fast as possible
        feed WORKLOAD TOPIC N SEED RATE [FROM]    the same at RATE records per second
        verify WORKLOAD TOPIC N SEED [SECONDS]    exit 0 if committed output is the result of records 0..N-1, else 1;
                                                  waits up to SECONDS (0 unless told) for it to become complete
        dump TOPIC                                print committed records as KEY<tab>VALUE (hex if not text)
        watch WORKLOAD TOPIC N SEED SECONDS       for `run`: when the output began and when it was complete
        latency IN OUT RATE WARMUP_S MEASURE_S [N]   feed `relay` input to IN and time its arrival in OUT, N times
        count-latency IN OUT RATE WARMUP_S MEASURE_S   the same for `wordcount`, with one word in a record
        gaps TOPIC                                for each line of input, the longest silence of a partition since, in ms
        txncost TOPIC RECORDS PAUSE_MS [KEY=VALUE...]   time the steps of a small transaction
      WORKLOAD is wordcount, campaigns, relay or sessions. With $KEYS, wordcount draws uniformly from so many words.
      With $COMPRESSION, such as lz4, records are written with that codec.""";

    public static void main(String[] a) throws Exception {
        int status;
        try {
            status = run(a) ? 0 : 1;
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage() + "\n" + USAGE);
            status = 2;
        } catch (Exception e) {
            e.printStackTrace();
            status = 3;
        }
        System.exit(status);
    }

    private static boolean run(String[] a) throws Exception {
        switch (text(a, 0)) {
            case "broker" -> Broker.run((int) number(a, 1), Path.of(text(a, 2)), settings(a, 3));
            case "secure-port" -> System.out.println(Broker.securePort());
            case "topic" -> {
                try (Admin admin = Clients.admin()) {
                    admin.createTopics(List.of(new NewTopic(text(a, 1), (int) number(a, 2, 8), (short) 1)))
                            .all()
                            .get();
                }
            }
            case "delete" -> {
                String regex = text(a, 1);
                try (Admin admin = Clients.admin()) {
                    admin.deleteTopics(admin.listTopics().names().get().stream()
                                    .filter(t -> t.matches(regex))
                                    .toList())
                            .all()
                            .get();
                }
            }
            case "count" -> {
                try (Admin admin = Clients.admin()) {
                    if (!admin.listTopics().names().get().contains(text(a, 1))) return false;
                }
                try (Reader reader = new Reader(a[1])) {
                    System.out.println(Arrays.stream(reader.stableOffsets()).sum());
                }
            }
            case "ads" -> System.out.print(new Campaigns(number(a, 1)).adsCsv());
            case "generate" -> Feeder.generate(workload(a), a[2], number(a, 5, 0), number(a, 3));
            case "feed" -> Feeder.feed(workload(a), a[2], number(a, 6, 0), number(a, 3), number(a, 5));
            case "verify" -> {
                return Watch.verify(workload(a).check(number(a, 3)), a[2], number(a, 5, 0));
            }
            case "watch" -> {
                return Watch.watch(workload(a).check(number(a, 3)), a[2], number(a, 5));
            }
            case "latency" -> {
                return Latency.run(text(a, 1), text(a, 2), number(a, 3), number(a, 4), number(a, 5), number(a, 6, 1));
            }
            case "count-latency" -> {
                return CountLatency.run(text(a, 1), text(a, 2), number(a, 3), number(a, 4), number(a, 5));
            }
            case "gaps" -> Gaps.run(text(a, 1));
            case "txncost" -> TxnCost.run(text(a, 1), number(a, 2), number(a, 3), settings(a, 4));
            case "dump" -> {
                PrintStream out = new PrintStream(new BufferedOutputStream(System.out), false, UTF_8);
                try (Reader reader = new Reader(text(a, 1))) {
                    reader.drain(r -> out.println(show(r.key()) + "\t" + show(r.value())));
                }
                out.flush();
            }
            default -> throw new IllegalArgumentException("unknown command " + a[0]);
        }
        return true;
    }

    private static Workload workload(String[] a) {
        long seed = number(a, 4);
        return switch (a[1]) {
            case "wordcount" ->
                System.getenv("KEYS") == null
                        ? new WordCount(seed)
                        : new ManyWords(seed, Integer.parseInt(System.getenv("KEYS")));
            case "sessions" -> new Sessions(seed, number(a, 3));
            case "campaigns" -> new Campaigns(seed);
            case "relay" -> new Relay(seed);
            default -> throw new IllegalArgumentException("unknown workload " + a[1]);
        };
    }

    private static String show(byte[] bytes) {
        if (bytes == null) return "null";
        String text = new String(bytes, UTF_8);
        return text.chars().anyMatch(c -> c < ' ' || c == 0xfffd)
                ? "0x" + HexFormat.of().formatHex(bytes)
                : text;
    }

    private static String text(String[] a, int i) {
        if (i >= a.length) throw new IllegalArgumentException("too few arguments");
        return a[i];
    }

    private static long number(String[] a, int i) {
        return Long.parseLong(text(a, i));
    }

    private static long number(String[] a, int i, long otherwise) {
        return i < a.length ? number(a, i) : otherwise;
    }

    private static Map<String, Object> settings(String[] a, int from) {
        Map<String, Object> settings = new HashMap<>();
        for (int i = from; i < a.length; i++) {
            String[] pair = a[i].split("=", 2);
            settings.put(pair[0], text(pair, 1));
        }
        return settings;
    }
}
