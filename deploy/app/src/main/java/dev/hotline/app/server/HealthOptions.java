package dev.hotline.app.server;

import dev.hotline.app.cli.Converters;
import dev.hotline.web.listen.Access;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The port on which a command with no page can be watched. */
public final class HealthOptions {
    @Option(
            names = "--http",
            paramLabel = "PORT",
            converter = Converters.Port.class,
            description = "Serve /metrics, /healthz and /readyz on this port; 0 takes a free one.")
    @Nullable
    Integer port;

    @Mixin
    AccessOptions access = new AccessOptions();

    /** Null with no port. Ask before any slow work, since it checks the flags. */
    public @Nullable Access access() throws IOException {
        return port == null ? null : access.on(port, null);
    }
}
