package dev.freshet.simulation;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.UnavailableException;
import dev.freshet.checkpoint.CheckpointException;
import dev.freshet.checkpoint.Store;
import dev.freshet.connector.FencedException;
import dev.freshet.stream.Answer;
import dev.freshet.stream.Job;
import dev.freshet.stream.StreamContext;
import dev.freshet.stream.internal.environment.Environment;
import dev.freshet.stream.internal.monitor.JobStatus;
import dev.freshet.stream.internal.runtime.Driver;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/** One run of the job's process: the real driver, with every request it makes open to faults. */
final class JobProcess implements Environment, Network, Disk.Watcher, Ledger.Watcher, SimulatedJob.Code {
    /** Unwinds the threads of a dead process. Whatever they try on the way throws it again. */
    private static final class Killed extends Error {
        Killed() {
            super(null, null, false, false);
        }
    }

    private final Simulation world;
    private final Scheduler scheduler;
    private final String name;
    private final Config config;
    private final Disk disk;
    private final boolean isFirstStart;
    private final int version;

    /** Zero until it has claimed the checkpoint. */
    private long epoch;

    private long stalledUntil;
    private boolean dead;
    private boolean stopping;
    private boolean woken;

    JobProcess(Simulation world, String name, Config config, int version) {
        this.version = version;
        this.world = world;
        this.scheduler = world.scheduler;
        this.name = name;
        this.config = config;
        this.disk = world.disk;
        this.isFirstStart = !world.disk.names().contains("started");
    }

    /** Does what {@code RunningJob} does. */
    void run() {
        try (Driver driver = new Driver(StreamContext.definitionOf(job()), config, this)) {
            while (!stopping || !driver.isReadyToStop()) {
                boolean wasFollowing = driver.lifecycle().phase() == JobStatus.Phase.STANDBY;
                long wait = driver.step();
                if (driver.isStandby()) {
                    ask(driver);
                } else if (wasFollowing) {
                    world.count("takeovers with loaded state");
                }
                if (world.inputEnded && driver.hasCaughtUp() && driver.stop(true)) {
                    return;
                }
                pause();
                sleep(wait);
            }
            driver.stop(false);
        } catch (Throwable failure) {
            if (!dead) {
                world.log(name, "exits: " + failure.getMessage());
                world.exited(epoch, isFirstStart || epoch == 0, failure);
            }
        } finally {
            dead = true;
        }
    }

    private void ask(Driver standby) {
        String key = "k" + world.random.nextInt(6);
        try {
            Answer<String> answer = standby.queries().ask("trail", key, String.class, Answer::new);
            if (!dead) {
                world.invariants.answered(key, answer);
                world.count("answers of standbys");
            }
        } catch (UnavailableException notYet) {
            // It has not caught up.
        }
    }

    private Job job() {
        return new SimulatedJob(
                world.topic.source(this, world::deleteInput),
                () -> read(Service.TABLE, "load the rate", () -> scheduler.now() / 50),
                this,
                world.trails.sink(this, this),
                world.rare.sink(this, this),
                !world.hasAction
                        ? null
                        : (lines, batch) -> write(Service.TABLE, "foreachRdd of batch " + batch, () -> {
                            world.invariants.acting(epoch, batch, lines);
                            return batch;
                        }));
    }

    boolean isOwnerOrWillBe() {
        return !dead && (mayStandBy() || epoch == 0 || epoch == world.invariants.epoch());
    }

    boolean mayStandBy() {
        return config.getBoolean("standby", false);
    }

    void stop() {
        stopping = true;
    }

    void kill() {
        dead = true;
    }

    @Override
    public long draw(int event) {
        return world.isPure ? 0 : world.random.nextInt(1 << (1 + world.random.nextInt(30)));
    }

    @Override
    public int version() {
        return version;
    }

    @Override
    public long now() {
        return world.wallClock();
    }

    @Override
    public Executor executor() {
        return work -> scheduler.spawn(work);
    }

    @Override
    public void beforeWaiting(Future<?> work) {
        if (!work.isDone()) {
            scheduler.await(work::isDone);
        }
    }

    @Override
    public void wake() {
        woken = true;
    }

    @Override
    public Store store(Config unused) {
        return disk.store(this, this);
    }

    @Override
    public Store storeOfSaves(String setting, String location, Config unused) {
        return world.saves.store(this, new Disk.Watcher() {}, location.replaceFirst("/?$", "/"));
    }

    @Override
    public void after(long millis, Runnable work) {
        scheduler.after(millis, () -> {
            if (!dead) {
                CompletableFuture<?> unused =
                        CompletableFuture.runAsync(work, executor()); // It swallows the process's death.
            }
        });
    }

    @Override
    public void created(String file) {
        if (!disk.equals(world.disk)) {
            return;
        }
        world.invariants.created(file, version);
        if (file.startsWith("owner/")) {
            epoch = world.invariants.epoch();
        }
    }

    @Override
    public void deleted(String file) {
        if (disk.equals(world.disk)) {
            world.invariants.deleted(file);
        }
    }

    @Override
    public void fencing(Ledger sink) {
        world.invariants.fencing(epoch, sink);
    }

    @Override
    public void committing(Ledger sink, long batch, List<String> lines) {
        world.invariants.committing(epoch, sink, batch, lines);
    }

    @Override
    public <R> R read(Service service, String what, Supplier<R> answer) {
        return request(service, what, answer, false);
    }

    @Override
    public <R> R write(Service service, String what, Supplier<R> effect) {
        return request(service, what, effect, true);
    }

    private <R> R request(Service service, String what, Supplier<R> effect, boolean isWrite) {
        pause();
        Faults.Kind fault = world.faults.next(isWrite);
        boolean late = fault == Faults.Kind.LATE_WRITE || fault == Faults.Kind.ORPHANED_WRITE;
        boolean before = fault != null && (late || world.random.nextBoolean());
        // A foreachRdd call that outlives its process is beyond the protocol's reach.
        if (late && isWrite && service != Service.TABLE) {
            world.later(() -> land(what, effect));
        }
        if (before) {
            strike(fault, service, "before " + what);
        }
        if (world.isAway(service)) {
            throw unavailable(service);
        }
        world.log(name, what);
        R result = effect.get();
        if (fault != null && !before) {
            strike(fault, service, "after " + what);
        }
        return result;
    }

    private void land(String what, Supplier<?> effect) {
        world.log(name, "late: " + what);
        try {
            Object unused = effect.get();
        } catch (FencedException refused) {
            world.log(name, "refused");
        }
    }

    private void strike(Faults.Kind fault, Service service, String when) {
        world.log(name, fault + " " + when);
        world.count(fault.name());
        switch (fault) {
            case CRASH, ORPHANED_WRITE -> kill();
            case CLEAN_STOP -> stopping = true;
            case TIMEOUT, LATE_WRITE -> throw unavailable(service);
            case SLOW_REQUEST -> {
                long until = scheduler.alarm(world.faults.duration());
                scheduler.await(() -> scheduler.now() >= until);
            }
            case STALL -> {
                stalledUntil = scheduler.alarm(2 * world.faults.duration());
                if (world.random.nextInt(8) > 0) {
                    world.startProcess();
                }
            }
            case OUTAGE -> world.takeAway(service);
            case REFUSAL -> {
                if (service == Service.BROKER) {
                    throw new FreshetException(Simulation.REFUSED);
                }
            }
            case FULL_DISK -> world.fillDisk();
            case LOST_MARKER -> {
                world.loseMarker();
                kill();
            }
            case STALE_ANSWERS -> world.deposeBroker();
            case WEEKS_PASS -> world.skipWeeks();
        }
        pause();
    }

    private void pause() {
        if (!dead) {
            scheduler.tick(() -> dead || scheduler.now() >= stalledUntil);
        }
        if (dead) {
            throw new Killed();
        }
    }

    private void sleep(long millis) {
        if (millis > 0) {
            long until = scheduler.alarm(millis);
            scheduler.await(() -> dead || stopping || woken || scheduler.now() >= until);
            woken = false;
        }
    }

    private static RuntimeException unavailable(Service service) {
        String message = service + " does not answer";
        return service == Service.STORE
                ? new CheckpointException.Unavailable(message, null)
                : new UnavailableException(message, null);
    }
}
