package dev.freshet.cli;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.status.internal.JsonText;
import dev.freshet.stream.internal.runtime.CheckpointTools;
import java.util.Map;
import java.util.function.BiConsumer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

final class CheckpointCommand extends Command {
    private final PositionalParamSpec directory =
            add(parameter("DIR", "A job's checkpoint.dir: a path or s3://bucket/prefix."));
    private final SettingsOptions settings = new SettingsOptions(this);
    private final BiConsumer<String, Config> tool;

    private CheckpointCommand(String name, String description, BiConsumer<String, Config> tool) {
        super(name, description, "freshet checkpoint " + name + " /tmp/wordcount");
        this.tool = tool;
    }

    static CommandSpec group() {
        return group(
                "checkpoint",
                "Reads a checkpoint without changing it, also beside a running job.",
                new CheckpointCommand(
                                "show",
                                "Describes the snapshot, positions, state and journal.",
                                (directory, config) -> print(CheckpointTools.show(directory, config)))
                        .spec(),
                new CheckpointCommand(
                                "verify",
                                "Reads every file that recovery needs, and checks its checksum.",
                                (directory, config) -> print(CheckpointTools.verify(directory, config)))
                        .spec(),
                new CheckpointCommand(
                                "dump",
                                "Prints the snapshot's state as JSON lines.",
                                (directory, config) ->
                                        CheckpointTools.dump(directory, config, entry -> print(JsonText.of(entry))))
                        .spec());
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
