package dev.freshet.stream.internal.call;

import dev.freshet.metrics.Counter;
import dev.freshet.metrics.Metrics;
import java.io.Serializable;
import java.util.Map;
import java.util.function.Function;

/** What one operator's calls have come to. Tasks carry these, on any engine. */
public record CallCounters(
        Counter started,
        Counter returned,
        Counter answered,
        Counter threw,
        Counter timedOut,
        Counter gaveUp,
        Counter micros)
        implements Serializable {
    static CallCounters register(Metrics metrics, String operator) {
        Map<String, String> labels = Map.of("operator", operator);
        Function<String, Counter> tries = outcome -> metrics.counter(
                "freshet_calls_total",
                "Tries of a call, by how they ended.",
                Map.of("operator", operator, "outcome", outcome));
        CallCounters counters = new CallCounters(
                Counter.unregistered(),
                Counter.unregistered(),
                tries.apply("ok"),
                tries.apply("error"),
                tries.apply("timeout"),
                metrics.counter("freshet_call_failures_total", "Records whose last try has failed.", labels),
                Counter.unregistered());
        metrics.gauge("freshet_calls_in_flight", "Calls that are running.", labels, counters::inFlight);
        metrics.counter(
                "freshet_call_seconds_total",
                "Time spent in calls that have returned.",
                labels,
                () -> counters.micros().value() / 1e6);
        return counters;
    }

    public long inFlight() {
        return Math.max(0, started.value() - returned.value());
    }
}
