package dev.hotline.app.server;

import dev.hotline.app.cli.ClickHouseOptions;
import dev.hotline.app.cli.KafkaOptions;
import dev.hotline.app.cli.StopSignal;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.cli.UsageException;
import dev.hotline.app.output.Console;
import dev.hotline.files.DataFolder;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.store.history.History;
import io.micrometer.core.instrument.Tags;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        header = "Keep the resolvers' counts as a history, and serve the page and the API.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  hotline serve --bootstrap localhost:9092 --data history",
            "  hotline serve --bootstrap kafka:9092 --data history --source-root ~/shop",
            "  hotline serve --bootstrap kafka:9092 --clickhouse http://clickhouse:8123"
        })
public final class ServeCommand implements Subcommand {
    @Mixin
    KafkaOptions kafka = new KafkaOptions();

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "The folder of the history, which a later run takes up again.")
    @Nullable
    Path dataFolder;

    @Mixin
    ClickHouseOptions clickHouse = new ClickHouseOptions();

    @Mixin
    HistoryOptions history = new HistoryOptions();

    @Override
    public void run(Console console) throws IOException, InterruptedException {
        Cluster cluster = kafka.cluster();
        if (clickHouse.isGiven() == (dataFolder != null))
            throw new UsageException(
                    "give either --data DIR, for a history in that folder, or --clickhouse URL, and not both. `hotline history copy` moves the one to the other.");
        try (StopSignal signal = StopSignal.forServer()) {
            BiConsumer<String, Runnable> onReady = (url, stop) -> {
                signal.onRequest(stop);
                console.say("The page is at " + url + ", with the counts of " + cluster.name(Topic.LINES) + " at "
                        + cluster.bootstrap() + ". Ctrl-C stops it.");
            };
            if (dataFolder != null) {
                try (DataFolder _ = DataFolders.forHistory(dataFolder, console)) {
                    new Serving(history, Tags.empty()).run(cluster, dataFolder, console, onReady);
                }
            } else {
                try (History shared = new History(clickHouse.database(console))) {
                    // It tells a dashboard that this server counts only its share.
                    new Serving(history, Tags.of("history", "clickhouse"))
                            .run(cluster, shared, history.retentionInClickHouse(), console, onReady);
                }
            }
        }
    }
}
