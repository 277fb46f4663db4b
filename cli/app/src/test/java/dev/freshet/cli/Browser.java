package dev.freshet.cli;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Headless Chromium, driven through its DevTools protocol. It can reach loopback alone. */
final class Browser implements AutoCloseable {
    private final BlockingQueue<String> replies = new LinkedBlockingQueue<>();
    private final Program chromium;
    private final WebSocket page;

    Browser(Path profile) throws Exception {
        chromium = Program.start(Program.command(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--remote-debugging-port=0",
                "--window-size=1440,900",
                "--user-data-dir=" + profile,
                // Chromium does not start as root with its sandbox.
                System.getProperty("user.name").equals("root") ? List.of("--no-sandbox") : List.of(),
                "about:blank"));
        try {
            String port = chromium.awaitOutput("DevTools listening on ws://127.0.0.1:(\\d+)/");
            JsonNode tab = Http.JSON.readTree(
                    Http.send("PUT", "http://127.0.0.1:" + port + "/json/new").body());
            page = Http.CLIENT
                    .newWebSocketBuilder()
                    .buildAsync(URI.create(tab.get("webSocketDebuggerUrl").asText()), new Replies())
                    .join();
        } catch (Exception | AssertionError e) {
            chromium.close();
            throw e;
        }
    }

    void open(String url) throws Exception {
        call("Page.navigate", Map.of("url", url));
    }

    /** Fills a field of a form, and sends that form. */
    void submit(String field, String text) throws Exception {
        call(
                "Runtime.evaluate",
                Map.of(
                        "expression",
                        "{const field = document.querySelector('[name=" + field + "]'); field.value = "
                                + Http.JSON.writeValueAsString(text) + "; field.form.requestSubmit();}"));
    }

    /** The text of each element that matches the selector. */
    List<String> texts(String selector) throws Exception {
        return evaluate("[...document.querySelectorAll(" + Http.JSON.writeValueAsString(selector)
                + ")].map(element => element.textContent)");
    }

    /** The scheme is light or dark. A narrow screen is a phone's. */
    void emulate(int width, String scheme) throws Exception {
        call(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 800, "deviceScaleFactor", 1, "mobile", width < 600));
        call(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    /** Takes the whole page. */
    void photograph(Path file) throws Exception {
        JsonNode reply = call("Page.captureScreenshot", Map.of("captureBeyondViewport", true));
        Files.createDirectories(file.getParent());
        Files.write(file, Base64.getDecoder().decode(reply.at("/result/data").asText()));
    }

    /** Runs a script whose value is an array of strings. */
    List<String> evaluate(String script) throws Exception {
        JsonNode reply = call("Runtime.evaluate", Map.of("expression", script, "returnByValue", true));
        assertThat(reply.at("/result/exceptionDetails").toString()).isEmpty();
        return reply.at("/result/result/value")
                .valueStream()
                .map(JsonNode::asText)
                .toList();
    }

    /** Lets Chromium finish with its profile, so that the directory can be deleted. */
    @Override
    public void close() throws IOException {
        try (chromium) {
            page.abort();
            chromium.stop();
        }
    }

    private JsonNode call(String method, Map<String, Object> parameters) throws Exception {
        page.sendText(Http.JSON.writeValueAsString(Map.of("id", 1, "method", method, "params", parameters)), true)
                .join();
        return Http.JSON.readTree(requireNonNull(replies.poll(Program.PATIENCE.toSeconds(), TimeUnit.SECONDS), method));
    }

    private final class Replies implements WebSocket.Listener {
        private final StringBuilder text = new StringBuilder();

        @Override
        public CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean last) {
            text.append(part);
            if (last) {
                if (text.indexOf("{\"id\"") == 0) {
                    replies.add(text.toString());
                }
                text.setLength(0);
            }
            socket.request(1);
            return null;
        }
    }
}
