package dev.freshet.cli.demo;

import dev.freshet.examples.Attribution;
import dev.freshet.examples.Campaigns;
import dev.freshet.examples.Relay;
import dev.freshet.examples.Revenue;
import dev.freshet.examples.Sessions;
import dev.freshet.examples.WordCount;
import dev.freshet.stream.Job;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The jobs that {@code run} and {@code demo} know by name, each with the input that the demo makes for it. */
@SuppressWarnings("ImmutableEnumChecker") // The suppliers are constructors.
public enum Example {
    WORDCOUNT(WordCount::new, WordFeed::new),
    CAMPAIGNS(Campaigns::new, AdFeed::new),
    RELAY(Relay::new, RelayFeed::new),
    SESSIONS(Sessions::new, ViewFeed::new),
    ATTRIBUTION(Attribution::new, ClickFeed::new),
    REVENUE(Revenue::new, OrderFeed::new);

    private final Supplier<Job> job;
    private final Supplier<Feed> feed;

    Example(Supplier<Job> job, Supplier<Feed> feed) {
        this.job = job;
        this.feed = feed;
    }

    public static Optional<Example> find(String name) {
        return Arrays.stream(values())
                .filter(example -> example.label().equals(name))
                .findFirst();
    }

    public static String names() {
        return Arrays.stream(values()).map(Example::label).collect(Collectors.joining(", "));
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public Job job() {
        return job.get();
    }

    public Feed feed() {
        return feed.get();
    }
}
