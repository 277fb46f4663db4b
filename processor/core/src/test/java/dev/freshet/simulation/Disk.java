package dev.freshet.simulation;

import dev.freshet.checkpoint.Store;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The checkpoint's files, in memory. */
final class Disk {
    /** Told of each change, just after it. */
    interface Watcher {
        default void created(String name) {}

        default void deleted(String name) {}
    }

    private static final Pattern RANDOM_END = Pattern.compile("-[0-9a-f]{32}$");

    private final NavigableMap<String, byte[]> files = new TreeMap<>();
    private final Map<String, Integer> creationOrder = new HashMap<>();
    /** By name, except that the random end of a data file's name must not decide a run. */
    private final Comparator<String> listingOrder = Comparator.comparing(
                    (String name) -> RANDOM_END.matcher(name).replaceFirst(""))
            .thenComparing(creationOrder::get);

    private final SplittableRandom random;
    private final boolean freeToPoll;
    boolean full;

    Disk(SplittableRandom random) {
        this.random = random;
        this.freeToPoll = random.nextBoolean();
    }

    NavigableSet<String> names() {
        return files.navigableKeySet();
    }

    Store store() {
        return store(Network.PERFECT, new Watcher() {});
    }

    Store store(Network network, Watcher watcher) {
        return store(network, watcher, "");
    }

    /** The files below a folder. */
    Store store(Network network, Watcher watcher, String root) {
        return new Store() {
            @Override
            public boolean create(String below, Content content) throws IOException {
                String name = root + below;
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                content.writeTo(bytes);
                if (full) {
                    throw new IOException("No space left on device");
                }
                return network.write(Network.Service.STORE, "create " + name, () -> {
                    boolean created = files.putIfAbsent(name, bytes.toByteArray()) == null;
                    if (created) {
                        creationOrder.putIfAbsent(name, creationOrder.size());
                        watcher.created(name);
                    }
                    return created;
                });
            }

            @Override
            public InputStream read(String below) throws IOException {
                String name = root + below;
                byte[] bytes = network.read(Network.Service.STORE, "read " + name, () -> files.get(name));
                if (bytes == null) {
                    throw new NoSuchFileException(name);
                }
                return new ByteArrayInputStream(bytes);
            }

            @Override
            public boolean exists(String name) {
                return network.read(Network.Service.STORE, "look for " + name, () -> files.containsKey(root + name));
            }

            /** Takes time, as real listings do: a file that comes or goes meanwhile may be in it or not. */
            @Override
            public List<String> list(String folder) {
                return listAll(root + folder).stream()
                        .map(name -> name.substring(root.length()))
                        .toList();
            }

            private List<String> listAll(String folder) {
                Supplier<List<String>> listing = () -> new ArrayList<>(
                        files.subMap(folder, folder + Character.MAX_VALUE).keySet());
                List<String> first = network.read(Network.Service.STORE, "list " + folder, listing);
                List<String> second = network.read(Network.Service.STORE, "end listing " + folder, listing);
                if (!first.equals(second)) {
                    if (random.nextBoolean()) {
                        first.retainAll(second);
                    }
                    if (random.nextBoolean()) {
                        return Stream.concat(first.stream(), second.stream())
                                .distinct()
                                .sorted(listingOrder)
                                .toList();
                    }
                }
                first.sort(listingOrder);
                return first;
            }

            @Override
            public void delete(String below) {
                String name = root + below;
                network.write(Network.Service.STORE, "delete " + name, () -> {
                    files.remove(name);
                    watcher.deleted(name);
                    return name;
                });
            }

            @Override
            public boolean isFreeToPoll() {
                return freeToPoll;
            }

            @Override
            public String locate(String name) {
                return root + name;
            }
        };
    }
}
