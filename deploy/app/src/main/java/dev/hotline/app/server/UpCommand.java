package dev.hotline.app.server;

import dev.hotline.app.cli.Converters;
import dev.hotline.app.cli.StopSignal;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.output.Console;
import dev.hotline.broker.EmbeddedBroker;
import dev.hotline.files.DataFolder;
import dev.hotline.model.Limits;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.store.code.TableStore;
import io.micrometer.core.instrument.Tags;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "up",
        header = "Run a broker, a resolver, the history and the page in one process.",
        footerHeading = "%nExample:%n",
        footer = {"  hotline up --source-root .", "  hotline publish CAPTURE --bootstrap 127.0.0.1:9092"})
public final class UpCommand implements Subcommand {
    @Option(
            names = "--port",
            paramLabel = "P",
            defaultValue = "9092",
            converter = Converters.Port.class,
            description = "Kafka's port, for producers; 0 takes a free one. Default: ${DEFAULT-VALUE}.")
    int port;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            defaultValue = "hotline-data",
            description =
                    "The folder for Kafka's records and the history, which a later run takes up again. Default: ${DEFAULT-VALUE}.")
    Path dataFolder = Path.of("");

    @Mixin
    HistoryOptions history = new HistoryOptions();

    @Option(
            names = "--flush",
            paramLabel = "TIME",
            defaultValue = "5s",
            converter = Converters.Span.class,
            description = "How often counts are committed. Default: ${DEFAULT-VALUE}.")
    Duration flushInterval = Duration.ZERO;

    @Mixin
    ResolverOptions resolving = new ResolverOptions();

    @Override
    public void run(Console console) throws IOException, InterruptedException {
        Serving serving = new Serving(history, Tags.empty());
        BrokerCommand.showKafkaErrors(dataFolder, console);
        Path kafkaFolder = dataFolder.resolve(DataFolders.KAFKA);
        console.say("Starting, with data in " + dataFolder + " ...");
        try (StopSignal signal = StopSignal.forServer();
                DataFolder _ = DataFolders.forHistory(dataFolder, console);
                DataFolder _ = DataFolders.forBroker(kafkaFolder, console);
                EmbeddedBroker broker = EmbeddedBroker.start(port, kafkaFolder);
                TableStore store = resolving.openStore(console)) {
            Cluster cluster = Cluster.at(broker.bootstrap());

            try (BackgroundResolver resolver = new BackgroundResolver(
                    cluster,
                    store,
                    resolving.settings(Limits.EPOCH_LIMIT),
                    flushInterval,
                    resolving.threadCount,
                    serving.registry,
                    console)) {
                serving.run(cluster, dataFolder, console, (url, stop) -> {
                    signal.onRequest(stop);
                    resolver.onEnd(stop);
                    console.say("Kafka is ready at " + broker.bootstrap()
                            + ". Send it a recording with `hotline publish CAPTURE --bootstrap " + broker.bootstrap()
                            + "`.");
                    console.say("The page is at " + url + ". Ctrl-C stops it.");
                });
            }
        }
    }
}
