package dev.freshet.stream.internal.runtime;

import dev.freshet.Config;
import dev.freshet.SettingsException;
import dev.freshet.checkpoint.Store;
import dev.freshet.internal.ModuleSettings;
import dev.freshet.internal.Setting;
import dev.freshet.stream.internal.graph.Graph;
import dev.freshet.stream.internal.graph.Node;
import dev.freshet.stream.internal.graph.SourceNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.stream.IntStream;

/** Checks a job's settings, all at once and before anything connects. */
final class Settings {
    private static final List<String> OWN_PREFIXES = List.of("job.", "recovery.", "state.rename.");

    /**
     * Release 0.1.0 took these with no such module on the class path, so that one file serves a test and a cluster. The
     * list never grows: a module declares its prefix with {@link ModuleSettings}.
     */
    private static final List<String> TAKEN_WITHOUT_MODULE = List.of("kafka.", "jdbc.", "spark.", "s3.");

    private static final List<String> PER_CONNECTOR = List.of("source.", "sink.");

    private Settings() {}

    /** What can be checked before the job is defined. */
    static void check(Config config) {
        List<String> problems = new ArrayList<>();
        List<String> known = new ArrayList<>(List.of("job.name"));
        List<String> prefixes = new ArrayList<>(OWN_PREFIXES);
        prefixes.addAll(PER_CONNECTOR);
        prefixes.addAll(TAKEN_WITHOUT_MODULE);
        for (ModuleSettings module : ServiceLoader.load(ModuleSettings.class)) {
            prefixes.add(module.prefix());
            known.addAll(module.commonKeys());
        }
        ServiceLoader.load(Store.Provider.class).forEach(store -> prefixes.add(store.scheme() + "."));
        for (Setting<?> setting : Setting.all()) {
            known.add(setting.key());
            collect(problems, () -> setting.in(config));
        }
        for (String key : config.withPrefix("").keySet()) {
            if (!known.contains(key) && prefixes.stream().noneMatch(key::startsWith)) {
                problems.add("There is no setting " + key + ". Did you mean " + nearest(key, known) + "?");
            }
        }
        collect(problems, () -> {
            if (Setting.STANDBY.in(config)
                    && Setting.CHECKPOINT_JOURNAL.in(config).equals("input")) {
                throw new SettingsException(
                        "A standby follows the results in the journal, so standby=true cannot go with checkpoint.journal=input.");
            }
        });
        config.find("job.name")
                .filter(name -> !Graph.isName(name))
                .ifPresent(name -> problems.add("job.name is '" + name
                        + "', but must be 1 to 100 letters, digits, dots, hyphens and underscores."));
        refuse(problems);
    }

    static void checkConnectors(Graph graph) {
        List<String> problems = new ArrayList<>();
        List<String> prefixes = new ArrayList<>();
        for (SourceNode<?> source : graph.sources()) {
            prefixes.add("source." + source.name + ".");
            collect(problems, () -> source.source.validate(source.config()));
        }
        for (Graph.Write<?> write : graph.writes()) {
            prefixes.add("sink." + write.name() + ".");
            Config config = ofSink(write.name(), graph.services().config());
            collect(problems, () -> write.sink().validate(config));
            for (SourceNode<?> source : sourcesOf(write.input(), graph.nodes())) {
                collect(
                        problems,
                        () -> write.sink().validateInput(config, source.name, source.source, source.config()));
            }
        }
        List<String> states =
                graph.states().stream().map(state -> state.identity.name()).toList();
        graph.services().setting(Setting.HTTP_STATE).stream()
                .filter(name -> !states.contains(name))
                .forEach(name ->
                        problems.add("http.state lists '" + name + "', but the job's states are " + states + "."));
        for (String key : graph.services().config().withPrefix("").keySet()) {
            if (PER_CONNECTOR.stream().anyMatch(key::startsWith)
                    && prefixes.stream().noneMatch(key::startsWith)) {
                problems.add("The setting " + key + " names no source or sink of this job, whose settings begin with "
                        + String.join(" or ", prefixes));
            }
        }
        refuse(problems);
    }

    /** The sources that lead to a stream. The job's nodes come parents first, so one pass backwards finds them. */
    private static List<SourceNode<?>> sourcesOf(Node<?> stream, List<Node<?>> nodes) {
        Set<Node<?>> upstream = new HashSet<>(Set.of(stream));
        List<SourceNode<?>> sources = new ArrayList<>();
        for (int i = nodes.size() - 1; i >= 0; i--) {
            if (upstream.contains(nodes.get(i))) {
                upstream.addAll(nodes.get(i).parents);
                if (nodes.get(i) instanceof SourceNode<?> source) {
                    sources.add(source);
                }
            }
        }
        return sources;
    }

    static void requireJobName(Config config, String stored) {
        String given = config.getString("job.name", stored);
        if (!given.equals(stored)) {
            throw new SettingsException("job.name is '" + given + "', but the checkpoint belongs to the job '" + stored
                    + "'. Keep that name, or give this job a checkpoint.dir of its own.");
        }
    }

    static Config ofSink(String name, Config config) {
        return config.overriddenBy("sink." + name + ".");
    }

    private static String nearest(String key, List<String> known) {
        return Collections.min(known, Comparator.comparingInt(other -> edits(key.toLowerCase(Locale.ROOT), other)));
    }

    /** How many letters must be added, dropped or replaced to turn one text into the other. */
    private static int edits(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int at = 0; at < from.length(); at++) {
            int[] above = row.clone();
            row[0]++;
            for (int i = 1; i < row.length; i++) {
                int replaced = above[i - 1] + (from.charAt(at) == to.charAt(i - 1) ? 0 : 1);
                row[i] = Math.min(replaced, Math.min(above[i], row[i - 1]) + 1);
            }
        }
        return row[to.length()];
    }

    private static void collect(List<String> problems, Runnable check) {
        try {
            check.run();
        } catch (SettingsException problem) {
            problems.add(String.valueOf(problem.getMessage()));
        }
    }

    private static void refuse(List<String> problems) {
        if (!problems.isEmpty()) {
            throw new SettingsException(String.join("\n", new LinkedHashSet<>(problems)));
        }
    }
}
