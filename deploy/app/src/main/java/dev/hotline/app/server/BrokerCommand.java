package dev.hotline.app.server;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.app.cli.Converters;
import dev.hotline.app.cli.FullDisk;
import dev.hotline.app.cli.StopSignal;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.output.Console;
import dev.hotline.broker.EmbeddedBroker;
import dev.hotline.files.DataFolder;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "broker",
        header = "Run a one-node Kafka broker on 127.0.0.1, until it is stopped.",
        footerHeading = "%nExample:%n",
        footer = "  hotline broker --port 9092 --data /tmp/hotline-kafka")
public final class BrokerCommand implements Subcommand {
    @Option(
            names = "--port",
            paramLabel = "P",
            defaultValue = "9092",
            converter = Converters.Port.class,
            description = "The port for clients; 0 takes a free one. Default: ${DEFAULT-VALUE}.")
    int port;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            required = true,
            description = "The folder for its records, which a later run takes up again.")
    Path dataFolder = Path.of("");

    @Override
    public void run(Console console) throws IOException {
        showKafkaErrors(dataFolder, console);
        try (StopSignal stop = StopSignal.forServer();
                DataFolder _ = DataFolders.forBroker(dataFolder, console);
                EmbeddedBroker broker = EmbeddedBroker.start(port, dataFolder)) {
            console.say("Kafka is ready at " + broker.bootstrap() + ". Ctrl-C stops it.");
            stop.await();
        }
    }

    /** Nothing else would tell of a failure inside Kafka, such as a full disk. */
    static void showKafkaErrors(Path dataFolder, Console console) {
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "error");
        EmbeddedBroker.beforeHalt(() -> console.say("error: "
                + requireNonNullElse(
                        FullDisk.describe(dataFolder), "Kafka cannot go on with its data in " + dataFolder + ".")));
    }
}
