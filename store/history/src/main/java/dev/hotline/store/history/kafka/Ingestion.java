package dev.hotline.store.history.kafka;

import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.SinkRecords;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.store.history.History;
import dev.hotline.store.history.HistoryException;
import dev.hotline.store.history.HistoryWriter;
import dev.hotline.store.history.Retention;
import dev.hotline.store.history.Upkeep;
import dev.hotline.store.symbols.kafka.KafkaTables;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Copies the resolvers' committed output into the history. Rows and the offsets after them commit together, so whenever
 * it is killed, the next run neither loses nor doubles a count. It waits for Kafka for as long as it takes.
 */
public final class Ingestion implements AutoCloseable {
    private static final Duration OUTAGE_PAUSE = Duration.ofMillis(500);
    private static final Duration OUT_OF_MEMORY_PAUSE = Duration.ofSeconds(5);
    /** A question about the backlog that fails may have held up the copying for a whole timeout. */
    private static final Duration BACKLOG_PAUSE = Duration.ofMinutes(1);

    private static final Duration COMMIT_INTERVAL = Duration.ofSeconds(1);
    private static final Duration SURVEY_INTERVAL = Duration.ofSeconds(5);
    private static final Duration UPKEEP_INTERVAL = Duration.ofMinutes(5);
    /** Counts are dropped only after this long, so that an operator can take back a mistaken retention. */
    private static final Duration DROP_NOTICE = Duration.ofMinutes(1);

    public static final int COMMIT_ROWS = 250_000;
    /** While it catches up, so that a roll-up stays short and the size stays near its limit. */
    private static final int UPKEEP_ROWS = 10_000_000;
    /** More than a few seconds' work. */
    private static final int NOTICEABLE_LAG_RECORDS = 500_000;

    private final Cluster cluster;
    private final History history;
    private final Upkeep upkeep;
    private final HostClock clock;
    private final Consumer<Warning> warnings;
    private final IngestionMeters meters;
    private final Timer commitTimer;
    private final Timer surveyTimer;
    private final Timer backlogTimer;
    private final Timer upkeepTimer;
    private HistoryWriter writer;
    private long rowsSinceUpkeep;
    private boolean isUnderNotice;
    private volatile boolean stopped;
    private volatile boolean hasSurveyed;
    private volatile @Nullable String outage;
    private volatile long lastStepNanos;
    private volatile long lagRecords;
    private volatile double backlogBatches = Double.NaN;
    private volatile double sizeBytes = Double.NaN;

    public Ingestion(
            Cluster cluster,
            History history,
            Retention retention,
            HostClock clock,
            MeterRegistry registry,
            Consumer<Warning> warnings) {
        this.cluster = cluster;
        this.history = history;
        this.clock = clock;
        lastStepNanos = clock.nowNanos();
        commitTimer = new Timer(COMMIT_INTERVAL);
        surveyTimer = new Timer(SURVEY_INTERVAL);
        backlogTimer = new Timer(SURVEY_INTERVAL);
        upkeepTimer = new Timer(UPKEEP_INTERVAL);
        this.warnings = warnings;
        upkeep = history.upkeep(retention, warnings);
        writer = history.writer(warnings);
        meters = new IngestionMeters(writer, registry, clock.wall());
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
        isUnderNotice = upkeep.giveNotice(clock.wall().instant(), DROP_NOTICE);
        if (isUnderNotice) upkeepTimer.dueIn(DROP_NOTICE);
        try (SinkFeed feed = new SinkFeed(cluster, writer.offsets(), meters::skipped, warnings)) {
            while (!stopped) recovering(feed, () -> step(feed, symbols));
            recovering(feed, () -> commit(feed));
        }
    }

    private void recovering(SinkFeed feed, Runnable work) throws InterruptedException {
        try {
            work.run();
        } catch (UnknownTopicOrPartitionException _) {
            // The feed makes a topic that is missing, and brokers take a moment to learn of one.
            startAgain(feed);
            Thread.sleep(OUTAGE_PAUSE);
        } catch (RetriableException e) {
            startAgain(feed);
            if (outage == null)
                warnings.accept(Warning.of(
                        Warning.Kind.OUTAGE,
                        "Kafka at " + cluster.bootstrap() + " does not answer, and the history waits for it: "
                                + e.getMessage()));
            outage = "Kafka does not answer, so the newest counts may be missing.";
            Thread.sleep(OUTAGE_PAUSE);
        } catch (HistoryException e) {
            // Queries share the memory, and soon give it back.
            if (!e.isOutOfMemory()) throw e;
            startAgain(feed);
            warnings.accept(Warning.of(
                    Warning.Kind.OUTAGE,
                    String.valueOf(e.getMessage()).lines().findFirst().orElseThrow()
                            + " It will try again. If that goes on, raise --history-memory."));
            Thread.sleep(OUT_OF_MEMORY_PAUSE);
        }
    }

    /** Undoes what is not committed. */
    private void startAgain(SinkFeed feed) {
        if (!feed.unstoredOffsets().isEmpty()) {
            writer.close();
            writer = history.writer(warnings);
            meters.startAgain(writer);
        }
        feed.forgetPlace();
    }

    private void step(SinkFeed feed, KafkaTables symbols) {
        lastStepNanos = clock.nowNanos();
        if (feed.unstoredOffsets().isEmpty()) {
            if (upkeepTimer.isDue() || (!isUnderNotice && rowsSinceUpkeep >= UPKEEP_ROWS)) {
                isUnderNotice = false;
                rowsSinceUpkeep = 0;
                upkeep.run(clock.wall().instant()).ifPresent(bytes -> sizeBytes = (double) bytes);
            }
            survey(feed);
        }
        ConsumerRecords<byte[], byte[]> records = feed.poll();
        add(records);
        if (commitTimer.isDue()) {
            commit(feed);
            symbols.catchUp();
        } else if (records.isEmpty() || writer.pendingRowCount() >= COMMIT_ROWS) {
            commit(feed);
        }
        lagRecords = feed.lagRecords();
    }

    private void survey(SinkFeed feed) {
        if (!feed.hasPlace() || (surveyTimer.isDue() && !feed.hasSameTopics())) feed.findPlace();
        if (backlogTimer.isDue() || outage != null) {
            OptionalLong backlog = feed.backlogBatches();
            backlogBatches = backlog.isPresent() ? (double) backlog.getAsLong() : Double.NaN;
            backlogTimer.dueIn(backlog.isPresent() ? SURVEY_INTERVAL : BACKLOG_PAUSE);
        }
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
                        warnings.accept(Warning.of(
                                Warning.Kind.DAMAGE,
                                "skipped " + partition + " offset " + record.offset() + ": " + e.getMessage()));
                }
            }
        }
        meters.skipped(skippedCount);
        if (skippedCount > 1)
            warnings.accept(Warning.of(Warning.Kind.DAMAGE, "skipped " + (skippedCount - 1) + " more records"));
    }

    private void commit(SinkFeed feed) {
        if (feed.unstoredOffsets().isEmpty()) return;
        if (!feed.hasSameTopics()) {
            startAgain(feed);
            return;
        }
        rowsSinceUpkeep += writer.pendingRowCount();
        writer.commit(feed.unstoredOffsets());
        feed.markStored();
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
        return Duration.ofNanos(clock.nowNanos() - lastStepNanos);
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
    private final class Timer {
        private final long intervalNanos;
        private long dueNanos = clock.nowNanos();

        Timer(Duration interval) {
            intervalNanos = interval.toNanos();
        }

        boolean isDue() {
            long nowNanos = clock.nowNanos();
            if (nowNanos - dueNanos < 0) return false;
            dueNanos = nowNanos + intervalNanos;
            return true;
        }

        void dueIn(Duration wait) {
            dueNanos = clock.nowNanos() + wait.toNanos();
        }
    }
}
