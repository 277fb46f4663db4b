package yardstick;

import java.util.Arrays;
import java.util.Scanner;
import java.util.concurrent.atomic.AtomicBoolean;

/** Watches a topic's committed output. For each line of standard input it prints the longest that a partition has been silent since the last. */
final class Gaps {
    private Gaps() {}

    static void run(String topic) {
        AtomicBoolean asked = new AtomicBoolean();
        Thread questions = new Thread(() -> {
            for (Scanner lines = new Scanner(System.in, "UTF-8"); lines.hasNextLine(); lines.nextLine())
                asked.set(true);
        });
        questions.start();
        try (Reader reader = new Reader(topic)) {
            reader.skipToEnd();
            long[] heardAt = new long[reader.stableOffsets().length];
            Arrays.fill(heardAt, System.currentTimeMillis());
            long[] longest = {0};
            while (questions.isAlive()) {
                reader.poll(record -> {
                    long now = System.currentTimeMillis();
                    longest[0] = Math.max(longest[0], now - heardAt[record.partition()]);
                    heardAt[record.partition()] = now;
                });
                if (asked.getAndSet(false)) {
                    long silent = System.currentTimeMillis()
                            - Arrays.stream(heardAt).min().orElseThrow();
                    System.out.println(Math.max(longest[0], silent));
                    longest[0] = 0;
                }
            }
        }
    }
}
