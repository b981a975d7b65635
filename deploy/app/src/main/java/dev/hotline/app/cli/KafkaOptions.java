package dev.hotline.app.cli;

import dev.hotline.app.kafkaconfig.KafkaConfigFile;
import dev.hotline.protocol.topics.Cluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a command finds Kafka. */
public final class KafkaOptions {
    @Option(
            names = "--bootstrap",
            paramLabel = "HOST:PORT",
            converter = Converters.Brokers.class,
            description = "A Kafka broker, or several with commas between.")
    public @Nullable String bootstrap;

    @Option(
            names = "--topic-prefix",
            paramLabel = "NAME",
            defaultValue = Cluster.DEFAULT_TOPIC_PREFIX,
            converter = Converters.TopicPrefix.class,
            description = "What the topics' names start with. Default: ${DEFAULT-VALUE}.")
    String topicPrefix = Cluster.DEFAULT_TOPIC_PREFIX;

    @Option(
            names = "--kafka-config",
            paramLabel = "FILE",
            description = "A properties file for Kafka's clients, as for TLS or SASL.")
    @Nullable
    Path configFile;

    public Cluster cluster() throws IOException {
        if (bootstrap == null) throw new UsageException("give a Kafka broker with --bootstrap HOST:PORT.");
        return new Cluster(bootstrap, topicPrefix, configFile == null ? Map.of() : KafkaConfigFile.read(configFile));
    }
}
