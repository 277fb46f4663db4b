package dev.freshet.status.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.UnavailableException;
import dev.freshet.internal.Setting;
import dev.freshet.stream.Answer;
import dev.freshet.stream.RunningJob;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLDecoder;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Queries of the states that {@code http.state} lists. */
public final class StateRoutes {
    public static final String PATH = "/api/state";

    private static final int MAX_KEY_LENGTH = 8192;

    /** Queries wait during some outages, and must then leave connections for the probes. */
    private static final int MOST_UNDER_WAY = 128;

    private record Served(List<String> states, boolean needsToken) {}

    private record Found(Object value, long batchId) {}

    private final List<String> states;
    private final Optional<String> token;
    private final Semaphore places = new Semaphore(MOST_UNDER_WAY);

    public StateRoutes(Config config) {
        this.states = Setting.HTTP_STATE.in(config);
        this.token = Setting.HTTP_TOKEN.in(config);
    }

    /** The job is null until it has started. */
    public Reply reply(URI request, @Nullable String authorization, @Nullable RunningJob job) {
        if (request.getPath().equals(PATH)) {
            return Reply.json(200, new Served(states, token.isPresent())); // The status page names the states too.
        }
        String name = request.getPath().substring(PATH.length() + 1);
        List<String> keys = keysIn(request);
        if (!isAuthorized(authorization)) {
            return error(401, "Send the setting http.token in the header Authorization, after the word Bearer.");
        } else if (!states.contains(name)) {
            return error(404, "That state is not served. The setting http.state lists " + states + ".");
        } else if (keys.size() != 1 || keys.get(0).length() > MAX_KEY_LENGTH) {
            return error(
                    400,
                    "Give one key of at most " + MAX_KEY_LENGTH + " characters, as in " + PATH + "/" + name
                            + "?key=KEY.");
        } else if (job == null) {
            return error(503, "The job is starting.");
        } else if (!places.tryAcquire()) {
            return error(503, MOST_UNDER_WAY + " queries are under way already. Ask again later.");
        }
        try {
            return query(name, keys.get(0), job);
        } catch (UnavailableException notNow) {
            return error(503, String.valueOf(notNow.getMessage()));
        } catch (FreshetException wrong) {
            return error(400, String.valueOf(wrong.getMessage()));
        } catch (UncheckedIOException unwritable) {
            return error(
                    500,
                    "The value cannot be written as JSON. Keep a record in the state, or query it in a program. "
                            + unwritable.getMessage());
        } finally {
            places.release();
        }
    }

    private static Reply query(String name, String text, RunningJob job) {
        Set<String> types = job.keyTypesOf(name);
        Set<Object> keys = KeyText.readings(text, types, job.served());
        if (keys.isEmpty()) {
            return error(
                    400,
                    "That is no key of the state, whose keys are " + types
                            + ". Give a string as it is, and any other key as JSON.");
        }
        long batchId = 0;
        for (Object key : keys) {
            Answer<Object> answer = job.query(name, key, Object.class);
            if (answer.value().isPresent()) {
                return Reply.json(200, new Found(answer.value().get(), answer.batchId()));
            }
            batchId = answer.batchId();
        }
        return Reply.json(404, Map.of("error", "The key has no value.", "batchId", batchId));
    }

    private boolean isAuthorized(@Nullable String authorization) {
        String[] schemeAndToken = String.valueOf(authorization).split(" +", 2);
        return token.isEmpty()
                || (schemeAndToken.length == 2
                        && schemeAndToken[0].equalsIgnoreCase("Bearer")
                        && MessageDigest.isEqual(
                                schemeAndToken[1].getBytes(UTF_8), token.get().getBytes(UTF_8)));
    }

    private static List<String> keysIn(URI request) {
        return Stream.of(Objects.toString(request.getRawQuery(), "").split("&", -1))
                .filter(parameter -> parameter.startsWith("key="))
                .map(parameter -> URLDecoder.decode(parameter.substring("key=".length()), UTF_8))
                .toList();
    }

    private static Reply error(int status, String message) {
        return Reply.json(status, Map.of("error", message));
    }
}
