package dev.hotline.store.history.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.Limits;
import dev.hotline.store.history.db.HistoryException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Flow;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests to a history's servers, for any thread. It keeps to one until that fails. ClickHouse's own Java client
 * is made for current servers, and Hotline needs only this much of it.
 */
final class Servers implements AutoCloseable {
    private static final Duration CONNECT_TIME = Duration.ofSeconds(5);
    private static final int TRIES_PER_SERVER = 2;
    private static final int MAX_ERROR_BYTES = 2000;
    private static final int MAX_ERROR_CHARS = 400;
    private static final Pattern ERROR_CODE = Pattern.compile("^Code: (\\d{1,9})");

    /** An unknown user, a wrong or missing password, an address that is barred, or a right that is lacking. */
    private static final Set<Integer> REFUSALS = Set.of(164, 192, 193, 194, 195, 291, 497, 516);

    /** An unknown table, or database. */
    private static final Set<Integer> MISSING = Set.of(60, 81);

    static final int MEMORY_LIMIT = 241;

    /** The server's own answer that it could not do something. */
    static final class Failure extends IOException {
        private static final long serialVersionUID = 1;

        /** ClickHouse's number for the cause, or 0 if a proxy answered. */
        final int code;

        private final int status;
        private final boolean lacksRemoteTable;

        Failure(int status, String text) {
            super(
                    text.isBlank()
                            ? "status " + status
                            : Limits.clip(text.strip().replaceAll("\\s+", " "), MAX_ERROR_CHARS));
            this.status = status;
            lacksRemoteTable = text.contains("There is no table");
            Matcher number = ERROR_CODE.matcher(text);
            code = number.find() ? Integer.parseInt(number.group(1)) : 0;
        }

        /** A shard that lacks it has the code of one that is away, and only the text tells them apart. */
        boolean lacksTable() {
            return MISSING.contains(code) || lacksRemoteTable;
        }

        boolean isRefusal() {
            return REFUSALS.contains(code) || (code == 0 && (status == 401 || status == 403));
        }
    }

    final ClickHouseAddress address;
    private final HttpClient client;
    private final String authorization;
    private volatile int current;

    Servers(ClickHouseAddress address) {
        this.address = address;
        HttpClient.Builder builder =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(CONNECT_TIME);
        if (address.trust() != null) builder.sslContext(address.trust());
        client = builder.build();
        authorization = "Basic "
                + Base64.getEncoder().encodeToString((address.user() + ":" + address.password()).getBytes(UTF_8));
    }

    int count() {
        return address.urls().size();
    }

    /** A body that knows whether any of it has left. */
    private static final class Watched implements HttpRequest.BodyPublisher {
        private final HttpRequest.BodyPublisher body;
        volatile boolean isSent;

        Watched(HttpRequest.BodyPublisher body) {
            this.body = body;
        }

        @Override
        public long contentLength() {
            return body.contentLength();
        }

        @Override
        public void subscribe(Flow.Subscriber<? super ByteBuffer> subscriber) {
            isSent = true;
            body.subscribe(subscriber);
        }
    }

    record Answer(int server, InputStream body) {}

    /** The next session starts with another. */
    void leave(int server) {
        if (current == server) current = (server + 1) % count();
    }

    /**
     * The time limit holds until the answer starts.
     *
     * <p>A server may have just closed an idle connection, or be away while another is up. So a request is tried again,
     * unless it is a change whose body may have arrived. A change holds back its body until the server asks for it.
     *
     * @param server null for any
     */
    Answer send(
            @Nullable Integer server,
            Map<String, Object> parameters,
            HttpRequest.BodyPublisher body,
            Duration timeout,
            boolean isChange)
            throws IOException {
        for (int triesLeft = TRIES_PER_SERVER * count() - 1; ; triesLeft--) {
            int chosen = server != null ? server : current;
            Watched watched = new Watched(body);
            try {
                return new Answer(chosen, sendOnce(chosen, parameters, watched, timeout, isChange));
            } catch (InterruptedIOException e) {
                throw e;
            } catch (IOException e) {
                leave(chosen);
                boolean isLate = e instanceof HttpTimeoutException && !(e instanceof HttpConnectTimeoutException);
                if (triesLeft == 0 || e instanceof Failure || isLate || (isChange && watched.isSent)) throw e;
            }
        }
    }

    private InputStream sendOnce(
            int server,
            Map<String, Object> parameters,
            HttpRequest.BodyPublisher body,
            Duration timeout,
            boolean isChange)
            throws IOException {
        String query = parameters.entrySet().stream()
                .map(each -> each.getKey() + "="
                        + URLEncoder.encode(each.getValue().toString(), UTF_8).replace("+", "%20"))
                .collect(Collectors.joining("&"));
        HttpRequest request = HttpRequest.newBuilder(URI.create(address.urls().get(server) + "?" + query))
                .header("Authorization", authorization)
                .timeout(timeout)
                .expectContinue(isChange)
                .POST(body)
                .build();
        try {
            HttpResponse<InputStream> answer = client.send(request, HttpResponse.BodyHandlers.ofInputStream());
            if (answer.statusCode() == 200) return answer.body();
            try (InputStream text = answer.body()) {
                throw new Failure(answer.statusCode(), new String(text.readNBytes(MAX_ERROR_BYTES), UTF_8));
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("stopped");
        }
    }

    /** Only a refusal is final. Whatever else is wrong, someone may mend it while a server waits. */
    HistoryException describe(IOException cause) {
        return switch (cause) {
            case Failure failure
            when failure.isRefusal() ->
                new HistoryException(address + " refuses the user " + address.user() + ": " + failure.getMessage());
            case Failure failure -> HistoryException.passing(address + " failed: " + failure.getMessage());
            case SSLHandshakeException _
            when Stream.<Throwable>iterate(cause, Objects::nonNull, Throwable::getCause)
                    .anyMatch(CertificateException.class::isInstance) ->
                new HistoryException(
                        address + " has a certificate that is not trusted. Name its authority with --clickhouse-ca: "
                                + cause.getMessage());
            default ->
                HistoryException.passing(
                        address + " does not answer: " + requireNonNullElse(cause.getMessage(), "no connection"));
        };
    }

    @Override
    public void close() {
        client.shutdownNow();
    }
}
