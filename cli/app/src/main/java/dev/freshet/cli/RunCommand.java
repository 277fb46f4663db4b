package dev.freshet.cli;

import dev.freshet.Config;
import dev.freshet.FreshetException;
import dev.freshet.internal.Setting;
import dev.freshet.status.StatusServer;
import dev.freshet.stream.Job;
import dev.freshet.stream.RunningJob;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

final class RunCommand extends Command {
    private final PositionalParamSpec name = add(parameter("JOB", Jobs.HELP));
    private final SettingsOptions settings = new SettingsOptions(this);
    private final OptionSpec untilCaughtUp = add(OptionSpec.builder("--until-caught-up")
            .type(boolean.class)
            .initialValue(false)
            .description("Stops after what the topics held at the start."));

    RunCommand() {
        super(
                "run",
                "Runs a job until SIGTERM or Ctrl-C.",
                "freshet run wordcount --config job.properties --set checkpoint.dir=/tmp/wordcount");
    }

    @Override
    void run() {
        // Until the job has started there is nothing to finish.
        Signals.onStop(() -> System.exit(0));
        HeapGuard.start();
        Config config = settings.load();
        try (StatusServer server = StatusServer.start(config)) {
            Job job = Jobs.load(name.getValue());
            try (RunningJob running = untilCaughtUp.<Boolean>getValue()
                    ? RunningJob.startUntilCaughtUp(job, config)
                    : RunningJob.start(job, config)) {
                Signals.onStop(running::close);
                server.serve(running);
                awaitEnd(running, Setting.HTTP_LINGER.in(config));
            }
        }
    }

    private static void awaitEnd(RunningJob running, Duration linger) {
        try {
            running.awaitTermination();
        } catch (FreshetException failure) {
            if (!linger.isZero()) {
                LoggerFactory.getLogger(RunCommand.class)
                        .error("The job has failed. The status page shows why for another {} s.", linger.toSeconds());
                CompletableFuture<Boolean> stopped = new CompletableFuture<>();
                Signals.onStop(() -> stopped.complete(true));
                stopped.completeOnTimeout(false, linger.toMillis(), TimeUnit.MILLISECONDS)
                        .join();
            }
            throw failure;
        }
    }
}
