package dev.hotline.resolver.kafka;

import static java.util.Objects.requireNonNull;

import dev.hotline.protocol.Limits;
import dev.hotline.protocol.kafka.Cluster;
import dev.hotline.protocol.kafka.Topic;
import dev.hotline.resolver.Resolver;
import dev.hotline.resolver.ResolverSettings;
import dev.hotline.store.code.DamagedStoreException;
import dev.hotline.store.code.TableStore;
import dev.hotline.store.symbols.Symbols;
import dev.hotline.store.symbols.kafka.KafkaTables;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * One member of the resolver group: it counts the batches of the partitions that it is given, each exactly once.
 *
 * <p>Whatever goes wrong with Kafka or the store, the cure is the same: drop every partition's state, and build it
 * again from the committed offsets and {@code hotline.code}. Only a flush that met a rebalance is sent again instead.
 */
public final class ResolverLoop {
    private static final Duration IDLE_POLL = Duration.ofMillis(100);
    /** Worth waiting for, since each fetch also costs a question about symbols and a fetch of code. One partition can fill it. */
    private static final int FETCH_BYTES = 1 << 20;

    private static final Duration RETRY_PAUSE = Duration.ofMillis(500);
    private static final long FIRST_FLUSH_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long STORE_REFRESH_NANOS = TimeUnit.SECONDS.toNanos(2);
    /** How far the clocks of this host and of the brokers may differ at no cost: a minute. */
    private static final long CLOCK_MARGIN_MILLIS = Limits.EPOCH_LIMIT_MILLIS / 75;

    private static final int WARNINGS_PER_FLUSH = 3;
    /** Past this, the next partition has a transaction of its own, so that few records are held at once. */
    private static final int RECORDS_PER_TRANSACTION = 100_000;

    private final Cluster cluster;
    private final TableStore store;
    private final KafkaTables nativeTables;
    private final Symbols symbols;
    private final Resolver resolver;
    private final long flushNanos;
    private final ResolverMetrics metrics;
    private final Consumer<String> warnings;
    private final Map<Topic, Integer> partitionCounts;
    private final KafkaConsumer<byte[], byte[]> batches;
    private final CodeFeed code;
    private final Committer committer;
    private final Map<TopicPartition, OwnedPartition> owned = new HashMap<>();
    private final Set<String> standingWarnings = new HashSet<>();
    /** A flush that met a rebalance. It is sent again once the group has moved on, which spares its partitions a rebuild. */
    private @Nullable Flush postponed;

    private int postponedGeneration;
    private long flushDeadlineNanos = System.nanoTime();
    private long storeRefreshNanos = System.nanoTime();

    /** Kafka's time is at least this far ahead of {@link #steadyMillis}, by the last batch that was read. It runs on when they stop. */
    private long kafkaMinusSteadyMillis = -steadyMillis();

    private boolean flushSoon;
    /** A new partition's backlog is flushed once it is counted, and does not wait out a whole interval. */
    private boolean catchingUp;

    private boolean busy;
    private volatile boolean stopping;
    private volatile boolean isMember;
    private volatile long lastStepNanos = System.nanoTime();

    /** Makes the topics if they are missing, and throws {@link KafkaException} if no broker answers. */
    public ResolverLoop(
            Cluster cluster,
            TableStore store,
            ResolverSettings settings,
            Duration flushInterval,
            MeterRegistry registry,
            Consumer<String> warnings) {
        this.cluster = cluster;
        this.store = store;
        this.warnings = warnings;

        flushNanos = flushInterval.toNanos();
        metrics = new ResolverMetrics(registry, store);
        partitionCounts = cluster.ensureTopics();
        nativeTables = new KafkaTables(cluster, warnings);
        symbols = new Symbols(store, nativeTables, warnings);
        resolver = new Resolver(store, symbols, settings);
        batches = cluster.newConsumer(
                // The classic protocol lets a client ask for this short a session, so a killed member is soon replaced.
                Map.of(
                        ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                        50,
                        ConsumerConfig.FETCH_MIN_BYTES_CONFIG,
                        FETCH_BYTES,
                        ConsumerConfig.METADATA_MAX_AGE_CONFIG,
                        10_000,
                        ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG,
                        6000,
                        ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG,
                        1000),
                Map.of(
                        ConsumerConfig.GROUP_ID_CONFIG, cluster.resolverGroup(),
                        ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic",
                        ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
                                CooperativeStickyAssignor.class.getName()));
        code = new CodeFeed(cluster);
        committer = new Committer(cluster);
    }

    /** Runs on the calling thread until {@link #stop}, or until a failure that waiting cannot cure. Call it once. */
    public void run() {
        try (code;
                committer;
                nativeTables) {
            batches.subscribe(List.of(cluster.name(Topic.SAMPLES)), new Rebalances());
            while (!stopping) recovering(this::step);
            recovering(this::flush);
        } finally {
            // First, so that leaving the group commits nothing half counted.
            owned.values().forEach(OwnedPartition::close);
            owned.clear();
            batches.close(CloseOptions.timeout(Duration.ofSeconds(2)));
        }
    }

    /** From any thread: {@link #run} commits what it has counted, and returns. */
    public void stop() {
        stopping = true;
    }

    /** From any thread: whether it has joined the group, and is not stopping. */
    public boolean isWorking() {
        return isMember && !stopping;
    }

    /** From any thread. */
    public Duration sinceLastStep() {
        return Duration.ofNanos(System.nanoTime() - lastStepNanos);
    }

    private void recovering(Runnable work) {
        try {
            work.run();
        } catch (KafkaException e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (isFinal(cause)) throw e;
            }
            startAgain("this from Kafka: " + e.getMessage());
        } catch (DamagedStoreException e) {
            startAgain("this: " + e.getMessage());
        } catch (RuntimeException | VirtualMachineError e) {
            // A damaged table can fail its reader in any way.
            try {
                store.checkReadTables();
            } catch (DamagedStoreException damage) {
                startAgain("this: " + damage.getMessage());
                return;
            }
            throw e;
        }
    }

    private void startAgain(String cause) {
        warnings.accept("counting again from the last commit, after " + cause);
        List.copyOf(owned.keySet()).forEach(this::drop);
        LockSupport.parkNanos(RETRY_PAUSE.toNanos());
    }

    private static boolean isFinal(Throwable cause) {
        return cause instanceof AuthenticationException
                || cause instanceof AuthorizationException
                || cause instanceof ConfigException
                || cause instanceof UnsupportedVersionException
                || cause instanceof RecordTooLargeException
                || cause instanceof InterruptException;
    }

    private void step() {
        lastStepNanos = System.nanoTime();
        committer.connect();
        fetchBatches();
        busy = false;
        for (TopicPartition partition : List.copyOf(owned.keySet()))
            busy |= owned.containsKey(partition) && countBatches(partition);
        busy |= code.poll(this::isIdle);

        long nowNanos = System.nanoTime();
        if (catchingUp && owned.values().stream().allMatch(this::isIdle)) {
            catchingUp = false;
            flushSoon |= owned.values().stream().anyMatch(OwnedPartition::hasUncommitted);
        }
        if (flushSoon && owned.values().stream().anyMatch(OwnedPartition::hasUncommitted)) {
            flushDeadlineNanos = nowNanos + Math.min(FIRST_FLUSH_NANOS, flushDeadlineNanos - nowNanos);
        }
        if (postponed != null
                || nowNanos - flushDeadlineNanos >= 0
                || owned.values().stream().anyMatch(state -> state.pendingRows() >= roomRows(state))) flush();
        if (nowNanos - storeRefreshNanos >= 0) {
            closeAgedEpochs();
            store.refresh();
            symbols.dropAbandonedFetches();
            storeRefreshNanos = nowNanos + STORE_REFRESH_NANOS;
        }
        observe();
    }

    private static long steadyMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    private void closeAgedEpochs() {
        long openedMillis = steadyMillis() + kafkaMinusSteadyMillis - Limits.EPOCH_LIMIT_MILLIS - CLOCK_MARGIN_MILLIS;
        owned.forEach((partition, state) -> {
            if (isIdle(state)) state.closeEpochsOpenedBefore(openedMillis, () -> endOffset(partition));
        });
    }

    private void fetchBatches() {
        for (TopicPartition partition : batches.assignment()) {
            if (!owned.containsKey(partition)) adopt(partition);
            if (owner(partition).waitingBatchCount() > 0) batches.pause(List.of(partition));
            else batches.resume(List.of(partition));
        }
        ConsumerRecords<byte[], byte[]> fetched = batches.poll(busy ? Duration.ZERO : IDLE_POLL);
        // So that symbols which were published before a batch always apply to it.
        if (!fetched.isEmpty()) nativeTables.catchUp();
        for (TopicPartition partition : fetched.partitions()) {
            // One that this very poll assigned is read again, from its committed offset, once it is adopted.
            if (!owned.containsKey(partition)) continue;
            List<ConsumerRecord<byte[], byte[]>> records = fetched.records(partition);
            if (records.getFirst().offset() < owner(partition).fetchedOffset()) {
                // The consumer found the log shorter than it was, and went back to its start.
                drop(partition);
                continue;
            }
            reportSkipped(
                    partition,
                    owner(partition).fetchedOffset(),
                    records.getFirst().offset());
            if (records.getLast().timestampType() == TimestampType.LOG_APPEND_TIME) {
                kafkaMinusSteadyMillis = records.getLast().timestamp() - steadyMillis();
            } else {
                warnOnce(partition.topic()
                        + " has its producers' times, so one wrong clock can lose every service's code."
                        + " Set message.timestamp.type=LogAppendTime on it and on " + cluster.name(Topic.CODE) + ".");
            }
            owner(partition).addBatches(records);
        }
    }

    private void adopt(TopicPartition partition) {
        OffsetAndMetadata committed = batches.committed(Set.of(partition)).get(partition);
        long offset = committed != null ? committed.offset() : firstOffset(partition);
        long endOffset = endOffset(partition);
        if (offset > endOffset) {
            warnings.accept(partition + " ends at " + endOffset + ", before the committed offset " + offset
                    + ": the broker lost records. Going on from its end.");
            offset = endOffset;
        }
        batches.seek(partition, offset);
        String metadata = committed != null ? committed.metadata() : "";
        owned.put(
                partition,
                new OwnedPartition(partition.partition(), resolver.resumePartition(offset), offset, metadata));
        flushSoon = true;
        catchingUp = true;
    }

    private void warnOnce(String message) {
        if (standingWarnings.add(message)) warnings.accept(message);
    }

    private long endOffset(TopicPartition partition) {
        return requireNonNull(batches.endOffsets(List.of(partition)).get(partition));
    }

    private long firstOffset(TopicPartition partition) {
        return requireNonNull(batches.beginningOffsets(List.of(partition)).get(partition));
    }

    private void reportSkipped(TopicPartition partition, long expectedOffset, long fetchedOffset) {
        if (fetchedOffset <= expectedOffset) return;
        long skipped = Math.min(fetchedOffset, firstOffset(partition)) - expectedOffset;
        if (skipped <= 0) return;
        metrics.skipped(skipped);
        warnings.accept("retention deleted " + skipped + " batches of " + partition + ", from offset " + expectedOffset
                + ", before any resolver read them");
    }

    /** Returns whether the partition had batches, counted or waiting for code. */
    private boolean countBatches(TopicPartition partition) {
        OwnedPartition state = owner(partition);
        if (!state.readsCode() && !code.has(state.number)) {
            if (state.waitingBatchCount() > 0)
                warnOnce(partition + " waits until " + cluster.name(Topic.CODE) + " has that partition too");
            return false;
        }
        long neededMillis = state.earlierCodeStartMillis();
        if (neededMillis != OwnedPartition.NOT_SET && state.readsCode()) {
            // Code was read by this host's clock, and the batch is older than that allowed for.
            flush();
            drop(partition);
            adopt(partition);
            code.start(owner(partition), Math.max(0, neededMillis - CLOCK_MARGIN_MILLIS));
            return true;
        }
        if (neededMillis != OwnedPartition.NOT_SET) {
            code.start(state, Math.max(0, neededMillis - CLOCK_MARGIN_MILLIS));
        } else if (!state.readsCode() && isIdle(state)) {
            code.start(state, System.currentTimeMillis() - Limits.EPOCH_LIMIT_MILLIS - CLOCK_MARGIN_MILLIS);
        }
        boolean hadBatches = state.waitingBatchCount() > 0;
        long roomRows = roomRows(state);
        boolean counted = true;
        while (counted && state.pendingRows() < roomRows) counted = state.countNextBatch();
        return hadBatches && !state.waitsForSymbols();
    }

    private boolean isIdle(OwnedPartition partition) {
        return lagBatches(partition) == 0;
    }

    /** NaN until a fetch has shown where the partition ends. */
    private double lagBatches(OwnedPartition partition) {
        OptionalLong unfetched = batches.currentLag(cluster.partition(Topic.SAMPLES, partition.number));
        return unfetched.isEmpty() ? Double.NaN : (double) (unfetched.getAsLong() + partition.waitingBatchCount());
    }

    /** How many pending rows the partition may have, with the others as they are. */
    private long roomRows(OwnedPartition state) {
        return Math.min(Resolver.MAX_PARTITION_ROWS, Resolver.MAX_PENDING_ROWS - pendingRows() + state.pendingRows());
    }

    private long pendingRows() {
        return owned.values().stream().mapToLong(OwnedPartition::pendingRows).sum();
    }

    private void flush() {
        flushDeadlineNanos = System.nanoTime() + flushNanos;
        if (postponed != null && batches.groupMetadata().generationId() != postponedGeneration)
            commit(postponed, System.nanoTime());
        for (Iterator<OwnedPartition> left = owned.values().iterator(); postponed == null && left.hasNext(); )
            commitSome(left);
    }

    private void commitSome(Iterator<OwnedPartition> partitions) {
        long startNanos = System.nanoTime();
        Flush flush = new Flush(cluster, partitionCounts);
        while (partitions.hasNext() && flush.records.size() < RECORDS_PER_TRANSACTION)
            partitions.next().flushInto(flush);
        if (!flush.offsets.isEmpty()) commit(flush, startNanos);
    }

    private void commit(Flush flush, long startNanos) {
        ConsumerGroupMetadata group = batches.groupMetadata();
        try {
            committer.commit(flush, group);
        } catch (CommitFailedException _) {
            // The group refused the offsets, so the transaction is sure to abort.
            postponed = flush;
            postponedGeneration = group.generationId();
            return;
        }
        postponed = null;
        flushSoon = false;
        metrics.committed(flush, System.nanoTime() - startNanos);
        flush.rejections.stream()
                .limit(WARNINGS_PER_FLUSH)
                .map(Rejection::describe)
                .forEach(warnings);
        if (flush.rejections.size() > WARNINGS_PER_FLUSH) {
            warnings.accept(cluster.name(Topic.REJECTED) + " has all " + flush.rejections.size() + " rejected records");
        }
    }

    private void observe() {
        metrics.observed(
                owned.size(),
                owned.values().stream().mapToLong(OwnedPartition::openEpochs).sum(),
                owned.values().stream().mapToDouble(this::lagBatches).sum());
    }

    private OwnedPartition owner(TopicPartition partition) {
        return requireNonNull(owned.get(partition));
    }

    private void drop(TopicPartition partition) {
        OwnedPartition dropped = owned.remove(partition);
        if (dropped == null) return;
        code.stop(dropped);
        dropped.close();
        if (postponed == null || !postponed.offsets.containsKey(partition)) return;
        // It can never be sent now, and its other partitions have gone on from it.
        Set<TopicPartition> spent = postponed.offsets.keySet();
        postponed = null;
        spent.forEach(this::drop);
    }

    private final class Rebalances implements ConsumerRebalanceListener {
        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            isMember = true;
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            recovering(ResolverLoop.this::flush);
            onPartitionsLost(partitions);
        }

        @Override
        public void onPartitionsLost(Collection<TopicPartition> partitions) {
            partitions.forEach(ResolverLoop.this::drop);
        }
    }
}
