package dev.hotline.app.server;

import dev.hotline.app.cli.Converters;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** Where a host's resolvers share their tables. */
public final class StoreOptions {
    @Option(
            names = "--store",
            paramLabel = "DIR",
            defaultValue = "/dev/shm/hotline-${sys:user.name}",
            description = "The folder of the shared tables, best in memory. Default: ${DEFAULT-VALUE}.")
    public Path folder = Path.of("");

    @Option(
            names = "--store-size",
            paramLabel = "SIZE",
            defaultValue = "512M",
            converter = Converters.StoreSize.class,
            description =
                    "The most that the folder may hold, for all its resolvers together. Default: ${DEFAULT-VALUE}.")
    public long sizeBytes;
}
