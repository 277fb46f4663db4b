package dev.freshet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.fixtures.TestKafka;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands of docs/runbook.md on the README's job. {@code ClusterIT} runs those for a lost node. */
@Tag("long")
final class RunbookIT {

    private final TestKafka kafka = TestKafka.shared();
    private final String orders = kafka.topic("orders", 1);
    private final String totals = kafka.topic("totals", 1);

    @TempDir
    Path directory;

    private String code;
    private String printed = "";

    @BeforeEach
    void runTheJobUntilItHasASave() throws Exception {
        code = Files.readString(Program.ROOT.resolve("README.md"))
                .split("```(java)?\n", 3)[1]
                .replace("topics(\"orders\")", "topics(\"" + orders + "\")")
                .replace("topic(\"totals\")", "topic(\"" + totals + "\")");
        Files.writeString(directory.resolve("Totals.java"), code);
        Files.writeString(directory.resolve("job.properties"), """
                kafka.bootstrap.servers=%s
                job.name=totals
                checkpoint.dir=checkpoint
                checkpoint.interval=100ms
                save.dir=saves
                http.port=0
                """.formatted(kafka.bootstrapServers()));
        kafka.send(orders, "alice 5", "bob 1");
        try (Program job = Program.start(shell("freshet run Totals.java --config job.properties"))) {
            job.awaitOutput("(Saved batch)");
            job.stop().ok();
        }
    }

    @Test
    void rollBack() throws Exception {
        try (Runbook book = new Runbook("Roll back a bad deploy")) {
            finish(book.next());
            Files.writeString(directory.resolve("Totals.java"), code.replace("Long::sum", "(sum, more) -> -sum"));
            kafka.send(orders, "alice 2");
            runUntil("freshet run Totals.java --config job.properties", -5);

            Files.writeString(directory.resolve("Totals.java"), code);
            stops(book.next());
            runUntil(book.next(), 7);
        }
    }

    @Test
    void processAgain() throws Exception {
        try (Runbook book = new Runbook("Process input again")) {
            kafka.send(orders, "alice 1");
            runUntil(book.next(), 6);
            runUntil(book.next(), 12);
            runUntil(book.next(), 6);
        }
    }

    @Test
    void lostVolume() throws Exception {
        try (Runbook book = new Runbook("The checkpoint is lost or damaged")) {
            finish("rm -r checkpoint");
            kafka.send(orders, "alice 3");
            stops(book.next().replace("NEWEST", finish("ls saves/totals").strip()));
            runUntil(book.next(), 8);
        }
    }

    @Test
    void poisonRecord() throws Exception {
        try (Runbook book = new Runbook("One record stops the job")) {
            kafka.send(orders, "alice 1", "alice lots", "alice 3");
            assertThat(stops("freshet run Totals.java --config job.properties")).contains("partition 0, at offset 3");
            runUntil(book.next(), 9);
        }
    }

    @Test
    void erasure() throws Exception {
        try (Runbook book = new Runbook("Erase one person's data")) {
            finish("freshet checkpoint save checkpoint saves/before-upgrade");
            assertThat(finish(book.next())).isEqualTo("{\"state\":\"totals\",\"key\":\"alice\",\"value\":5}\n");
            finish(book.next());
            finish(book.next());
            assertThat(Program.run(shell("grep -rl alic checkpoint saves")).out())
                    .isEmpty(); // The last letter has a mark.
            assertThat(finish("freshet checkpoint dump saves/totals/*")).contains("bob");
            kafka.send(orders, "alice 2");
            runUntil("freshet run Totals.java --config job.properties", 2);
        }
    }

    private String finish(String command) throws IOException {
        return Program.run(shell(command)).ok();
    }

    private String stops(String command) throws IOException {
        Program.Result result = Program.run(shell(command));
        assertThat(result.status()).as(result.err()).isOne();
        return note(result.err());
    }

    /** Until the last total of alice is this one. */
    private void runUntil(String command, long total) throws IOException {
        try (Program job = Program.start(shell(command))) {
            job.awaitOutput("(is running)");
            kafka.await(
                    totals,
                    records -> records.stream()
                            .filter(record -> TestKafka.text(record.key()).equals("alice"))
                            .reduce((earlier, later) -> later)
                            .filter(last -> ByteBuffer.wrap(last.value()).getLong() == total)
                            .isPresent());
            note(job.output());
            job.stop().ok();
        }
    }

    private String note(String log) {
        Pattern.compile("(?m)^  recovery\\.[\\w.]+=(\\S+)$")
                .matcher(log)
                .results()
                .forEach(way -> printed = way.group(1));
        return log;
    }

    private ProcessBuilder shell(String command) {
        ProcessBuilder shell = Program.freshet()
                .command("bash", "-c", command.replace("PRINTED", printed))
                .directory(directory.toFile());
        shell.environment().merge("PATH", Program.ROOT.toString(), (path, root) -> root + ":" + path);
        return shell;
    }
}
