package dev.hotline.app.send;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.app.cli.Failures;
import dev.hotline.app.cli.KafkaOptions;
import dev.hotline.app.cli.StatusException;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.local.SymbolOptions;
import dev.hotline.app.output.Console;
import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.symbols.Quality;
import dev.hotline.binaries.symbols.SymbolFiles;
import dev.hotline.files.CaptureException;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.topics.SymbolPublisher;
import dev.hotline.protocol.wire.NativeTableInfo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "publish",
        header = "Convert binaries' symbols, and send them to Kafka for resolvers.",
        description = "A build id that Kafka has with symbols as good is not sent again.%n",
        footerHeading = "%nExamples:%n",
        footer = {
            "  hotline symbols publish build/server lib/*.so --bootstrap localhost:9092",
            "  hotline symbols publish server --symbols debug/ --bootstrap localhost:9092"
        })
final class SymbolsPublishCommand implements Subcommand {
    @Parameters(paramLabel = "FILE", arity = "1..*", description = "An executable, a shared library or a debug file.")
    List<Path> files = new ArrayList<>();

    @Mixin
    KafkaOptions kafka = new KafkaOptions();

    @Mixin
    SymbolOptions symbols = new SymbolOptions();

    @Option(names = "--force", description = "Send them even so, as after the loss of their chunks.")
    boolean force;

    @Override
    public void run(Console console) throws IOException {
        symbols.settings(console);
        int failedCount = 0;
        Map<String, List<Path>> filesByBuild =
                files.stream().collect(Collectors.groupingBy(SymbolsPublishCommand::buildOf));
        try (SymbolPublisher publisher = new SymbolPublisher(kafka.cluster(), console::warn)) {
            for (Path file : files) {
                try {
                    publish(file, filesByBuild.getOrDefault(buildOf(file), List.of()), publisher, console);
                } catch (IOException e) {
                    console.say("error: " + Failures.describe(e, null));
                    failedCount++;
                }
            }
        }
        if (failedCount > 0 && files.size() == 1) throw new StatusException(1);
        if (failedCount > 0) throw new IOException(failedCount + " of " + files.size() + " files were not published.");
    }

    private static String buildOf(Path file) {
        return requireNonNullElse(ElfFile.idOf(file), file.toString());
    }

    private void publish(Path file, List<Path> ofSameBuild, SymbolPublisher publisher, Console console)
            throws IOException {
        SymbolFiles found = symbols.find(file, ofSameBuild, console);
        if (found.binary().buildId() == null) {
            if (!found.binary().hasCode())
                throw new CaptureException(
                        file,
                        "it is a debug file with no build id, so nothing that runs could match it. Link with --build-id.");
            console.warn(
                    file
                            + ": it has no build id of its own, so its symbols serve only a copy of these very bytes, and not a stripped one.");
        }
        NativeTable table = symbols.tableOf(found, console);
        NativeTableInfo info = table.info();
        if (info.getQuality() == 0)
            throw new CaptureException(file, "it has no symbols. Give the unstripped build, or its debug file.");
        String what = file + ", build id " + info.getBuildId();
        if (!force && publisher.has(info)) {
            console.say("Skipped " + what + ": Kafka has symbols as good.");
            return;
        }
        publisher.publish(table);
        if (found.lacksStubNames()) {
            console.warn(file + ": its binary was not found, so calls to libraries show as .plt and not by name. Give"
                    + " the binary too, stripped or not.");
        }
        console.say(String.format(
                Locale.ROOT,
                "Published %s: %s, in %,d bytes.",
                what,
                Quality.describe(info.getQuality()),
                info.getSizeBytes()));
    }
}
