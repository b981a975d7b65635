package dev.hotline.app;

import dev.hotline.app.output.Console;
import dev.hotline.web.WebServer;
import io.javalin.config.JavalinConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the page is served, and where its source text comes from. */
final class WebOptions {
    static final int DEFAULT_PORT = 8470;

    @Option(
            names = "--http",
            paramLabel = "PORT",
            converter = Converters.Port.class,
            description = "The port of the page and the API; 0 takes a free one. Default: " + DEFAULT_PORT
                    + ", or with --web a free one.")
    @Nullable
    Integer port;

    @Option(
            names = "--http-host",
            paramLabel = "ADDRESS",
            defaultValue = "127.0.0.1",
            description = "The address to serve them on. Default: ${DEFAULT-VALUE}.")
    String host = "";

    @Option(
            names = "--source-root",
            paramLabel = "DIR",
            description = "A folder or a git checkout with source files or source maps, for the page. May be repeated.")
    List<Path> sourceRoots = new ArrayList<>();

    WebServer start(int defaultPort, WebServer.Content content, Consumer<JavalinConfig> moreRoutes, Console console)
            throws IOException {
        return new WebServer(host, Objects.requireNonNullElse(port, defaultPort), content, moreRoutes, console::warn);
    }
}
