package dev.hotline.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hotline.testkit.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One server's HTTP API. For any thread. */
record Api(String name, int port) {
    /** {@code body} is empty if the status is 200. */
    record Answer(int status, boolean isRepeat, String body) {}

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration QUERY_TIMEOUT = Duration.ofMinutes(1);
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(5);

    /** Unlike {@code HttpClient}, this has hung up by the time that a time-out is thrown, as curl has. */
    private HttpURLConnection open(String path, Duration timeout) throws IOException {
        HttpURLConnection request = (HttpURLConnection) URI.create("http://" + Ports.LOOPBACK + ":" + port + path)
                .toURL()
                .openConnection(Proxy.NO_PROXY);
        request.setConnectTimeout((int) timeout.toMillis());
        request.setReadTimeout((int) timeout.toMillis());
        request.setRequestProperty("Connection", "close");
        return request;
    }

    boolean isReady() {
        try {
            open("/readyz", PROBE_TIMEOUT).getInputStream().close();
            return true;
        } catch (IOException _) {
            return false;
        }
    }

    Answer post(String service, byte[] body, @Nullable String key, Duration timeout) throws IOException {
        HttpURLConnection request = open("/api/ingest?service=" + service, timeout);
        try {
            request.setDoOutput(true);
            // It also keeps the JDK from retrying by itself.
            request.setFixedLengthStreamingMode(body.length);
            request.setRequestProperty("Content-Type", "application/octet-stream");
            if (key != null) request.setRequestProperty("Idempotency-Key", key);
            try (OutputStream out = request.getOutputStream()) {
                out.write(body);
            }
            int status = request.getResponseCode();
            InputStream error = request.getErrorStream();
            return new Answer(
                    status,
                    request.getHeaderField("Idempotent-Replayed") != null,
                    error == null ? "" : new String(error.readAllBytes(), UTF_8));
        } finally {
            request.disconnect();
        }
    }

    LineSums lines() throws IOException {
        LineSums sums = new LineSums();
        for (String service : services()) {
            for (JsonNode row : query("top", service, 100_000).required("rows")) {
                JsonNode line = row.required("line");
                sums.add(
                        new LineSums.Line(
                                service,
                                row.required("function").textValue(),
                                row.required("file").textValue(),
                                line.isNull() ? null : line.intValue()),
                        row.required("self").longValue(),
                        row.required("total").longValue());
            }
        }
        return sums;
    }

    /** The history keeps stacks apart from lines, so they could be lost or doubled alone. */
    List<String> servicesWhoseStacksDiffer() throws IOException {
        List<String> differing = new ArrayList<>();
        for (String service : services()) {
            JsonNode flame = query("flame", service, 1);
            if (flame.required("stacks_total").longValue()
                    != flame.requiredAt("/summary/weight").longValue()) differing.add(service);
        }
        return differing;
    }

    JsonNode flameOfAll() throws IOException {
        return get("/api/flame?from=now-1d&limit=1");
    }

    private List<String> services() throws IOException {
        return get("/api/services").required("services").findValuesAsText("name");
    }

    private JsonNode query(String route, String service, int limit) throws IOException {
        return get("/api/" + route + "?from=now-1d&service=" + service + "&limit=" + limit);
    }

    private JsonNode get(String path) throws IOException {
        try (InputStream in = open(path, QUERY_TIMEOUT).getInputStream()) {
            return JSON.readTree(in);
        }
    }
}
