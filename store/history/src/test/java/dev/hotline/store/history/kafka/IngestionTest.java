package dev.hotline.store.history.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hotline.broker.EmbeddedBroker;
import dev.hotline.protocol.kafka.Cluster;
import dev.hotline.protocol.kafka.Topic;
import dev.hotline.protocol.sink.Counts;
import dev.hotline.protocol.sink.LineRow;
import dev.hotline.protocol.sink.LineRowWriter;
import dev.hotline.protocol.sink.Series;
import dev.hotline.protocol.sink.Site;
import dev.hotline.store.history.History;
import dev.hotline.store.history.LateSymbols;
import dev.hotline.store.history.Retention;
import dev.hotline.store.history.Selection;
import dev.hotline.store.history.Snapshot;
import dev.hotline.store.symbols.TablesAtHand;
import dev.hotline.store.symbols.kafka.KafkaTables;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IngestionTest {
    private static final Instant NOW = Instant.parse("2026-03-01T22:00:00Z");
    private static final Retention KEEP = new Retention(Duration.ofDays(1), Duration.ofDays(1), Long.MAX_VALUE);

    private final List<String> warnings = new CopyOnWriteArrayList<>();

    private static ProducerRecord<byte[], byte[]> row(Cluster cluster, int partition, long samples) {
        Series series = new Series(NOW.toEpochMilli(), "shop", "", Map.of(), "cpu-clock", "nanoseconds");
        return new ProducerRecord<>(
                cluster.name(Topic.LINES),
                partition,
                null,
                new LineRowWriter()
                        .write(new LineRow(
                                series, Site.NOWHERE, new Counts(samples, samples, samples, 0, 0, 0, 0, 0, 0))));
    }

    private static void send(Cluster cluster, int partition, long samples) {
        try (KafkaProducer<byte[], byte[]> producer = cluster.newProducer(Map.of(), Map.of())) {
            Cluster.await(producer.send(row(cluster, partition, samples)));
        }
    }

    private void ingestUntil(long samples, Cluster cluster, History history) throws Exception {
        try (Ingestion ingestion = new Ingestion(
                        cluster, history, KEEP, InstantSource.fixed(NOW), new SimpleMeterRegistry(), warnings::add);
                KafkaTables symbols = new KafkaTables(cluster, warnings::add);
                ExecutorService thread = Executors.newSingleThreadExecutor()) {
            Future<?> run = thread.submit(() -> {
                ingestion.run(symbols);
                return null;
            });
            try {
                await().atMost(Duration.ofMinutes(1)).until(() -> run.isDone() || samplesIn(history) >= samples);
            } finally {
                ingestion.stop();
            }
            run.get();
        }
        assertThat(samplesIn(history)).isEqualTo(samples);
    }

    private static long samplesIn(History history) {
        try (Snapshot snapshot = history.snapshot(new LateSymbols(new TablesAtHand(List.of())))) {
            return snapshot.select(Selection.of("shop", NOW, NOW.plusSeconds(60)))
                    .profile()
                    .summary()
                    .samples();
        }
    }

    @Test
    void eachCommittedRowCountsOnceWhateverBecomesOfTheTopic(@TempDir Path folder) throws Exception {
        try (EmbeddedBroker broker = EmbeddedBroker.start(EmbeddedBroker.ANY_PORT, folder);
                History history = History.inMemory();
                Admin admin = Cluster.at(broker.bootstrap()).newAdmin()) {
            Cluster cluster = Cluster.at(broker.bootstrap());
            String topic = cluster.name(Topic.LINES);
            cluster.ensureTopics();
            try (KafkaProducer<byte[], byte[]> producer =
                    cluster.newProducer(Map.of(), Map.of(ProducerConfig.TRANSACTIONAL_ID_CONFIG, "test"))) {
                producer.initTransactions();
                producer.beginTransaction();
                Cluster.await(producer.send(row(cluster, 0, 1000)));
                producer.abortTransaction();
                producer.beginTransaction();
                Cluster.await(
                        producer.send(new ProducerRecord<>(topic, 0, null, "[]".getBytes(StandardCharsets.UTF_8))));
                Cluster.await(producer.send(row(cluster, 0, 1)));
                producer.commitTransaction();
            }
            send(cluster, 1, 2);
            ingestUntil(3, cluster, history);
            assertThat(warnings).containsExactly("skipped hotline.lines-0 offset 2: it is not a JSON object");

            warnings.clear();
            send(cluster, 1, 1000);
            Cluster.await(
                    admin.deleteRecords(Map.of(cluster.partition(Topic.LINES, 1), RecordsToDelete.beforeOffset(2)))
                            .all());
            Cluster.await(admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(9)))
                    .all());
            send(cluster, 8, 4);
            ingestUntil(7, cluster, history);
            assertThat(warnings).singleElement().asString().contains("hotline.lines-1: Kafka dropped offsets 1 to 1");

            Cluster.await(admin.deleteTopics(List.of(topic)).all());
            await().until(() -> !admin.listTopics().names().get().contains(topic));
            cluster.ensureTopics();
            send(cluster, 0, 8);
            ingestUntil(15, cluster, history);
        }
    }
}
