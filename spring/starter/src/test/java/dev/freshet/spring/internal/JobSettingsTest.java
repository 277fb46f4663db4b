package dev.freshet.spring.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Config;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

final class JobSettingsTest {
    private static Map<String, Config> read(Set<String> beans, Map<String, Object> properties) {
        StandardEnvironment environment = new StandardEnvironment();
        environment.getPropertySources().addFirst(new MapPropertySource("test", properties));
        return JobSettings.of(beans, environment);
    }

    @Test
    void aJobsOwnSettingsOverrideTheSharedOnes() {
        Map<String, Config> jobs = read(
                Set.of("cardTotals", "alerts"),
                Map.of(
                        "freshet.checkpoint.dir",
                        "/${place}/shared",
                        "place",
                        "data",
                        "freshet.jobs.card-totals.checkpoint.dir",
                        "/own",
                        "freshet.jobs.cardTotals.http.state[0]",
                        "a",
                        "freshet.jobs.alerts.source.myOrders.start",
                        "latest",
                        "freshet.state.rename.com.example.Old_Name",
                        "New",
                        "freshet.jdbc.password",
                        "${env:PATH}"));

        assertThat(jobs.get("cardTotals").withPrefix(""))
                .containsEntry("checkpoint.dir", "/own")
                .containsEntry("job.name", "cardTotals")
                .containsEntry("http.state", "a");
        assertThat(jobs.get("alerts").withPrefix(""))
                .isEqualTo(Map.of(
                        "checkpoint.dir",
                        "/data/shared",
                        "job.name",
                        "alerts",
                        "source.myOrders.start",
                        "latest",
                        "state.rename.com.example.Old_Name",
                        "New",
                        "jdbc.password",
                        System.getenv("PATH")));
    }

    @Test
    void aVariableReplacesAWholeListAndOtherVariablesAreNoSettings() {
        StandardEnvironment environment = new StandardEnvironment();
        environment
                .getPropertySources()
                .replace(
                        "systemEnvironment",
                        new SystemEnvironmentPropertySource(
                                "systemEnvironment",
                                Map.of(
                                        "FRESHET_HTTP_STATE",
                                        "c",
                                        "FRESHET_SERVICE_HOST",
                                        "x",
                                        "FRESHET_PORT",
                                        "1",
                                        "FRESHET_CHECKPOINT_DIR",
                                        "/one")));
        environment
                .getPropertySources()
                .addLast(new MapPropertySource(
                        "file",
                        Map.of(
                                "freshet.http.state[0]",
                                "a",
                                "freshet.http.state[1]",
                                "b",
                                "freshet.job.limit.95",
                                "7",
                                "freshet.job.myList[0]",
                                "x",
                                "freshet.job.myList[1]",
                                "y")));
        assertThat(JobSettings.of(Set.of("a"), environment).get("a").withPrefix(""))
                .isEqualTo(Map.of(
                        "job.name",
                        "a",
                        "checkpoint.dir",
                        "/one",
                        "http.state",
                        "c",
                        "job.limit.95",
                        "7",
                        "job.myList",
                        "x,y"));
    }

    @Test
    void mistakesAreNamed() {
        assertThatThrownBy(() -> read(Set.of("a", "b"), Map.of("freshet.checkpoint.dir", "/one")))
                .hasMessageContaining("Set freshet.jobs.b.checkpoint.dir");
        assertThatThrownBy(() -> read(Set.of("a"), Map.of())).hasMessageContaining("Set freshet.jobs.a.checkpoint.dir");
        assertThatThrownBy(() -> read(Set.of("a"), Map.of("freshet.jobs.c.parallelism", "2")))
                .hasMessageContaining("The Job beans are [a]");
        assertThatThrownBy(() -> read(Set.of("a"), Map.of("freshet.checkpoint.dir", "${nowhere}")))
                .hasStackTraceContaining("nowhere");
    }
}
