package dev.freshet.checkpoint;

import java.util.List;
import java.util.Optional;

/** The files by which standbys show the owner that they are there. They are only for show. */
public final class Presences {
    private final CheckedStore store;
    private final Layout layout;
    private final long epoch;

    Presences(CheckedStore store, Layout layout, long epoch) {
        this.store = store;
        this.layout = layout;
        this.epoch = epoch;
    }

    /** Returns the new file's name. */
    public String add(String text) {
        String name = layout.standbys() + Layout.newDataFile(epoch, 0);
        store.create(FileKind.BEAT, name, text, Formats::writeBeat);
        return name;
    }

    public List<String> names() {
        return Layout.ours(store.list(layout.standbys()));
    }

    public Optional<String> read(String name) {
        return store.readIfPresent(FileKind.BEAT, name, Formats::readBeat);
    }

    public void delete(String name) {
        store.delete(name);
    }
}
