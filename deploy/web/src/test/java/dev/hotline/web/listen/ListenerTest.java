package dev.hotline.web.listen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hotline.testkit.Live;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ListenerTest {
    private static final String TOKEN = "0123456789abcdef";

    private Duration sinceLastStep = Duration.ZERO;

    private String postToken;

    private Listener listen(String token, SSLContext tls) throws IOException {
        return new Listener(
                new Access("127.0.0.1", 0, token, postToken, token == null, Set.of("Hotline.example"), tls), config -> {
                    new Health(() -> sinceLastStep, () -> "Kafka does not answer.", () -> "up 1").mount(config);
                    config.staticFiles.add("/page");
                    config.routes.post("/in", context -> context.result("taken"));
                });
    }

    /** By hand, since the JDK's client lets nobody set the Host header. */
    private static String ask(Listener listener, String request, String host, String... headers) throws IOException {
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(listener.url()).getPort())) {
            socket.getOutputStream()
                    .write((request + " HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n"
                                    + Stream.of(headers)
                                            .map(header -> header + "\r\n")
                                            .collect(Collectors.joining()) + "\r\n")
                            .getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8).substring("HTTP/1.1 ".length());
        }
    }

    private static String basic(String credentials) {
        return "Authorization: Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8));
    }

    @Test
    void everyRouteButThoseOfHealthNeedsTheToken() throws IOException {
        try (Listener listener = listen(TOKEN, null)) {
            for (String request : List.of("GET /metrics", "GET /main.js", "GET /", "POST /in")) {
                for (String wrong : List.of(
                        "X: y",
                        "Authorization: Bearer",
                        "Authorization: Bearer " + TOKEN + "0",
                        "Authorization: Basic !",
                        basic(TOKEN + ":")))
                    assertThat(ask(listener, request, "localhost", wrong))
                            .startsWith("401")
                            .contains("WWW-Authenticate: Basic")
                            .endsWith("\"parameter\":null}");
                for (String right : List.of("Authorization: bearer " + TOKEN, basic("me:" + TOKEN)))
                    assertThat(ask(listener, request, "localhost", right)).startsWith("200");
            }
            assertThat(ask(listener, "GET /readyz", "localhost"))
                    .startsWith("503")
                    .endsWith("Kafka does not answer.\n");
            assertThat(ask(listener, "GET /healthz", "localhost")).startsWith("200");
            sinceLastStep = Duration.ofMinutes(16);
            assertThat(ask(listener, "GET /healthz", "localhost")).startsWith("503");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void tokenForPostsReadsNothing(boolean hasOtherToken) throws IOException {
        postToken = "posts-" + TOKEN;
        try (Listener listener = listen(hasOtherToken ? TOKEN : null, null)) {
            for (String header : List.of("Authorization: Bearer " + postToken, basic("123:" + postToken))) {
                assertThat(ask(listener, "POST /in", "pyroscope.example", header))
                        .startsWith("200");
                if (hasOtherToken)
                    assertThat(List.of("GET /", "GET /metrics", "DELETE /api/replay"))
                            .allSatisfy(request -> assertThat(ask(listener, request, "localhost", header))
                                    .startsWith("401")
                                    .contains("may only post"));
            }
            assertThat(ask(listener, "POST /in", "localhost")).startsWith("401");
            assertThat(ask(listener, "POST /in", "localhost", "Authorization: Bearer " + TOKEN))
                    .startsWith(hasOtherToken ? "200" : "401");
        }
    }

    @Test
    void refusalTellsAMissingTokenFromAWrongOneAndFromOneInTheAddress() throws IOException {
        try (Listener listener = listen(TOKEN, null)) {
            assertThat(ask(listener, "GET /", "localhost")).contains("This server needs its token.");
            for (String wrong : List.of("Authorization: Bearer other", basic("me:other")))
                assertThat(ask(listener, "GET /", "localhost", wrong)).contains("The token is wrong.");
            assertThat(ask(listener, "GET /", "localhost", "Authorization: " + TOKEN))
                    .contains("has no token in a form");
            for (String name : List.of("token", "view=lines&access_token"))
                assertThat(ask(listener, "GET /?" + name + "=" + TOKEN, "localhost"))
                        .startsWith("401")
                        .contains("A token in the address is not read")
                        .doesNotContain(TOKEN);
        }
    }

    @Test
    void otherSitesCanNeitherReadNorPost() throws IOException {
        try (Listener listener = listen(null, null)) {
            for (String host : List.of("localhost:1", "127.0.0.1", "[::1]:8470", "hotline.example"))
                assertThat(ask(listener, "GET /metrics", host)).as(host).startsWith("200");
            for (String host : List.of("other.example", "localhost.other.example:80", "127.0.0.1.other.example"))
                assertThat(ask(listener, "GET /main.js", host))
                        .as(host)
                        .startsWith("403")
                        .contains("--http-name");
            assertThat(ask(listener, "POST /in", "localhost", "Origin: http://other.example"))
                    .startsWith("403")
                    .doesNotContain("taken");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "genrsa 2048",
                "genrsa -traditional 2048",
                "ecparam -genkey -name prime256v1",
                "genpkey -algorithm ed25519"
            })
    @Live
    void servesTlsWithEachSortOfKeyThatOpenSslWrites(String makeKey, @TempDir Path folder) throws Exception {
        Process openssl = new ProcessBuilder(
                        "sh",
                        "-c",
                        "openssl " + makeKey
                                + " >key && openssl req -x509 -key key -subj /CN=test -addext subjectAltName=IP:127.0.0.1 >cert")
                .directory(folder.toFile())
                .start();
        assumeTrue(openssl.waitFor() != 127, "openssl is missing");

        try (Listener listener = listen(null, Pem.serving(folder.resolve("cert"), folder.resolve("key")));
                HttpClient client = HttpClient.newBuilder()
                        .sslContext(Pem.trusting(folder.resolve("cert")))
                        .build()) {
            assertThat(listener.url()).startsWith("https://");
            assertThat(client.send(
                                    HttpRequest.newBuilder(URI.create(listener.url() + "metrics"))
                                            .build(),
                                    HttpResponse.BodyHandlers.ofString())
                            .body())
                    .isEqualTo("up 1");
        }
        assertThatThrownBy(() -> Pem.serving(folder.resolve("cert"), folder.resolve("cert")))
                .hasMessageContaining("no private key");
    }
}
