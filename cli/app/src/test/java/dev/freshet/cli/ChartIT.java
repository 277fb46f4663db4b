package dev.freshet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ChartIT {
    @TempDir
    Path directory;

    @BeforeAll
    static void needsHelm() {
        Program.require("helm");
    }

    @Test
    void passesLint() throws IOException {
        assertThat(Chart.helm("lint", "--strict", Chart.DIRECTORY, Chart.EXTRAS).ok())
                .contains("0 chart(s) failed");
    }

    @Test
    void settingsArriveAsTyped() throws IOException {
        Path values = Files.writeString(directory.resolve("values.yaml"), """
                settings:
                  batch.max.records: 4000000
                  job.ratio: 0.25
                  job.flag: true
                  job.double: '"x"'
                  job.single: "'x'"
                  job.empty: ""
                  job.padded: " both ends "
                  job.odd: "a=b:c #d \\\\ \\"e\\" <f> & {{ g }} $(H) ü 水 🌊"
                  job.lines: "one\\ntwo\\n"
                  job.topics: [a, b]
                  job.key with=odd:marks: x
                  job.overridden: file
                """);
        Chart chart =
                Chart.render("-f", values, "--set", "settings.job.overridden=flag,settings.job.big=12345678901234567");

        assertThat(settings(chart))
                .containsAllEntriesOf(Map.of(
                        "batch.max.records", "4000000",
                        "job.ratio", "0.25",
                        "job.flag", "true",
                        "job.empty", "",
                        "job.padded", " both ends ",
                        "job.odd", "a=b:c #d \\ \"e\" <f> & {{ g }} $(H) ü 水 🌊",
                        "job.lines", "one\ntwo\n",
                        "job.topics", "a,b",
                        "job.key with=odd:marks", "x",
                        "job.overridden", "flag"))
                .containsEntry("job.big", "12345678901234567")
                .containsEntry("job.double", "\"x\"")
                .containsEntry("job.single", "'x'")
                .containsEntry("job.name", "orders")
                .containsEntry("http.host", "0.0.0.0")
                .containsEntry("checkpoint.dir", "/var/lib/freshet/checkpoint");
    }

    @Test
    void replicasAreStandbysOnNodesOfTheirOwn() throws IOException {
        Chart chart = Chart.render(
                "--set", "replicas=3,settings.checkpoint.dir=s3://bucket/orders,affinity.nodeAffinity.x=y");
        assertThat(settings(chart)).containsEntry("standby", "true");
        assertThat(chart.first("StatefulSet").at("/spec/replicas").asInt()).isEqualTo(3);
        assertThat(chart.pod()
                        .at("/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution/0/labelSelector"))
                .isEqualTo(chart.first("StatefulSet").at("/spec/selector"))
                .isEqualTo(chart.first("PodDisruptionBudget").at("/spec/selector"));
        assertThat(chart.pod().at("/affinity/nodeAffinity/x").asText()).isEqualTo("y");

        assertThat(Chart.template("--set", "replicas=2").err()).contains("persistence.existingClaim");
        Chart.render("--set", "replicas=2,persistence.existingClaim=shared");
        assertThat(Chart.template("--set", "replicas=2,persistence.existingClaim=shared,settings.standby=false")
                        .err())
                .contains("evict each other");

        Chart single = Chart.render("--set", "replicas=null");
        assertThat(settings(single)).doesNotContainKey("standby");
        assertThat(single.all("PodDisruptionBudget")).isEmpty();
        assertThat(single.pod().has("affinity")).isFalse();
    }

    @Test
    void sourceArrivesAsTyped() throws IOException {
        String source = "\uFEFF  class A {\r\n\tString s = \"{{ .Values }} ü\";  \r\n}\r\n\r\n";
        Chart chart = Chart.render("--set-file", "job=" + Files.writeString(directory.resolve("A.java"), source));

        assertThat(chart.files().get("Job.java").asText()).isEqualTo(source);
        assertThat(chart.pod().at("/containers/0/args/1").asText()).isEqualTo("/etc/freshet/Job.java");
    }

    @Test
    void changedSettingsRestartThePodAndANewChartVersionKeepsSelectorAndClaim() throws IOException {
        Chart before = Chart.render();
        Chart changed = Chart.render("--set", "settings.parallelism=3");
        Chart newer = Chart.parse(
                Chart.helm("template", "orders", newerChart(directory)).ok());

        assertThat(changed.first("StatefulSet").at("/spec/template"))
                .isNotEqualTo(before.first("StatefulSet").at("/spec/template"));
        assertThat(newer.first("StatefulSet").at("/metadata/labels"))
                .isNotEqualTo(before.first("StatefulSet").at("/metadata/labels"));
        assertThat(newer.first("StatefulSet").get("spec"))
                .isEqualTo(before.first("StatefulSet").get("spec"));
        assertThat(newer.first("PersistentVolumeClaim")).isEqualTo(before.first("PersistentVolumeClaim"));
    }

    @Test
    void aCheckpointOnS3NeedsNoClaim() throws IOException {
        Chart chart = Chart.render("--set", "settings.checkpoint.dir=s3://bucket/orders");

        assertThat(chart.all("PersistentVolumeClaim")).isEmpty();
        assertThat(chart.pod().findValues("persistentVolumeClaim")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"1Gi, 204m", "1.5Gi, 307m", "800M, 152m", "2000000000, 381m"})
    void rocksdbSharesTheMemoryLimitWithTheHeap(String limit, String share) throws IOException {
        Chart chart = Chart.render(
                "--set",
                "settings.state.store=rocksdb,scratchVolume.emptyDir.sizeLimit=5Gi,resources.limits.memory=" + limit);

        assertThat(settings(chart)).containsEntry("state.rocksdb.memory", share);
        assertThat(chart.pod().at("/containers/0/env/0/value").asText()).isEqualTo("-XX:MaxRAMPercentage=40");
        assertThat(chart.pod().findValuesAsText("sizeLimit")).containsExactly("5Gi");
    }

    @Test
    void thePodGetsNoServiceLinksAndNoWritableRoot() throws IOException {
        JsonNode pod = Chart.render().pod();

        assertThat(pod.get("enableServiceLinks").asText()).isEqualTo("false");
        assertThat(pod.at("/containers/0/securityContext/readOnlyRootFilesystem")
                        .asText())
                .isEqualTo("true");
    }

    @ParameterizedTest
    @CsvSource({
        "persistence.enabled=false, would be lost with the pod",
        "settings.checkpoint.dir=/tmp/checkpoint, would be lost with the pod",
        "spark.enabled=true, executors cannot reach",
        "setings.parallelism=2, setings",
        "secretSettings.x.name=login, key",
        "job=Totals.java, --set-file"
    })
    void refusesValuesThatCannotWork(String value, String message) throws IOException {
        Program.Result result = Chart.template("--set", value);

        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains(message);
    }

    static Path newerChart(Path directory) throws IOException {
        Path copy = directory.resolve("newer");
        PathUtils.copyDirectory(Chart.DIRECTORY, copy);
        Path description = copy.resolve("Chart.yaml");
        Files.writeString(description, Files.readString(description).replaceAll("(?m)^version: .*", "version: 99.0.0"));
        return copy;
    }

    private Map<String, String> settings(Chart chart) throws IOException {
        return SettingsOptions.read(Files.writeString(
                directory.resolve("freshet.properties"),
                chart.files().get("freshet.properties").asText()));
    }
}
