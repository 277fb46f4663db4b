package dev.freshet.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.fixtures.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A Spark master and two workers of one core each, as processes on the loopback address. */
final class SparkCluster implements AutoCloseable {
    static final String SMALL_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

    final String master;
    private final Path directory;
    private final List<String> asUser;
    private final List<Program> servers = new ArrayList<>();
    private final List<Program> workers = new ArrayList<>();

    SparkCluster(Path directory) throws IOException {
        this(directory, List.of());
    }

    /** The words come before each daemon's command, to run it as another user. */
    SparkCluster(Path directory, List<String> asUser) throws IOException {
        this.asUser = asUser;
        this.directory = directory;
        this.master = startSpark();
    }

    List<ProcessHandle> executors() {
        return workers.stream().flatMap(Program::children).toList();
    }

    @Override
    public void close() throws IOException {
        for (Program server : servers) {
            server.close();
        }
    }

    /** An installation of Spark with nothing of Freshet's, so that the launcher must ship it all. */
    private String startSpark() throws IOException {
        Path jars = Files.createDirectories(directory.resolve("spark/jars"));
        try (Stream<Path> module = Files.list(Program.ROOT.resolve("processor/spark/target/module"))) {
            for (Path jar : module.toList()) {
                if (!jar.getFileName().toString().matches("(freshet|kryo5|simpleclient).*")) {
                    Files.copy(jar, jars.resolve(jar.getFileName())); // Another user may not see the checkout.
                }
            }
        }
        int port = Programs.freePort();
        String master = "spark://127.0.0.1:" + port;
        Program daemon = startDaemon("master.Master", "--port", port);
        await().atMost(Program.PATIENCE)
                .failFast(() -> assertThat(daemon.isAlive()).as(daemon.output()).isTrue())
                .ignoreExceptionsInstanceOf(IOException.class)
                .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
        for (String name : List.of("first", "second")) {
            workers.add(startDaemon(
                    "worker.Worker", "--cores", 1, "--memory", "1g", "--work-dir", directory.resolve(name), master));
        }
        return master;
    }

    private Program startDaemon(String type, Object... options) throws IOException {
        Program daemon = Program.start(onLoopback(Program.command(
                asUser,
                Path.of(System.getProperty("java.home"), "bin", "java"),
                List.of(SMALL_JVM.split(" ")),
                List.of(
                        "-Xmx256m",
                        "-Dspark.deploy.maxExecutorRetries=-1",
                        "-Dspark.master.rest.enabled=false",
                        "-Dspark.local.dir=" + directory),
                List.of("-cp", directory.resolve("spark/jars") + "/*", "org.apache.spark.deploy." + type),
                List.of("--host", "127.0.0.1", "--webui-port", 0),
                List.of(options))));
        servers.add(daemon);
        return daemon;
    }

    ProcessBuilder onLoopback(ProcessBuilder program) {
        program.environment()
                .putAll(Map.of(
                        "SPARK_HOME", directory.resolve("spark").toString(),
                        "SPARK_SCALA_VERSION", "2.13",
                        "SPARK_LOCAL_IP", "127.0.0.1",
                        "AWS_EC2_METADATA_DISABLED", "true"));
        return program;
    }
}
