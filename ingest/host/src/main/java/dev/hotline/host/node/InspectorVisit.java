package dev.hotline.host.node;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hotline.host.linux.Libc;
import dev.hotline.host.linux.Proc;
import dev.hotline.host.linux.Signals;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Opens a Node.js's inspector, and has it evaluate one expression, which closes the inspector again.
 *
 * <p>While it is open, any local user can run code there. So this is a process of its own, which goes on if the agent is
 * killed, and ends only once the inspector is closed or the Node.js has gone.
 */
public final class InspectorVisit {
    /** Its exit status if it has not evaluated the expression, and has printed why. */
    static final int REFUSED = 3;

    private static final String CLOSE = "require('node:inspector').close()";
    private static final Duration ANSWER_PATIENCE = Duration.ofSeconds(5);
    private static final Duration OPENING_PATIENCE = Duration.ofSeconds(3);
    private static final ObjectMapper JSON = new ObjectMapper();

    private final ProcessHandle process;
    private final NodeProcess node;
    private final int port;
    private final HttpClient http = HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .version(HttpClient.Version.HTTP_1_1)
            .build();

    private final boolean opens;
    private final String profiling;
    private final String closing = evaluation(CLOSE);

    private InspectorVisit(ProcessHandle process, @Nullable String expression) throws IOException {
        this.process = process;
        node = new NodeProcess(Proc.of((int) process.pid()));
        port = node.inspectorPort();
        opens = expression != null;
        profiling = expression == null ? closing : evaluation(expression);
    }

    private static String evaluation(String expression) throws IOException {
        Map<String, Object> parameters =
                Map.of("expression", expression, "includeCommandLineAPI", true, "silent", true);
        return JSON.writeValueAsString(Map.of("id", 1, "method", "Runtime.evaluate", "params", parameters));
    }

    /** The argument is the pid. The standard input has the expression as a JSON string, or null to close an open inspector. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        Signals.onTerminate(() -> {});
        String expression = JSON.readValue(System.in, String.class);
        ProcessHandle process = ProcessHandle.of(Long.parseLong(arguments[0])).orElse(null);
        String refusal = process == null ? "it has ended" : new InspectorVisit(process, expression).visit();
        if (refusal != null) System.out.println(refusal);
        System.exit(refusal == null ? 0 : REFUSED);
    }

    /** Returns why it has not evaluated the expression, or null if it has. */
    private @Nullable String visit() throws InterruptedException {
        Set<ListeningSocket> others = new HashSet<>(ListeningSocket.ownedBy(node.proc()));
        if (opens) {
            warmUp();
            String refusal = node.whyNotAttachable();
            if (refusal != null) return refusal;
            if (ListeningSocket.seenBy(node.proc()).stream().anyMatch(socket -> socket.port() == port))
                return "its inspector's port, " + port + ", is in use";
            if (process.isAlive()) Libc.kill(process.pid(), NodeProcess.SIGUSR1);
        } else {
            others.removeIf(socket -> socket.port() == port);
        }
        // A main thread that waits in a call opens it only afterwards, however long that takes.
        for (long waitedMillis = 0; process.isAlive() && (opens || waitedMillis < OPENING_PATIENCE.toMillis()); ) {
            for (ListeningSocket socket : ListeningSocket.ownedBy(node.proc())) {
                if (others.contains(socket)) continue;
                boolean isSafe = socket.address().isLoopbackAddress();
                if (evaluateUntilClosed(socket, isSafe ? profiling : closing))
                    return isSafe ? null : "its inspector listened beyond loopback, and was closed at once";
                others.add(socket);
            }
            long pauseMillis = Math.clamp(waitedMillis / 20, 2, 50);
            Thread.sleep(pauseMillis);
            waitedMillis += pauseMillis;
        }
        return "its inspector did not open";
    }

    /** Loading the client's classes would otherwise take most of the time for which the inspector is open. */
    private void warmUp() throws InterruptedException {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            JSON.readTree("[{}]");
            http.newWebSocketBuilder()
                    .connectTimeout(Duration.ofMillis(100))
                    .buildAsync(URI.create("ws://127.0.0.1:" + silent.getLocalPort()), new WebSocket.Listener() {})
                    .get();
        } catch (IOException | ExecutionException _) {
            // Nothing answers there.
        }
    }

    /** Returns false if the socket is the program's own, which has begun to listen just now. */
    private boolean evaluateUntilClosed(ListeningSocket socket, String message) throws InterruptedException {
        boolean isInspector = socket.port() == port;
        while (ListeningSocket.ownedBy(node.proc()).contains(socket)) {
            try {
                URI session = sessionAt(socket);
                isInspector = true;
                send(session, message);
            } catch (IOException | ExecutionException | IllegalArgumentException e) {
                if (!isInspector) return false;
            }
            Thread.sleep(20);
        }
        return isInspector;
    }

    private URI sessionAt(ListeningSocket socket) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + socket.authority() + "/json/list"))
                .timeout(ANSWER_PATIENCE)
                .build();
        String list = http.send(
                        request, HttpResponse.BodyHandlers.limiting(HttpResponse.BodyHandlers.ofString(), 1 << 20))
                .body();
        // Only the id is taken from the answer, so that it cannot lead to another socket.
        return URI.create("ws://" + socket.authority() + "/"
                + UUID.fromString(JSON.readTree(list).path(0).path("id").asText()));
    }

    /** Returns once the connection has ended, or after a while. */
    private void send(URI session, String message) throws ExecutionException, InterruptedException {
        CountDownLatch ended = new CountDownLatch(1);
        WebSocket connection = http.newWebSocketBuilder()
                .connectTimeout(ANSWER_PATIENCE)
                .buildAsync(session, new WebSocket.Listener() {
                    @Override
                    public @Nullable CompletionStage<?> onClose(WebSocket closed, int status, String reason) {
                        ended.countDown();
                        return null;
                    }

                    @Override
                    public void onError(WebSocket failed, Throwable cause) {
                        ended.countDown();
                    }
                })
                .get();
        try {
            connection.sendText(message, true).get();
            var _ = ended.await(ANSWER_PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } finally {
            connection.abort();
        }
    }
}
