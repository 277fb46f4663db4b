package dev.freshet.status.internal;

/** An answer to a request. */
public record Reply(int status, String type, String body) {
    public static Reply text(int status, String line) {
        return new Reply(status, "text/plain; charset=utf-8", line + "\n");
    }

    static Reply json(int status, Object value) {
        return new Reply(status, "application/json", JsonText.of(value));
    }
}
