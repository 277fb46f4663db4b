package dev.freshet.status.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.freshet.stream.RunningJob;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.exporter.common.TextFormat;
import io.prometheus.client.hotspot.BufferPoolsExports;
import io.prometheus.client.hotspot.GarbageCollectorExports;
import io.prometheus.client.hotspot.MemoryPoolsExports;
import io.prometheus.client.hotspot.StandardExports;
import io.prometheus.client.hotspot.ThreadExports;
import io.prometheus.client.hotspot.VersionInfoExports;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import org.jspecify.annotations.Nullable;

/** The probes, the metrics and the page. */
public final class StatusRoutes {
    private static final Reply STARTING = Reply.text(503, "starting");

    private StatusRoutes() {}

    /** The job is null until it has started. */
    public static Reply reply(String path, @Nullable RunningJob job) throws IOException {
        return switch (path) {
            case "/healthz" -> probe(job == null || job.isHealthy(), "stalled or failed");
            case "/readyz" -> probe(job != null && job.isReady(), "not ready");
            case "/metrics" -> job == null ? STARTING : metrics(job);
            case "/api/status" -> job == null ? STARTING : Reply.json(200, job.status());
            case "/api/rdds" -> job == null ? STARTING : Reply.json(200, job.rddInfos());
            case "/" -> resource("index.html", "text/html");
            case "/status.css" -> resource("status.css", "text/css");
            case "/status.js", "/answers.js", "/tables.js", "/charts.js", "/lineage.js", "/lookup.js", "/dom.js" ->
                resource(path.substring(1), "text/javascript");
            default ->
                Reply.text(404, "Not found. Try /, /metrics, /healthz, /readyz, /api/status, /api/rdds or /api/state.");
        };
    }

    private static Reply probe(boolean passes, String otherwise) {
        return passes ? Reply.text(200, "ok") : Reply.text(503, otherwise);
    }

    private static Reply metrics(RunningJob job) throws IOException {
        StringWriter text = new StringWriter();
        TextFormat.write004(text, job.metrics().registry().metricFamilySamples());
        TextFormat.write004(text, Jvm.REGISTRY.metricFamilySamples());
        return new Reply(200, TextFormat.CONTENT_TYPE_004, text.toString());
    }

    private static Reply resource(String name, String type) throws IOException {
        try (InputStream bytes = requireNonNull(StatusRoutes.class.getResourceAsStream("page/" + name))) {
            return new Reply(200, type + "; charset=utf-8", new String(bytes.readAllBytes(), UTF_8));
        }
    }

    /** Made at the first scrape, which keeps JMX off the way to the first batch. */
    private static final class Jvm {
        static final CollectorRegistry REGISTRY = new CollectorRegistry();

        static {
            new StandardExports().register(REGISTRY);
            new MemoryPoolsExports().register(REGISTRY);
            new BufferPoolsExports().register(REGISTRY);
            new GarbageCollectorExports().register(REGISTRY);
            new ThreadExports().register(REGISTRY);
            new VersionInfoExports().register(REGISTRY);
        }
    }
}
