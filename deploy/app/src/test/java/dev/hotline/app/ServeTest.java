package dev.hotline.app;

import static dev.hotline.app.ApiRows.analysis;
import static dev.hotline.app.ApiRows.assertRowsEqualAnalysis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hotline.broker.EmbeddedBroker;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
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
@Live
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

    @Test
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
}
