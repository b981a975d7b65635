package dev.hotline.resolver.kafka;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.topics.TopicIds;
import dev.hotline.resolver.Resolver;
import dev.hotline.resolver.settings.ResolverSettings;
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
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/**
 * One member of the resolver group: it counts the batches of the partitions that it is given, each exactly once.
 *
 * <p>Whatever goes wrong with Kafka or the store, the cure is the same: drop every partition's state, and build it
 * again from the committed offsets and {@code hotline.code}. Only a flush that met a rebalance is sent again instead.
 */
public final class ResolverLoop {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(500);
    private static final long FIRST_FLUSH_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long STORE_REFRESH_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final int WARNINGS_PER_FLUSH = 3;
    /** Past this, the next partition has a transaction of its own, so that few records are held at once. */
    private static final int RECORDS_PER_TRANSACTION = 100_000;

    private final Cluster cluster;
    private final TableStore store;
    private final KafkaTables nativeTables;
    private final Symbols symbols;
    private final Resolver resolver;
    private final HostClock clock;
    private final long flushNanos;
    private final long epochMillis;
    /** How far the clocks of this host and of the brokers may differ at no cost: a minute, at the usual limit. */
    private final long clockMarginMillis;

    private final ResolverMetrics metrics;
    private final Consumer<Warning> warnings;
    private final Map<Topic, Integer> partitionCounts;
    private final TopicIds topicIds;
    private final BatchFeed batches;
    private final CodeFeed code;
    private final Committer committer;
    private final Map<TopicPartition, OwnedPartition> owned = new HashMap<>();
    private final Set<TopicPartition> warnedOfNoCode = new HashSet<>();
    /** A flush that met a rebalance. It is sent again once the group has moved on, which spares its partitions a rebuild. */
    private @Nullable Flush postponed;

    private int postponedGeneration;
    private long flushDeadlineNanos;
    private long storeRefreshNanos;

    private boolean flushSoon;
    /** A new partition's backlog is flushed once it is counted, and does not wait out a whole interval. */
    private boolean catchingUp;

    private boolean busy;
    private volatile boolean stopping;
    private volatile boolean isMember;
    private volatile long lastStepNanos;

    /** Makes the topics if they are missing, and throws {@link KafkaException} if no broker answers. */
    public ResolverLoop(
            Cluster cluster,
            TableStore store,
            ResolverSettings settings,
            Duration flushInterval,
            HostClock clock,
            MeterRegistry registry,
            Consumer<Warning> warnings) {
        this.cluster = cluster;
        this.store = store;
        this.warnings = warnings;

        this.clock = clock;
        flushNanos = flushInterval.toNanos();
        epochMillis = settings.quotas().epochMillis();
        clockMarginMillis = epochMillis / 75;
        lastStepNanos = clock.nowNanos();
        flushDeadlineNanos = lastStepNanos;
        storeRefreshNanos = lastStepNanos;
        partitionCounts = cluster.ensureTopics();
        topicIds = TopicIds.asOfNow(cluster);
        metrics = new ResolverMetrics(registry, store);
        nativeTables = new KafkaTables(cluster, warnings);
        symbols = new Symbols(store, nativeTables, warnings);
        resolver = new Resolver(store, symbols, settings);
        batches = new BatchFeed(cluster, clock, metrics, warnings);
        code = new CodeFeed(cluster);
        committer = new Committer(cluster);
    }

    /** Runs on the calling thread until {@link #stop}, or until a failure that waiting cannot cure. Call it once. */
    public void run() {
        try (code;
                committer;
                topicIds;
                nativeTables) {
            batches.join(new Rebalances());
            while (!stopping) recovering(this::step);
            recovering(this::flush);
        } finally {
            // First, so that leaving the group commits nothing half counted.
            owned.values().forEach(OwnedPartition::close);
            owned.clear();
            batches.close();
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
        return Duration.ofNanos(clock.nowNanos() - lastStepNanos);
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
        warnings.accept(Warning.of(Warning.Kind.OUTAGE, "counting again from the last commit, after " + cause));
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
        lastStepNanos = clock.nowNanos();
        committer.connect();
        fetchBatches();
        busy = false;
        for (TopicPartition partition : List.copyOf(owned.keySet()))
            busy |= owned.containsKey(partition) && countBatches(partition);
        busy |= code.poll(this::isIdle);

        long nowNanos = clock.nowNanos();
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

    private void closeAgedEpochs() {
        long openedMillis = batches.kafkaMillis() - epochMillis - clockMarginMillis;
        owned.forEach((partition, state) -> {
            if (isIdle(state)) state.closeEpochsOpenedBefore(openedMillis, () -> batches.endOffset(partition));
        });
    }

    private void fetchBatches() {
        for (TopicPartition partition : batches.assignment()) {
            if (!owned.containsKey(partition)) adopt(partition);
        }
        ConsumerRecords<byte[], byte[]> fetched =
                batches.poll(partition -> owner(partition).waitingBatchCount() == 0, /* mayWait= */ !busy);
        // So that symbols which were published before a batch always apply to it.
        if (!fetched.isEmpty()) nativeTables.catchUp();
        for (TopicPartition partition : fetched.partitions()) {
            // One that this very poll assigned is read again, from its committed offset, once it is adopted.
            if (!owned.containsKey(partition)) continue;
            if (!batches.handOver(fetched.records(partition), owner(partition))) drop(partition);
        }
        owned.values().forEach(batches::passUnfetched);
    }

    private void adopt(TopicPartition partition) {
        OffsetAndMetadata start = batches.rewind(partition);
        owned.put(
                partition,
                new OwnedPartition(
                        partition.partition(),
                        resolver.resumePartition(start.offset()),
                        start.offset(),
                        start.metadata()));
        flushSoon = true;
        catchingUp = true;
    }

    /** Returns whether the partition had batches, counted or waiting for code. */
    private boolean countBatches(TopicPartition partition) {
        OwnedPartition state = owner(partition);
        if (!state.readsCode() && !code.has(state.number)) {
            if (state.waitingBatchCount() > 0 && warnedOfNoCode.add(partition))
                warnings.accept(Warning.of(
                        Warning.Kind.SETUP,
                        partition + " waits until " + cluster.name(Topic.CODE) + " has that partition too"));
            return false;
        }
        long neededMillis = state.earlierCodeStartMillis();
        if (neededMillis != OwnedPartition.NOT_SET && state.readsCode()) {
            // Code was read by this host's clock, and the batch is older than that allowed for.
            flush();
            drop(partition);
            adopt(partition);
            code.start(owner(partition), Math.max(0, neededMillis - clockMarginMillis));
            return true;
        }
        if (neededMillis != OwnedPartition.NOT_SET) {
            code.start(state, Math.max(0, neededMillis - clockMarginMillis));
        } else if (!state.readsCode() && isIdle(state)) {
            code.start(state, clock.wall().millis() - epochMillis - clockMarginMillis);
        }
        boolean hadBatches = state.waitingBatchCount() > 0;
        long roomRows = roomRows(state);
        boolean counted = true;
        while (counted && state.pendingRows() < roomRows) counted = state.countNextBatch();
        return hadBatches && !state.waitsForSymbols();
    }

    private boolean isIdle(OwnedPartition partition) {
        return batches.lagBatches(partition) == 0;
    }

    /** How many pending rows the partition may have, with the others as they are. */
    private long roomRows(OwnedPartition state) {
        return Math.min(Resolver.MAX_PARTITION_ROWS, Resolver.MAX_PENDING_ROWS - pendingRows() + state.pendingRows());
    }

    private long pendingRows() {
        return owned.values().stream().mapToLong(OwnedPartition::pendingRows).sum();
    }

    private void flush() {
        flushDeadlineNanos = clock.nowNanos() + flushNanos;
        if (postponed != null && batches.membership().generationId() != postponedGeneration)
            commit(postponed, clock.nowNanos());
        for (Iterator<OwnedPartition> left = owned.values().iterator(); postponed == null && left.hasNext(); )
            commitSome(left);
    }

    private void commitSome(Iterator<OwnedPartition> partitions) {
        long startNanos = clock.nowNanos();
        Flush flush = new Flush(cluster, partitionCounts);
        while (partitions.hasNext() && flush.records.size() < RECORDS_PER_TRANSACTION)
            partitions.next().flushInto(flush);
        if (!flush.offsets.isEmpty()) commit(flush, startNanos);
    }

    /** Offsets of the old topics would pass over records of the new ones, so nothing that was read by them may commit. */
    private void checkTopicsAreTheSame() {
        if (topicIds.findRemade().isEmpty()) return;
        nativeTables.forget();
        committer.close();
        partitionCounts.putAll(cluster.ensureTopics());
        throw new KafkaException("the topics were made anew");
    }

    private void commit(Flush flush, long startNanos) {
        checkTopicsAreTheSame();
        ConsumerGroupMetadata group = batches.membership();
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
        metrics.committed(flush, clock.nowNanos() - startNanos);
        flush.rejections.stream()
                .limit(WARNINGS_PER_FLUSH)
                .map(rejection -> Warning.of(Warning.Kind.DAMAGE, rejection.describe()))
                .forEach(warnings);
        if (flush.rejections.size() > WARNINGS_PER_FLUSH) {
            warnings.accept(Warning.of(
                    Warning.Kind.DAMAGE,
                    cluster.name(Topic.REJECTED) + " has all " + flush.rejections.size() + " rejected records"));
        }
    }

    private void observe() {
        metrics.observed(
                owned.size(),
                owned.values().stream().mapToLong(OwnedPartition::openEpochs).sum(),
                owned.values().stream().mapToDouble(batches::lagBatches).sum());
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
