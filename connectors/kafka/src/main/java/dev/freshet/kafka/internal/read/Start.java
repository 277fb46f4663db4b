package dev.freshet.kafka.internal.read;

import static java.util.Objects.requireNonNull;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.SettingsException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** The setting {@code start}: where the partitions begin that the checkpoint has no position for. */
public sealed interface Start {
    /** A negative offset stands for the partition's end. */
    Map<TopicPartition, Long> find(SourceConnection connection, List<TopicPartition> partitions);

    static Start in(Config config) {
        String start = config.getString("start", "earliest").strip();
        String[] kindAndRest = start.split("\\s*:\\s*", 2);
        String rest = kindAndRest.length == 2 ? kindAndRest[1] : "";
        try {
            return switch (kindAndRest[0].toLowerCase(Locale.ROOT) + (rest.isEmpty() ? "" : ":")) {
                case "earliest" -> new Listed(OffsetSpec.earliest());
                case "latest" -> new Listed(OffsetSpec.latest());
                case "group:" -> new OfGroup(rest);
                case "offsets:" -> Given.parse(rest);
                // Negative timestamps have meanings of their own in Kafka's protocol.
                default ->
                    new Listed(OffsetSpec.forTimestamp(
                            Math.max(0, Instant.parse(start).toEpochMilli())));
            };
        } catch (DateTimeParseException | ArithmeticException e) {
            throw new SettingsException(
                    "source.NAME.start is '" + start
                            + "', but must be earliest, latest or an instant such as 2030-01-31T12:00:00Z, or else group:NAME or offsets:TOPIC-0=OFFSET,TOPIC-1=OFFSET.");
        }
    }

    record Listed(OffsetSpec spec) implements Start {
        @Override
        public Map<TopicPartition, Long> find(SourceConnection connection, List<TopicPartition> partitions) {
            return connection.offsets(partitions, spec);
        }
    }

    /** A partition that the group has committed nothing for is one that it has read nothing of. */
    record OfGroup(String group) implements Start {
        @Override
        public Map<TopicPartition, Long> find(SourceConnection connection, List<TopicPartition> partitions) {
            Map<TopicPartition, Long> committed = connection.committedBy(group, partitions);
            for (TopicPartition partition : partitions) {
                if (committed.keySet().stream().noneMatch(other -> other.topic().equals(partition.topic()))) {
                    throw new FreshetException(connection.errors().who() + " is to start where the group '" + group
                            + "' ended, but that has no offsets in the topic " + partition.topic()
                            + ". Correct its name. If its offsets have expired, start at an instant.");
                }
            }
            Map<TopicPartition, Long> offsets = new HashMap<>(connection.beginnings(partitions));
            offsets.putAll(committed);
            return requireHeld(connection, offsets);
        }
    }

    record Given(Map<TopicPartition, Long> offsets) implements Start {
        private static final Pattern ITEM = Pattern.compile("([\\w.-]+)-(\\d{1,9})\\s*=\\s*(\\d{1,18})");

        static Given parse(String items) {
            Map<TopicPartition, Long> offsets = new HashMap<>();
            for (String item : items.split(",", -1)) {
                Matcher parts = ITEM.matcher(item.strip());
                if (!parts.matches()
                        || offsets.put(
                                        new TopicPartition(parts.group(1), Integer.parseInt(parts.group(2))),
                                        Long.valueOf(parts.group(3)))
                                != null) {
                    throw new SettingsException("source.NAME.start has '" + item
                            + "'. Give each partition once, as in offsets:orders-0=12,orders-1=40.");
                }
            }
            return new Given(offsets);
        }

        @Override
        public Map<TopicPartition, Long> find(SourceConnection connection, List<TopicPartition> partitions) {
            Map<TopicPartition, Long> wanted = new HashMap<>(offsets);
            Set<String> topics = partitions.stream().map(TopicPartition::topic).collect(Collectors.toSet());
            wanted.keySet().removeIf(partition -> !topics.contains(partition.topic()));
            if (!wanted.keySet().equals(Set.copyOf(partitions))) {
                throw new FreshetException(connection.errors().who()
                        + " needs an offset in source.NAME.start for just these partitions: "
                        + partitions.stream()
                                .map(TopicPartition::toString)
                                .sorted()
                                .collect(Collectors.joining(", ")) + ".");
            }
            return requireHeld(connection, wanted);
        }
    }

    private static Map<TopicPartition, Long> requireHeld(
            SourceConnection connection, Map<TopicPartition, Long> offsets) {
        Map<TopicPartition, Long> beginnings = connection.beginnings(offsets.keySet());
        Map<TopicPartition, Long> ends = connection.highWatermarks(offsets.keySet());
        offsets.forEach((partition, offset) -> {
            long first = requireNonNull(beginnings.get(partition));
            long end = requireNonNull(ends.get(partition));
            if (offset < first || offset > end) {
                throw new FreshetException(connection.errors().who() + " is to start at offset " + offset + " of "
                        + partition + ", which goes from " + first + " to " + end
                        + ". Set source.NAME.start to offsets that are there, or to an instant.");
            }
        });
        return offsets;
    }
}
