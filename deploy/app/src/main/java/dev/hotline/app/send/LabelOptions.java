package dev.hotline.app.send;

import dev.hotline.app.cli.UsageException;
import dev.hotline.host.follow.ProcessNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a command calls the processes that it sends. */
final class LabelOptions {
    @Option(
            names = "--service",
            paramLabel = "NAME",
            description = "The name to count it under. Default: a capture's folder, or each live process's own.")
    @Nullable
    String service;

    @Option(names = "--service-version", paramLabel = "TEXT", description = "The version of the service.")
    @Nullable
    String version;

    @Option(names = "--label", paramLabel = "NAME=VALUE", split = ",", description = "A label for its processes.")
    Map<String, String> labels = new HashMap<>();

    ProcessNames ofThisHost() throws IOException {
        Map<String, String> all = new HashMap<>(labels);
        all.putIfAbsent(
                "host", Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).getFirst());
        try {
            return new ProcessNames(service, version, all);
        } catch (IllegalArgumentException e) {
            throw new UsageException(String.valueOf(e.getMessage()), e);
        }
    }
}
