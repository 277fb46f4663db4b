package dev.freshet.cli;

import dev.freshet.Config;
import dev.freshet.stream.StreamContext;
import dev.freshet.stream.internal.tools.CheckpointTools;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

final class CheckCommand extends Command {
    private final PositionalParamSpec name = add(parameter("JOB", Jobs.HELP));
    private final SettingsOptions settings = new SettingsOptions(this);
    private final OptionSpec strict = add(OptionSpec.builder("--strict")
            .type(boolean.class)
            .initialValue(false)
            .description("Also fails if the job would go on with a loss, such as that of a stored field."));

    CheckCommand() {
        super(
                "check",
                "Says whether this code would recover from the checkpoint. It changes nothing.",
                "freshet check Totals.java --config job.properties");
    }

    @Override
    void run() {
        Config config = settings.load();
        System.out.println(CheckpointTools.check(
                        StreamContext.definitionOf(Jobs.load(name.getValue())), config, strict.<Boolean>getValue())
                .stripTrailing());
    }
}
