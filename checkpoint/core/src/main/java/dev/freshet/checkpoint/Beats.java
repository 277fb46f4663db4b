package dev.freshet.checkpoint;

import java.util.Comparator;
import java.util.Optional;

/** The files by which the owner of one epoch shows standbys that it lives, and at last that it has let go. Safety never rests on them. */
public final class Beats {
    /** It has the {@linkplain Manifest.Past stamp} of the last batch that is finished, which is empty during a recovery */
    public record Beat(long number, String finished) {}

    private static final long RELEASE = 999_999_999_999L;

    private final CheckedStore store;
    private final Layout layout;
    private final long epoch;

    Beats(CheckedStore store, Layout layout, long epoch) {
        this.store = store;
        this.layout = layout;
        this.epoch = epoch;
    }

    /** The beat before stays, so that a listing made meanwhile finds one. */
    public void write(Beat beat) {
        store.create(FileKind.BEAT, layout.beat(epoch, beat.number()), beat.finished(), Formats::writeBeat);
        if (beat.number() > 2) {
            store.delete(layout.beat(epoch, beat.number() - 2));
        }
    }

    public void release() {
        store.create(FileKind.BEAT, layout.beat(epoch, RELEASE), "", Formats::writeBeat);
    }

    public boolean isReleased() {
        return store.exists(layout.beat(epoch, RELEASE));
    }

    /** The newest beat, if its number is higher than this. */
    public Optional<Beat> after(long number) {
        return Layout.ours(store.list(layout.beats())).stream()
                .filter(name -> Layout.epochOf(name) == epoch && Layout.batchOf(name) > number)
                .max(Comparator.naturalOrder())
                .map(name -> new Beat(
                        Layout.batchOf(name),
                        store.readIfPresent(FileKind.BEAT, name, Formats::readBeat)
                                .orElse("")));
    }
}
