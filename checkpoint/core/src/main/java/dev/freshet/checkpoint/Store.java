package dev.freshet.checkpoint;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/**
 * Immutable files under names such as {@code owner/0000000001}. A file is durable and whole once it can be seen.
 *
 * <p>A store is safe for many threads, and is serializable so that tasks on other machines can reach it. An {@link
 * IOException} is final, like a full disk; what waiting can cure is a {@link CheckpointException.Unavailable}.
 */
public interface Store extends Serializable {
    /** Writes a file's content. It does not close the stream. */
    interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    /** Opens the stores of one URI scheme. Found with {@link ServiceLoader}. */
    interface Provider {
        String scheme();

        Store open(String location, Map<String, String> settings);
    }

    /** Creates the file unless the name is taken, and says whether it did. Of racing writers exactly one wins. */
    boolean create(String name, Content content) throws IOException;

    /** Throws {@link NoSuchFileException} if, and only if, there is no such file. */
    InputStream read(String name) throws IOException;

    boolean exists(String name) throws IOException;

    /** The full names of all files at any depth below a folder ({@code ""} or ending in a slash), sorted. */
    List<String> list(String folder) throws IOException;

    /** Does nothing if there is no such file. */
    void delete(String name) throws IOException;

    /** Deletes all below a folder, into which nobody writes any more. */
    default void deleteFolder(String folder) throws IOException {
        for (String name : list(folder)) {
            delete(name);
        }
    }

    /** Called by a new owner before it reads: makes what earlier owners left durable, and clears their litter. */
    default void takeOver() throws IOException {}

    /** Whether requests cost nothing, so that an idle job may keep looking for a newer owner. */
    default boolean isFreeToPoll() {
        return false;
    }

    /** The path or URI of a file, for messages. */
    String locate(String name);

    /** Opens a path or a URI. Touches nothing yet. */
    static Store open(String location, Map<String, String> settings) {
        int schemeEnd = location.indexOf("://");
        if (schemeEnd < 0) {
            return new FileStore(Path.of(location));
        }
        String scheme = location.substring(0, schemeEnd);
        for (Provider provider : ServiceLoader.load(Provider.class)) {
            if (provider.scheme().equals(scheme)) {
                return provider.open(location, settings);
            }
        }
        throw new IllegalArgumentException("no store for '" + scheme + "://' is on the class path; give a plain path");
    }
}
