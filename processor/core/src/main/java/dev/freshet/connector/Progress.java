package dev.freshet.connector;

/** How far the planning of one partition is behind its input. */
public final class Progress {
    private static final Progress DRAINED = new Progress(0, true);

    private final long lag;
    private final boolean drained;

    private Progress(long lag, boolean drained) {
        this.lag = lag;
        this.drained = drained;
    }

    /** It is known that nothing is unread, not even in an open transaction. Only such a partition can become idle. */
    public static Progress drained() {
        return DRAINED;
    }

    /** About so many records are unread. Zero says that none are known of, as during an outage. */
    public static Progress behind(long records) {
        return new Progress(records, false);
    }

    /** About how many records are unread. Zero does not mean {@linkplain #isDrained drained}. */
    public long lag() {
        return lag;
    }

    /** Whether this is {@link #drained}. */
    public boolean isDrained() {
        return drained;
    }
}
