package dev.hotline.app.query;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hotline.app.cli.Converters;
import dev.hotline.app.cli.TokenOption;
import dev.hotline.app.output.Console;
import dev.hotline.app.server.WebOptions;
import dev.hotline.web.WebServer;
import dev.hotline.web.listen.Pem;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where a command finds a running {@code serve} or {@code up}. */
public final class ServerOptions {
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    public interface Reader {
        void read(InputStream body) throws IOException;
    }

    @Option(
            names = "--server",
            paramLabel = "URL",
            defaultValue = "http://127.0.0.1:" + WebOptions.DEFAULT_PORT,
            converter = Converters.Server.class,
            description = "The address of the page. Default: ${DEFAULT-VALUE}.")
    URI server = URI.create("");

    @Mixin
    TokenOption token = new TokenOption();

    @Option(
            names = "--server-cert",
            paramLabel = "FILE",
            description = "Trust this certificate in PEM, and not the JDK's authorities.")
    @Nullable
    Path trustedFile;

    public void get(String route, Console console, Reader reader) throws IOException, InterruptedException {
        HttpClient.Builder connection = HttpClient.newBuilder();
        if (trustedFile != null) connection.sslContext(Pem.trusting(trustedFile));
        HttpRequest.Builder request =
                HttpRequest.newBuilder(server.resolve("api/" + route)).timeout(PATIENCE);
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
                    throw new IOException(server
                            + " wants its token. Set HOTLINE_HTTP_TOKEN to it; the token for posts cannot read.");
                if (response.statusCode() != 200)
                    throw new IOException(server + " answers " + response.statusCode() + causeIn(response, body));
                response.headers().allValues(WebServer.NOTICE_HEADER).forEach(console::warn);
                reader.read(body);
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

    private static String causeIn(HttpResponse<?> response, InputStream body) throws IOException {
        return response.headers().firstValue("Content-Type").orElse("").startsWith("application/json")
                ? ": " + new ObjectMapper().readTree(body).path("error").asText()
                : ".";
    }
}
