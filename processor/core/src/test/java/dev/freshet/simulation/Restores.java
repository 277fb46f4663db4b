package dev.freshet.simulation;

import dev.freshet.checkpoint.Manifest;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An operator who now and then goes back to the newest save, sometimes because the checkpoint is lost. */
final class Restores {
    private static final String KEY = "recovery.restore";
    private static final Pattern OFFER = Pattern.compile("recovery\\.restore=(\\S+)");
    private static final Pattern SAVED = Pattern.compile("(saves/[^/]+/[^/]+)/[^/]+/manifest/\\d+-(\\d+)-\\d+");
    private static final Pattern USED = Pattern.compile("restore=(@(\\d+)-\\w+)");

    private final Simulation world;
    private final Map<String, String> settings;
    private final Set<String> used = new HashSet<>();
    /** The batches that restores have undone, from just after each key to just before its value. */
    private final Map<Long, Long> abandoned = new HashMap<>();

    private String location;
    private boolean pending;

    Restores(Simulation world, Map<String, String> settings) {
        this.world = world;
        this.settings = settings;
    }

    boolean isPending() {
        return pending;
    }

    void beginIfThereIsASave() {
        Matcher newest = world.saves.names().descendingSet().stream()
                .map(SAVED::matcher)
                .filter(save -> save.matches() && world.saves.names().contains(save.group(1) + "/started"))
                .findFirst()
                .orElse(null);
        if (pending || newest == null || isAbandoned(Long.parseLong(newest.group(2)))) {
            return;
        }
        pending = true;
        location = newest.group(1);
        world.log("operator", "restores " + location);
        settings.keySet().removeIf(key -> key.startsWith("recovery."));
        settings.put(KEY, location);
        world.killAll();
        if (world.random.nextInt(3) == 0) {
            world.loseCheckpoint();
        }
    }

    private boolean isAbandoned(long batch) {
        return abandoned.entrySet().stream().anyMatch(range -> batch > range.getKey() && batch < range.getValue());
    }

    /** Whether a process has stopped because of its {@code recovery.restore}. One that began before the restore was done may. */
    boolean explains(String message) {
        Matcher offer = OFFER.matcher(message);
        if (pending && offer.find()) {
            settings.put(KEY, offer.group(1));
            world.killAll();
            return true;
        }
        if (message.startsWith("After a restore")) {
            settings.keySet().removeIf(key -> pending && key.startsWith("recovery.") && !key.equals(KEY));
            return true;
        }
        return !pending && location != null && (offer.find() || message.startsWith(KEY) || message.contains(location));
    }

    /** The batch that this manifest goes back to, if it is the first to use a consent. */
    OptionalLong undoneAfter(Manifest manifest) {
        for (String consent : manifest.past().consents()) {
            Matcher parts = USED.matcher(consent);
            if (used.add(consent) && parts.matches()) {
                long saved = Long.parseLong(parts.group(2));
                abandoned.merge(saved, manifest.frontier().batch(), Math::max);
                settings.put(KEY, location + parts.group(1));
                pending = false;
                world.count("restores");
                return OptionalLong.of(saved);
            }
        }
        return OptionalLong.empty();
    }
}
