package dev.hotline.app.send;

import picocli.CommandLine.Command;

@Command(
        name = "symbols",
        header = "Send the symbols of native code to Kafka, or remove old ones: `symbols publish` and `symbols prune`.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {SymbolsPublishCommand.class, SymbolsPruneCommand.class},
        footerHeading = "%nExample:%n",
        footer = "  hotline symbols publish build/server --bootstrap localhost:9092")
public final class SymbolsCommand {}
