package dev.freshet.stream.internal.upkeep;

import dev.freshet.checkpoint.Manifest;
import dev.freshet.checkpoint.Owner;
import dev.freshet.internal.Setting;
import dev.freshet.stream.internal.environment.JobServices;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Deletes the files that snapshots supersede. Where there may be standbys, it first leaves them time to read those. */
public final class Sweeper {
    private record Published(Manifest manifest, long at) {}

    private final Deque<Published> waiting = new ArrayDeque<>();
    private final Owner owner;
    private final JobServices services;
    private final long retention;

    public Sweeper(Owner owner, JobServices services) {
        this.owner = owner;
        this.services = services;
        this.retention = services.setting(Setting.STANDBY)
                ? services.setting(Setting.STANDBY_RETENTION).toMillis()
                : 0;
    }

    public void add(Manifest manifest) {
        waiting.add(new Published(manifest, services.now()));
    }

    public boolean isDue() {
        return !waiting.isEmpty()
                && (retention == 0 || services.now() - waiting.getFirst().at() >= retention);
    }

    /** The deletion that is due. No snapshot may be written while it runs. */
    public Runnable next() {
        if (!isDue()) {
            return () -> {};
        }
        List<Manifest> due = new ArrayList<>();
        do {
            due.add(waiting.removeFirst().manifest());
        } while (isDue());
        List<Manifest> later = waiting.stream().map(Published::manifest).toList();
        return () -> owner.deleteBefore(due.get(due.size() - 1), later);
    }
}
