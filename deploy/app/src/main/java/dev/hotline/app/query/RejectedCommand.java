package dev.hotline.app.query;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.app.cli.Converters;
import dev.hotline.app.cli.KafkaOptions;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.output.Console;
import dev.hotline.app.output.Format;
import dev.hotline.app.output.RejectedReport;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.topics.TopicScan;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "rejected",
        header = "Show the records that resolvers could not use, and why.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  hotline rejected --bootstrap localhost:9092",
            "  hotline rejected --bootstrap kafka:9092 --since 7d --format json"
        })
public final class RejectedCommand implements Subcommand {
    @Mixin
    KafkaOptions kafka = new KafkaOptions();

    @Option(
            names = "--since",
            paramLabel = "TIME",
            defaultValue = "24h",
            converter = Converters.Span.class,
            description = "How far back to look. Default: ${DEFAULT-VALUE}.")
    Duration since = Duration.ZERO;

    @Option(
            names = "--format",
            paramLabel = "table|tsv|json",
            defaultValue = "table",
            description =
                    "A row for each service and cause (the default), or a line for each record. JSON has its bytes too.")
    Format format = Format.TABLE;

    @Override
    public void run(Console console) throws IOException {
        Cluster cluster = kafka.cluster();
        RejectedReport report = new RejectedReport(format, console);
        TopicScan.since(
                Instant.now().minus(since),
                cluster,
                Topic.REJECTED,
                record -> report.add(requireNonNullElse(record.value(), new byte[0])));
        report.finish();
    }
}
