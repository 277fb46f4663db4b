package dev.freshet;

/** A setting is missing, unknown or wrong. The command exits with status 2. */
public final class SettingsException extends FreshetException {
    /** The message should name the setting, and say what it takes. */
    public SettingsException(String message) {
        super(message);
    }
}
