package dev.hotline.app.server;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.app.cli.Converters;
import dev.hotline.app.cli.TokenOption;
import dev.hotline.store.history.Retention;
import dev.hotline.web.listen.Access;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How much a history keeps, and how it is served. */
final class HistoryOptions {
    @Mixin
    WebOptions web = new WebOptions();

    @Option(
            names = "--retention",
            paramLabel = "TIME",
            defaultValue = "30d",
            converter = Converters.Span.class,
            description = "How long counts are kept. Default: ${DEFAULT-VALUE}.")
    Duration age = Duration.ZERO;

    @Option(
            names = "--minute-retention",
            paramLabel = "TIME",
            defaultValue = "2d",
            converter = Converters.Span.class,
            description = "How long they are kept by the minute, and not only by the hour. Default: ${DEFAULT-VALUE}.")
    Duration minutesAge = Duration.ZERO;

    @Option(
            names = "--history-size",
            paramLabel = "SIZE",
            defaultValue = "20G",
            converter = Converters.HistorySize.class,
            description =
                    "Past this size in --data, the oldest minutes go, and then the oldest hours. Default: ${DEFAULT-VALUE}.")
    long maxBytes;

    @Option(
            names = "--history-memory",
            paramLabel = "SIZE",
            defaultValue = "1G",
            converter = Converters.HistorySize.class,
            description = "DuckDB's memory, beside the Java heap. Default: ${DEFAULT-VALUE}.")
    long memoryBytes;

    @Option(
            names = "--max-profile-size",
            paramLabel = "SIZE",
            converter = Converters.ProfileSize.class,
            description =
                    "The largest profile that may be posted, packed or unpacked. Default: 32M, or a 128th of the heap if that is less.")
    // Two bytes of protobuf can make an object of a hundred.
    int maxProfileBytes = Math.clamp((Runtime.getRuntime().maxMemory() / 128) >> 20, 1, 32) << 20;

    @Option(
            names = "--http-post-token",
            paramLabel = "TOKEN",
            description = "A token that may only post profiles, for applications. Set it as HOTLINE_HTTP_POST_TOKEN.")
    @Nullable
    String postToken;

    /** Ask before any slow work, since it checks the flags. */
    Access access() throws IOException {
        return web.access.on(requireNonNullElse(web.port, WebOptions.DEFAULT_PORT), TokenOption.checked(postToken));
    }

    /** Its disks are watched by its own operators, and can grow. */
    Retention retentionInClickHouse() {
        return new Retention(age, minutesAge, Long.MAX_VALUE);
    }

    Retention retention() {
        return new Retention(age, minutesAge, maxBytes);
    }
}
