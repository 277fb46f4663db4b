package dev.freshet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.fixtures.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A process that a test started. Closing it kills it. */
final class Program implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(2);
    static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();

    private final Process process;
    private final Path out;
    private final Path err;

    record Result(int status, String out, String err) {
        /** The output of a run that must have succeeded. */
        String ok() {
            assertThat(status).as("exit status after %s%s", out, err).isZero();
            return out;
        }
    }

    private Program(ProcessBuilder builder) throws IOException {
        out = Files.createTempFile("freshet-test", ".out");
        err = Files.createTempFile("freshet-test", ".err");
        process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    }

    /** An argument that is a list stands for its elements. */
    static ProcessBuilder command(Object... arguments) {
        return new ProcessBuilder(Stream.of(arguments)
                .flatMap(argument -> argument instanceof List<?> list ? list.stream() : Stream.of(argument))
                .map(Object::toString)
                .toList());
    }

    /** The options that give these settings, each of which is KEY=VALUE. */
    static List<String> set(Stream<String> settings) {
        return settings.flatMap(setting -> Stream.of("--set", setting)).toList();
    }

    /** The launcher, on what this build has packaged. */
    static ProcessBuilder freshet(Object... arguments) {
        ProcessBuilder builder =
                command(ROOT.resolve("freshet"), command(arguments).command());
        builder.environment().put("FRESHET_NO_BUILD", "true");
        builder.environment().put("JAVA_OPTS", "-Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        return builder;
    }

    /** The command with a jar ahead of its own libraries, and with the tests' jobs. */
    static ProcessBuilder freshetWith(Path jar, Object... arguments) {
        String classPath =
                String.join(":", jar.toString(), ROOT + "/cli/app/target/lib/*", ROOT + "/cli/app/target/test-classes");
        return command(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classPath,
                Main.class.getName(),
                command(arguments).command());
    }

    /** Where {@code .ci/run} has put older versions of Kafka. */
    static Path oldKafka() throws IOException {
        return Path.of(run(command(Programs.find("old-kafka"))).ok().strip());
    }

    static Program start(ProcessBuilder builder) throws IOException {
        return new Program(builder);
    }

    static Result run(ProcessBuilder builder) throws IOException {
        try (Program program = start(builder)) {
            return program.finish();
        }
    }

    /** Skips the test if a program is missing, or fails it in CI. */
    static void require(String... programs) {
        List.of(programs).forEach(Programs::find);
    }

    /** Waits until the program has printed a match, and returns its first group. */
    String awaitOutput(String regex) {
        Pattern pattern = Pattern.compile(regex);
        await().atMost(PATIENCE)
                .until(() -> !process.isAlive() || pattern.matcher(output()).find());
        Matcher match = pattern.matcher(output());
        assertThat(match.find()).as("%s in %s", regex, output()).isTrue();
        return match.group(1);
    }

    String output() {
        return read(out) + read(err);
    }

    boolean isAlive() {
        return process.isAlive();
    }

    /** Writes to its standard input. */
    void type(String text) throws IOException {
        process.getOutputStream().write(text.getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    /** Sends a signal by its name, such as STOP. */
    void signal(String name) throws IOException {
        run(command("bash", "-c", "kill -" + name + " " + process.pid())).ok();
    }

    Stream<ProcessHandle> children() {
        return process.children();
    }

    /** Sends SIGTERM. */
    Result stop() {
        process.destroy();
        return finish();
    }

    Result finish() {
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(process.isAlive())
                        .as("running after %s", output())
                        .isFalse());
        return new Result(process.exitValue(), read(out), read(err));
    }

    @Override
    public void close() throws IOException {
        List<ProcessHandle> children = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        children.forEach(ProcessHandle::destroyForcibly);
        Files.deleteIfExists(out);
        Files.deleteIfExists(err);
    }

    private static String read(Path file) {
        try {
            return UTF_8.decode(ByteBuffer.wrap(Files.readAllBytes(file))).toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
