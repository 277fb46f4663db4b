package dev.freshet.cli;

import static dev.freshet.cli.Program.ROOT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.internal.Setting;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ManualTest {
    @Test
    void theTableOfSettingsListsExactlyThoseThatExist() throws IOException {
        String table = Files.readString(ROOT.resolve("docs/settings.md")).split("\\| Prefix \\|", 2)[0];
        assertThat(matches("(?m)^\\| `([a-z.]+)` \\|", table))
                .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                Stream.of("job.name"), Setting.all().stream().map(Setting::key))
                        .toList());
    }

    @Test
    void theTableOfMetricsListsExactlyThoseThatExist() throws IOException {
        Set<String> inCode = new HashSet<>();
        for (String module : List.of("processor/core", "connectors/kafka")) {
            for (Path source : files(module + "/src/main", ".java")) {
                inCode.addAll(matches("\"(freshet_\\w+)\"", Files.readString(source)));
            }
        }
        String table = Files.readString(ROOT.resolve("docs/monitoring.md")).split("## (Metrics|Alerts)", 3)[1];
        assertThat(matches("`(freshet_\\w+)`", table)).containsExactlyInAnyOrderElementsOf(inCode);
    }

    @Test
    void everyLinkLeadsToAFileAndItsHeading() throws IOException {
        for (Path page : pages()) {
            for (String link : matches("]\\(([^):]+)\\)", Files.readString(page))) {
                String[] parts = link.split("#", 2);
                Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
                assertThat(target).as("a link in %s", page).exists();
                if (parts.length == 2) {
                    assertThat(anchors(target)).as("%s in %s", link, page).contains(parts[1]);
                }
            }
        }
    }

    @Test
    void allJavaCodeCompiles(@TempDir Path directory) throws IOException {
        List<String> methods = new ArrayList<>();
        for (Path page : pages()) {
            if (page.endsWith("tutorial.md")) {
                continue; // TutorialIT runs its code.
            }
            for (String block : matches("(?s)```java\n(.*?)```", Files.readString(page))) {
                String local =
                        block.replaceAll("(?m)^import .*", "").replaceAll("(?m)^public final class", "final class");
                methods.add("void block" + methods.size() + "() throws Exception {\n" + local + "}\n");
            }
        }
        assertThat(methods).hasSizeGreaterThan(10);
        String source = Files.readString(Path.of("src/test/resources/Manual.java"))
                .replace("// BLOCKS", String.join("\n", methods));
        assertCompiles(Files.writeString(directory.resolve("Manual.java"), source));
    }

    @Test
    void theReadmesJobCompilesAsPasted(@TempDir Path directory) throws IOException {
        String job = matches("(?s)```java\n(.*?)```", Files.readString(ROOT.resolve("README.md")))
                .get(0);
        assertCompiles(Files.writeString(directory.resolve("Totals.java"), job));
    }

    private static void assertCompiles(Path file) {
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, null, errors, "-proc:none", file.toString());
        assertThat(status).as(errors.toString(StandardCharsets.UTF_8)).isZero();
    }

    private static List<String> anchors(Path page) throws IOException {
        return matches("(?m)^#+ (.+)", Files.readString(page)).stream()
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private static List<Path> pages() throws IOException {
        return Stream.concat(
                        Stream.of(ROOT.resolve("README.md"), ROOT.resolve("CONTRIBUTING.md")),
                        files("docs", ".md").stream())
                .toList();
    }

    private static List<Path> files(String directory, String suffix) throws IOException {
        try (Stream<Path> files = Files.walk(ROOT.resolve(directory))) {
            return files.filter(file -> file.toString().endsWith(suffix)).toList();
        }
    }

    private static List<String> matches(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
