package dev.hotline.resolver.kafka;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.resolver.Rounds;
import dev.hotline.resolver.settings.Accounts;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.code.TableStore;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * One member of the resolver group. It only keeps its place there, and deals the partitions that it is given to its
 * {@link Worker}s, so that a rebalance holds up no partition that stays.
 */
public final class ResolverLoop {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration HANDOVER_POLL = Duration.ofMillis(5);
    private static final long STORE_REFRESH_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Worker.Common common;
    private final int maxWorkers;
    /** It fetches nothing. */
    private final KafkaConsumer<byte[], byte[]> member;

    private final List<Worker> workers = new CopyOnWriteArrayList<>();
    private final Map<TopicPartition, Holding> holdings = new LinkedHashMap<>();
    private long tenureCount;
    private boolean isDealt = true;
    private long storeRefreshNanos;

    private volatile boolean stopping;
    private volatile boolean isMember;
    private volatile long lastStepNanos;

    private record Holding(Worker worker, long tenure) {}

    /** Makes the topics if they are missing, and throws {@link KafkaException} if no broker answers. */
    public ResolverLoop(
            Cluster cluster,
            TableStore store,
            ResolverSettings settings,
            Duration flushInterval,
            int threadCount,
            HostClock clock,
            MeterRegistry registry,
            Consumer<Warning> warnings) {
        maxWorkers = threadCount;
        lastStepNanos = clock.nowNanos();
        storeRefreshNanos = lastStepNanos;
        common = new Worker.Common(
                cluster,
                new Topics(cluster, warnings),
                store,
                settings,
                new Accounts(settings.quotas()),
                flushInterval,
                clock,
                new ResolverMetrics(registry, store),
                warnings);
        member = cluster.newConsumer(
                // The classic protocol lets a client ask for this short a session, so a killed member is soon replaced.
                Map.of(
                        ConsumerConfig.METADATA_MAX_AGE_CONFIG, 10_000,
                        ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 6000,
                        ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1000),
                Map.of(
                        ConsumerConfig.GROUP_ID_CONFIG, cluster.resolverGroup(),
                        ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic",
                        ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
                                CooperativeStickyAssignor.class.getName()));
    }

    /** Runs on the calling thread until {@link #stop}, or until a failure that waiting cannot cure. Call it once. */
    public void run() {
        try (Topics _ = common.topics()) {
            try {
                member.subscribe(List.of(common.cluster().name(Topic.SAMPLES)), new Rebalances());
                while (isRunning()) step();
                workers.forEach(Worker::stop);
                // So that their last commits are not refused for a generation that has passed.
                while (!workers.stream().allMatch(Worker::hasEnded)) step();
            } finally {
                // First, so that no other member is given a partition before its counts are committed.
                workers.forEach(Worker::stop);
                workers.forEach(Worker::awaitEnd);
                member.close(CloseOptions.timeout(Duration.ofSeconds(2)));
            }
        }
        workers.forEach(Worker::throwFailure);
    }

    /** From any thread: {@link #run} commits what it has counted, and returns. */
    public void stop() {
        stopping = true;
    }

    /** From any thread: whether it has joined the group, and is not stopping. */
    public boolean isWorking() {
        return isMember && !stopping;
    }

    /** From any thread: for the slowest of its threads. */
    public Duration sinceLastStep() {
        long nowNanos = common.clock().nowNanos();
        return Duration.ofNanos(workers.stream()
                .mapToLong(worker -> nowNanos - worker.lastStepNanos())
                .reduce(nowNanos - lastStepNanos, Math::max));
    }

    /** A worker ends by itself only if it has failed. */
    private boolean isRunning() {
        return !stopping && workers.stream().noneMatch(Worker::hasEnded);
    }

    private void step() {
        lastStepNanos = common.clock().nowNanos();
        try {
            member.poll(POLL);
            if (isRunning()) deal();
        } catch (KafkaException e) {
            Outages.waitOut(e, common.warnings());
        }
        if (lastStepNanos - storeRefreshNanos >= 0) {
            common.store().refresh();
            storeRefreshNanos = lastStepNanos + STORE_REFRESH_NANOS;
        }
        common.metrics().observed(workers.stream().map(Worker::status).toList());
    }

    private void deal() {
        if (isDealt) return;
        member.assignment().stream()
                .filter(partition -> !holdings.containsKey(partition))
                .sorted(Comparator.comparingInt(TopicPartition::partition))
                .forEach(this::give);
        even();
        tellWorkers(Set.of());
        isDealt = true;
    }

    private long partitionCountOf(Worker worker) {
        return holdings.values().stream()
                .filter(held -> held.worker.equals(worker))
                .count();
    }

    /** A partition is counted by one thread, so there are never more workers than there have been partitions. */
    private void give(TopicPartition partition) {
        if (workers.size() < maxWorkers && workers.stream().allMatch(worker -> partitionCountOf(worker) > 0))
            workers.add(Worker.start(common, workers.size()));
        Worker idlest = Collections.min(workers, Comparator.comparingLong(this::partitionCountOf));
        holdings.put(partition, new Holding(idlest, ++tenureCount));
    }

    /** After some partitions have left, one worker may have several more than another. */
    private void even() {
        while (!workers.isEmpty()) {
            List<Worker> byLoad = workers.stream()
                    .sorted(Comparator.comparingLong(this::partitionCountOf))
                    .toList();
            if (partitionCountOf(byLoad.getLast()) - partitionCountOf(byLoad.getFirst()) < 2) return;
            TopicPartition moved = holdings.keySet().stream()
                    .filter(partition ->
                            requireNonNull(holdings.get(partition)).worker.equals(byLoad.getLast()))
                    .findFirst()
                    .orElseThrow();
            takeBack(Set.of(moved));
            give(moved);
        }
    }

    /** Waits until their workers have committed them and let them go. */
    private void takeBack(Set<TopicPartition> partitions) {
        tellWorkers(partitions);
        while (!workers.stream().allMatch(worker -> worker.hasEnded() || worker.hasLetGo()))
            LockSupport.parkNanos(HANDOVER_POLL.toNanos());
        holdings.keySet().removeAll(partitions);
        tellWorkers(Set.of());
    }

    private void tellWorkers(Set<TopicPartition> leaving) {
        int busyCount =
                (int) holdings.values().stream().map(Holding::worker).distinct().count();
        for (Worker worker : workers) {
            Map<TopicPartition, Long> tenures = new HashMap<>();
            holdings.forEach((partition, held) -> {
                if (held.worker.equals(worker)) tenures.put(partition, held.tenure);
            });
            Set<TopicPartition> own = new HashSet<>(leaving);
            own.retainAll(tenures.keySet());
            worker.assign(new Share(
                    member.groupMetadata(),
                    tenures,
                    own,
                    Math.max(1, busyCount),
                    Rounds.roundBytesFor(Math.max(1, holdings.size()))));
        }
    }

    private final class Rebalances implements ConsumerRebalanceListener {
        /** It is called at the end of every rebalance, also with no partitions. */
        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            member.pause(partitions);
            // With no position, the consumer would ask for the committed one, and wait for any open transaction.
            for (TopicPartition partition : partitions) member.seek(partition, 0);
            isMember = true;
            isDealt = false;
            tellWorkers(Set.of());
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            takeBack(Set.copyOf(partitions));
        }

        @Override
        public void onPartitionsLost(Collection<TopicPartition> partitions) {
            holdings.keySet().removeAll(partitions);
            tellWorkers(Set.of());
        }
    }
}
