package dev.hotline.store.history.kafka;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.kafka.Cluster;
import dev.hotline.protocol.kafka.Topic;
import dev.hotline.protocol.sink.SinkRecords;
import dev.hotline.store.history.History;
import dev.hotline.store.history.HistoryWriter;
import dev.hotline.store.history.HistoryWriter.Source;
import dev.hotline.store.history.Retention;
import dev.hotline.store.history.Upkeep;
import dev.hotline.store.profile.kafka.Backlog;
import dev.hotline.store.symbols.kafka.KafkaTables;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * Copies the resolvers' committed output into the history. Rows and the offsets after them commit together, so whenever
 * it is killed, the next run neither loses nor doubles a count. It waits for Kafka for as long as it takes.
 */
public final class Ingestion implements AutoCloseable {
    private static final List<Topic> TOPICS = List.of(Topic.LINES, Topic.STACKS, Topic.VM_PROFILES);
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration COMMIT_INTERVAL = Duration.ofSeconds(1);
    private static final Duration SURVEY_INTERVAL = Duration.ofSeconds(5);
    private static final Duration UPKEEP_INTERVAL = Duration.ofMinutes(5);
    private static final int COMMIT_ROWS = 250_000;
    /** While it catches up, so that a roll-up stays short and the size stays near its limit. */
    private static final int UPKEEP_ROWS = 10_000_000;
    /** More than a few seconds' work. */
    private static final int NOTICEABLE_LAG_RECORDS = 500_000;

    private final Cluster cluster;

    private final Upkeep upkeep;
    private final InstantSource clock;
    private final Consumer<String> warnings;
    private final HistoryWriter writer;
    private final IngestionMeters meters;
    private final Map<TopicPartition, Source> sources = new HashMap<>();
    /** The next offset of each partition that was read since the last commit. */
    private final Map<Source, Long> uncommitted = new HashMap<>();

    private final Map<Source, Long> nextOffsets = new HashMap<>();
    private long rowsSinceUpkeep;
    private volatile boolean stopped;
    private volatile boolean hasSurveyed;
    private volatile @Nullable String outage;
    private volatile long lastStepNanos = System.nanoTime();
    private volatile long lagRecords;
    private volatile double backlogBatches = Double.NaN;
    private volatile double sizeBytes = Double.NaN;

    public Ingestion(
            Cluster cluster,
            History history,
            Retention retention,
            InstantSource clock,
            MeterRegistry registry,
            Consumer<String> warnings) {
        this.cluster = cluster;

        this.clock = clock;
        this.warnings = warnings;
        upkeep = history.upkeep(retention, warnings);
        writer = history.writer(warnings);
        meters = new IngestionMeters(writer, registry, clock);
        Gauge.builder("hotline.kafka.up", () -> outage == null ? 1 : 0)
                .description("Whether Kafka answers")
                .register(registry);
        Gauge.builder("hotline.history.lag.records", () -> outage == null ? (double) lagRecords : Double.NaN)
                .description("Records that the history has yet to read")
                .register(registry);
        Gauge.builder("hotline.backlog.batches", () -> outage == null ? backlogBatches : Double.NaN)
                .description("Batches that no resolver has committed")
                .register(registry);
        Gauge.builder("hotline.history.bytes", () -> sizeBytes)
                .description("What the history holds")
                .register(registry);
    }

    /** Until {@link #stop}. {@code symbols} learns of new tables meanwhile. */
    public void run(KafkaTables symbols) throws InterruptedException {
        KafkaConsumer<byte[], byte[]> consumer = cluster.newConsumer(
                Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 50, ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 10_000),
                Map.of());
        Admin admin = cluster.newAdmin();
        try {
            nextOffsets.putAll(writer.offsets());
            Timer commit = new Timer(COMMIT_INTERVAL);
            Timer survey = new Timer(SURVEY_INTERVAL);
            Timer tidy = new Timer(UPKEEP_INTERVAL);
            while (!stopped) {
                lastStepNanos = System.nanoTime();
                if (uncommitted.isEmpty() && (tidy.isDue() || rowsSinceUpkeep >= UPKEEP_ROWS)) {
                    upkeep.run(clock.instant());
                    upkeep.usedBytes().ifPresent(bytes -> sizeBytes = (double) bytes);
                    rowsSinceUpkeep = 0;
                }
                try {
                    if (uncommitted.isEmpty() && (survey.isDue() || outage != null)) survey(admin, consumer);
                    ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
                    add(records);
                    if (commit.isDue()) {
                        commit();
                        symbols.catchUp();
                    } else if (records.isEmpty() || writer.pendingRowCount() >= COMMIT_ROWS) {
                        commit();
                    }
                    lagRecords = sources.keySet().stream()
                            .mapToLong(
                                    partition -> consumer.currentLag(partition).orElse(0))
                            .sum();
                } catch (RetriableException e) {
                    commit();
                    if (outage == null)
                        warnings.accept("Kafka at " + cluster.bootstrap()
                                + " does not answer, and the history waits for it: " + e.getMessage());
                    outage = "Kafka does not answer, so the newest counts may be missing.";
                    Thread.sleep(POLL);
                }
            }
            commit();
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
            admin.close(Duration.ZERO);
        }
    }

    /** Finds new partitions and topics that were made anew. Unlike a poll, it fails while no broker answers. */
    private void survey(Admin admin, KafkaConsumer<byte[], byte[]> consumer) {
        if (sources.isEmpty() || outage != null) cluster.ensureTopics();
        Map<TopicPartition, Source> found = new HashMap<>();
        for (TopicDescription topic : Cluster.await(
                        admin.describeTopics(TOPICS.stream().map(cluster::name).toList())
                                .allTopicNames())
                .values()) {
            for (TopicPartitionInfo info : topic.partitions())
                found.put(
                        new TopicPartition(topic.name(), info.partition()),
                        new Source(topic.topicId().toString(), info.partition()));
        }
        if (!found.equals(sources) || outage != null) {
            Map<TopicPartition, Long> starts = consumer.beginningOffsets(found.keySet());
            consumer.assign(found.keySet());
            found.forEach((partition, source) -> {
                long start = Objects.requireNonNull(starts.get(partition));
                long next = nextOffsets.getOrDefault(source, start);
                meters.skipped(Math.max(0, start - next));
                if (next < start)
                    warnings.accept(partition + ": Kafka dropped offsets " + next + " to " + (start - 1)
                            + " before they were read, so the history lacks their counts.");
                consumer.seek(partition, Math.max(start, next));
            });
            sources.clear();
            sources.putAll(found);
        }
        OptionalLong backlog = Backlog.batches(cluster, admin);
        backlogBatches = backlog.isPresent() ? (double) backlog.getAsLong() : Double.NaN;
        outage = null;
        hasSurveyed = true;
    }

    private void add(ConsumerRecords<byte[], byte[]> records) {
        int skippedCount = 0;
        for (TopicPartition partition : records.partitions()) {
            Topic topic = cluster.topicNamed(partition.topic());
            for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
                try {
                    SinkRecords.read(topic, record.value(), meters);
                } catch (BadRecordException e) {
                    if (skippedCount++ == 0)
                        warnings.accept("skipped " + partition + " offset " + record.offset() + ": " + e.getMessage());
                }
            }
        }
        meters.skipped(skippedCount);
        if (skippedCount > 1) warnings.accept("skipped " + (skippedCount - 1) + " more records");
        records.nextOffsets()
                .forEach((partition, next) ->
                        uncommitted.put(Objects.requireNonNull(sources.get(partition)), next.offset()));
    }

    private void commit() {
        if (uncommitted.isEmpty()) return;
        rowsSinceUpkeep += writer.pendingRowCount();
        writer.commit(uncommitted);
        nextOffsets.putAll(uncommitted);
        uncommitted.clear();
        meters.committed();
    }

    /** For any thread. */
    public boolean kafkaAnswers() {
        return outage == null;
    }

    /** For any thread. */
    public boolean isWorking() {
        return hasSurveyed && !stopped;
    }

    /** For any thread. */
    public Duration sinceLastStep() {
        return Duration.ofNanos(System.nanoTime() - lastStepNanos);
    }

    /** For any thread: why the newest counts may be missing. */
    public List<String> notices() {
        String cause = outage;
        if (cause != null) return List.of(cause);
        long lag = lagRecords;
        return lag < NOTICEABLE_LAG_RECORDS
                ? List.of()
                : List.of("The history is catching up with Kafka, and has " + lag + " records to go.");
    }

    /** For any thread. */
    public void stop() {
        stopped = true;
    }

    @Override
    public void close() {
        writer.close();
    }

    /** Due at once, and then after each interval. */
    private static final class Timer {
        private final long intervalNanos;
        private long dueNanos = System.nanoTime();

        Timer(Duration interval) {
            intervalNanos = interval.toNanos();
        }

        boolean isDue() {
            long nowNanos = System.nanoTime();
            if (nowNanos - dueNanos < 0) return false;
            dueNanos = nowNanos + intervalNanos;
            return true;
        }
    }
}
