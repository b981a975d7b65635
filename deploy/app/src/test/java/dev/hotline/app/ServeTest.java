package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hotline.broker.EmbeddedBroker;
import dev.hotline.testkit.Live;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The API of real processes, against what analyze gives. */
class ServeTest {
    @TempDir
    static Path shared;

    private static EmbeddedBroker broker;
    private static Child resolver;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() throws IOException {
        broker = EmbeddedBroker.start(EmbeddedBroker.ANY_PORT, shared.resolve("kafka"));
        resolver = Child.hotline(
                shared, onKafka("resolver", "--store", "store", "--store-size", "64M", "--flush", "100ms"));
    }

    @AfterAll
    static void stop() {
        resolver.close();
        broker.close();
    }

    private static Object[] onKafka(Object... arguments) {
        return Stream.concat(Stream.of(arguments), Stream.of("--bootstrap", broker.bootstrap()))
                .toArray();
    }

    private Child serve() throws IOException {
        return Child.hotline(folder, onKafka("serve", "--http", "0", "--data", "history", "--history-memory", "256M"));
    }

    private static JsonNode analysis(Path capture, String by, String... flags) throws IOException {
        return new ObjectMapper()
                .readTree(Run.of(Stream.concat(
                                        Stream.of("analyze", capture, "--format", "json", "--by", by), Stream.of(flags))
                                .toArray())
                        .succeeded()
                        .out());
    }

    private static void assertRowsEqualAnalysis(Api api, String service, Path capture, int times, String... flags)
            throws IOException {
        for (String by : List.of("line", "function", "file")) {
            JsonNode found = api.get("top?limit=100000&from=now-1d&service=" + service + "&by=" + by)
                    .get("rows");
            // These are for the page, and only the API has them.
            Set<String> ofThePage = Set.of("runtime", "id", "tiers", "deoptimizations");
            List<String> fields = found.get(0)
                    .propertyStream()
                    .map(Map.Entry::getKey)
                    .filter(name -> !ofThePage.contains(name))
                    .toList();
            assertThat(fields).hasSize(22);
            assertThat(found.valueStream()
                            .map(row -> fields.stream()
                                    .map(name -> row.get(name).asText())
                                    .toList())
                            .toList())
                    .isEqualTo(analysis(capture, by, flags)
                            .get("rows")
                            .valueStream()
                            .map(row -> fields.stream()
                                    .map(name -> name.matches("(self|charged|total).*")
                                            ? Long.toString(
                                                    times * row.get(name).asLong())
                                            : row.get(name).asText())
                                    .toList())
                            .toList());
        }
    }

    @Test
    @Live
    void countsEqualAnalyzeThoughServeIsKilledInMidStream() throws Exception {
        // Over hours, so that the rows are many and some are rolled up.
        Path capture = CaptureFiles.stretch(Run.firstDemo(folder), folder.resolve("capture"), 4000);
        long sampleCount = analysis(capture, "file", "--no-symbols")
                .at("/events/0/samples")
                .asLong();
        AtomicBoolean isKilling = new AtomicBoolean(true);
        CompletableFuture<Integer> published = CompletableFuture.supplyAsync(() -> {
            int times = 0;
            for (; isKilling.get(); times++) {
                Run.of(onKafka("publish", capture, "--service", "killed", "--no-symbols"))
                        .succeeded();
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(500));
            }
            return times;
        });
        try {
            for (int kill = 0; kill < 3; kill++) {
                try (Child server = serve()) {
                    Api api = Api.of(server);
                    long before = api.samples("killed");
                    await().atMost(Child.PATIENCE).until(() -> api.samples("killed") > before);
                }
            }
        } finally {
            isKilling.set(false);
        }
        int times = published.get();

        try (Child server = serve()) {
            Api api = Api.of(server);
            api.awaitSamples("killed", times * sampleCount);
            assertRowsEqualAnalysis(api, "killed", capture, times, "--no-symbols");
            assertThat(Run.of(onKafka("serve", "--http", "0", "--data", folder.resolve("history")))
                            .err())
                    .contains("another process uses this folder");
            assertThat(server.stop().err().lines()).hasSize(1);
        }
    }

    @Test
    @Live
    void strippedProgramsOldSamplesGetTheirLinesOnceSymbolsArePublished() throws Exception {
        Workshop shop = Workshop.in(folder.resolve("shop"));
        shop.run("gcc -O2 -g -fuse-ld=lld hot.c -o full && strip full -o hot && " + Workshop.PERF
                + "-N ./hot 1000 && mv full ..");
        Run.of(onKafka("publish", shop.folder(), "--service", "stripped", "--no-symbols"))
                .succeeded();
        try (Child server = serve()) {
            Api api = Api.of(server);
            api.awaitSamples(
                    "stripped",
                    analysis(shop.folder(), "file", "--no-symbols")
                            .at("/events/0/samples")
                            .asLong());
            assertThat(api.get("top?service=stripped").at("/rows/0/reason").asText())
                    .isEqualTo("no symbols");

            Run.of(onKafka("symbols", "publish", folder.resolve("full"))).succeeded();
            await().atMost(Child.PATIENCE)
                    .until(() ->
                            api.get("top?service=stripped").at("/rows/0/reason").isNull());

            Files.copy(folder.resolve("full"), shop.file("hot"), StandardCopyOption.REPLACE_EXISTING);
            List<List<String>> expected = ofProgram(analysis(shop.folder(), "line"));
            assertThat(expected.getFirst()).startsWith("mix", "5");
            assertThat(ofProgram(api.get("top?service=stripped"))).isEqualTo(expected);
        }
    }

    private static List<List<String>> ofProgram(JsonNode answer) {
        return answer.get("rows")
                .valueStream()
                .filter(row -> row.get("file").asText().endsWith("hot.c"))
                .map(row -> Stream.of("function", "line", "column", "self", "charged", "total")
                        .map(name -> row.get(name).asText())
                        .toList())
                .toList();
    }

    @Test
    void analyzeShowsItsResultWithItsSource() throws Exception {
        try (Child server = Child.hotline(folder, "analyze", Run.DEMO, "--web", "--no-symbols")) {
            Api api = Api.of(server);
            assertRowsEqualAnalysis(api, "routes", Run.DEMO, 1, "--no-symbols");
            String file = api.get("top?service=routes").at("/rows/0/file").asText();
            assertThat(api.get("source?service=routes&file=" + file)
                            .get("text")
                            .valueStream()
                            .map(JsonNode::asText)
                            .toList())
                    .isEqualTo(Files.readAllLines(Run.DEMO.resolve("app.js")));
        }
    }
}
