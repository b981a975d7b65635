package dev.hotline.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hotline.protocol.topics.Cluster;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;

/** A real {@code serve}, asked as a browser asks. */
final class HistoryApi implements AutoCloseable {
    final Server server;
    private final HttpClient client = HttpClient.newHttpClient();

    /** It keeps all that it is given. */
    HistoryApi(Cluster cluster, Path folder) throws IOException {
        server = new Server(
                "-Xmx4g",
                "http://[\\d.:]+/",
                "serve",
                "--bootstrap",
                cluster.bootstrap(),
                "--http",
                "0",
                "--data",
                folder.toString(),
                "--retention",
                "9999d",
                "--minute-retention",
                "9999d",
                "--history-size",
                "1000G");
    }

    JsonNode ask(String query) throws IOException, InterruptedException {
        return new ObjectMapper().readTree(fetch(query));
    }

    double millisOf(String query) throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        fetch(query);
        return (double) (System.nanoTime() - startNanos) / 1e6;
    }

    void awaitSamples(String selection, long samples) throws IOException, InterruptedException {
        while (ask("timeline?" + selection)
                                .get("steps")
                                .valueStream()
                                .mapToLong(step -> step.get("samples").asLong())
                                .sum()
                        < samples
                || !ask("services").get("notices").isEmpty()) Thread.sleep(500);
    }

    private byte[] fetch(String query) throws IOException, InterruptedException {
        HttpResponse<InputStream> response = client.send(
                HttpRequest.newBuilder(URI.create(server.address() + "api/" + query))
                        .header("Accept-Encoding", "gzip")
                        .build(),
                HttpResponse.BodyHandlers.ofInputStream());
        try (InputStream body =
                response.headers().firstValue("Content-Encoding").isPresent()
                        ? new GZIPInputStream(response.body(), 1 << 16)
                        : response.body()) {
            if (response.statusCode() != 200)
                throw new IOException(query + ": " + new String(body.readAllBytes(), UTF_8));
            return body.readAllBytes();
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
