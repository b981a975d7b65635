package dev.hotline.app.setup;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.app.cli.Converters;
import dev.hotline.app.cli.KafkaOptions;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.output.Console;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.resolver.setup.TopicPlan;
import java.io.IOException;
import java.time.Duration;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "topics",
        header = "Make the topics ahead, for a real cluster.",
        subcommands = TopicsCommand.Create.class,
        synopsisSubcommandLabel = "COMMAND")
public final class TopicsCommand {
    @Command(
            name = "create",
            header = "Make the topics that are missing, and add partitions to those that have fewer.",
            footerHeading = "%nExample:%n",
            footer = "  hotline topics create --bootstrap kafka:9092 --replication 3 --partitions 32")
    static final class Create implements Subcommand {
        @Mixin
        KafkaOptions kafka = new KafkaOptions();

        @Option(
                names = "--partitions",
                paramLabel = "N",
                defaultValue = "8",
                converter = Converters.OneOrMore.class,
                description = "The most resolvers that can work at once. Default: ${DEFAULT-VALUE}.")
        int partitions;

        @Option(
                names = "--replication",
                paramLabel = "N",
                converter = Converters.OneOrMore.class,
                description = "How many brokers keep each record. Default: 3, or all if there are fewer.")
        @Nullable
        Integer replicas;

        @Option(
                names = "--retention",
                paramLabel = "TIME",
                defaultValue = "24h",
                converter = Converters.Span.class,
                description =
                        "How long samples wait for a resolver. Code is kept 3h longer. Default: ${DEFAULT-VALUE}.")
        Duration samplesRetention = Duration.ZERO;

        @Option(
                names = "--counts-retention",
                paramLabel = "TIME",
                defaultValue = "7d",
                converter = Converters.Span.class,
                description = "How long the resolvers' output is kept. Default: ${DEFAULT-VALUE}.")
        Duration countsRetention = Duration.ZERO;

        @Override
        public void run(Console console) throws IOException {
            Cluster cluster = kafka.cluster();
            int brokerCount;
            try (Admin admin = cluster.newAdmin()) {
                brokerCount = Cluster.await(admin.describeCluster().nodes()).size();
            }
            if (replicas != null && replicas > brokerCount)
                throw new IOException("--replication " + replicas + " needs as many brokers, and the cluster has "
                        + brokerCount + ".");
            new TopicPlan(
                            partitions,
                            requireNonNullElse(replicas, Math.min(3, brokerCount)),
                            samplesRetention,
                            countsRetention)
                    .apply(cluster, console::say);
        }
    }
}
