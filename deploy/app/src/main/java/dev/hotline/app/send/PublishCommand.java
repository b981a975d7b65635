package dev.hotline.app.send;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.app.cli.Converters;
import dev.hotline.app.cli.KafkaOptions;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.cli.UsageException;
import dev.hotline.app.local.CaptureOptions;
import dev.hotline.app.local.Captures;
import dev.hotline.app.output.Console;
import dev.hotline.app.output.Progress;
import dev.hotline.formats.Naming;
import dev.hotline.perf.capture.Capture;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.sink.KafkaLink;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.SymbolPublisher;
import dev.hotline.protocol.topics.VmProfilePublisher;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.errors.AuthorizationException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "publish",
        header = "Send a recording or a profile to Kafka, for resolvers to count.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  hotline publish . --bootstrap localhost:9092 --service shop",
            "  hotline publish . --bootstrap localhost:9092 --repeat 100 --spread 4"
        })
public final class PublishCommand implements Subcommand {
    @Parameters(paramLabel = "CAPTURE", description = CaptureOptions.PATH_HELP)
    Path path = Path.of("");

    @Mixin
    CaptureOptions input = new CaptureOptions();

    @Mixin
    KafkaOptions kafka = new KafkaOptions();

    @Mixin
    LabelOptions names = new LabelOptions();

    @Option(
            names = "--repeat",
            paramLabel = "N",
            defaultValue = "1",
            converter = Converters.OneOrMore.class,
            description = "Send it as N hosts.")
    int hostCount;

    @Mixin
    SpreadOption spread = new SpreadOption();

    @Option(names = "--keep-time", description = "Date the samples as they were taken, and not to end now.")
    boolean keepTime;

    @Override
    public void run(Console console) throws IOException {
        Cluster cluster = kafka.cluster();
        Capture capture = input.open(path, console);
        ProcessLabels firstHost = labelsOf(capture, 1);
        Instant end = keepTime ? capture.end() : Instant.now();
        // The producer would wait for a broker for ever, and a wrong address deserves an error.
        cluster.ensureTopics();
        publishSymbols(input.readSymbols(capture, console), cluster, console);
        long sampleCount = capture.sampleCount() * hostCount;
        String stallWarning = "Kafka at " + cluster.bootstrap() + " takes no records. Waiting for it; Ctrl-C gives up.";
        try (Progress progress = new Progress(console, "Publishing", capture.entryCount() * hostCount, stallWarning);
                HotlineProducer producer = HotlineProducer.builder()
                        .sharesLiveCode()
                        .blocking()
                        .spread(spread.partitions)
                        .writeTo(new KafkaLink(cluster))) {
            for (int host = 1; host <= hostCount; host++)
                capture.replay(
                        producer,
                        new Naming(labelsOf(capture, host), names.service != null, names.version != null),
                        end,
                        progress::step);
        }
        capture.vmProfilesByPid().forEach((pid, methods) -> {
            ProcessLabels jvm = Capture.labelsOfProcess(firstHost, pid, "java");
            VmProfilePublisher.publish(
                    cluster, jvm.service(), jvm.version(), jvm.labels(), Captures.dated(methods, end));
        });
        String services = capture.services().stream()
                .map(own -> names.service != null || own.isEmpty() ? firstHost.service() : own)
                .distinct()
                .collect(Collectors.joining(", "));
        console.say(String.format(Locale.ROOT, "Published %,d samples as service %s.", sampleCount, services));
    }

    /** Before the samples, since a frame that is counted without its symbols stays so. */
    private static void publishSymbols(List<NativeTable> tables, Cluster cluster, Console console) {
        if (tables.isEmpty()) return;
        try (SymbolPublisher publisher = new SymbolPublisher(cluster, console::warn)) {
            for (NativeTable table : tables) {
                // Even a file with no symbols has names for its PLT stubs.
                if (!publisher.has(table.info())) publisher.publish(table);
            }
        } catch (AuthorizationException e) {
            console.warn("no symbols are sent, so resolvers will use those that they have: " + e.getMessage());
        }
    }

    private ProcessLabels labelsOf(Capture capture, int hostNumber) {
        Map<String, String> all = new HashMap<>(names.labels);
        String host = all.getOrDefault("host", requireNonNullElse(capture.host(), "host"));
        // An agent may have sampled the same process, under the same event.
        if (capture.hasPerfData()) all.putIfAbsent(Labels.RECORDED_BY, "publish");
        // A profile may name its own host.
        if (hostCount > 1 || capture.host() != null) all.put("host", hostCount == 1 ? host : host + "-" + hostNumber);
        try {
            ProcessLabels checked = new ProcessLabels(
                    requireNonNullElse(names.service, Captures.serviceOf(capture)),
                    requireNonNullElse(names.version, ""),
                    all);
            Capture.labelsOfProcess(checked, 0, "");
            return checked;
        } catch (IllegalArgumentException e) {
            throw new UsageException(String.valueOf(e.getMessage()), e);
        }
    }
}
