package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.rpc.Code;
import com.google.rpc.RetryInfo;
import com.google.rpc.Status;
import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.broker.EmbeddedBroker;
import dev.hotline.testkit.Checkout;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.OtelRequest;
import dev.hotline.testkit.OtelRequest.Binary;
import dev.hotline.testkit.OtelRequest.Frame;
import dev.hotline.testkit.Workshop;
import io.grpc.InsecureChannelCredentials;
import io.grpc.TlsChannelCredentials;
import io.grpc.protobuf.StatusProto;
import io.opentelemetry.proto.collector.profiles.v1development.ExportProfilesServiceResponse;
import io.opentelemetry.proto.profiles.v1development.ProfilesData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** What OpenTelemetry's eBPF profiler sends, over gRPC and HTTP. The profiler itself samples a whole host, so it is not run. */
@Live
class OpenTelemetryTest {
    private static final String ROUTE = "v1development/profiles";
    private static Workshop shop;
    private static Child up;
    private static Api api;
    private static OtlpClient grpc;
    private static String bootstrap;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        shop = Workshop.in(folder);
        shop.run("mkdir roots checkout && git -C checkout init -q -b main");
        up = Child.up(folder, "--max-profile-size", "2M", "--source-root", "roots", "--source-root", "checkout");
        api = Api.of(up);
        bootstrap = up.awaitMessage("(?<=ready at )[\\d.]+:\\d+");
        grpc = new OtlpClient(api.url(), InsecureChannelCredentials.create());
    }

    @AfterAll
    static void stop() {
        if (grpc != null) grpc.close();
        if (up != null) up.close();
    }

    private static byte[] request(Map<String, ?> process, Frame... stack) {
        OtelRequest request = new OtelRequest(Instant.now());
        request.addProcess(process).addSamples(request.sample(List.of(stack), 1, Map.of()));
        return request.toBytes();
    }

    /** Each as its function, its file's name, its line and its column, with a mark if it is inferred. */
    private static List<String> linesOf(String service) throws IOException {
        api.awaitSamples(service, 1);
        return api.get("top?limit=1000&service=" + service)
                .get("rows")
                .valueStream()
                .map(row -> row.get("function").asText() + " "
                        + row.get("file").asText().replaceAll(".*/", "") + ":" + row.get("line") + ":"
                        + row.get("column") + (row.path("inferred").asBoolean() ? "~" : ""))
                .toList();
    }

    private static Status statusOf(Executable call) {
        return StatusProto.fromThrowable(org.junit.jupiter.api.Assertions.assertThrows(RuntimeException.class, call));
    }

    @Test
    void eachCompressionCountsAndARepeatDoesNot() throws Exception {
        byte[] request = {};
        for (String compression : List.of("identity", "gzip", "zstd")) {
            request = request(Map.of("service.name", "packed"), Frame.named("ruby", compression, "a.rb", 3));
            assertThat(grpc.export(request, compression, null).hasPartialSuccess())
                    .isFalse();
        }
        assertThat(grpc.export(request, "gzip", null).getPartialSuccess().getErrorMessage())
                .contains("not counted again");

        api.awaitSamples("packed", 3);
        assertThat(linesOf("packed"))
                .containsExactlyInAnyOrder("identity a.rb:3:null", "gzip a.rb:3:null", "zstd a.rb:3:null");
        assertThat(api.get("usage?service=packed").toString()).contains("127.0.0.1");
    }

    @Test
    void refusalsAreStatusMessagesWhoseCodesStopARetry() throws Exception {
        byte[] large = request(Map.of("padding", "x".repeat(3 << 20)), Frame.named("php", "f", "a.php", 1));
        for (String compression : List.of("identity", "gzip", "zstd")) {
            Status status = statusOf(() -> grpc.export(large, compression, null));
            assertThat(status.getCode()).isEqualTo(Code.RESOURCE_EXHAUSTED_VALUE);
            assertThat(status.getMessage()).contains("over 2 MiB");
            assertThat(status.getDetailsList()).isEmpty();
        }
        for (String flags : List.of(
                "--data-binary 'main 1'",
                "-X PUT",
                "-H 'Origin: http://a.example' -d x",
                "-H 'Content-Encoding: br' -d x")) {
            shop.run("curl -s --noproxy '*' -o answer " + flags + " " + api.url() + ROUTE);
            assertThat(Status.parseFrom(Files.readAllBytes(shop.file("answer"))).getCode())
                    .as(flags)
                    .isPositive();
        }
    }

    @Test
    void tlsAndTokensHoldForGrpcAndAnOutageAsksForARetry(@TempDir Path folder) throws Exception {
        String token = "may-only-post-0123456789";
        shop.run(
                "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -subj /CN=test -addext subjectAltName=IP:127.0.0.1 >cert");
        byte[] request = request(Map.of("service.name", "secret"), Frame.named("dotnet", "Main", "a.cs", 1));
        EmbeddedBroker broker = EmbeddedBroker.start(EmbeddedBroker.ANY_PORT, folder.resolve("kafka"));
        try (Child serve = Child.hotline(
                        folder,
                        "serve",
                        "--bootstrap",
                        broker.bootstrap(),
                        "--http",
                        "0",
                        "--data",
                        "history",
                        "--history-memory",
                        "256M",
                        "--http-cert",
                        shop.file("cert"),
                        "--http-key",
                        shop.file("key"),
                        "--http-token",
                        "other-" + token,
                        "--http-post-token",
                        token);
                OtlpClient secure = new OtlpClient(
                        serve.awaitMessage("https://127\\.0\\.0\\.1:\\d+/"),
                        TlsChannelCredentials.newBuilder()
                                .trustManager(shop.file("cert").toFile())
                                .build())) {
            try (broker) {
                assertThat(statusOf(() -> secure.export(request, "gzip", null)).getCode())
                        .isEqualTo(Code.UNAUTHENTICATED_VALUE);
                await().atMost(Child.PATIENCE)
                        .ignoreExceptions()
                        .until(() -> secure.export(request, "gzip", token) != null);
                assertThat(shop.run(
                                "curl -s --noproxy '*' --cacert cert -o /dev/null -w '%{http_version} %{http_code}' -u me:"
                                        + token + " " + serve.awaitMessage("https://127\\.0\\.0\\.1:\\d+/")
                                        + "api/services"))
                        .isEqualTo("1.1 401");
            }
            Status away = statusOf(() -> secure.export(request, "gzip", token));
            assertThat(away.getCode()).isEqualTo(Code.UNAVAILABLE_VALUE);
            assertThat(away.getDetails(0)
                            .unpack(RetryInfo.class)
                            .getRetryDelay()
                            .getSeconds())
                    .isEqualTo(10);
        }
    }

    private static ExportProfilesServiceResponse postFault(String name) throws Exception {
        shop.run("curl -sS --fail --noproxy '*' -H 'Content-Type: application/x-protobuf' -o answer --data-binary @"
                + Checkout.publicFile("faults/otlp/" + name + ".otlp") + " '" + api.url() + ROUTE
                + "?keep_time=false'");
        return ExportProfilesServiceResponse.parseFrom(Files.readAllBytes(shop.file("answer")));
    }

    @Test
    void publicRequestsComeOutRight() throws Exception {
        for (String name : List.of("whole-host", "looks-like-json", "300-processes"))
            assertThat(postFault(name).hasPartialSuccess()).isFalse();
        ExportProfilesServiceResponse partial = postFault("one-bad-sample");

        assertThat(linesOf("shop")).contains("work shop.py:3:null").noneMatch(line -> line.contains("billing"));
        assertThat(linesOf("billing")).contains("work billing.py:3:null");
        assertThat(linesOf("node")).containsExactly("f bundle.js:17:11", "f bundle.js:18:1");
        api.awaitSamples("kernel", 10);
        assertThat(api.get("top?service=kernel").at("/rows/0").toString()).contains("\"kind\":\"kernel\"", "xfs");
        assertThat(partial.getPartialSuccess().getRejectedProfiles()).isEqualTo(1);
        assertThat(partial.getPartialSuccess().getErrorMessage()).contains("bad, pid 21", "33 labels");
        for (Map.Entry<String, Integer> service :
                Map.of("good", 10, "checkout-front", 5, "svc0", 75, "svc19", 75).entrySet()) {
            api.awaitSamples(service.getKey(), service.getValue());
            assertThat(api.samples(service.getKey())).isEqualTo((long) service.getValue());
        }
    }

    /** By the profiler's own description of it, with other tools than ours. */
    private static String fileIdOf(String file) throws Exception {
        return shop.run("(head -c 4096 " + file + "; tail -c 4096 " + file + "; printf \"$(printf %016x $(stat -c %s "
                        + file + ") | sed 's/../\\\\x&/g')\") | sha256sum")
                .substring(0, 32);
    }

    @Test
    void binaryWithNoBuildIdIsFoundByTheProfilersHashAlsoAfterItsSamples() throws Exception {
        shop.run("cc -g -O1 -Wl,--build-id=none -o noid hot.c");
        Frame inMain = Frame.at("native", new Binary("noid", fileIdOf("noid"), ""), shop.addressOf("main", "noid"));
        grpc.export(request(Map.of("service.name", "early"), inMain), "identity", null);
        api.awaitSamples("early", 1);

        Run.of("symbols", "publish", shop.file("noid"), "--bootstrap", bootstrap)
                .succeeded();
        Files.write(shop.file("noid.otlp"), request(Map.of("service.name", "late"), inMain));
        grpc.export(Files.readAllBytes(shop.file("noid.otlp")), "identity", null);

        for (String service : List.of("early", "late"))
            await().atMost(Child.PATIENCE)
                    .until(() -> linesOf(service).getFirst().startsWith("main hot.c:23"));
        assertThat(Run.of("analyze", shop.file("noid.otlp"), "--symbols", shop.folder(), "--format", "tsv")
                        .rows()
                        .getFirst())
                .containsEntry("line", "23");
    }

    @Test
    void goFramesGainTheirInlinedCallsOnceSymbolsArePublished() throws Exception {
        shop.run("go build -o mixer main.go");
        long address = Long.decode(shop.run("go tool objdump -s main.work mixer | awk '/main.go:12.*MUL/ { print $2 }'")
                .lines()
                .findFirst()
                .orElseThrow());
        Frame flattened = new Frame(
                "go",
                "main.work",
                "main.go",
                12,
                0,
                new Binary("mixer", fileIdOf("mixer"), ElfFile.idOf(shop.file("mixer"))),
                address);
        grpc.export(request(Map.of("service.name", "flat"), flattened), "identity", null);
        assertThat(linesOf("flat")).containsExactly("main.work main.go:12:null");

        Run.of("symbols", "publish", shop.file("mixer"), "--bootstrap", bootstrap)
                .succeeded();

        // The gateway learns of new symbols within a moment.
        await().atMost(Child.PATIENCE).pollInterval(Duration.ofMillis(500)).untilAsserted(() -> {
            grpc.export(request(Map.of("service.name", "inlined"), flattened), "identity", null);
            assertThat(linesOf("inlined"))
                    .map(line -> line.replaceAll("\\[.*]|:null", ""))
                    .contains("main.mix main.go:12", "main.stir main.go:17", "main.work main.go:23");
        });
    }

    @Test
    void scriptIsMappedOnlyByFilesThatAreKnownToBeItsVersions() throws Exception {
        shop.run("""
                printf '// A cart.\\n\\nexport function total(items: number[]) {\\n  return items.reduce(add);\\n}\\n' >cart.ts
                for root in roots/web/1.4 checkout; do esbuild cart.ts --minify --sourcemap --log-level=error --outfile=$root/dist/cart.js; done
                cd checkout && git add . && git -c user.name=a -c user.email=a@example.com commit -qm Build && git tag v2""");
        int column = Files.readString(shop.file("checkout/dist/cart.js")).indexOf("reduce");
        Frame minified = new Frame("v8js", "total", "/app/dist/cart.js", 1, column, null, 0);
        List<String> found = new ArrayList<>();
        for (String name : List.of("web 1.4", "api v2", "web 1.5", "api 1.4", "api main", "x ../web/1.4")) {
            String[] parts = name.split(" ", 2);
            grpc.export(
                    request(Map.of("service.name", parts[0], "service.version", parts[1]), minified), "identity", null);
            found.addAll(linesOf(parts[0] + "&version=" + parts[1]));
        }

        assertThat(found.subList(0, 2)).containsOnly("total cart.ts:4:16");
        assertThat(found.subList(2, 6)).containsOnly("total cart.js:1:" + (column + 1));
    }

    @Test
    void exportReadsBackWithTheSameCountsAndItsServices() throws Exception {
        for (String name : List.of("demo 1", "demo 2", "twin 1")) {
            String[] parts = name.split(" ", 2);
            Run.of("publish", Run.DEMO, "--service", parts[0], "--service-version", parts[1], "--bootstrap", bootstrap)
                    .succeeded();
        }
        long sampleCount = Run.sums(
                        Run.of("analyze", Run.DEMO, "--format", "tsv").rows(), "self")
                .get(List.of());
        api.awaitSamples("demo&service=twin", 3 * sampleCount);
        for (String format : List.of("otlp", "pprof"))
            Run.into(
                    shop.file("out." + format),
                    "export",
                    "--server",
                    api.url(),
                    "--service",
                    "demo",
                    "--service",
                    "twin",
                    "--format",
                    format);

        assertThat(ProfilesData.parseFrom(Files.readAllBytes(shop.file("out.otlp")))
                        .getResourceProfilesList())
                .map(resource -> resource.getResource().getAttributesList().stream()
                        .map(each -> each.getValue().getStringValue())
                        .toList())
                .containsExactly(List.of("demo", "1"), List.of("demo", "2"), List.of("twin", "1"));
        List<Map<String, String>> readBack = Run.of("analyze", shop.file("out.otlp"), "--no-symbols", "--format", "tsv")
                .rows();
        List<Map<String, String>> ofPprof = Run.of("analyze", shop.file("out.pprof"), "--no-symbols", "--format", "tsv")
                .rows();
        for (String count : List.of("self", "total", "self_weight"))
            assertThat(Run.sums(readBack, count, "event", "function", "file", "line", "column"))
                    .isEqualTo(Run.sums(ofPprof, count, "event", "function", "file", "line", "column"));
        assertThat(api.post(ROUTE + "?service=back", Files.readAllBytes(shop.file("out.otlp")))
                        .statusCode())
                .isEqualTo(200);
        api.awaitSamples("back", 3 * sampleCount);
        assertThat(api.get("top?service=back").get("summary").get("weight"))
                .isEqualTo(
                        api.get("top?service=demo&service=twin").get("summary").get("weight"));
    }
}
