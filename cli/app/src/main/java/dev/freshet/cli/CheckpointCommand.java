package dev.freshet.cli;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.status.internal.JsonText;
import dev.freshet.stream.internal.tools.CheckpointChanges;
import dev.freshet.stream.internal.tools.CheckpointTools;
import java.util.Map;
import java.util.function.BiConsumer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

final class CheckpointCommand extends Command {
    private static final String KEY_HELP = "A string as it is, and any other key as the JSON that dump prints.";

    private final PositionalParamSpec directory =
            add(parameter("DIR", "A job's checkpoint.dir, or a save: a path or s3://bucket/prefix."));
    private final SettingsOptions settings = new SettingsOptions(this);
    private BiConsumer<String, Config> tool = (location, config) -> {};

    private CheckpointCommand(String name, String description, String moreArguments) {
        super(name, description, "freshet checkpoint " + name + " /tmp/wordcount" + moreArguments);
    }

    static CommandSpec group() {
        return group(
                "checkpoint",
                "Reads, saves or edits a checkpoint. All but erase work beside a running job.",
                new CheckpointCommand("show", "Describes the snapshot, positions, state and journal.", "")
                        .doing((directory, config) -> print(CheckpointTools.show(directory, config))),
                new CheckpointCommand("verify", "Reads every file that recovery needs, and checks its checksum.", "")
                        .doing((directory, config) -> print(CheckpointTools.verify(directory, config))),
                dump(),
                save(),
                erase());
    }

    private static CommandSpec dump() {
        CheckpointCommand command =
                new CheckpointCommand("dump", "Prints the state as JSON lines.", " --state counts --key river");
        OptionSpec state = command.add(option("--state", "NAME", String.class, "Only this state."));
        OptionSpec key = command.add(option("--key", "KEY", String.class, "Only this key. " + KEY_HELP));
        return command.doing((directory, config) -> CheckpointTools.dump(
                directory,
                config,
                state.getValue(),
                key.getValue() == null ? any -> true : JsonText.isSpelled(key.getValue()),
                entry -> print(JsonText.of(entry))));
    }

    private static CommandSpec save() {
        CheckpointCommand command = new CheckpointCommand(
                "save", "Copies the newest snapshot, for recovery.restore.", " /backup/before-upgrade");
        PositionalParamSpec to = command.add(parameter("TO", "A place that is empty: a path or s3://bucket/prefix.")
                .index("1"));
        return command.doing((directory, config) -> {
            ClassPath.addModuleForStore(to.getValue());
            print(CheckpointChanges.save(directory, to.getValue(), config));
        });
    }

    private static CommandSpec erase() {
        CheckpointCommand command = new CheckpointCommand(
                "erase",
                "Removes a key from every file of a stopped job's checkpoint, or of a save.",
                " --state counts --key river");
        OptionSpec state = command.add(option("--state", "NAME", String.class, "The state that has the key.")
                .required(true));
        OptionSpec key =
                command.add(option("--key", "KEY", String.class, KEY_HELP).required(true));
        return command.doing((directory, config) -> print(
                CheckpointChanges.erase(directory, config, state.getValue(), JsonText.isSpelled(key.getValue()))));
    }

    private CommandSpec doing(BiConsumer<String, Config> work) {
        tool = work;
        return spec();
    }

    @Override
    void run() {
        String location = directory.getValue();
        Map<String, String> given = settings.read();
        given.put("checkpoint.dir", location);
        tool.accept(location, settings.load(given));
    }

    private static void print(String text) {
        System.out.println(text.stripTrailing());
        if (System.out.checkError()) {
            throw new FreshetException("Standard output is closed or full, so the output is incomplete.");
        }
    }
}
