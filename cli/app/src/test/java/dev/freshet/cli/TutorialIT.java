package dev.freshet.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.fixtures.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/tutorial.md in one shell, as a reader would. Only its two ports are replaced. */
@Tag("long")
final class TutorialIT {
    private static final Pattern BLOCK = Pattern.compile("(?s)(?:`([\\w.]+)`:\n\n)?```(\\w+)\n(.*?)```");
    private static final String PLACEHOLDER = "// More goes here.";

    @TempDir
    Path folder;

    @TempDir
    Path cluster;

    @Test
    void everyStepGivesWhatThePageShows() throws Exception {
        Program.require("kcat", "curl");
        String page = Files.readString(Program.ROOT.resolve("docs/tutorial.md"))
                .replace("9092", Integer.toString(Programs.freePort()))
                .replace("9464", Integer.toString(Programs.freePort()));
        ProcessBuilder bash = ApiServer.withClient(Program.freshet().command("bash", "-e"), cluster)
                .directory(folder.toFile())
                .redirectErrorStream(true);
        bash.environment().merge("PATH", Program.ROOT.toString(), (path, root) -> root + ":" + path);
        bash.environment().put("FRESHET", Program.ROOT.toString());
        try (ApiServer server = new ApiServer(cluster);
                Program shell = Program.start(bash)) {
            server.awaitNamespace();
            int shown = 0;
            List<MatchResult> blocks = BLOCK.matcher(page).results().toList();
            assertThat(blocks).hasSizeGreaterThan(15);
            for (MatchResult block : blocks) {
                String text = block.group(3);
                if (block.group(2).equals("sh")) {
                    shown = shell.output().length();
                    shell.type(text + "echo step " + block.start() + " is done\n");
                    awaitLine(shell, shown, "step " + block.start() + " is done");
                } else if (block.group(2).equals("text")) {
                    for (String line : text.lines().toList()) {
                        awaitLine(shell, shown, line);
                    }
                } else {
                    Path file = folder.resolve(block.group(1));
                    Files.writeString(
                            file, Files.exists(file) ? Files.readString(file).replace(PLACEHOLDER, text) : text);
                }
            }
        }
    }

    private static void awaitLine(Program shell, int from, String line) {
        await().atMost(Program.PATIENCE)
                .failFast(() -> assertThat(shell.isAlive()).as(shell.output()).isTrue())
                .untilAsserted(() -> assertThat(shell.output().substring(from)).contains(line));
    }
}
