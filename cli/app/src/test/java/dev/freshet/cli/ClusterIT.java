package dev.freshet.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.fixtures.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The chart against a real API server. There is no kubelet, so pods are admitted but never run. */
@Tag("long")
final class ClusterIT {
    private static final String NAME = "orders-freshet";

    @TempDir
    Path directory;

    @Test
    void installsUpgradesRollsBackAndUninstallsUnderTheRestrictedProfile() throws Exception {
        try (ApiServer server = new ApiServer(directory)) {
            server.awaitNamespace();

            assertThat(run(
                                    "helm",
                                    "install",
                                    "orders",
                                    Chart.DIRECTORY,
                                    "--set",
                                    "settings.parallelism=2,dashboard.enabled=true")
                            .ok())
                    .contains("logs -f " + NAME + "-0");
            assertThat(settings()).contains("parallelism=2");
            // Helm lets unknown fields through, and the profile is enforced on pods alone.
            submit(run("helm", "get", "manifest", "orders").ok()).ok();
            submit(run("helm", "get", "hooks", "orders").ok()).ok();
            ObjectNode pod = pod();
            submit(pod.toString()).ok();
            pod.withObject("/spec/securityContext").remove("runAsNonRoot");
            assertThat(submit(pod.toString()).err()).contains("violates PodSecurity");

            run("helm", "upgrade", "orders", ChartIT.newerChart(directory), "--set", "settings.parallelism=5")
                    .ok();
            assertThat(settings()).contains("parallelism=5");
            assertThat(get("statefulset").at("/metadata/labels/helm.sh~1chart").asText())
                    .isEqualTo("freshet-99.0.0");

            run("helm", "rollback", "orders").ok();
            assertThat(settings()).contains("parallelism=2");

            run(
                            "helm",
                            "upgrade",
                            "orders",
                            Chart.DIRECTORY,
                            "--reuse-values",
                            "--set",
                            "replicas=2,settings.checkpoint.dir=s3://bucket/orders")
                    .ok();
            submit(run("helm", "get", "manifest", "orders").ok()).ok();
            submit(pod().toString()).ok();
            assertThat(get("poddisruptionbudget").at("/spec/maxUnavailable").asInt())
                    .isOne();
            run("helm", "rollback", "orders").ok();

            followTheRunbookForALostNode();
            run("helm", "uninstall", "orders").ok();
            assertThat(run("kubectl", "get", "statefulsets,services,configmaps,persistentvolumeclaims", "-o", "name")
                            .ok()
                            .lines())
                    .containsExactly("persistentvolumeclaim/" + NAME);
            String claim = get("persistentvolumeclaim").at("/metadata/uid").asText();

            run("helm", "install", "orders", Chart.DIRECTORY).ok();
            assertThat(get("persistentvolumeclaim").at("/metadata/uid").asText())
                    .isEqualTo(claim);
        }
    }

    @Test
    void aSparkDriverWithTheChartsRoleAndSettingsStartsExecutorsThatAreAdmitted() throws Exception {
        try (ApiServer server = new ApiServer(directory)) {
            server.awaitNamespace();
            run(
                            "helm",
                            "install",
                            "orders",
                            Chart.DIRECTORY,
                            "--set",
                            "spark.enabled=true,settings.checkpoint.dir=s3://bucket/orders")
                    .ok();
            submit(run("helm", "get", "manifest", "orders").ok()).ok();
            run("kubectl", "create", "-f", Files.writeString(directory.resolve("pod.json"), pod().toString()))
                    .ok();

            try (Program driver = Program.start(sparkDriver())) {
                await().atMost(Program.PATIENCE)
                        .pollInterval(Duration.ofSeconds(1))
                        .untilAsserted(() -> assertThat(run(
                                                "kubectl",
                                                "get",
                                                "pods",
                                                "-l",
                                                "spark-role=executor",
                                                "-o",
                                                "jsonpath={.items[*].metadata.ownerReferences[0].name}")
                                        .ok())
                                .as(driver.output())
                                .isEqualTo(NAME + "-0 " + NAME + "-0"));
                assertThat(driver.output()).doesNotContainIgnoringCase("forbidden");
            }
            assertThat(run("kubectl", "auth", "can-i", "get", "secrets", "--as", "system:serviceaccount:jobs:" + NAME)
                            .out())
                    .startsWith("no");
        }
    }

    /** With no controllers, nothing acts on the taint or makes the next pod. */
    private void followTheRunbookForALostNode() throws IOException {
        ObjectNode pod = pod();
        pod.withObject("/spec").put("nodeName", "lost");
        String objects = "{\"apiVersion\": \"v1\", \"kind\": \"Node\", \"metadata\": {\"name\": \"lost\"}}\n" + pod;
        run("kubectl", "create", "-f", Files.writeString(directory.resolve("lost.json"), objects))
                .ok();
        try (Runbook book = new Runbook("A node is lost")) {
            for (int step = 0; step < 2; step++) {
                run("bash", "-c", book.next().replace("NODE", "lost").replace("totals-freshet", NAME))
                        .ok();
            }
        }
        assertThat(run("kubectl", "get", "pods", "-o", "name").ok()).isEmpty();
        assertThat(run("kubectl", "get", "node", "lost", "-o", "json").ok()).contains("out-of-service");
    }

    /** What the pod would run, with its service account, but on loopback. It gets no further than waiting for executors. */
    private ProcessBuilder sparkDriver() throws IOException {
        String admin = Files.readString(directory.resolve("kubeconfig"));
        String token = run("kubectl", "create", "token", NAME).ok().strip();
        Path executor = Files.writeString(
                directory.resolve("executor.yaml"),
                get("configmap").at("/data/executor.yaml").asText());
        Path loopback = Files.write(
                directory.resolve("loopback.properties"),
                List.of(
                        "spark.master=k8s://"
                                + run("kubectl", "config", "view", "-o", "jsonpath={..server}")
                                        .ok(),
                        "spark.kubernetes.executor.podTemplateFile=" + executor,
                        "spark.scheduler.maxRegisteredResourcesWaitingTime=1h",
                        "spark.kubernetes.driver.connectionTimeout=120000",
                        "spark.kubernetes.driver.requestTimeout=120000",
                        "spark.driver.host=127.0.0.1",
                        "spark.driver.bindAddress=127.0.0.1",
                        "spark.driver.port=" + Programs.freePort(),
                        "spark.driver.blockManager.port=0",
                        "scratch.dir=" + directory,
                        "http.host=127.0.0.1",
                        "http.port=0",
                        "checkpoint.dir=" + directory.resolve("checkpoint")));
        ProcessBuilder driver = Program.freshet(
                "run",
                "relay",
                "--config",
                Files.writeString(directory.resolve("chart.properties"), settings()),
                "--config",
                loopback);
        Path kubeconfig = Files.writeString(
                directory.resolve("driver-kubeconfig"), admin.replaceAll("token: [^}]+", "token: " + token));
        driver.environment().keySet().removeIf(name -> name.startsWith("KUBERNETES_"));
        driver.environment().putAll(Map.of("KUBECONFIG", kubeconfig.toString(), "SPARK_LOCAL_IP", "127.0.0.1"));
        return driver;
    }

    /** The pod that the StatefulSet's controller would make. */
    private ObjectNode pod() throws IOException {
        ObjectNode pod = (ObjectNode) get("statefulset").at("/spec/template");
        pod.put("apiVersion", "v1").put("kind", "Pod").withObject("/metadata").put("name", NAME + "-0");
        return pod;
    }

    private String settings() throws IOException {
        return get("configmap").at("/data/freshet.properties").asText();
    }

    private JsonNode get(String kind) throws IOException {
        return Http.JSON.readTree(
                run("kubectl", "get", kind, NAME, "-o", "json").ok());
    }

    private Program.Result submit(String objects) throws IOException {
        return run(
                "kubectl",
                "apply",
                "--dry-run=server",
                "--validate=strict",
                "-f",
                Files.writeString(directory.resolve("objects.yaml"), objects));
    }

    private Program.Result run(Object... command) throws IOException {
        return Program.run(ApiServer.withClient(Program.command(command), directory));
    }
}
