package dev.freshet.kafka.internal.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.freshet.FreshetException;
import dev.freshet.connector.Decision;
import dev.freshet.connector.LimitedRetryException;
import dev.freshet.connector.SourceContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.zip.CRC32;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds where each partition begins, by holding the checkpoint's positions against the topics as they are now. */
public final class StartPositions {
    private static final Logger LOG = LoggerFactory.getLogger(StartPositions.class);
    private static final int LOSSES_SHOWN = 10;

    /** Going on means reading from {@code next}, which is null for a partition that is gone. */
    private record Loss(
            TopicPartition partition,
            Position saved,
            @Nullable Position next,
            String what,
            long records) {}

    private final SourceContext context;
    private final Subscription subscription;
    private final SourceConnection connection;
    private final Map<String, String> saved;
    private final Map<TopicPartition, String> topicIds;
    private final Map<TopicPartition, Long> beginnings;
    private final Map<TopicPartition, Long> ends;
    private final Map<TopicPartition, Long> highWatermarks;
    private final Map<TopicPartition, Position> positions = new HashMap<>();
    private final Set<TopicPartition> underOlderLeader = new HashSet<>();
    private final Map<String, String> changes = new TreeMap<>();

    StartPositions(
            SourceContext context,
            Subscription subscription,
            SourceConnection connection,
            RawConsumer consumer,
            Map<String, String> saved) {
        this.context = context;
        this.subscription = subscription;
        this.connection = connection;
        this.saved = new TreeMap<>(saved);
        topicIds = subscription.partitions(connection);
        for (String topic : subscription.topics()) {
            if (!topicIds.containsKey(new TopicPartition(topic, 0))) {
                throw connection.errors().missing(topic);
            }
        }
        if (topicIds.isEmpty() && saved.isEmpty()) {
            throw new FreshetException(
                    connection.errors().who() + " finds no topic that matches '" + subscription.pattern() + "' on "
                            + connection.errors().servers() + ". The pattern must match a topic's whole name.");
        }
        beginnings = connection.beginnings(topicIds.keySet());
        ends = connection.ends(topicIds.keySet());
        highWatermarks = connection.highWatermarks(topicIds.keySet());
        decide(findLosses(consumer));
        placeNewPartitions();
    }

    /** Names a place for a decision. The checksum tells it from the same offset in another life of the topic. */
    static String occasion(TopicPartition partition, long offset, String details) {
        CRC32 checksum = new CRC32();
        checksum.update(details.getBytes(UTF_8));
        return partition + "@" + offset + "-" + HexFormat.of().toHexDigits((int) checksum.getValue());
    }

    Map<TopicPartition, Position> positions() {
        return positions;
    }

    /** The positions that differ from the checkpoint's. */
    Map<String, String> changes() {
        return changes;
    }

    /**
     * A pattern may see topics come and go for ever, so it forgets those whose deletion was decided. One position stays,
     * since a source with none counts as new, and would apply the setting {@code start} again.
     */
    Set<String> forgotten() {
        if (subscription.pattern() == null) {
            return Set.of();
        }
        TreeMap<String, String> deleted = new TreeMap<>(saved);
        deleted.putAll(changes);
        boolean othersStay = deleted.values().removeIf(position -> !position.equals(Position.DELETED));
        if (!othersStay) {
            deleted.pollFirstEntry();
        }
        return deleted.keySet();
    }

    Map<TopicPartition, Long> ends() {
        return ends;
    }

    Map<TopicPartition, Long> highWatermarks() {
        return highWatermarks;
    }

    private List<Loss> findLosses(RawConsumer consumer) {
        List<Loss> losses = new ArrayList<>();
        for (String name : saved.keySet()) {
            TopicPartition partition = Position.partition(name);
            Position position = Position.in(saved, partition);
            if (position != null && subscription.includes(partition.topic())) {
                Loss loss = check(partition, position);
                if (loss == null) {
                    keep(partition, position);
                } else {
                    losses.add(loss);
                }
            }
        }
        Set<String> read =
                positions.keySet().stream().map(TopicPartition::topic).collect(Collectors.toSet());
        for (TopicPartition added : topicIds.keySet()) {
            if (read.contains(added.topic()) && !saved.containsKey(added.toString())) {
                Optional.ofNullable(check(added, at(added, 0))).ifPresent(losses::add);
            }
        }
        Map<TopicPartition, Position> withEpoch = new HashMap<>(positions);
        withEpoch.values().removeIf(position -> position.epoch() == Position.NO_EPOCH);
        consumer.divergences(withEpoch)
                .forEach((partition, offset) ->
                        losses.add(cut(partition, requireNonNull(positions.get(partition)), offset)));
        losses.sort(Comparator.comparing(loss -> loss.partition().toString()));
        return losses;
    }

    /** A topic that has got its first id, by an upgrade of the brokers, is known by it from now on. */
    private void keep(TopicPartition partition, Position position) {
        String id = requireNonNull(topicIds.get(partition));
        if (position.topicId().equals(Position.UNKNOWN_ID) && !id.equals(Position.UNKNOWN_ID)) {
            place(partition, new Position(id, position.offset(), position.epoch(), position.consent()));
        } else {
            positions.put(partition, position);
        }
    }

    private @Nullable Loss check(TopicPartition partition, Position position) {
        long offset = position.offset();
        if (!topicIds.containsKey(partition)) {
            return new Loss(
                    partition, position, null, "it was deleted, with any records from offset " + offset + " on", 0);
        }
        Position beginning = at(partition, beginnings.getOrDefault(partition, 0L));
        if (!position.mayBeIn(beginning.topicId())) {
            String what =
                    "the topic was deleted and made again, and any old records from offset " + offset + " on are gone";
            return new Loss(partition, position, beginning, what, 0);
        }
        if (offset < beginning.offset()) {
            String what =
                    "offsets " + offset + " to " + (beginning.offset() - 1) + " were deleted unread, as by retention";
            return new Loss(partition, position, beginning, what, beginning.offset() - offset);
        }
        // A leader that is just taking over may name an end that is too low, so ask again.
        if (offset > highWatermarks.getOrDefault(partition, 0L)) {
            ListOffsetsResult.ListOffsetsResultInfo leader = connection.leadersEnd(partition);
            highWatermarks.put(partition, leader.offset());
            if (leader.leaderEpoch().filter(epoch -> epoch < position.epoch()).isPresent()) {
                underOlderLeader.add(partition);
            }
        }
        long end = highWatermarks.getOrDefault(partition, 0L);
        return offset > end ? cut(partition, position, end) : null;
    }

    private Loss cut(TopicPartition partition, Position position, long offset) {
        long next = Math.max(offset, beginnings.getOrDefault(partition, 0L));
        String what = "the job has read up to offset " + position.offset() + ", but the log was cut back to " + next;
        return new Loss(partition, position, at(partition, next), what, 0);
    }

    private void decide(List<Loss> losses) {
        // Retention may move on between a decision and the read that follows it.
        List<Loss> open = losses.stream()
                .filter(loss -> loss.records() == 0
                        || !skipping(loss.saved().consent(), losses).isTaken())
                .toList();
        String occasion = "";
        boolean keepOffsets = false;
        if (!open.isEmpty()) {
            String details = open.stream()
                    .map(loss -> loss.partition() + "=" + loss.saved())
                    .collect(Collectors.joining(" "));
            occasion = occasion(open.get(0).partition(), open.get(0).saved().offset(), details);
            keepOffsets = open.stream().anyMatch(this::mayBeCopy)
                    && keeping(occasion, open).isTaken();
            if (!keepOffsets && !skipping(occasion, open).isTaken()) {
                throw ask(occasion, open);
            }
        }
        for (Loss loss : losses) {
            if (keepOffsets && mayBeCopy(loss)) {
                LOG.warn(
                        "{} keeps its offset in {} under the topic's new id, as decided",
                        connection.errors().who(),
                        loss.partition());
                place(loss.partition(), at(loss.partition(), loss.saved().offset()));
                continue;
            }
            LOG.warn("{} goes on as decided in {}: {}", connection.errors().who(), loss.partition(), loss.what());
            context.skipped("lost").add(loss.records());
            Position next = loss.next();
            if (next == null) {
                changes.put(loss.partition().toString(), Position.DELETED);
            } else {
                // With nothing to read the consent would stay in the position, and excuse some later loss.
                boolean unread = next.offset() < ends.getOrDefault(loss.partition(), 0L);
                String consent = open.contains(loss) ? occasion : loss.saved().consent();
                place(
                        loss.partition(),
                        new Position(next.topicId(), next.offset(), next.epoch(), unread ? consent : ""));
            }
        }
    }

    private FreshetException ask(String occasion, List<Loss> losses) {
        FreshetException question = losses.stream().anyMatch(this::mayBeCopy)
                ? Decision.ask(describe(losses), skipping(occasion, losses), keeping(occasion, losses))
                : Decision.ask(describe(losses), skipping(occasion, losses));
        if (losses.stream().noneMatch(loss -> underOlderLeader.contains(loss.partition()))) {
            return question;
        }
        // That is most likely a deposed leader. If it lasts, the whole cluster has gone back in time.
        return new LimitedRetryException(
                connection.errors().who() + " is answered by an older leader than it has read from, in "
                        + underOlderLeader,
                null,
                "A leader is older than one that the job has read from. Unless the cluster was "
                        + "restored from a copy, restart any broker that has lost touch with the controller.\n"
                        + question.getMessage());
    }

    /** Whether the topic has another id, but holds the saved offset, as after a move that kept the offsets. */
    private boolean mayBeCopy(Loss loss) {
        Position beginning = loss.next();
        long offset = loss.saved().offset();
        return beginning != null
                && !loss.saved().mayBeIn(beginning.topicId())
                && offset >= beginning.offset()
                && offset <= highWatermarks.getOrDefault(loss.partition(), 0L);
    }

    private Decision keeping(String occasion, List<Loss> losses) {
        return Decision.of(
                context.config(),
                "keep.offsets",
                occasion,
                "Goes on at the saved offsets, for a topic that was moved with its offsets and only has a new id. "
                        + "In any other, the records before those offsets are never processed."
                        + (losses.stream().allMatch(this::mayBeCopy) ? "" : " The other losses are passed as above."));
    }

    private Decision skipping(String occasion, List<Loss> losses) {
        boolean goesBack = losses.stream()
                .anyMatch(loss -> loss.next() != null
                        && loss.next().offset() < loss.saved().offset());
        return Decision.of(
                context.config(),
                "skip.lost",
                occasion,
                "Goes on with what Kafka holds now. The records that are gone are never processed."
                        + (goesBack
                                ? " It moves the job back: records that Kafka holds again at offsets which the job has "
                                        + "passed are repeated, in output and in state."
                                : ""));
    }

    private String describe(List<Loss> losses) {
        StringBuilder text = new StringBuilder(connection.errors().who() + " has lost input:");
        losses.stream()
                .limit(LOSSES_SHOWN)
                .forEach(loss -> text.append("\n  ")
                        .append(loss.partition())
                        .append(": ")
                        .append(loss.what()));
        if (losses.size() > LOSSES_SHOWN) {
            text.append("\n  and ").append(losses.size() - LOSSES_SHOWN).append(" more partitions");
        }
        return text.toString();
    }

    /** The setting is for topics that the code names anew. What has appeared since the first start is read whole. */
    private void placeNewPartitions() {
        Set<String> known = saved.keySet().stream()
                .map(name -> Position.partition(name).topic())
                .collect(Collectors.toSet());
        List<TopicPartition> configured = new ArrayList<>();
        for (TopicPartition partition : topicIds.keySet()) {
            if (positions.containsKey(partition)) {
                continue;
            }
            if (subscription.pattern() == null ? known.contains(partition.topic()) : !known.isEmpty()) {
                place(partition, at(partition, beginnings.getOrDefault(partition, 0L)));
            } else {
                configured.add(partition);
            }
        }
        if (configured.isEmpty()) {
            return;
        }
        Start.in(context.config())
                .find(connection, configured)
                .forEach((partition, offset) ->
                        place(partition, at(partition, offset < 0 ? ends.getOrDefault(partition, 0L) : offset)));
    }

    private Position at(TopicPartition partition, long offset) {
        return new Position(requireNonNull(topicIds.get(partition)), offset, Position.NO_EPOCH);
    }

    private void place(TopicPartition partition, Position position) {
        positions.put(partition, position);
        changes.put(partition.toString(), position.toString());
    }
}
