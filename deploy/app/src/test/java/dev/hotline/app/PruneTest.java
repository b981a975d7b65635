package dev.hotline.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import dev.hotline.producer.CodeSource;
import dev.hotline.producer.Event;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;
import dev.hotline.producer.Sample;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.SymbolIndex;
import dev.hotline.protocol.topics.SymbolPublisher;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.topics.TopicScan;
import dev.hotline.protocol.wire.NativeTableInfo;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code symbols prune} against a real {@code up}. */
class PruneTest {
    private static NativeTable tableOf(String buildId, String content) {
        return NativeTable.of(
                NativeTableInfo.newBuilder()
                        .setBuildId(buildId)
                        .setFileName("lib" + buildId)
                        .setQuality(1),
                ByteString.copyFromUtf8(content));
    }

    private static void sampleIn(String buildId, String bootstrap) {
        long nowNanos = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
        try (HotlineProducer producer = HotlineProducer.builder().blocking().connect(bootstrap)) {
            CodeSource code = changes ->
                    changes.map(0, 0x1000, 0x1000, new MappedModule("/lib" + buildId, buildId, Kind.NATIVE), 0);
            try (ProfiledProcess process =
                    producer.process(new ProcessLabels(buildId, "", Map.of()), code, nanos -> nowNanos + nanos)) {
                process.sample(Sample.of(new Event("cpu-clock", "nanoseconds"), 1, 1000, 0x1010));
            }
        }
    }

    private static Set<String> keysIn(Cluster cluster, Topic topic) throws IOException {
        Set<String> keys = new HashSet<>();
        TopicScan.since(Instant.EPOCH, cluster, topic, record -> {
            if (record.value() == null) keys.remove(new String(record.key(), UTF_8));
            else keys.add(new String(record.key(), UTF_8));
        });
        return keys;
    }

    @Test
    void onlyWhatIsOldAndThatNothingNamesIsListedAndThenRemoved(@TempDir Path folder) throws Exception {
        try (Child up = Child.up(folder, "--data", "data")) {
            Api api = Api.of(up);
            Cluster cluster = Cluster.at(up.awaitMessage("(?<=ready at )[\\d.]+:\\d+"));
            // The history alone names this one, once Kafka has dropped its code.
            sampleIn("aa", cluster.bootstrap());
            api.awaitSamples("aa", 1);
            try (Admin admin = cluster.newAdmin()) {
                for (int partition = 0; partition < Topic.CODE.usualPartitionCount(); partition++)
                    Cluster.await(admin.deleteRecords(
                                    Map.of(cluster.partition(Topic.CODE, partition), RecordsToDelete.beforeOffset(-1)))
                            .all());
            }
            sampleIn("bb", cluster.bootstrap());
            api.awaitSamples("bb", 1);
            Instant before;
            try (SymbolPublisher publisher = new SymbolPublisher(cluster, _ -> {})) {
                for (String buildId : List.of("aa", "bb", "cc")) publisher.publish(tableOf(buildId, buildId));
                publisher.publish(tableOf("dd", "shared"));
                before = Instant.now().plusMillis(1);
                await().until(() -> Instant.now().isAfter(before.plusMillis(1)));
                publisher.publish(tableOf("ee", "shared"));
            }
            Function<String, Run> prune = flag -> Run.of(
                            "symbols",
                            "prune",
                            "--bootstrap",
                            cluster.bootstrap(),
                            "--server",
                            api.url(),
                            "--before",
                            before,
                            flag)
                    .succeeded();

            assertThat(prune.apply("--no-history").out().lines())
                    .map(line -> line.substring(0, 2))
                    .containsExactlyInAnyOrder("aa", "cc", "dd");
            assertThat(prune.apply("--yes=false").err()).contains("--yes would remove 2 tables");
            assertThat(keysIn(cluster, Topic.SYMBOLS)).hasSize(5);

            assertThat(prune.apply("--yes").out().lines())
                    .map(line -> line.substring(0, 2))
                    .containsExactlyInAnyOrder("cc", "dd");
            assertThat(keysIn(cluster, Topic.SYMBOLS)).containsExactlyInAnyOrder("aa/1", "bb/1", "ee/1");
            assertThat(keysIn(cluster, Topic.SYMBOLS_CHUNKS))
                    .containsExactlyInAnyOrderElementsOf(Stream.of("aa", "bb", "shared")
                            .map(content ->
                                    SymbolIndex.chunkKeyOf(tableOf("", content).info(), 0))
                            .toList());
            assertThat(prune.apply("--yes").err()).contains("nothing to remove", "stay: 1 newer than", "and 2 whose");
        }
    }
}
