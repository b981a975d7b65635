package dev.hotline.store.history.kafka;

import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.SinkRecords;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.store.history.History;
import dev.hotline.store.history.HistoryWriter;
import dev.hotline.store.history.Retention;
import dev.hotline.store.history.db.HistoryException;
import dev.hotline.store.history.db.QueryLimitException;
import dev.hotline.store.symbols.kafka.KafkaTables;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Copies the resolvers' committed output into the history. Rows and the offsets after them commit together, so whenever
 * it is killed, the next run neither loses nor doubles a count. It waits for Kafka and for the database for as long as
 * that takes. Where the database takes several writers, they share the partitions as a consumer group.
 */
public final class Ingestion implements AutoCloseable {
    private static final Duration OUTAGE_PAUSE = Duration.ofMillis(500);
    private static final Duration IDLE_CHECK_INTERVAL = Duration.ofSeconds(15);
    private static final Duration REMINDER_INTERVAL = Duration.ofMinutes(5);
    private static final Duration DATABASE_PAUSE = Duration.ofSeconds(3);

    /** A question about the backlog that fails may have held up the copying for a whole timeout. */
    private static final Duration BACKLOG_PAUSE = Duration.ofMinutes(1);

    private static final Duration COMMIT_INTERVAL = Duration.ofSeconds(1);
    private static final Duration SURVEY_INTERVAL = Duration.ofSeconds(5);

    public static final int COMMIT_ROWS = 250_000;

    /** DuckDB holds much of a transaction in memory, so past this it commits in the middle of a flush. */
    private static final int MOST_ROWS_IN_TRANSACTION = 1_000_000;

    /** The two halves of a flush become readable within moments of each other, unless a broker is away, or a killed resolver's transaction is still open in one topic. */
    private static final Duration LONGEST_WAIT_FOR_REST = Duration.ofSeconds(30);

    /** More than a few seconds' work. */
    private static final int NOTICEABLE_LAG_RECORDS = 500_000;

    private final Cluster cluster;
    private final History history;
    private final UpkeepRounds upkeep;
    private final HostClock clock;
    private final Consumer<Warning> warnings;
    private final IngestionMeters meters;
    private final Schedule commits;
    private final Schedule surveys;
    private final Schedule backlogChecks;
    private final Schedule reminders;
    private @Nullable Link link;
    private volatile @Nullable String databaseOutage;
    private volatile boolean stopped;
    private volatile boolean hasSurveyed;
    private volatile @Nullable String outage;
    private volatile long lastStepNanos;
    private volatile long lagRecords;
    private volatile double backlogBatches = Double.NaN;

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
        commits = new Schedule(clock, COMMIT_INTERVAL);
        surveys = new Schedule(clock, SURVEY_INTERVAL);
        backlogChecks = new Schedule(clock, SURVEY_INTERVAL);
        reminders = new Schedule(clock, REMINDER_INTERVAL);
        this.warnings = warnings;
        upkeep = new UpkeepRounds(history.upkeep(retention, warnings), clock, registry, warnings);
        meters = new IngestionMeters(registry, clock.wall());
        Gauge.builder("hotline.history.up", () -> databaseOutage == null ? 1 : 0)
                .description("Whether the history's database takes rows")
                .register(registry);
        Gauge.builder("hotline.kafka.up", () -> outage == null ? 1 : 0)
                .description("Whether Kafka answers")
                .register(registry);
        Gauge.builder("hotline.history.lag.records", () -> outage == null ? (double) lagRecords : Double.NaN)
                .description("Records that the history has yet to read")
                .register(registry);
        Gauge.builder("hotline.backlog.batches", () -> outage == null ? backlogBatches : Double.NaN)
                .description("Batches that no resolver has committed")
                .register(registry);
    }

    /** Until {@link #stop}. {@code symbols} learns of new tables meanwhile. */
    public void run(KafkaTables symbols) throws InterruptedException {
        while (!stopped) {
            lastStepNanos = clock.nowNanos();
            recovering(() -> {
                if (link == null) link = new Link();
                link.step(symbols);
            });
        }
        recovering(() -> {
            if (link != null && link.feed.hasWholeFlushes()) link.commit();
        });
    }

    /**
     * After any failure it starts afresh, with a new consumer. A commit whose fate is unknown can then no longer land, since
     * the member that sent it has left its group.
     */
    private void recovering(Runnable work) throws InterruptedException {
        try {
            work.run();
        } catch (CommitFailedException | RebalanceInProgressException _) {
            // Its partitions are another server's now, or about to be.
            unlink();
        } catch (UnknownTopicOrPartitionException _) {
            // The feed makes a topic that is missing, and brokers take a moment to learn of one.
            unlink();
            Thread.sleep(OUTAGE_PAUSE);
        } catch (RetriableException e) {
            unlink();
            if (outage == null)
                warnings.accept(Warning.of(
                        Warning.Kind.OUTAGE,
                        "Kafka at " + cluster.bootstrap() + " does not answer, and the history waits for it: "
                                + e.getMessage()));
            outage = "Kafka does not answer, so the newest counts may be missing.";
            Thread.sleep(OUTAGE_PAUSE);
        } catch (QueryLimitException e) {
            awaitDatabase(e);
        } catch (HistoryException e) {
            if (!e.isPassing()) throw e;
            awaitDatabase(e);
        }
    }

    private void awaitDatabase(RuntimeException cause) throws InterruptedException {
        unlink();
        if (databaseOutage == null) reminders.dueIn(Duration.ZERO);
        if (reminders.isDue())
            warnings.accept(Warning.of(
                    Warning.Kind.OUTAGE,
                    "the history waits, and Kafka keeps the counts meanwhile. " + cause.getMessage()));
        databaseOutage = "The history's database takes no rows, so the newest counts may be missing.";
        Thread.sleep(DATABASE_PAUSE);
    }

    private void unlink() {
        Link old = link;
        link = null;
        if (old != null) old.close();
    }

    /** A consumer, and the writer of what that has read since the last commit. */
    private final class Link {
        private final @Nullable String sharedId;
        private final boolean isShared;
        private final Schedule idleChecks = new Schedule(clock, IDLE_CHECK_INTERVAL);
        private final SinkFeed feed;
        private HistoryWriter writer;
        private boolean isCommitDue;
        private long dueSinceNanos;

        Link() {
            sharedId = history.prepare();
            upkeep.giveNotice();
            isShared = sharedId != null;
            idleChecks.dueIn(IDLE_CHECK_INTERVAL);
            feed = new SinkFeed(
                    cluster, sharedId == null ? null : cluster.historyGroup(sharedId), meters::skipped, warnings);
            writer = history.writer(feed.referee(), warnings);
            meters.startAgain(writer);
        }

        /** Undoes what is not committed. */
        private void forget() {
            writer.close();
            writer = history.writer(feed.referee(), warnings);
            meters.startAgain(writer);
            feed.forgetPlace();
            isCommitDue = false;
        }

        void step(KafkaTables symbols) {
            if (feed.unstoredOffsets().isEmpty()) {
                if (!isShared) upkeep.runIfDue();
                survey();
                if (isShared && feed.hasPlace()) upkeep.startIfDue(feed.hasFirstPartition());
            }
            List<ConsumerRecord<byte[], byte[]>> records = feed.poll(isCommitDue);
            if (feed.mustForget()) {
                forget();
                return;
            }
            add(records);
            if (!isCommitDue) dueSinceNanos = clock.nowNanos();
            boolean isTime = commits.isDue();
            isCommitDue |= isTime || records.isEmpty() || writer.pendingRowCount() >= COMMIT_ROWS;
            if (isCommitDue && (feed.hasWholeFlushes() || cannotWait())) commit();
            if (isTime) symbols.catchUp();
            lagRecords = feed.lagRecords();
        }

        /** The rest of a flush never comes if Kafka has dropped it, or if the last commit had it. */
        private boolean cannotWait() {
            return (!isShared && writer.pendingRowCount() >= MOST_ROWS_IN_TRANSACTION)
                    || (clock.nowNanos() - dueSinceNanos >= LONGEST_WAIT_FOR_REST.toNanos()
                            && (!feed.hasPlace() || feed.isAtEnd()));
        }

        private void survey() {
            if (feed.hasPartitions() && (!feed.hasPlace() || (surveys.isDue() && !feed.hasSameTopics())))
                feed.findPlace(writer::offsets);
            // With nothing to write, nothing else would notice that the database is away, or was made anew.
            if (isShared && idleChecks.isDue() && !Objects.equals(sharedId, history.prepare()))
                throw HistoryException.passing("Its database was made anew.");
            if (backlogChecks.isDue() || outage != null) {
                OptionalLong backlog = feed.backlogBatches();
                backlogBatches = backlog.isPresent() ? (double) backlog.getAsLong() : Double.NaN;
                backlogChecks.dueIn(backlog.isPresent() ? SURVEY_INTERVAL : BACKLOG_PAUSE);
            }
            outage = null;
            hasSurveyed |= feed.hasPlace();
            if (feed.hasPlace() && feed.isAtEnd()) databaseOutage = null;
        }

        void commit() {
            isCommitDue = false;
            if (feed.unstoredOffsets().isEmpty()) return;
            if (!feed.hasSameTopics()) {
                forget();
                return;
            }
            upkeep.stored(writer.pendingRowCount());
            writer.commit(feed.unstoredOffsets());
            feed.markStored();
            meters.committed();
            idleChecks.dueIn(IDLE_CHECK_INTERVAL);
            databaseOutage = null;
        }

        void close() {
            writer.close();
            feed.close();
        }
    }

    private void add(List<ConsumerRecord<byte[], byte[]>> records) {
        int skippedCount = 0;
        Map<String, Topic> topics = new HashMap<>();
        for (ConsumerRecord<byte[], byte[]> record : records) {
            try {
                SinkRecords.read(topics.computeIfAbsent(record.topic(), cluster::topicNamed), record.value(), meters);
            } catch (BadRecordException e) {
                if (skippedCount++ == 0)
                    warnings.accept(Warning.of(
                            Warning.Kind.DAMAGE,
                            "skipped " + record.topic() + "-" + record.partition() + " offset " + record.offset() + ": "
                                    + e.getMessage()));
            }
        }
        meters.skipped(skippedCount);
        if (skippedCount > 1)
            warnings.accept(Warning.of(Warning.Kind.DAMAGE, "skipped " + (skippedCount - 1) + " more records"));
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
        String cause = outage != null ? outage : databaseOutage;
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
        unlink();
        upkeep.close();
    }
}
