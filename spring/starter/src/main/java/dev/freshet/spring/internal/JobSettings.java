package dev.freshet.spring.internal;

import static java.util.Objects.requireNonNull;

import dev.freshet.Config;
import dev.freshet.SettingsException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.Environment;

/** Each job's settings: those under {@code freshet}, overridden by those under {@code freshet.jobs.BEAN}. */
final class JobSettings {
    private static final String JOBS = "jobs.";
    private static final Pattern LIST_ITEM = Pattern.compile("(.*?)(?:\\.\\d+|\\[\\d+])");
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
                ConfigurationPropertySources.get(environment),
                value -> value instanceof String text
                        ? environment
                                .resolveRequiredPlaceholders(text.replace(VARIABLE, HIDDEN_VARIABLE))
                                .replace(HIDDEN_VARIABLE, VARIABLE)
                        : value);
        Map<String, String> settings = new LinkedHashMap<>();
        binder.bind("freshet", Bindable.mapOf(String.class, String.class))
                .orElse(Map.of())
                .forEach((key, value) -> {
                    Matcher item = LIST_ITEM.matcher(key);
                    settings.merge(
                            item.matches() ? item.group(1) : key, value, (earlier, later) -> earlier + "," + later);
                });
        return settings;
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
