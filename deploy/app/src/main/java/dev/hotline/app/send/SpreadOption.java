package dev.hotline.app.send;

import dev.hotline.app.cli.Converters;
import picocli.CommandLine.Option;

final class SpreadOption {
    @Option(
            names = "--spread",
            paramLabel = "N",
            defaultValue = "1",
            converter = Converters.OneOrMore.class,
            description =
                    "Share each service's processes over N partitions, for one that is too large for one resolver.")
    int partitions;
}
