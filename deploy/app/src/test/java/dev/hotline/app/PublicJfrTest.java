package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.broker.EmbeddedBroker;
import dev.hotline.testkit.Checkout;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Other projects' JFR files, against the counts that come with them. */
class PublicJfrTest {
    private static final Map<String, String> EVENTS = Map.of(
            "jdk.JavaMonitorEnter", "lock",
            "profiler.Malloc", "malloc",
            "profiler.WallClockSample", "wall",
            "datadog.ExecutionSample", "cpu",
            "datadog.ObjectSample", "datadog-alloc");
    private static final Set<String> BY_THE_JDK = Set.of("dd-trace-java.jfr.gz", "event-with-type-zero.jfr.gz");
    private static final long WALL_INTERVAL_NANOS = 10_000_000;

    @TempDir
    Path folder;

    /** async-profiler's parks are waits for locks too, and the list leaves them out. */
    private List<RecordedEvent> parksOf(String file) throws IOException {
        Path plain = folder.resolve(file + ".jfr");
        try (InputStream in = new GZIPInputStream(Files.newInputStream(Checkout.publicFile("public/jfr/" + file)))) {
            Files.write(plain, in.readAllBytes());
        }
        return RecordingFile.readAllEvents(plain).stream()
                .filter(event -> event.getEventType().getName().equals("jdk.ThreadPark"))
                .toList();
    }

    private void assertHolds(String[] cells, List<Map<String, String>> rows) throws IOException {
        String event = EVENTS.getOrDefault(cells[1], BY_THE_JDK.contains(cells[0]) ? "execution" : "cpu");
        List<RecordedEvent> parks = event.equals("lock") ? parksOf(cells[0]) : List.of();
        assertThat(Run.sums(rows, "self", "event"))
                .as(cells[0])
                .containsEntry(List.of(event), Long.parseLong(cells[2]) + parks.size());
        if (cells[3].isEmpty()) return;
        assertThat(Run.sums(rows, "self_weight", "event"))
                .as(cells[0])
                .containsEntry(
                        List.of(event),
                        Long.parseLong(cells[3]) * (event.equals("wall") ? WALL_INTERVAL_NANOS : 1)
                                + parks.stream()
                                        .mapToLong(park -> park.getDuration().toNanos())
                                        .sum());
    }

    @Test
    void everyCountHoldsWhenAnalyzedAndWhenPublished() throws Exception {
        Map<String, List<String[]>> expected =
                Files.readAllLines(Checkout.publicFile("public/jfr/expected.tsv")).stream()
                        .skip(1)
                        .map(line -> line.split("\t", -1))
                        .collect(Collectors.groupingBy(cells -> cells[0]));
        assertThat(expected).isNotEmpty();
        try (EmbeddedBroker broker = EmbeddedBroker.start(EmbeddedBroker.ANY_PORT, folder.resolve("kafka"));
                Child resolver = Child.hotlineWithHeap(
                        "1g",
                        folder,
                        "resolver",
                        "--bootstrap",
                        broker.bootstrap(),
                        "--store",
                        "store",
                        "--store-size",
                        "128M",
                        "--flush",
                        "200ms")) {
            for (String file : expected.keySet())
                Run.of(
                                "publish",
                                Checkout.publicFile("public/jfr/" + file),
                                "--bootstrap",
                                broker.bootstrap(),
                                "--service",
                                file)
                        .succeeded();
            for (Map.Entry<String, List<String[]>> file : expected.entrySet()) {
                List<Map<String, String>> analyzed = Run.of(
                                "analyze", Checkout.publicFile("public/jfr/" + file.getKey()), "--format", "tsv")
                        .rows();
                for (String[] cells : file.getValue()) assertHolds(cells, analyzed);
                Awaitility.await().atMost(Child.PATIENCE).untilAsserted(() -> {
                    List<Map<String, String>> published = Run.of(
                                    "top",
                                    "--bootstrap",
                                    broker.bootstrap(),
                                    "--service",
                                    file.getKey(),
                                    "--format",
                                    "tsv")
                            .rows();
                    for (String column : List.of("self", "self_weight"))
                        assertThat(Run.sums(published, column, "event")).isEqualTo(Run.sums(analyzed, column, "event"));
                });
            }
            assertThat(resolver.isAlive()).isTrue();
        }
    }
}
