package dev.hotline.app.server;

import dev.hotline.app.cli.KafkaOptions;
import dev.hotline.app.cli.StopSignal;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.output.Console;
import dev.hotline.files.DataFolder;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        header = "Keep the resolvers' counts as a history, and serve the page and the API.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  hotline serve --bootstrap localhost:9092 --data history",
            "  hotline serve --bootstrap kafka:9092 --data history --source-root ~/shop"
        })
public final class ServeCommand implements Subcommand {
    @Mixin
    KafkaOptions kafka = new KafkaOptions();

    @Option(
            names = "--data",
            paramLabel = "DIR",
            required = true,
            description = "The folder of the history, which a later run takes up again.")
    Path dataFolder = Path.of("");

    @Mixin
    HistoryOptions history = new HistoryOptions();

    @Override
    public void run(Console console) throws IOException, InterruptedException {
        Cluster cluster = kafka.cluster();
        try (StopSignal signal = StopSignal.forServer();
                DataFolder _ = DataFolders.forHistory(dataFolder, console)) {
            new Serving(history).run(cluster, dataFolder, console, (url, stop) -> {
                signal.onRequest(stop);
                console.say("The page is at " + url + ", with the counts of " + cluster.name(Topic.LINES) + " at "
                        + cluster.bootstrap() + ". Ctrl-C stops it.");
            });
        }
    }
}
