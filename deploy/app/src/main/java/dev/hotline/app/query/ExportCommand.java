package dev.hotline.app.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.local.ReportOptions;
import dev.hotline.app.output.Console;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "export",
        header = "Write a part of the history in another tool's format, from a running serve or up.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  hotline export --service shop --from now-1d > default.pgo",
            "  hotline export --service shop --format folded | flamegraph.pl > shop.svg",
            "  hotline export --service shop --format parquet --output shop.parquet"
        })
public final class ExportCommand implements Subcommand {
    enum ExportFormat {
        PPROF,
        OTLP,
        FOLDED,
        CSV,
        PARQUET
    }

    @Option(
            names = "--service",
            paramLabel = "NAME",
            description = "Only this service. Repeatable. Default: all, summed.")
    List<String> services = new ArrayList<>();

    @Option(
            names = "--format",
            paramLabel = "pprof|otlp|folded|csv|parquet",
            defaultValue = "pprof",
            description = "Default: ${DEFAULT-VALUE}.")
    ExportFormat format = ExportFormat.PPROF;

    @Option(
            names = "--by",
            paramLabel = "VIEW",
            description =
                    "For csv: line, the default, function, file, module, package, service, stack or bytecode. For folded: function, the default, line, module, package or service.")
    @Nullable
    String by;

    @Option(
            names = "--from",
            paramLabel = "TIME",
            description = "As now-90m or 2026-03-01T14:00:00Z. Default: an hour before --to.")
    @Nullable
    String from;

    @Option(names = "--to", paramLabel = "TIME", description = "Default: now.")
    @Nullable
    String to;

    @Option(
            names = "--event",
            paramLabel = "NAME",
            description = "Default: CPU time, or else the service's first event.")
    @Nullable
    String event;

    @Option(names = "--service-version", paramLabel = "TEXT", description = "Only this version.")
    @Nullable
    String version;

    @Option(
            names = "--label",
            paramLabel = "NAME=VALUE",
            split = ",",
            description = "Only counts with this label. All must hold.")
    List<String> labels = new ArrayList<>();

    @Option(
            names = "--replay",
            description = "Resolve the samples again, so that any label and times to the second can be chosen.")
    boolean replays;

    @Option(names = "--output", paramLabel = "FILE", description = "Write to this file, and not to standard output.")
    @Nullable
    Path output;

    @Mixin
    ServerOptions server = new ServerOptions();

    @Override
    public void run(Console console) throws IOException, InterruptedException {
        if (output == null && format != ExportFormat.FOLDED && format != ExportFormat.CSV)
            ReportOptions.refuseTerminal(console);
        server.get(query(), console, body -> {
            if (output == null) {
                body.transferTo(console.outBytes());
            } else {
                try (OutputStream file = Files.newOutputStream(output)) {
                    body.transferTo(file);
                }
            }
        });
    }

    private String query() {
        List<String> parameters = new ArrayList<>();
        BiConsumer<String, @Nullable String> add = (name, value) -> {
            if (value != null) parameters.add(name + "=" + URLEncoder.encode(value, UTF_8));
        };
        services.forEach(service -> add.accept("service", service));
        add.accept("replay", replays ? "true" : null);
        add.accept("format", format.name().toLowerCase(Locale.ROOT));
        add.accept("by", by);
        add.accept("from", from);
        add.accept("to", to);
        add.accept("event", event);
        add.accept("version", version);
        labels.forEach(label -> add.accept("label", label));
        return "export?" + String.join("&", parameters);
    }
}
