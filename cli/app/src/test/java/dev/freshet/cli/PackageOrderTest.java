package dev.freshet.cli;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.freshet.Internal;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds the layers of every module that has been built. */
final class PackageOrderTest {
    private static final String ROOT = "dev.freshet";
    /** Lowest first, with "" for the root package. A package uses only those before it. A subpackage has its own place. */
    private static final List<String> ORDER = List.of(
            "checkpoint",
            "s3",
            "",
            "internal",
            "function",
            "metrics",
            "codec.reflect",
            "codec",
            "storage",
            "rdd",
            "engine",
            "connector",
            "state",
            "state.internal.row",
            "state.internal.store",
            "state.internal.input",
            "state.internal",
            "stream.internal.environment",
            "stream.internal.graph",
            "stream.internal.operator",
            "stream.internal.table",
            "stream.internal.call",
            "stream.internal.monitor",
            "stream.internal.plan",
            "stream.internal.upkeep",
            "stream.internal.runtime",
            "stream.internal.tools",
            "stream",
            "spark",
            "rocksdb",
            "testkit.internal",
            "testkit",
            "kafka.internal",
            "kafka.internal.client",
            "kafka.internal.bulk",
            "kafka.internal.read",
            "kafka.internal.write",
            "kafka",
            "registry",
            "json.internal",
            "json",
            "avro.internal",
            "avro",
            "protobuf.internal",
            "protobuf",
            "jdbc.internal",
            "jdbc",
            "files.internal",
            "files",
            "status.internal",
            "status",
            "spring",
            "spring.internal",
            "examples",
            "cli.broker",
            "cli.demo",
            "cli",
            "fixtures");

    /** The packages that users import, apart from rdd, which holds its internals too. */
    private static final Set<String> API = Set.of(
            "",
            "function",
            "metrics",
            "connector",
            "state",
            "stream",
            "testkit",
            "kafka",
            "json",
            "avro",
            "protobuf",
            "jdbc",
            "files",
            "status",
            "spring");

    private static final long MAX_CLASSES = 27;

    private static final Map<JavaClass, String> MODULE_OF = new HashMap<>();

    @BeforeAll
    static void importModules() throws IOException {
        ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
        Matcher modules =
                Pattern.compile("<module>(.*)</module>").matcher(Files.readString(Program.ROOT.resolve("pom.xml")));
        for (String module : modules.results()
                .map(match -> match.group(1))
                .filter(name -> !name.startsWith("benchmarks"))
                .toList()) {
            new ClassFileImporter()
                    .importPath(Program.ROOT.resolve(module).resolve("target/classes"))
                    .forEach(type -> MODULE_OF.put(type, module));
        }
        assertThat(MODULE_OF.values()).contains("checkpoint/core", "processor/core", "connectors/kafka", "cli/app");
    }

    @Test
    void aPackageUsesOnlyThoseBeforeIt() {
        assertThat(MODULE_OF.keySet().stream()
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use -> use.getTargetClass().getPackageName().startsWith(ROOT))
                        .filter(use -> rank(use.getTargetClass()) > rank(use.getOriginClass()))
                        .map(use -> use.getDescription()))
                .isEmpty();
    }

    @Test
    void aPackageLivesInOneJar() {
        Map<String, Set<String>> modules = new TreeMap<>();
        MODULE_OF.forEach((type, module) -> modules.computeIfAbsent(type.getPackageName(), unused -> new TreeSet<>())
                .add(module));
        assertThat(modules)
                .allSatisfy((name, homes) -> assertThat(homes).as(name).hasSize(1));
    }

    @Test
    void noTwoClassesShareAName() {
        Map<String, List<String>> byName =
                topLevel().collect(groupingBy(JavaClass::getSimpleName, mapping(JavaClass::getName, toList())));
        byName.values().removeIf(classes -> classes.size() == 1);
        assertThat(byName)
                .as("classes of one name; rename one, or give the reason in topLevel()")
                .isEmpty();
    }

    @Test
    void aPackageIsSmall() {
        Map<String, Long> sizes = topLevel().collect(groupingBy(JavaClass::getPackageName, counting()));
        sizes.remove(ROOT + ".rdd"); // Its operators need one another's package-private parts.
        assertThat(sizes).allSatisfy((name, size) -> assertThat(size).as(name).isLessThanOrEqualTo(MAX_CLASSES));
    }

    @Test
    void aPackageOfTheApiHoldsNothingElse() {
        assertThat(topLevel()
                        .filter(type -> API.contains(layerOf(type)))
                        .filter(type -> !type.getModifiers().contains(JavaModifier.PUBLIC)
                                || type.isAnnotatedWith(Internal.class))
                        .map(JavaClass::getName))
                .isEmpty();
    }

    /** The product's classes. A nested one goes by its outer class's name too, and the tests' fixtures are never shipped. */
    private static Stream<JavaClass> topLevel() {
        return MODULE_OF.keySet().stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .filter(type -> !layerOf(type).equals("fixtures"));
    }

    private static String layerOf(JavaClass type) {
        return type.getPackageName().replaceFirst("^dev\\.freshet\\.?", "");
    }

    private static int rank(JavaClass type) {
        String layer = layerOf(type);
        assertThat(ORDER).as("the place of %s", type.getName()).contains(layer);
        return ORDER.indexOf(layer);
    }
}
