package dev.hotline.app.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hotline.app.cli.Converters;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.cli.TokenOption;
import dev.hotline.app.local.ReportOptions;
import dev.hotline.app.output.Console;
import dev.hotline.app.server.WebOptions;
import dev.hotline.web.WebServer;
import dev.hotline.web.listen.Pem;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import javax.net.ssl.SSLException;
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
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    enum ExportFormat {
        PPROF,
        FOLDED,
        CSV,
        PARQUET
    }

    @Option(
            names = "--server",
            paramLabel = "URL",
            defaultValue = "http://127.0.0.1:" + WebOptions.DEFAULT_PORT,
            converter = Converters.Server.class,
            description = "The address of the page. Default: ${DEFAULT-VALUE}.")
    URI server = URI.create("");

    @Option(
            names = "--service",
            paramLabel = "NAME",
            description = "Only this service. Repeatable. Default: all, summed.")
    List<String> services = new ArrayList<>();

    @Option(
            names = "--format",
            paramLabel = "pprof|folded|csv|parquet",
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
    TokenOption token = new TokenOption();

    @Option(
            names = "--server-cert",
            paramLabel = "FILE",
            description = "Trust this certificate in PEM, and not the JDK's authorities.")
    @Nullable
    Path trustedFile;

    @Override
    public void run(Console console) throws IOException, InterruptedException {
        if (output == null && (format == ExportFormat.PPROF || format == ExportFormat.PARQUET))
            ReportOptions.refuseTerminal(console);
        HttpClient.Builder connection = HttpClient.newBuilder();
        if (trustedFile != null) connection.sslContext(Pem.trusting(trustedFile));
        HttpRequest.Builder request = HttpRequest.newBuilder(query()).timeout(PATIENCE);
        String secret = token.value();
        if (secret != null) request.header("Authorization", "Bearer " + secret);
        try (HttpClient client = connection
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(Duration.ofSeconds(15))
                .build()) {
            HttpResponse<InputStream> response =
                    client.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
            try (InputStream body = response.body()) {
                if (response.statusCode() == 401)
                    throw new IOException(server + " wants its token. Set HOTLINE_HTTP_TOKEN to it.");
                if (response.statusCode() != 200)
                    throw new IOException(server + " answers " + response.statusCode() + causeIn(response, body));
                response.headers().allValues(WebServer.NOTICE_HEADER).forEach(console::warn);
                if (output == null) {
                    body.transferTo(console.outBytes());
                } else {
                    try (OutputStream file = Files.newOutputStream(output)) {
                        body.transferTo(file);
                    }
                }
            }
        } catch (SSLException e) {
            throw new IOException(
                    server + ": " + e.getMessage() + ". For a certificate of your own, give --server-cert.", e);
        } catch (ConnectException | HttpTimeoutException e) {
            throw new IOException(
                    "nothing answers at " + server
                            + ". Start `hotline up` or `hotline serve`, or give its address with --server.",
                    e);
        }
    }

    private URI query() {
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
        return server.resolve("api/export?" + String.join("&", parameters));
    }

    private static String causeIn(HttpResponse<?> response, InputStream body) throws IOException {
        return response.headers().firstValue("Content-Type").orElse("").startsWith("application/json")
                ? ": " + new ObjectMapper().readTree(body).path("error").asText()
                : ".";
    }
}
