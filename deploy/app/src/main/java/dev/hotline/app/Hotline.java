package dev.hotline.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.app.cli.Failures;
import dev.hotline.app.cli.FullDisk;
import dev.hotline.app.cli.StatusException;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.cli.UsageErrors;
import dev.hotline.app.cli.UsageException;
import dev.hotline.app.cli.Version;
import dev.hotline.app.local.AnalyzeCommand;
import dev.hotline.app.local.DiffCommand;
import dev.hotline.app.local.LookupCommand;
import dev.hotline.app.output.Console;
import dev.hotline.app.output.JsonLog;
import dev.hotline.app.query.ExportCommand;
import dev.hotline.app.query.RejectedCommand;
import dev.hotline.app.query.TopCommand;
import dev.hotline.app.send.AgentCommand;
import dev.hotline.app.send.PublishCommand;
import dev.hotline.app.send.RecordCommand;
import dev.hotline.app.send.SymbolsCommand;
import dev.hotline.app.server.BrokerCommand;
import dev.hotline.app.server.HistoryCommand;
import dev.hotline.app.server.ResolverCommand;
import dev.hotline.app.server.ServeCommand;
import dev.hotline.app.server.UpCommand;
import dev.hotline.app.setup.DoctorCommand;
import dev.hotline.app.setup.TopicsCommand;
import dev.hotline.model.Limits;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The {@code hotline} command. */
@Command(
        name = "hotline",
        description = "Turns profilers' raw addresses into counts for each source line and column.%n",
        synopsisSubcommandLabel = "COMMAND",
        footer = {
            "%nA checkout also has `test`, `bench`, `soak` and `package`.",
            "`hotline COMMAND --help` gives examples. Every flag can also come from a",
            "variable: --topic-prefix is HOTLINE_TOPIC_PREFIX."
        })
public final class Hotline {
    private static final int FAILURE = 1;
    private static final int WRONG_USAGE = 2;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Print the release.")
    boolean version;

    enum LogFormat {
        TEXT,
        JSON
    }

    @Option(
            names = "--log-format",
            paramLabel = "text|json",
            scope = CommandLine.ScopeType.INHERIT,
            description = "json makes each line of standard error an object.")
    LogFormat logFormat = LogFormat.TEXT;

    public static void main(String[] arguments) {
        runAndExit(List.of(arguments), commands());
    }

    /** Runs one of these commands with this process's streams and variables. */
    public static void runAndExit(List<String> arguments, Map<String, Supplier<Object>> commands) {
        // The launcher knows which streams are terminals, and Java does not.
        int columns = Integer.getInteger("hotline.columns", 0);
        OutputStream out = new FileOutputStream(FileDescriptor.out);
        Console console = new Console(
                System.getenv(),
                new InputStreamReader(System.in, UTF_8),
                new BufferedWriter(new OutputStreamWriter(out, UTF_8), 1 << 16),
                out,
                new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
                columns,
                Boolean.getBoolean("hotline.errIsTerminal"),
                columns > 0 && System.getenv("NO_COLOR") == null);
        System.exit(run(arguments, commands, console));
    }

    /** Returns the exit status. */
    static int run(List<String> arguments, Map<String, Supplier<Object>> commands, Console console) {
        CommandLine commandLine = commandLine(arguments, commands, console.environment());
        CommandLine.ParseResult parsed;
        try {
            parsed = commandLine.parseArgs(arguments.toArray(String[]::new));
        } catch (ParameterException e) {
            return wrongUsage(UsageErrors.describe(e, arguments), e.getCommandLine(), console);
        }
        if (commandLine.<Hotline>getCommand().logFormat == LogFormat.TEXT) return run(parsed, console);
        Console logged = JsonLog.around(console);
        PrintStream librariesLog = System.err;
        System.setErr(logged.err());
        try {
            return run(parsed, logged);
        } finally {
            System.setErr(librariesLog);
        }
    }

    private static int run(CommandLine.ParseResult parsed, Console console) {
        CommandLine chosen = parsed.asCommandLineList().getLast();
        try {
            if (parsed.isUsageHelpRequested() || chosen.isUsageHelpRequested()) {
                console.out()
                        .append(chosen.getUsageMessage(CommandLine.Help.Ansi.OFF))
                        .flush();
            } else if (parsed.isVersionHelpRequested()) {
                console.out().append("hotline " + Version.text() + "\n").flush();
            } else if (chosen.getCommand() instanceof Subcommand command) {
                command.run(console);
            } else {
                console.err().print(chosen.getUsageMessage(CommandLine.Help.Ansi.OFF));
                return WRONG_USAGE;
            }
            return 0;
        } catch (StatusException e) {
            return e.status;
        } catch (UsageException e) {
            return wrongUsage(String.valueOf(e.getMessage()), chosen, console);
        } catch (IOException | InterruptedException | RuntimeException | OutOfMemoryError | InternalError e) {
            return failed(e, chosen, console);
        }
    }

    static Map<String, Supplier<Object>> commands() {
        Map<String, Supplier<Object>> commands = new LinkedHashMap<>();
        commands.put("demo", DemoCommand::new);
        commands.put("record", RecordCommand::new);
        commands.put("analyze", AnalyzeCommand::new);
        commands.put("diff", DiffCommand::new);
        commands.put("up", UpCommand::new);
        commands.put("broker", BrokerCommand::new);
        commands.put("resolver", () -> new ResolverCommand(Limits.EPOCH_LIMIT));
        commands.put("serve", ServeCommand::new);
        commands.put("agent", AgentCommand::new);
        commands.put("publish", PublishCommand::new);
        commands.put("top", TopCommand::new);
        commands.put("export", ExportCommand::new);
        commands.put("lookup", LookupCommand::new);
        commands.put("symbols", SymbolsCommand::new);
        commands.put("history", HistoryCommand::new);
        commands.put("topics", TopicsCommand::new);
        commands.put("rejected", RejectedCommand::new);
        commands.put("doctor", DoctorCommand::new);
        commands.put("completion", CompletionCommand::new);
        return commands;
    }

    static CommandLine commandLine(
            List<String> arguments, Map<String, Supplier<Object>> commands, Map<String, String> environment) {
        // Reading a command's annotations is slow, so only the one that is asked for is read.
        Supplier<Object> asked = arguments.isEmpty() ? null : commands.get(arguments.getFirst());
        CommandLine commandLine = new CommandLine(new Hotline());
        if (asked != null) commandLine.addSubcommand(asked.get());
        else commands.values().forEach(command -> commandLine.addSubcommand(command.get()));
        styleSubcommandsOf(commandLine);
        // What follows the program's name is the program's.
        commandLine
                .getSubcommands()
                .values()
                .forEach(command -> command.setStopAtPositional(command.getCommand() instanceof RecordCommand));
        return commandLine
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setDefaultValueProvider(argument ->
                        argument instanceof OptionSpec option && !option.usageHelp() && !option.versionHelp()
                                ? environment.get(variableOf(option))
                                : null);
    }

    private static void styleSubcommandsOf(CommandLine command) {
        for (CommandLine subcommand : command.getSubcommands().values()) {
            subcommand
                    .getCommandSpec()
                    .usageMessage()
                    .sortOptions(false)
                    .abbreviateSynopsis(true)
                    .longOptionsMaxWidth(26);
            styleSubcommandsOf(subcommand);
        }
    }

    private static String variableOf(OptionSpec option) {
        return "HOTLINE_" + option.longestName().substring(2).replace('-', '_').toUpperCase(Locale.ROOT);
    }

    private static int wrongUsage(String cause, CommandLine command, Console console) {
        console.say("error: " + cause);
        console.say("`" + command.getCommandSpec().qualifiedName() + " --help` shows how to use it.");
        return WRONG_USAGE;
    }

    private static int failed(Throwable failure, CommandLine command, Console console) {
        // The reader has all that it wants, as `head` does.
        if (failure instanceof IOException && "Broken pipe".equals(failure.getMessage())) return 0;
        OptionSpec bootstrap = command.getCommandSpec().findOption("--bootstrap");
        String description = Failures.describe(failure, bootstrap == null ? null : bootstrap.getValue());
        OptionSpec data = command.getCommandSpec().findOption("--data");
        Path dataFolder = data == null ? null : data.getValue();
        String fullDisk = dataFolder == null ? null : FullDisk.describe(dataFolder);
        if (description != null) console.say("error: " + description);
        if (fullDisk != null) console.say("error: " + fullDisk);
        if (description == null && fullDisk == null) {
            console.say("error: this is a fault in Hotline.");
            failure.printStackTrace(console.err());
        }
        return FAILURE;
    }
}
