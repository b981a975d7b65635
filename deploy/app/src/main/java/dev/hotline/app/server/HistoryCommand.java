package dev.hotline.app.server;

import dev.hotline.app.cli.ClickHouseOptions;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.output.Console;
import dev.hotline.files.DataFolder;
import dev.hotline.store.history.clickhouse.ClickHouse;
import dev.hotline.store.history.clickhouse.Copy;
import dev.hotline.store.history.duckdb.DuckDb;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "history",
        header = "Move a history from DuckDB to ClickHouse: `history copy`.",
        subcommands = HistoryCommand.CopyCommand.class,
        synopsisSubcommandLabel = "COMMAND")
public final class HistoryCommand {
    @Command(
            name = "copy",
            header = "Copy the history of a stopped `serve` into ClickHouse, with its offsets.",
            description = "After a failure, run it again. The folder keeps its counts.%n",
            footerHeading = "%nExample:%n",
            footer = "  hotline history copy --data history --clickhouse http://clickhouse:8123")
    static final class CopyCommand implements Subcommand {
        private static final long MEMORY_BYTES = 1L << 30;

        @Option(names = "--data", paramLabel = "DIR", required = true, description = "The folder of the history.")
        Path dataFolder = Path.of("");

        @Mixin
        ClickHouseOptions clickHouse = new ClickHouseOptions();

        @Override
        public void run(Console console) throws IOException {
            try (ClickHouse target = clickHouse.database(console)) {
                DataFolders.requireHistory(dataFolder);
                try (DataFolder _ = DataFolders.forHistory(dataFolder, console);
                        DuckDb source = DuckDb.open(dataFolder, MEMORY_BYTES, console::say)) {
                    console.say(
                            Copy.run(source, target, step -> console.say("Copying " + step + " ..."))
                                    ? "Copied. Start `serve` with --clickhouse in place of --data, and it goes on where this history ends."
                                    : "ClickHouse has this history already.");
                }
            }
        }
    }
}
