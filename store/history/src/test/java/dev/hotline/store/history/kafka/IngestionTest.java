package dev.hotline.store.history.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hotline.broker.EmbeddedBroker;
import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.HostClock;
import dev.hotline.model.LineRow;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.protocol.lines.LineRowWriter;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.store.history.Detail;
import dev.hotline.store.history.History;
import dev.hotline.store.history.HistoryWriter;
import dev.hotline.store.history.LateSymbols;
import dev.hotline.store.history.Retention;
import dev.hotline.store.history.Selection;
import dev.hotline.store.history.Snapshot;
import dev.hotline.store.history.duckdb.DuckDb;
import dev.hotline.store.symbols.TablesAtHand;
import dev.hotline.store.symbols.kafka.KafkaTables;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.assertj.core.util.introspection.FieldSupport;
import org.duckdb.DuckDBConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IngestionTest {
    private static final Instant NOW = Instant.parse("2026-03-01T22:00:00Z");
    private static final Retention KEEP = new Retention(Duration.ofDays(1), Duration.ofDays(1), Long.MAX_VALUE);

    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final List<String> warnings = new CopyOnWriteArrayList<>();

    private static ProducerRecord<byte[], byte[]> row(Cluster cluster, int partition, long samples) {
        Series series =
                new Series(NOW.toEpochMilli(), "shop", "", Map.of(), EventType.implied("cpu-clock", "nanoseconds"));
        return new ProducerRecord<>(
                cluster.name(Topic.LINES),
                partition,
                null,
                new LineRowWriter()
                        .write(new LineRow(series, Site.NOWHERE, new Counts(samples, samples, samples, 0, 0, 0))));
    }

    private static void send(Cluster cluster, int partition, long samples) {
        try (KafkaProducer<byte[], byte[]> producer = cluster.newProducer(Map.of(), Map.of())) {
            Cluster.await(producer.send(row(cluster, partition, samples)));
        }
    }

    private void ingestUntil(long samples, Cluster cluster, History history) throws Exception {
        try (Running running = new Running(cluster, history)) {
            running.awaitSamples(samples);
        }
        assertThat(samplesIn(history)).isEqualTo(samples);
    }

    private final class Running implements AutoCloseable {
        /** Each is made once that many samples are stored, and before the ingestion reads on. */
        final Map<Long, Runnable> changes = new ConcurrentHashMap<>();

        private final History history;
        private final Ingestion ingestion;
        private final KafkaTables symbols;
        private final FutureTask<Void> run;

        Running(Cluster cluster, History history) {
            this.history = history;
            // It is asked for the time after each commit.
            InstantSource clock = () -> {
                Runnable change = changes.isEmpty() ? null : changes.remove(samplesIn(history));
                if (change != null) change.run();
                return NOW;
            };
            ingestion = new Ingestion(
                    cluster,
                    history,
                    KEEP,
                    new HostClock(System::nanoTime, clock),
                    new SimpleMeterRegistry(),
                    warning -> warnings.add(warning.toString()));
            symbols = new KafkaTables(cluster, warning -> warnings.add(warning.toString()));
            run = new FutureTask<>(() -> {
                ingestion.run(symbols);
                return null;
            });
            Thread.ofPlatform().daemon().start(run);
        }

        void awaitSamples(long count) {
            await().atMost(PATIENCE).until(() -> run.isDone() || samplesIn(history) >= count);
        }

        @Override
        public void close() {
            ingestion.stop();
            try (ingestion;
                    symbols) {
                Cluster.await(run);
            }
        }
    }

    private static long samplesIn(History history) {
        try (Snapshot snapshot = history.snapshot(new LateSymbols(new TablesAtHand(List.of())))) {
            return snapshot.select(Selection.of("shop", NOW, NOW.plusSeconds(60)))
                    .profile(Detail.ALL)
                    .summary()
                    .all()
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

    @Test
    void topicThatChangesWhileItIsReadDoublesNothingAndLosesNothingUnsaid(@TempDir Path folder) throws Exception {
        try (EmbeddedBroker broker = EmbeddedBroker.start(EmbeddedBroker.ANY_PORT, folder);
                History history = History.inMemory();
                Admin admin = Cluster.at(broker.bootstrap()).newAdmin()) {
            Cluster cluster = Cluster.at(broker.bootstrap());
            String topic = cluster.name(Topic.LINES);
            try (Running running = new Running(cluster, history)) {
                await().atMost(PATIENCE).until(running.ingestion::isWorking);
                running.changes.put(1L, () -> {
                    Cluster.await(admin.deleteTopics(List.of(topic)).all());
                    await().until(() -> !admin.listTopics().names().get().contains(topic));
                    cluster.ensureTopics();
                    send(cluster, 1, 10);
                });
                send(cluster, 0, 1);
                running.awaitSamples(11);
                running.changes.put(12L, () -> {
                    // The consumer's fetch that is under way comes back empty.
                    LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
                    send(cluster, 1, 1000);
                    Cluster.await(admin.deleteRecords(
                                    Map.of(cluster.partition(Topic.LINES, 1), RecordsToDelete.beforeOffset(2)))
                            .all());
                    send(cluster, 1, 100);
                });
                send(cluster, 0, 1);
                running.awaitSamples(112);
            }
            assertThat(samplesIn(history)).isEqualTo(112);
            assertThat(warnings).singleElement().asString().contains("hotline.lines-1: Kafka dropped offsets 1 to 1");
        }
    }

    @Test
    void logThatHasLostItsEndIsNotReadAgain(@TempDir Path folder) throws Exception {
        try (EmbeddedBroker broker = EmbeddedBroker.start(EmbeddedBroker.ANY_PORT, folder);
                History history = History.inMemory()) {
            Cluster cluster = Cluster.at(broker.bootstrap());
            cluster.ensureTopics();
            send(cluster, 0, 1);
            ingestUntil(1, cluster, history);
            try (HistoryWriter writer = history.writer(warning -> warnings.add(warning.toString()))) {
                writer.commit(writer.offsets().entrySet().stream()
                        .filter(next -> next.getValue() == 1)
                        .collect(Collectors.toMap(Map.Entry::getKey, _ -> 5L)));
            }

            try (Running running = new Running(cluster, history)) {
                await().atMost(PATIENCE).until(running.ingestion::isWorking);
                send(cluster, 0, 10);
                running.awaitSamples(11);
            }
            assertThat(samplesIn(history)).isEqualTo(11);
            assertThat(warnings).singleElement().asString().contains("hotline.lines-0 ends at 1, and was read up to 5");
        }
    }

    @Test
    void rowsThatFindNoMemoryAreStoredOnceThereIsSome(@TempDir Path folder) throws Exception {
        try (EmbeddedBroker broker = EmbeddedBroker.start(EmbeddedBroker.ANY_PORT, folder.resolve("kafka"));
                History history = new History(DuckDb.open(folder, 256 << 20, _ -> {}))) {
            Cluster cluster = Cluster.at(broker.bootstrap());
            cluster.ensureTopics();
            send(cluster, 0, 1);
            try (Running running = new Running(cluster, history)) {
                running.awaitSamples(1);
                limitMemory(history, "4MB");
                send(cluster, 0, 10);
                await().atMost(PATIENCE).until(() -> running.run.isDone() || !warnings.isEmpty());
                limitMemory(history, "256MB");
                running.awaitSamples(11);
            }
            assertThat(samplesIn(history)).isEqualTo(11);
            assertThat(warnings).isNotEmpty().allMatch(warning -> warning.contains("raise --history-memory"));
        }
    }

    /** As a large query would. */
    private static void limitMemory(History history, String size) throws SQLException {
        DuckDBConnection root =
                FieldSupport.extraction().fieldValue("database.root.connection", DuckDBConnection.class, history);
        try (Connection other = root.duplicate();
                Statement statement = other.createStatement()) {
            statement.execute("SET memory_limit = '" + size + "'");
        }
    }
}
