package dev.freshet.stream.internal.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.zip.CRC32C;

/**
 * What is known of a job's class.
 *
 * @param name the job's name, unless a setting or the checkpoint gives one
 * @param fingerprint changes with the class and its lambdas, though not with other classes that they call
 */
public record JobFingerprint(String name, String fingerprint) {
    public static JobFingerprint of(Class<?> job) {
        Class<?> type = job.isHidden() ? job.getNestHost() : job;
        String name = (type.isAnonymousClass() ? type.getNestHost() : type)
                .getSimpleName()
                .replaceAll("[^A-Za-z0-9_]", "_");
        try (InputStream bytes = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            CRC32C checksum = new CRC32C();
            checksum.update(bytes == null ? new byte[0] : bytes.readAllBytes());
            return new JobFingerprint(name, type.getName() + "@" + Long.toHexString(checksum.getValue()));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
