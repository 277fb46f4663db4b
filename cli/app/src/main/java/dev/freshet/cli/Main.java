package dev.freshet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.FreshetException;
import dev.freshet.SettingsException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parses the command line, runs the command, and turns its outcome into a message and an exit status. */
public final class Main {
    private static final int DONE = 0;
    private static final int FAILED = 1;
    private static final int WRONG_USAGE = 2;

    private Main() {}

    public static void main(String[] args) {
        // These limit the status server. They hold for every such server of a JVM, so only the command sets them.
        System.getProperties().putIfAbsent("jdk.httpserver.maxConnections", "10000");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "5");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "30");
        // Results hold users' text, which the default encoding of a container turns into question marks.
        System.setOut(new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8));
        System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
        System.exit(execute(args));
    }

    @SuppressWarnings("CatchAndPrintStackTrace") // An unforeseen failure has no better description.
    private static int execute(String[] args) {
        try {
            ParseResult parsed = commandLine().parseArgs(args);
            if (CommandLine.printHelpIfRequested(parsed)) {
                return DONE;
            }
            while (parsed.hasSubcommand()) {
                parsed = parsed.subcommand();
            }
            CommandSpec spec = parsed.commandSpec();
            if (!(spec.userObject() instanceof Command command)) {
                spec.commandLine().usage(System.err);
                return WRONG_USAGE;
            }
            command.run();
            return DONE;
        } catch (ParameterException e) {
            CommandSpec spec = e.getCommandLine().getCommandSpec();
            System.err.println("freshet: " + withoutValues(e));
            if (spec.subcommands().isEmpty()) {
                UnmatchedArgumentException.printSuggestions(e, System.err);
            } else {
                System.err.println("The commands are "
                        + String.join(", ", spec.subcommands().keySet()) + ".");
            }
            System.err.println("See " + spec.qualifiedName() + " --help.");
            return WRONG_USAGE;
        } catch (FreshetException e) {
            System.err.println("freshet: " + FailureText.describe(e));
            return e instanceof SettingsException ? WRONG_USAGE : FAILED;
        } catch (Throwable e) {
            e.printStackTrace();
            return FAILED;
        }
    }

    /** Words that match nothing may be the rest of a secret that lacks its quotes. */
    private static String withoutValues(ParameterException wrong) {
        return wrong instanceof UnmatchedArgumentException unmatched
                        && !unmatched.getUnmatched().isEmpty()
                ? "'" + unmatched.getUnmatched().get(0).replaceFirst("=.*", "=...")
                        + "' is not expected here. A value with spaces needs quotes."
                : String.valueOf(wrong.getMessage());
    }

    private static CommandLine commandLine() {
        // No option has a type that needs them, and looking them up would load java.sql at every start.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        CommandSpec root = Command.group(
                "freshet",
                "Runs stream jobs over Kafka, exactly once.",
                new DemoCommand().spec(),
                new RunCommand().spec(),
                new CheckCommand().spec(),
                CheckpointCommand.group(),
                new BrokerCommand().spec(),
                new ClassPathCommand().spec());
        root.version("freshet " + Main.class.getPackage().getImplementationVersion());
        root.addOption(OptionSpec.builder("--version")
                .versionHelp(true)
                .description("Prints the version.")
                .build());
        root.usageMessage()
                .footer(
                        "",
                        "Examples:",
                        "  freshet demo",
                        "  freshet run Totals.java --config job.properties",
                        "  freshet checkpoint show /tmp/totals",
                        "",
                        "Exit status: 0 done or stopped on request, 1 failed, 2 wrong usage or settings.");
        return new CommandLine(root).setExpandAtFiles(false).setInterpolateVariables(false);
    }
}
