package dev.freshet.checkpoint;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A store in a directory of a POSIX file system. */
final class FileStore implements Store {
    private static final String UNFINISHED = ".unfinished";

    private static final int GROUP_WRITES = 0020;
    private static final int STICKY = 01000;

    /** The group may read, write and enter, and what is made inside belongs to the same group. */
    private static final int SHARED_WITH_GROUP = 02070;

    private final String root; // A Path is not serializable.

    FileStore(Path root) {
        this.root = root.toAbsolutePath().normalize().toString();
    }

    @Override
    public boolean create(String name, Content content) throws IOException {
        Path file = path(name);
        Path folder = requireNonNull(file.getParent());
        createFolder(folder);
        Path draft = folder.resolve(UUID.randomUUID() + UNFINISHED);
        try {
            try (FileChannel channel =
                    FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                content.writeTo(Channels.newOutputStream(channel));
                channel.force(true);
            }
            // A rename would replace a rival's file; a link refuses to.
            Files.createLink(file, draft);
        } catch (FileAlreadyExistsException taken) {
            return false;
        } catch (NoSuchFileException swept) {
            throw new CheckpointException.Unavailable(file + " was removed while it was being written", swept);
        } finally {
            Files.deleteIfExists(draft);
        }
        sync(folder);
        return true;
    }

    @Override
    public InputStream read(String name) throws IOException {
        return Files.newInputStream(path(name));
    }

    @Override
    public boolean exists(String name) throws IOException {
        // Files.exists would take any error for "no".
        try {
            Files.size(path(name));
            return true;
        } catch (NoSuchFileException absent) {
            return false;
        }
    }

    @Override
    public List<String> list(String folder) throws IOException {
        return everythingIn(folder).stream()
                .filter(name -> !name.endsWith(UNFINISHED) && !name.endsWith("/"))
                .sorted()
                .toList();
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(path(name));
    }

    @Override
    public void deleteFolder(String folder) throws IOException {
        List<String> names = new ArrayList<>(everythingIn(folder));
        Collections.reverse(names); // A folder is listed before what it holds.
        for (String name : names) {
            delete(name);
        }
    }

    @Override
    public void takeOver() throws IOException {
        for (String name : everythingIn("")) {
            if (name.endsWith(UNFINISHED)) {
                delete(name);
            } else if (name.endsWith("/")) {
                sync(path(name));
            }
        }
    }

    @Override
    public boolean isFreeToPoll() {
        return true;
    }

    @Override
    public String locate(String name) {
        return path(name).toString();
    }

    /** Files, and folders with a slash at the end. Unlike Files.walk it bears with files that vanish meanwhile. */
    private List<String> everythingIn(String folder) throws IOException {
        List<String> names = new ArrayList<>();
        try (Stream<Path> children = Files.list(path(folder))) {
            names.add(folder.isEmpty() ? "/" : folder);
            for (Path child : children.toList()) {
                String name = folder + child.getFileName();
                if (!Files.isDirectory(child)) {
                    names.add(name);
                } else if (!name.equals("lost+found")) { // At the root of a volume, and closed to other users.
                    names.addAll(everythingIn(name + "/"));
                }
            }
        } catch (NoSuchFileException absent) {
            return List.of();
        }
        return names;
    }

    private Path path(String name) {
        return Path.of(root, name);
    }

    private static void createFolder(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            Path parent = requireNonNull(folder.getParent());
            createFolder(parent);
            Files.createDirectories(folder);
            shareLike(parent, folder);
            sync(parent);
        }
    }

    /** Spark's driver and its executors are different users, who share a volume through their group. */
    private static void shareLike(Path parent, Path folder) {
        try {
            // A sticky folder such as /tmp is open to all, which says nothing of what is in it.
            if (((int) Files.getAttribute(parent, "unix:mode") & (GROUP_WRITES | STICKY)) == GROUP_WRITES) {
                Files.setAttribute(
                        folder, "unix:mode", (int) Files.getAttribute(folder, "unix:mode") | SHARED_WITH_GROUP);
            }
        } catch (IOException | UnsupportedOperationException fixed) {
            // Some file systems have no modes to set. A write that then fails says so itself.
        }
    }

    private static void sync(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder)) {
            channel.force(true);
        }
    }
}
