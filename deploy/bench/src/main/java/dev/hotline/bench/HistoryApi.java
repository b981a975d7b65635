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
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** A real {@code serve}, asked as a browser asks. */
final class HistoryApi implements AutoCloseable {
    final Server server;
    private final HttpClient client = HttpClient.newHttpClient();

    HistoryApi(Cluster cluster, Path folder) throws IOException {
        this(cluster, "--data", folder.toString());
    }

    /** It keeps all that it is given, in the database of those flags. */
    HistoryApi(Cluster cluster, String... databaseFlags) throws IOException {
        this(Machine.launcher(), cluster, List.of(databaseFlags));
    }

    HistoryApi(String launcher, Cluster cluster, List<String> databaseFlags) throws IOException {
        List<String> command = List.of(
                launcher,
                "serve",
                "--bootstrap",
                cluster.bootstrap(),
                "--http",
                "0",
                "--retention",
                "9999d",
                "--minute-retention",
                "9999d",
                "--history-size",
                "1000G");
        server = new Server(
                "-Xmx4g",
                "http://[\\d.:]+/",
                Stream.concat(command.stream(), databaseFlags.stream()).toList());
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

    void awaitReady() throws InterruptedException {
        HttpRequest probe =
                HttpRequest.newBuilder(URI.create(server.address() + "readyz")).build();
        while (client.sendAsync(probe, HttpResponse.BodyHandlers.discarding())
                        .join()
                        .statusCode()
                != 200) Thread.sleep(100);
    }

    /** Asking for it costs the database nothing. */
    long storedRowCount() {
        HttpRequest metrics =
                HttpRequest.newBuilder(URI.create(server.address() + "metrics")).build();
        return client.sendAsync(metrics, HttpResponse.BodyHandlers.ofLines())
                .join()
                .body()
                .filter(line -> line.startsWith("hotline_history_rows_total"))
                .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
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
