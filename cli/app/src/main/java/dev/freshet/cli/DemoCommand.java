package dev.freshet.cli;

import dev.freshet.Config;
import dev.freshet.SettingsException;
import dev.freshet.cli.broker.EmbeddedBroker;
import dev.freshet.cli.demo.DemoRun;
import dev.freshet.cli.demo.DemoTraffic;
import dev.freshet.cli.demo.Example;
import dev.freshet.cli.demo.Feed;
import dev.freshet.cli.demo.FileFeed;
import dev.freshet.status.StatusServer;
import dev.freshet.stream.RunningJob;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.io.file.PathUtils;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

final class DemoCommand extends Command {
    private static final Duration DEFAULT_LENGTH = Duration.ofSeconds(30);
    private static final Duration FILE_LENGTH = Duration.ofSeconds(10);
    private static final List<String> OWN_SETTINGS =
            List.of("kafka.bootstrap.servers", "checkpoint.dir", "job.input", "job.output");
    // A demo that is left running must not fill the disk.
    private static final Map<String, String> RETENTION = Map.of(
            "log.retention.minutes", "10", "log.segment.bytes", "33554432", "log.retention.check.interval.ms", "30000");

    private final PositionalParamSpec name =
            add(parameter("EXAMPLE", "One of " + Example.names() + ". The first is the default.")
                    .arity("0..1")
                    .required(false)
                    .initialValue(Example.WORDCOUNT.label()));
    private final OptionSpec file =
            add(option("--file", "TEXT", Path.class, "A text whose words to count. The demo ends when it is counted."));
    private final OptionSpec length =
            add(option("--for", "DURATION", String.class, "How long to run, such as 10s or 5m. 30s by default."));
    private final SettingsOptions settings = new SettingsOptions(this);

    DemoCommand() {
        super("demo", "Runs an example on an embedded broker, and shows its results.", "freshet demo --file book.txt");
    }

    @Override
    void run() throws Exception {
        String label = name.getValue();
        Example example = Example.find(label)
                .orElseThrow(() -> new SettingsException("There is no example '" + label + "'. There are "
                        + Example.names() + "; a text file goes after --file."));
        Path text = file.getValue();
        if (text != null && example != Example.WORDCOUNT) {
            throw new SettingsException("--file is for wordcount. The example " + label + " makes its own input.");
        }
        String given = length.getValue();
        Duration duration = Config.of(given == null ? Map.of() : Map.of("--for", given))
                .getDuration("--for", text == null ? DEFAULT_LENGTH : ChronoUnit.FOREVER.getDuration());
        // A file is spread over half the time asked for, so that its end is counted in time.
        Duration spread = Collections.min(List.of(FILE_LENGTH, duration.dividedBy(2)));

        Map<String, String> chosen = settings.read();
        for (String key : OWN_SETTINGS) {
            if (chosen.containsKey(key)) {
                throw new SettingsException("The demo sets " + key + " itself. To choose it, use freshet run.");
            }
        }

        AtomicBoolean stop = new AtomicBoolean();
        Signals.onStop(() -> stop.set(true));
        // The screen says what the log would.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "warn");
        Path directory = Files.createTempDirectory("freshet-demo");
        try (Feed feed = text == null ? example.feed() : linesOf(text, directory, spread)) {
            List<String> topics = new ArrayList<>(feed.topics());
            topics.add(DemoTraffic.OUTPUT);
            System.out.println("Starting a Kafka broker...");
            try (EmbeddedBroker broker = BrokerCommand.start(0, directory.resolve("broker"), RETENTION, topics)) {
                Map<String, String> all = new HashMap<>(feed.settings(directory));
                all.put("job.name", label);
                all.put("job.output", DemoTraffic.OUTPUT);
                all.put("kafka.bootstrap.servers", broker.bootstrapServers());
                all.put("checkpoint.dir", directory.resolve("checkpoint").toString());
                all.put("checkpoint.interval", "2s");
                all.putAll(chosen);
                Config config = settings.load(all);
                try (StatusServer server = StatusServer.start(config);
                        RunningJob job = RunningJob.start(example.job(), config);
                        DemoTraffic traffic = new DemoTraffic(broker.bootstrapServers(), Topics.PARTITIONS, feed)) {
                    server.serve(job);
                    System.out.println("Running " + label + " on the broker at " + broker.bootstrapServers());
                    System.out.println("Status page: " + server.address());
                    new DemoRun(job, traffic, stop::get).run(duration);
                }
            }
        } finally {
            PathUtils.deleteDirectory(directory);
        }
    }

    static Feed linesOf(Path file, Path directory, Duration spreadOver) {
        try (Reader text = TextFiles.open(file)) {
            return new FileFeed(file, text, directory, spreadOver);
        } catch (IOException e) {
            throw TextFiles.unreadable(file, e);
        }
    }
}
