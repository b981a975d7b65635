package dev.hotline.web.listen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import io.javalin.util.JavalinException;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import org.eclipse.jetty.server.ServerConnector;
import org.jspecify.annotations.Nullable;

/** An HTTP server behind a {@link Guard}, from when it is made until it is closed. */
public final class Listener implements AutoCloseable {
    /** A URL may name a function of a thousand characters twice over, and 32 labels. */
    private static final int MAX_HEADER_BYTES = 64 << 10;

    /** For the requests in flight, such as a posted profile whose sender may not try again. */
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(15);

    private final Access access;
    private final Javalin server;

    public Listener(Access access, Consumer<JavalinConfig> routes) throws IOException {
        this(access, routes, Refusals.NONE);
    }

    public Listener(Access access, Consumer<JavalinConfig> routes, Refusals refusals) throws IOException {
        this.access = access;
        Guard guard = new Guard(access, refusals);
        server = Javalin.create(config -> {
            configure(config);
            config.routes.before(guard);
            routes.accept(config);
        });
        try {
            server.start();
        } catch (JavalinException e) {
            Throwable root = e;
            while (root.getCause() != null) root = root.getCause();
            throw new IOException(
                    "cannot listen on " + access + ": " + requireNonNullElse(root.getMessage(), "no such address")
                            + ". Name another port with --http.",
                    e);
        }
        server.jettyServer().server().setStopTimeout(STOP_PATIENCE.toMillis());
    }

    private void configure(JavalinConfig config) {
        config.startup.showJavalinBanner = false;
        config.startup.showOldJavalinVersionWarning = false;
        config.startup.startupWatcherEnabled = false;
        config.jetty.addConnector((jetty, http) -> {
            http.setRequestHeaderSize(MAX_HEADER_BYTES);
            ServerConnector connector = Connectors.of(jetty, http, access.tls());
            connector.setHost(access.host());
            connector.setPort(access.port());
            return connector;
        });
    }

    /** {@code parameter} is the one at fault, if one is. */
    public static void fail(Context context, HttpStatus status, @Nullable String cause, @Nullable String parameter) {
        context.status(status)
                .contentType(ContentType.APPLICATION_JSON)
                .result(JsonNodeFactory.instance
                        .objectNode()
                        .put("error", cause)
                        .put("parameter", parameter)
                        .toString()
                        .getBytes(UTF_8));
    }

    /** With a slash at the end. */
    public String url() {
        return (access.tls() == null ? "http://" : "https://")
                + access.toString().replaceFirst("\\d+$", server.port() + "/");
    }

    @Override
    public void close() {
        server.stop();
    }
}
