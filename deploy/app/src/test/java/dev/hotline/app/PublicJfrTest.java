package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.broker.EmbeddedBroker;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.store.profile.kafka.Backlog;
import dev.hotline.testkit.PublicJfrCounts;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Other projects' JFR files, against the counts that come with them. */
class PublicJfrTest {
    private static Map<String, Long> byEvent(List<Map<String, String>> rows, String column) {
        return Run.sums(rows, column, "event").entrySet().stream()
                .collect(Collectors.toMap(sum -> sum.getKey().getFirst(), Map.Entry::getValue));
    }

    @Test
    void everyCountHoldsWhenPublished(@TempDir Path folder) throws Exception {
        List<PublicJfrCounts> files = PublicJfrCounts.ofEveryFile(folder);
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
            for (PublicJfrCounts expected : files) {
                Path file = expected.file();
                Run.of("publish", file, "--bootstrap", broker.bootstrap(), "--service", file.getFileName())
                        .succeeded();
            }
            Cluster cluster = Cluster.at(broker.bootstrap());
            Awaitility.await()
                    .atMost(Child.PATIENCE)
                    .pollInterval(Duration.ofMillis(500))
                    .until(() -> Backlog.batches(cluster).orElse(1) == 0);
            for (PublicJfrCounts expected : files) {
                Path file = expected.file();
                List<Map<String, String>> published = Run.of(
                                "top",
                                "--bootstrap",
                                broker.bootstrap(),
                                "--service",
                                file.getFileName(),
                                "--format",
                                "tsv")
                        .rows();
                assertThat(byEvent(published, "self")).as("%s", file).containsAllEntriesOf(expected.samples());
                assertThat(byEvent(published, "self_weight")).as("%s", file).containsAllEntriesOf(expected.weights());
                // The list leaves some events out.
                List<Map<String, String>> analyzed =
                        Run.of("analyze", file, "--format", "tsv").rows();
                for (String column : List.of("self", "self_weight"))
                    assertThat(byEvent(published, column)).isEqualTo(byEvent(analyzed, column));
            }
            assertThat(resolver.isAlive()).isTrue();
        }
    }
}
