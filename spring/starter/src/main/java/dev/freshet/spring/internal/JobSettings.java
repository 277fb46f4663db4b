package dev.freshet.spring.internal;

import static java.util.Objects.requireNonNull;

import dev.freshet.Config;
import dev.freshet.SettingsException;
import dev.freshet.internal.ModuleSettings;
import dev.freshet.internal.Setting;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Each job's settings: those under {@code freshet}, overridden by those under {@code freshet.jobs.BEAN}. */
final class JobSettings {
    private static final String JOBS = "jobs.";
    private static final Pattern FIRST_ITEM = Pattern.compile("(.*)(?:\\.0|\\[0])");
    /** Spring would read Freshet's own way to name a variable as the property env, with NAME for a default. */
    private static final String VARIABLE = "${env:";

    private static final String HIDDEN_VARIABLE = "\0env:";

    private JobSettings() {}

    static Map<String, Config> of(Set<String> beans, Environment environment) {
        Map<String, String> all = read(environment);
        Map<String, Map<String, String>> own = new TreeMap<>();
        beans.forEach(bean -> own.put(bean, new HashMap<>(Map.of("job.name", bean))));
        all.forEach((key, value) -> {
            if (!key.startsWith(JOBS)) {
                own.values().forEach(settings -> settings.put(key, value));
            }
        });
        all.forEach((key, value) -> {
            if (key.startsWith(JOBS)) {
                String[] beanAndKey = key.substring(JOBS.length()).split("\\.", 2);
                String bean = beans.stream()
                        .filter(name -> beanAndKey.length == 2 && relaxed(name).equals(relaxed(beanAndKey[0])))
                        .findFirst()
                        .orElseThrow(() -> new SettingsException(
                                "The setting freshet." + key + " is for no job. The Job beans are " + beans + "."));
                requireNonNull(own.get(bean)).put(beanAndKey[1], value);
            }
        });
        List.of("checkpoint.dir", "job.name").forEach(key -> requireOwn(key, own));
        Map<String, Config> configs = new TreeMap<>();
        own.forEach((bean, settings) -> configs.put(bean, Config.of(settings)));
        return configs;
    }

    /** A list becomes its items with commas between them. */
    private static Map<String, String> read(Environment environment) {
        Binder binder = new Binder(
                StreamSupport.stream(
                                ConfigurationPropertySources.get(environment).spliterator(), false)
                        .map(JobSettings::withoutOtherVariables)
                        .toList(),
                value -> value instanceof String text
                        ? environment
                                .resolveRequiredPlaceholders(text.replace(VARIABLE, HIDDEN_VARIABLE))
                                .replace(HIDDEN_VARIABLE, VARIABLE)
                        : value);
        Map<String, String> bound = binder.bind("freshet", Bindable.mapOf(String.class, String.class))
                .orElse(Map.of());
        Map<String, String> settings = new LinkedHashMap<>(bound);
        for (String key : bound.keySet()) {
            Matcher first = FIRST_ITEM.matcher(key);
            if (first.matches()) {
                String list = first.group(1);
                settings.keySet()
                        .removeIf(Pattern.compile(Pattern.quote(list) + "(\\.\\d+|\\[\\d+])")
                                .asMatchPredicate());
                // A map has the items of all sources, and a list only those of the one that overrides the others.
                settings.put(
                        list,
                        String.join(
                                ",",
                                binder.bind(
                                                ConfigurationPropertyName.adapt("freshet." + list, '.'),
                                                Bindable.listOf(String.class))
                                        .orElse(List.of())));
            }
        }
        return settings;
    }

    /** Not every variable that begins with FRESHET_ is a setting: Kubernetes makes some for a Service of that name. */
    private static ConfigurationPropertySource withoutOtherVariables(ConfigurationPropertySource source) {
        if (!(source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource)) {
            return source;
        }
        Set<String> families = Stream.of(
                        Stream.of("jobs", "job", "recovery", "source", "sink", "s3"),
                        Setting.all().stream().map(Setting::key),
                        ServiceLoader.load(ModuleSettings.class).stream()
                                .map(module -> module.get().prefix()))
                .flatMap(keys -> keys.map(key -> key.split("\\.", 2)[0]))
                .collect(Collectors.toSet());
        return source.filter(name -> name.getNumberOfElements() > 1
                && families.contains(name.getElement(1, ConfigurationPropertyName.Form.UNIFORM)));
    }

    /** Two jobs with one checkpoint or one name would stop each other. */
    private static void requireOwn(String key, Map<String, Map<String, String>> settings) {
        Map<String, String> users = new HashMap<>();
        settings.forEach((bean, own) -> {
            String other = own.containsKey(key) ? users.put(own.get(key), bean) : null;
            if (other != null || !own.containsKey(key)) {
                throw new SettingsException("The job '" + bean + "' needs a " + key + " of its own"
                        + (other == null ? "" : ", and has that of '" + other + "'") + ". Set freshet.jobs." + bean
                        + "." + key + ".");
            }
        });
    }

    /** An environment variable has neither letter case nor hyphens. */
    private static String relaxed(String name) {
        return name.replaceAll("[-_]", "").toLowerCase(Locale.ROOT);
    }
}
