package dev.hotline.app.server;

import dev.hotline.app.cli.Converters;
import dev.hotline.web.listen.Access;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where the page is served, and where its source text comes from. */
public final class WebOptions {
    public static final int DEFAULT_PORT = 8470;

    @Option(
            names = "--http",
            paramLabel = "PORT",
            converter = Converters.Port.class,
            description = "The port of the page and the API; 0 takes a free one. Default: " + DEFAULT_PORT
                    + ", or with --web a free one.")
    @Nullable
    Integer port;

    @Mixin
    AccessOptions access = new AccessOptions();

    @Option(
            names = "--source-root",
            paramLabel = "DIR",
            description = "A folder or a git checkout with source files or source maps, for the page. May be repeated.")
    public List<Path> sourceRoots = new ArrayList<>();

    /** Ask before any slow work, since it checks the flags. */
    public Access access(int defaultPort) throws IOException {
        return access.on(Objects.requireNonNullElse(port, defaultPort), null);
    }
}
