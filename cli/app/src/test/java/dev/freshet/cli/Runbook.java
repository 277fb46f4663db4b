package dev.freshet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Pattern;

/** The commands of one section of the runbook, one at a time. Closing it fails if any is left. */
final class Runbook implements AutoCloseable {
    private final Deque<String> commands = new ArrayDeque<>();

    Runbook(String heading) throws IOException {
        String page = Files.readString(Program.ROOT.resolve("docs/runbook.md"));
        String section = page.substring(page.indexOf("\n## " + heading + "\n")).split("\n## ", 3)[1];
        Pattern.compile("(?s)```sh\n(.*?)```")
                .matcher(section)
                .results()
                .flatMap(block -> block.group(1).lines())
                .forEach(commands::add);
    }

    String next() {
        return commands.remove();
    }

    @Override
    public void close() {
        assertThat(commands).as("commands that were not run").isEmpty();
    }
}
