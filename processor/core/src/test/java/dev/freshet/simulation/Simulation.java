package dev.freshet.simulation;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.checkpoint.Plan;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One seed's world: input, sinks, a checkpoint, the job's processes and an operator who restarts them. Faults strike while
 * input arrives; then they end, and the job must catch up and stop.
 */
final class Simulation {
    static final long EPOCH = 1_700_000_000_000L;
    static final String REFUSED = "A connector refuses";

    private static final long DEADLINE = Duration.ofMinutes(1).toMillis();
    /** The simulated clock stands still while a thread spins or blocks for real. A seed takes some milliseconds. */
    private static final Duration REAL_DEADLINE = Duration.ofMinutes(1);

    private static final Pattern QUESTION = Pattern.compile("recovery\\.resend=(?:\\S*,)?(\\w+)@(\\d+)-\\w+\n");
    private static final Pattern RANDOM_NAME =
            Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/|-[0-9a-f]{32}|(?<=@\\d{1,12})-[0-9a-f]{8}");

    private record Line(long time, String who, String what) {}

    final SplittableRandom random;
    final Scheduler scheduler;
    final Faults faults;
    final Disk saves;
    final Topic topic;
    final Ledger trails = new Ledger(SimulatedJob.TRAILS);
    final Ledger rare = new Ledger(SimulatedJob.RARE);
    final Invariants invariants = new Invariants(this);
    final boolean hasAction;
    /** Whether the job keeps the conditions of a journal of input: no draws, no changed code and no deleted input. */
    final boolean isPure;

    private final boolean hasSaves;

    Disk disk;
    boolean inputEnded;

    private final long seed;
    private final Map<String, String> overrides;
    private final Map<String, String> settings = new HashMap<>();
    final Restores restores = new Restores(this, settings);
    private final List<JobProcess> processes = new ArrayList<>();
    private final Map<Network.Service, Long> awayUntil = new EnumMap<>(Network.Service.class);
    private final List<Line> log = new ArrayList<>();
    private final Map<String, Long> counts = new TreeMap<>();
    private long quietAt;
    private long skipped;

    private long eventTime = EPOCH - 10_000;
    private int events;
    private int replicas = 1;
    private int started;
    private int version;
    private boolean diskWasFull;
    private boolean over;
    private String problem;

    /** The overrides are settings for every process of the job. */
    Simulation(long seed, Map<String, String> overrides) {
        this.seed = seed;
        this.overrides = overrides;
        random = new SplittableRandom(seed);
        scheduler = new Scheduler(random);
        faults = new Faults(random);
        disk = new Disk(random);
        topic = new Topic(1 + random.nextInt(3));
        hasAction = random.nextBoolean();
        isPure = random.nextInt(5) == 0;
        for (Ledger sink : List.of(trails, rare)) {
            sink.prepares = random.nextBoolean();
            sink.saves = !isPure || random.nextBoolean();
            sink.empties = !sink.prepares && random.nextBoolean();
            sink.pads = random.nextInt(100) == 0;
        }
        settings.put("checkpoint.interval", pick("0", "30ms", "100ms", "1h"));
        settings.put("batch.interval", pick("1ms", "20ms"));
        settings.put("batch.max.records", pick("3", "6", "1000"));
        settings.put("job.operators", pick(SimulatedJob.OPERATORS.toArray(String[]::new)));
        if (random.nextInt(10) == 0) {
            settings.put("storage.memory", "4k"); // Deltas go to disk, and planning waits for snapshots.
        }
        settings.put("job.refresh", pick("20", "100", "10000"));
        settings.put("checkpoint.purge.interval", pick("50ms", "1d", "1d"));
        if (!isPure && random.nextInt(3) == 0) {
            replicas = 2 + random.nextInt(2);
            settings.putAll(Map.of(
                    "standby",
                    "true",
                    "standby.timeout",
                    pick("300ms", "600ms"),
                    "standby.retention",
                    pick("0", "200ms", "1h")));
        }
        saves = new Disk(random);
        hasSaves = random.nextInt(5) == 0;
        if (hasSaves) {
            settings.putAll(Map.of("save.dir", "saves", "save.interval", pick("100ms", "500ms"), "save.keep", "2"));
        }
    }

    /** Like {@link #run}, but a run that hangs throws, with the stack of its first thread. */
    Optional<String> runInTime() {
        return assertTimeoutPreemptively(REAL_DEADLINE, this::run, () -> "Seed " + seed + " hangs");
    }

    /** Returns what went wrong, if anything did. */
    Optional<String> run() {
        scheduler.after(DEADLINE, () -> fail("The job has neither caught up nor stopped"));
        restartIfNeeded();
        for (int bursts = 3 + random.nextInt(5); bursts > 0; bursts--) {
            for (int size = 1 + random.nextInt(8); size > 0; size--) {
                send(random.nextInt(6));
            }
            long next = scheduler.alarm(random.nextInt(40));
            boolean patient = bursts == 1 || random.nextBoolean();
            await(() -> scheduler.now() >= next && (!patient || invariants.hasPlannedAllInput()));
            if (hasSaves && random.nextInt(3) == 0) {
                restores.beginIfThereIsASave();
            }
        }
        faults.end();
        await(() -> scheduler.now() > quietAt && !restores.isPending());
        if (replicas > 1) {
            endStandbys();
        }
        while (problem == null && !(processes.size() == 1 && processes.get(0).isOwnerOrWillBe())) {
            send(0); // An idle process may not look for a successor.
            long next = scheduler.alarm(200);
            await(() -> scheduler.now() >= next);
        }
        eventTime += 1000; // Closes the windows.
        IntStream.range(0, topic.partitions().size()).forEach(this::send);
        inputEnded = true;
        await(() -> processes.isEmpty()
                && invariants.hasPlannedAllInput()
                && disk.names().stream().noneMatch(file -> file.contains("/journal/")));
        over = true;
        processes.forEach(JobProcess::kill);
        scheduler.await(scheduler::isAlone);
        if (problem == null) {
            checkOutcome();
        }
        return Optional.ofNullable(problem);
    }

    /** The replicas must get through all input by themselves. A plain process then takes their place, and leaves no litter. */
    private void endStandbys() {
        send(0);
        await(invariants::hasPlannedAllInput);
        replicas = 1;
        settings.put("standby", "false");
        processes.forEach(JobProcess::stop);
        await(() -> processes.stream().noneMatch(JobProcess::mayStandBy));
    }

    /** Some events are out of order, and some of those are late. */
    private void send(int key) {
        eventTime += random.nextInt(5);
        List<String> partitions = topic.partitions();
        topic.append(
                partitions.get(key % partitions.size()),
                new Topic.Event(++events, "k" + key, eventTime - random.nextInt(12)));
    }

    private void await(BooleanSupplier condition) {
        scheduler.await(() -> problem != null || condition.getAsBoolean());
    }

    private void checkOutcome() {
        invariants.requireNoLitter();
        expect("Connections left open", topic.openReaders() + trails.openWriters() + rare.openWriters(), 0);

        Map<String, String> sent = new TreeMap<>();
        topic.partitions()
                .forEach(partition -> topic.events(partition)
                        .forEach(event -> sent.merge(
                                event.key(), Integer.toString(event.id()), (earlier, later) -> earlier + " " + later)));
        Map<String, String> counted = new TreeMap<>();
        trails.batches
                .values()
                .forEach(lines -> lines.forEach(line ->
                        counted.put(line.substring(0, 2), line.substring(3).replaceAll("@\\d+#\\d+", ""))));
        expect("The events in each key's state", counted, sent);

        settings.keySet().removeAll(Set.of("storage.memory", "save.dir", "recovery.restore"));
        settings.putAll(Map.of(
                "parallelism", "1", "checkpoint.interval", "1000d", "batch.max.records", "1000", "job.refresh", "1"));
        FaultFreeRun expected = new FaultFreeRun(this, withOverrides(settings));
        expect("Sink " + trails.name, renumbered(trails.batches), expected.trails.batches);
        expect("Sink " + rare.name, renumbered(rare.batches), expected.rare.batches);
        expect("foreachRdd", renumbered(invariants.actions), expected.actions);
        counts.put("batches", (long) invariants.journal.size());
        if (!hasSaves) {
            counts.put("void batches", invariants.journal.lastKey() - invariants.journal.size());
        }
    }

    /** Under the ids that the batches would have had if none had been void. */
    private Map<Long, List<String>> renumbered(Map<Long, List<String>> byBatch) {
        Map<Long, List<String>> dense = new TreeMap<>();
        byBatch.forEach((batch, lines) ->
                dense.put((long) invariants.journal.headMap(batch, true).size(), lines));
        return dense;
    }

    private void expect(String what, Object actual, Object expected) {
        if (!actual.equals(expected)) {
            fail(what + ": " + actual + "\nbut should be: " + expected);
        }
    }

    void startProcess() {
        String name = "process " + ++started;
        if (started == 1 || random.nextInt(replicas == 1 ? 2 : 8) == 0) {
            settings.put("parallelism", pick("1", "2", "3"));
        }
        if (isPure) {
            settings.put("checkpoint.journal", pick("results", "input"));
        } else if (random.nextBoolean()) {
            version++;
        }
        log(name, "starts version " + version + " with " + new TreeMap<>(settings));
        count("processes");
        JobProcess process = new JobProcess(this, name, Config.of(withOverrides(settings)), version);
        processes.add(process);
        scheduler.spawn(() -> {
            process.run();
            processes.remove(process);
            scheduler.after(faults.duration(), this::restartIfNeeded);
        });
    }

    private void restartIfNeeded() {
        if (disk.full) {
            scheduler.after(20, this::restartIfNeeded);
            return;
        }
        while (!over && processes.stream().filter(JobProcess::isOwnerOrWillBe).count() < replicas) {
            startProcess();
        }
    }

    void killAll() {
        processes.forEach(JobProcess::kill);
    }

    /** Writes that are under way land on the old volume. */
    void loseCheckpoint() {
        disk = new Disk(random);
        invariants.checkpointLost();
        count("lost checkpoints");
    }

    private Map<String, String> withOverrides(Map<String, String> chosen) {
        Map<String, String> all = new HashMap<>(chosen);
        all.put("checkpoint.dir", "simulated");
        all.put("engine.threads", "1");
        all.putAll(overrides);
        return all;
    }

    /** A process must have a cause to stop, and must name it. */
    void exited(long epoch, boolean mayBeFirstStart, Throwable failure) {
        String message = failure instanceof FreshetException ? failure.getMessage() : "";
        Matcher question = QUESTION.matcher(message);
        boolean superseded = epoch > 0 && epoch < invariants.epoch();
        if (superseded && message.startsWith("A newer process has taken over")) {
            count("superseded");
        } else if (diskWasFull && message.contains("No space left on device")) {
            count("stopped by a full disk");
        } else if (message.startsWith(REFUSED)) {
            count("stopped by a refusal");
        } else if (message.contains("does not answer") && mayBeFirstStart) {
            count("stopped by an outage at the start");
        } else if (restores.explains(message)) {
            count("stopped for a restore");
        } else if (question.find()) {
            // One that stalled after its last check of ownership asks what its successor may have settled since.
            if (!superseded) {
                answer(message, sink(question.group(1)), Long.parseLong(question.group(2)));
            }

        } else {
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            fail((superseded
                            ? "An old owner stopped without naming its successor: "
                            : "The owner stopped without cause: ")
                    + trace);
        }
    }

    /** The operator looks into the sink, and copies the true setting from the message. It stays for all later starts. */
    private void answer(String message, Ledger sink, long batch) {
        Invariants.Planned planned = invariants.journal.get(batch);
        if (planned != null && !sink.lostMarkerAfter(planned.plan().context().time())) {
            fail("The job asks for a decision, but should have known: " + message);
        }
        String key = sink.batches.containsKey(batch) ? "recovery.skip.batch" : "recovery.resend";
        Matcher setting = Pattern.compile(Pattern.quote(key) + "=(\\S+)").matcher(message);
        settings.put(key, setting.find() ? setting.group(1) : "");

        count(key);
    }

    void loseMarker() {
        (random.nextBoolean() ? trails : rare).loseMarker(Long.MAX_VALUE);
    }

    /** An entry made after this must renew its sinks' markers first. */
    void skipWeeks() {
        // Batch times can run a little ahead of the clock.
        trails.loseMarker(wallClock() + DEADLINE);
        rare.loseMarker(wallClock() + DEADLINE);
        skipped += Duration.ofDays(14).toMillis();
    }

    /** Input goes as soon as the job says that it is committed, except the last batch's, which foreachRdd may need again. */
    void deleteInput(Map<String, String> committed) {
        if (isPure || hasSaves) {
            return;
        }
        Map<String, Long> ends = new HashMap<>();
        committed.forEach((partition, position) -> ends.put(partition, Long.valueOf(position)));
        if (hasAction && !invariants.journal.isEmpty()) {
            for (Plan.Range range :
                    invariants.journal.lastEntry().getValue().plan().ranges().getOrDefault("in", List.of())) {
                ends.merge(range.partition(), Long.valueOf(range.from()), Math::min);
            }
        }
        ends.forEach(topic::deleteBefore);
    }

    void takeAway(Network.Service service) {
        awayUntil.merge(service, disturbUntil(2 * faults.duration()), Math::max);
    }

    boolean isAway(Network.Service service) {
        return scheduler.now() < awayUntil.getOrDefault(service, 0L);
    }

    /** It lasts through several batches and restarts, so that its answers have time to become wrong. */
    void deposeBroker() {
        topic.depose();
        trails.depose();
        rare.depose();
        long until = disturbUntil(4 * faults.duration());
        scheduler.after(until - scheduler.now(), () -> {
            topic.forgetDeposed();
            trails.forgetDeposed();
            rare.forgetDeposed();
        });
    }

    void fillDisk() {
        Disk filled = disk;
        filled.full = true;
        diskWasFull = true;
        later(() -> filled.full = false);
    }

    void later(Runnable effect) {
        scheduler.after(disturbUntil(faults.duration()) - scheduler.now(), effect);
    }

    private long disturbUntil(long millis) {
        quietAt = Math.max(quietAt, scheduler.alarm(millis + 1) - 1);
        return scheduler.now() + millis;
    }

    long wallClock() {
        return EPOCH + skipped + scheduler.now();
    }

    Ledger sink(String name) {
        return name.equals(trails.name) ? trails : rare;
    }

    void fail(String what) {
        if (problem == null) {
            problem = what;
            log("FAILURE", what);
        }
    }

    void log(String who, String what) {
        log.add(new Line(scheduler.now(), who, what));
    }

    /** Every request and fault, without the random parts of file names. */
    String trace() {
        String text = log.stream()
                .map(line -> line.time() + " " + line.who() + ": " + line.what())
                .collect(Collectors.joining("\n"));
        return RANDOM_NAME.matcher(text).replaceAll("");
    }

    void count(String what) {
        counts.merge(what, 1L, Long::sum);
    }

    Map<String, Long> counts() {
        return counts;
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
