package dev.hotline.app;

import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.output.Console;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
        name = "completion",
        header = "Print a script that completes commands and flags, in bash and zsh.",
        footerHeading = "%nExample:%n",
        footer = "  source <(hotline completion)")
final class CompletionCommand implements Subcommand {
    @Override
    public void run(Console console) throws IOException {
        console.out()
                .append(AutoComplete.bash("hotline", Hotline.commandLine(List.of(), Hotline.commands(), Map.of())))
                .flush();
    }
}
