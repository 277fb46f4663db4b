package dev.freshet.cli;

import static java.util.Objects.requireNonNull;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.SettingsException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds jars to the class path of this JVM: heavy modules, the user's jars and compiled jobs. With one class loader for
 * everything, JDBC drivers, serdes and service providers are found as in any plain program.
 */
public final class ClassPath {
    private static final String PROPERTY = "java.class.path";

    /** What Spark's executors lack, by file name, which is how Spark tells jars apart. */
    private static final Map<String, String> SHIPPED = new LinkedHashMap<>();

    private static @Nullable Instrumentation instrumentation;

    private ClassPath() {}

    /** The JVM calls this before {@code main}, as the manifest's {@code Launcher-Agent-Class} asks. */
    public static void agentmain(String unused, Instrumentation given) {
        instrumentation = given;
    }

    static void addModulesFor(Config config) {
        if (instrumentation == null) {
            return; // As under spark-submit, which has made the class path itself.
        }
        Stream.of("checkpoint.dir", "save.dir", "recovery.restore")
                .forEach(key -> addModuleForStore(config.getString(key, "")));
        if (config.getString("engine", "").strip().equalsIgnoreCase("spark")) {
            addModuleForSpark();
        }
        if (config.getString("state.store", "").strip().equalsIgnoreCase("rocksdb")) {
            addModule("processor/rocksdb");
        }
    }

    static void addModuleForStore(String location) {
        if (instrumentation != null
                && location.strip().startsWith("s3://")
                && ClassLoader.getSystemResource("dev/freshet/s3/S3Provider.class") == null) {
            addModule("checkpoint/s3");
        }
    }

    /** Generated messages need the protobuf-java of their own release, so a job that brings one must not find ours first. */
    static void addProtobufUnlessPresent() {
        if (instrumentation != null && ClassLoader.getSystemResource("com/google/protobuf/MessageLite.class") == null) {
            add(ownJar().resolveSibling("fallback").resolve("protobuf-java.jar"));
        }
    }

    /** Executors have Spark's own jars, and need all others. */
    private static void addModuleForSpark() {
        try {
            Stream.of(describe().split(File.pathSeparator)).map(Path::of).forEach(ClassPath::ship);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Set<String> before = Set.copyOf(SHIPPED.keySet());
        addModule("processor/spark");
        SHIPPED.keySet().removeIf(name -> !before.contains(name) && !name.startsWith("freshet-spark"));
        publishShipped();
    }

    private static void ship(Path jar) {
        SHIPPED.putIfAbsent(jar.getFileName().toString(), jar.toAbsolutePath().toString());
        publishShipped();
    }

    private static void publishShipped() {
        System.setProperty("freshet.jars", String.join(File.pathSeparator, SHIPPED.values()));
    }

    /** The launcher says where modules are, as a path in which {@code {}} stands for the module. */
    static void addModule(String module) {
        buildIfInCheckout(module);
        String pattern = System.getProperty("freshet.modules");
        Path directory = pattern == null ? ownJar().resolveSibling(module) : Path.of(pattern.replace("{}", module));
        try (Stream<Path> files = Files.list(directory)) {
            files.filter(file -> file.toString().endsWith(".jar")).sorted().forEach(ClassPath::add);
        } catch (IOException e) {
            throw new SettingsException("This installation of Freshet lacks the module " + module
                    + ", which would be in " + directory + ".");
        }
    }

    private static void buildIfInCheckout(String module) {
        String launcher = System.getProperty("freshet.launcher");
        try {
            if (launcher != null
                    && new ProcessBuilder(launcher, "--build-module", module)
                                    .inheritIO()
                                    .start()
                                    .onExit()
                                    .join()
                                    .exitValue()
                            != 0) {
                throw new FreshetException("Cannot build the module " + module + ".");
            }
        } catch (IOException e) {
            throw new FreshetException("Cannot build the module " + module + ": " + e.getMessage(), e);
        }
    }

    static void add(Path jar) {
        try (JarFile file = new JarFile(jar.toFile())) {
            requireNonNull(instrumentation, "Start Freshet with its launcher, or with java -jar.")
                    .appendToSystemClassLoaderSearch(file);
        } catch (NoSuchFileException e) {
            throw TextFiles.unreadable(jar, e);
        } catch (IOException e) {
            throw new SettingsException(jar + " is not a jar file: " + e.getMessage());
        }
        // The compiler reads this property, and so does whatever starts other JVMs.
        System.setProperty(PROPERTY, System.getProperty(PROPERTY) + File.pathSeparator + jar.toAbsolutePath());
        ship(jar);
    }

    /** Every jar in use, in the order of search. */
    static String describe() throws IOException {
        Path own = ownJar();
        List<String> jars = new ArrayList<>(List.of(System.getProperty(PROPERTY).split(File.pathSeparator)));
        try (JarFile file = new JarFile(own.toFile())) {
            String libraries = file.getManifest().getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
            jars.addAll(
                    1,
                    Arrays.stream(libraries.split(" "))
                            .map(name -> own.resolveSibling(name).toString())
                            .toList());
        }
        return String.join(File.pathSeparator, jars);
    }

    private static Path ownJar() {
        return Path.of(System.getProperty(PROPERTY).split(File.pathSeparator, 2)[0]);
    }
}
