package dev.freshet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.fixtures.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the image's files as its user, with a read-only root. The machine's own system folders stand in for the base image, and like
 * that they have no name for the user. It needs root, and the image that {@code .ci/image} builds.
 */
@Tag("long")
@EnabledIfSystemProperty(named = "image.tar", matches = ".+")
final class ImageIT {
    private final TestKafka kafka = TestKafka.shared();
    private final String in = kafka.topic("in", 2);
    private final String out = kafka.topic("out", 1);

    @TempDir
    Path directory;

    private JsonNode container;

    @BeforeEach
    void unpack() throws IOException {
        Program.require("bwrap", "setpriv");
        run("chmod", "755", directory);
        run("tar", "-xf", System.getProperty("image.tar"), "-C", directory);
        JsonNode manifest =
                Http.JSON.readTree(directory.resolve("manifest.json").toFile()).get(0);
        container = Http.JSON
                .readTree(directory.resolve(manifest.get("Config").asText()).toFile())
                .get("config");
        Path root = Files.createDirectory(directory.resolve("root"));
        for (JsonNode layer : manifest.get("Layers")) {
            run("tar", "-xf", directory.resolve(layer.asText()), "-C", root);
        }
        // As a kubelet prepares a volume for the chart's fsGroup.
        run("install", "-d", "-m", "2775", "-g", "10001", directory.resolve("volume"));
        Files.copy(Path.of(RunIT.SUMS.toString()), directory.resolve("volume/Sums.java"));
    }

    @Test
    void aJobRunsOnTheLocalEngineAndOnRocksDb() throws IOException {
        kafka.send(in, "apple 3");
        Program.run(pod()).ok();
        kafka.send(in, "apple 4");
        Program.run(pod("state.store=rocksdb")).ok();
        assertThat(TestKafka.lastValues(kafka.read(out))).containsEntry("apple", "7");
    }

    @Test
    void aDriverSharesItsVolumeWithExecutorsOfAnotherUser() throws IOException {
        Path home = directory.resolve("cluster");
        run("install", "-d", "-o", "185", home);
        // Spark's own image has a name for its user.
        Path users = Files.writeString(directory.resolve("passwd"), "spark:x:185:185::" + home + ":/bin/false\n");
        List<String> asSpark = List.of(
                "bwrap",
                "--die-with-parent",
                "--dev-bind",
                "/",
                "/",
                "--ro-bind",
                users.toString(),
                "/etc/passwd",
                "setpriv",
                "--reuid=185",
                "--regid=185",
                "--groups=10001");
        try (SparkCluster spark = new SparkCluster(home, asSpark)) {
            for (String total : List.of("3", "6")) {
                kafka.send(in, "apple 3");
                Program.run(spark.onLoopback(pod(
                                "engine=spark",
                                "spark.master=" + spark.master,
                                "spark.executor.memory=512m",
                                "spark.executor.extraJavaOptions=" + SparkCluster.SMALL_JVM)))
                        .ok();
                assertThat(TestKafka.lastValues(kafka.read(out))).containsEntry("apple", total);
            }
        }
        assertThat(run("find", directory.resolve("volume/checkpoint"), "-type", "f", "-printf", "%U\\n")
                        .lines())
                .containsOnly("185", "10001");
    }

    private ProcessBuilder pod(String... more) {
        String[] user = container.get("User").asText().split(":", -1);
        Path volume = directory.resolve("volume");
        ProcessBuilder pod = Program.command(
                List.of(
                        "bwrap",
                        "--die-with-parent",
                        "--unshare-pid",
                        "--proc",
                        "/proc",
                        "--dev",
                        "/dev",
                        "--perms",
                        "1777",
                        "--tmpfs",
                        "/tmp"),
                Stream.of("/usr", "/etc", "/bin", "/lib", "/lib64", System.getProperty("java.home"))
                        .flatMap(base -> Stream.of("--ro-bind-try", base, base))
                        .toList(),
                List.of(
                        "--perms",
                        "755",
                        "--dir",
                        "/opt",
                        "--ro-bind",
                        directory.resolve("root/opt/freshet"),
                        "/opt/freshet"),
                List.of(
                        "--perms",
                        "755",
                        "--dir",
                        directory,
                        "--bind",
                        volume,
                        volume,
                        "--remount-ro",
                        "/",
                        "--chdir",
                        "/"),
                List.of("setpriv", "--reuid=" + user[0], "--regid=" + user[1], "--clear-groups", "--no-new-privs"),
                container.get("Entrypoint").valueStream().map(JsonNode::asText).toList(),
                List.of("run", volume.resolve("Sums.java"), "--until-caught-up"),
                Program.set(Stream.concat(
                        Stream.of(more),
                        Stream.of(
                                "kafka.bootstrap.servers=" + kafka.bootstrapServers(),
                                "http.port=0",
                                "job.name=" + in,
                                "checkpoint.dir=" + volume.resolve("checkpoint"),
                                "job.input=" + in,
                                "job.output=" + out))));
        pod.environment().keySet().retainAll(Set.of("PATH", "JAVA_HOME"));
        pod.environment().put("JAVA_OPTS", "-Xmx512m " + SparkCluster.SMALL_JVM);
        return pod;
    }

    private static String run(Object... command) throws IOException {
        return Program.run(Program.command(command)).ok();
    }
}
