package dev.hotline.binaries;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.hotline.binaries.symbols.SymbolFinder;
import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.testkit.Chains;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** elfutils' variables mean here what they mean to its own client. */
@Live
class DebuginfodTest {
    private final Map<String, String> environment = new HashMap<>();
    private Workshop shop;
    private long address;
    private HttpServer server;
    private String url;
    private volatile String neededKey;
    private volatile String signature;

    @BeforeEach
    void start(@TempDir Path folder) throws Exception {
        shop = Workshop.in(folder);
        shop.run("gcc -O2 -g hot.c -o twin && objcopy --only-keep-debug twin served && strip twin -o hot");
        address = shop.addressOf("exported", "twin");
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", this::answer);
        server.start();
        url = "http://127.0.0.1:" + server.getAddress().getPort();
        environment.put("HOME", folder.toString());
    }

    @AfterEach
    void stop() {
        if (server != null) server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        boolean isAllowed = neededKey == null
                || neededKey.equals(exchange.getRequestHeaders().getFirst("X-Key"));
        if (signature != null) exchange.getResponseHeaders().add("X-DEBUGINFOD-IMASIGNATURE", signature);
        exchange.sendResponseHeaders(isAllowed ? 200 : 404, 0);
        try (exchange) {
            if (isAllowed) Files.copy(shop.file("served"), exchange.getResponseBody());
        }
    }

    private Chains lookUp(String urls) throws Exception {
        environment.put("DEBUGINFOD_URLS", urls);
        return Lookups.of(SymbolSettings.of(List.of(), null, environment), shop.file("hot"), List.of(address));
    }

    private void assertMissed(String urls, String warning) throws Exception {
        Chains chains = lookUp(urls);
        assertThat(chains.countWithLines()).isZero();
        assertThat(chains.warnings()).contains(warning);
    }

    @Test
    void headersAreSentAtOnceAndNeverQuoted() throws Exception {
        neededKey = "a: b";
        environment.put("DEBUGINFOD_HEADERS_FILE", shop.file("headers").toString());
        assertMissed(url, "DEBUGINFOD_HEADERS_FILE cannot be read");
        Files.writeString(shop.file("headers"), "\uFEFFX-Key: a: b\r\n\r\nBearer secret\r\n");

        Chains chains = lookUp(url);

        assertThat(chains.countWithLines()).isOne();
        assertThat(chains.warnings()).contains("headers, line 3").doesNotContain("secret");
    }

    @Test
    void fileUrlIsAFolderLaidOutAsAServer() throws Exception {
        String folder = shop.file("a mirror").toUri().toString();
        assertMissed(folder, "there is no such folder");
        shop.run("""
                id=$(readelf -n twin | awk '/Build ID/ { print $3 }')
                install -D served "a mirror/buildid/$id/debuginfo"
                """);

        assertMissed("ima:enforcing " + folder, "it has no signature");
        assertThat(lookUp(folder).countWithLines()).isOne();
    }

    @Test
    void unsignedFileIsNotUsedUnderEnforcingEvenFromTheCache() throws Exception {
        assertThat(lookUp(url).countWithLines()).isOne();

        assertMissed("ima:enforcing " + url, "it has no signature");
        assertMissed("ima:enforce " + url, "it has no signature");
        assertThat(lookUp("ima:enforcing " + url + " ima:ignore " + url).countWithLines())
                .isOne();
        assertMissed("ima:enforcing " + url, "it has no signature");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rsa:2048", "ec -pkeyopt ec_paramgen_curve:P-256"})
    void signatureMustBeOfThatFileByAKnownKey(String key) throws Exception {
        shop.run("""
                mkdir certs && openssl req -x509 -newkey %s -nodes -subj /CN=a -keyout key -outform der -out certs/a.der
                openssl dgst -sha256 -sign key -out right served && openssl dgst -sha256 -sign key -out wrong hot
                """.formatted(key));
        String urls = "ima:enforcing " + url;
        sign("right");
        assertMissed(urls, "fits no certificate");
        environment.put("DEBUGINFOD_IMA_CERT_PATH", shop.file("none") + ":" + shop.file("certs"));
        sign("wrong");
        assertMissed(urls, "fits no certificate");

        sign("right");
        assertThat(lookUp(urls).countWithLines()).isOne();
        assertThat(lookUp("").countWithLines()).isOne();
    }

    private void sign(String file) throws IOException {
        byte[] bytes = Files.readAllBytes(shop.file(file));
        signature = "030204%08x%04x%s".formatted(1, bytes.length, HexFormat.of().formatHex(bytes));
    }

    /** The agent has a finder for each binary. */
    @Test
    void silentServerIsAskedOnceWhateverTheNumberOfFinders() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 9, InetAddress.getLoopbackAddress())) {
            environment.put("DEBUGINFOD_URLS", "http://127.0.0.1:" + silent.getLocalPort());
            environment.put("DEBUGINFOD_TIMEOUT", "1");
            SymbolSettings settings = SymbolSettings.of(List.of(), null, environment);
            List<String> warnings = new ArrayList<>();

            for (int binary = 0; binary < 3; binary++)
                new SymbolFinder(settings, null, warning -> warnings.add(warning.toString()), _ -> {})
                        .find(shop.file("hot"));

            assertThat(warnings).singleElement().asString().contains("not asked again in this run");
        }
    }
}
