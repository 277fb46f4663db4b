package dev.freshet.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.internal.Setting;
import dev.freshet.status.internal.Reply;
import dev.freshet.status.internal.StateRoutes;
import dev.freshet.status.internal.StatusRoutes;
import dev.freshet.stream.RunningJob;
import dev.freshet.stream.internal.monitor.Health;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves one job's probes, metrics, status page and state, as {@code freshet run} does. It only reads, and on threads of its own. It
 * goes by the settings under {@code http.}.
 */
public final class StatusServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StatusServer.class);
    private static final int MOST_THREADS = 1024;

    private static final int BACKLOG = 1024;

    /** The page asks every second. */
    private static final long PAGE_MILLIS = 2500;

    private final HttpServer server;
    private final String host;
    private final StateRoutes states;
    // A slow client holds a thread, so a small pool would let it starve the probes.
    private final ExecutorService threads = new ThreadPoolExecutor(
            0, MOST_THREADS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), task -> new Thread(task, "freshet-http"));
    private final CompletableFuture<Boolean> pageKnowsEnd = new CompletableFuture<>();
    private volatile long pageAskedAt;
    private volatile @Nullable RunningJob job;

    private StatusServer(HttpServer server, String host, StateRoutes states) {
        this.states = states;
        this.server = server;
        this.host = host;
        server.setExecutor(threads);
        server.createContext("/", this::handle);
        server.start();
    }

    /**
     * Starts to listen. Call it before the job starts, so that {@code /healthz} answers meanwhile.
     *
     * @throws FreshetException if a setting is wrong, or the port that it names is taken
     */
    public static StatusServer start(Config config) {
        // Without it, each reply on a connection that is kept open waits 40 ms.
        System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
        StateRoutes states = new StateRoutes(config);
        String host = Setting.HTTP_HOST.in(config);
        int port = Setting.HTTP_PORT.in(config);
        try {
            try {
                return new StatusServer(HttpServer.create(new InetSocketAddress(host, port), BACKLOG), host, states);
            } catch (BindException e) {
                if (config.find(Setting.HTTP_PORT.key()).isPresent()) {
                    throw e;
                }
                // Nobody asked for this port, and a second job or a successor on this machine should still start.
                StatusServer other =
                        new StatusServer(HttpServer.create(new InetSocketAddress(host, 0), BACKLOG), host, states);
                LOG.warn("Port {} is taken, so this job uses another. Set http.port to choose one.", port);
                return other;
            }
        } catch (IOException e) {
            throw new FreshetException(
                    "Cannot listen on " + host + ":" + port + ": " + e.getMessage()
                            + ". Change http.host or http.port; port 0 picks a free one.",
                    e);
        }
    }

    /** From now on it shows this job. */
    public void serve(RunningJob running) {
        running.served();
        job = running;
        LOG.info("Status page and metrics at {}", address());
    }

    /** The address of the status page, such as {@code http://127.0.0.1:9464/}. */
    public String address() {
        return "http://" + (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":"
                + server.getAddress().getPort() + "/";
    }

    /** Stops listening. The job runs on. If it has ended, a status page that is open first gets a moment to learn why. */
    @Override
    public void close() {
        if (System.currentTimeMillis() - pageAskedAt < PAGE_MILLIS && hasEnded()) {
            pageKnowsEnd
                    .completeOnTimeout(false, PAGE_MILLIS, TimeUnit.MILLISECONDS)
                    .join();
        }
        server.stop(0);
        threads.shutdownNow();
    }

    private boolean hasEnded() {
        RunningJob served = job;
        return served != null
                && Set.of(Health.STOPPED, Health.FAILED)
                        .contains(served.status().health());
    }

    private void handle(HttpExchange exchange) throws IOException {
        boolean fromPage = "page".equals(exchange.getRequestURI().getRawQuery());
        boolean tellsEnd = fromPage && hasEnded();
        if (fromPage) {
            pageAskedAt = System.currentTimeMillis();
        }
        answer(exchange);
        if (tellsEnd) {
            pageKnowsEnd.complete(true);
        }
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            boolean head = exchange.getRequestMethod().equals("HEAD");
            Reply reply = head || exchange.getRequestMethod().equals("GET")
                    ? reply(exchange)
                    : Reply.text(405, "Only GET and HEAD are served.");
            byte[] body = reply.body().getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", reply.type());
            exchange.getResponseHeaders().set("Allow", "GET, HEAD");
            exchange.getResponseHeaders().set("Cache-Control", "no-store");
            exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
            exchange.getResponseHeaders().set("Content-Security-Policy", "default-src 'self'; img-src data:");
            if (reply.status() == 401) {
                exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
            }
            exchange.sendResponseHeaders(reply.status(), head ? -1 : body.length);
            if (!head) {
                exchange.getResponseBody().write(body);
            }
        } catch (RuntimeException e) {
            LOG.warn("Cannot answer {}", exchange.getRequestURI().getRawPath(), e);
        }
    }

    private Reply reply(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        return (path + "/").startsWith(StateRoutes.PATH + "/")
                ? states.reply(
                        exchange.getRequestURI(), exchange.getRequestHeaders().getFirst("Authorization"), job)
                : StatusRoutes.reply(path, job);
    }
}
