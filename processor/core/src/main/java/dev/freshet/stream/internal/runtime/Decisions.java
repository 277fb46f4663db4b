package dev.freshet.stream.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.connector.Decision;
import dev.freshet.stream.internal.environment.Failures;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32C;

/** Decisions about one checkpoint. Names and numbers come again in another, so each occasion ends with its identity. */
record Decisions(Config config, String identity) {
    Decision of(String key, String name, long number, String effect) {
        return Decision.of(config, key, occasion(name, number), effect);
    }

    /** Once a recovery may have sent the batch, the sink must be looked at again. So the occasion names the last that may have. */
    Decision resending(String sink, long batch, long lastSender, String effect) {
        return Decision.of(
                config,
                "resend",
                occasion(sink, batch) + "e" + lastSender,
                effect + ". If the sink has it already, it is repeated.");
    }

    Decision skipping(String sink, long batch) {
        return of(
                "skip.batch", sink, batch, "Leaves batch " + batch + " out. If the sink does not have it, it is lost.");
    }

    Decision recomputing(String sink, long batch) {
        return of(
                "recompute",
                sink,
                batch,
                "Computes batch " + batch
                        + " with today's code, for every sink that lacks it. State and the sinks that have the batch keep the earlier result, and get no record that the code now sends to them.");
    }

    /** Adds the ways on to the failure of a sink that refuses its saved output, or cannot read it. An outage stays as it is. */
    FreshetException aboutSavedOutput(FreshetException failure, String sink, long batch, List<String> having) {
        if (Failures.outage(failure).isPresent()) {
            return failure;
        }
        String problem =
                failure.getMessage() + "\n" + whoHas(batch, having) + " The journal holds its output for '" + sink
                        + "', which mended code does not change. To lose nothing, mend the sink and start the job as it is.";
        return new FreshetException(
                String.valueOf(Decision.ask(problem, recomputing(sink, batch), skipping(sink, batch))
                        .getMessage()),
                failure);
    }

    static String whoHas(long batch, List<String> sinks) {
        return "Batch " + batch + " is part of the state"
                + (sinks.isEmpty() ? "." : ", and is committed to '" + String.join("', '", sinks) + "'.");
    }

    /** Eight characters that stand for the details of an occasion. */
    static String checksum(Object... details) {
        CRC32C checksum = new CRC32C();
        checksum.update(Arrays.toString(details).getBytes(UTF_8));
        return HexFormat.of().toHexDigits((int) checksum.getValue());
    }

    private String occasion(String name, long number) {
        return name + "@" + number + "-" + identity.substring(0, 8);
    }
}
