package dev.hotline.resolver.kafka;

import dev.hotline.model.Warning;
import dev.hotline.protocol.topics.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Commits a worker's partitions. A partition keeps its flush until that is known to be committed, so one that was
 * refused, or whose transaction failed, is sent again and nothing has to be counted again.
 */
final class Flushes implements AutoCloseable {
    private static final int WARNINGS_PER_FLUSH = 3;
    /** Past this, the next partition has a transaction of its own, so that few records are held at once. */
    private static final int RECORDS_PER_TRANSACTION = 100_000;

    private static final long REFUSED_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Worker.Common common;
    private final Load load;
    private final Committer committer;
    /** The group has refused this generation, so it is of little use to try again before the next. */
    private @Nullable ConsumerGroupMetadata refusedGroup;

    private long refusedAtNanos;

    Flushes(Worker.Common common, Load load) {
        this.load = load;
        this.common = common;
        committer = new Committer(common.cluster());
    }

    void connect() {
        committer.connect();
    }

    /**
     * Returns whether anything was committed.
     *
     * @param spent hears of a partition whose state can never be committed, and must be built anew
     */
    boolean flush(List<OwnedPartition> partitions, Supplier<Share> share, Consumer<OwnedPartition> spent) {
        if (share.get().group().equals(refusedGroup)
                && common.clock().nowNanos() - refusedAtNanos < REFUSED_PAUSE_NANOS) return false;
        List<OwnedPartition> sound = new ArrayList<>();
        for (OwnedPartition state : partitions) {
            if (state.isInDoubt && !settle(state)) spent.accept(state);
            else sound.add(state);
        }
        // First what is left from before, since a partition has one flush at a time.
        List<OwnedPartition> ready =
                new ArrayList<>(sound.stream().filter(OwnedPartition::hasUnsent).toList());
        boolean committed = !ready.isEmpty();
        if (!commit(ready, share.get(), spent)) return false;
        int recordCount = 0;
        for (OwnedPartition state : sound) {
            if (!state.canFlush()) continue;
            long startNanos = common.clock().nowNanos();
            recordCount += state.makeFlush(common.cluster()).recordCount();
            state.unsent().elapsedNanos = common.clock().nowNanos() - startNanos;
            ready.add(state);
            committed = true;
            if (recordCount < RECORDS_PER_TRANSACTION) continue;
            if (!commit(ready, share.get(), spent)) return false;
            recordCount = 0;
        }
        return commit(ready, share.get(), spent) && committed;
    }

    /** Finds out whether the transaction that failed had committed. Returns false if someone else has committed since. */
    private boolean settle(OwnedPartition state) {
        committer.connect();
        Map<TopicPartition, @Nullable OffsetAndMetadata> offsets =
                common.topics().committedOffsets(List.of(state.partition));
        if (!offsets.containsKey(state.partition))
            throw new KafkaException("a transaction for " + state.partition + " is still open");
        OffsetAndMetadata committed = offsets.get(state.partition);
        state.isInDoubt = false;
        if (!state.unsent().isCommittedAs(committed))
            return committed == null || committed.offset() == state.committedOffset();
        report(List.of(state));
        return true;
    }

    /** Empties the list. Returns false if it has not committed all of it. */
    private boolean commit(List<OwnedPartition> partitions, Share share, Consumer<OwnedPartition> spent) {
        if (partitions.isEmpty()) return true;
        // Offsets of the old topics would pass over records of the new ones, so nothing that was read by them may
        // commit.
        Topics.Identity topics = common.topics().askKafka();
        List<OwnedPartition> outdated = partitions.stream()
                .filter(state -> !state.topics.equals(topics))
                .toList();
        if (!outdated.isEmpty()) {
            outdated.forEach(spent);
            committer.close();
            throw new KafkaException("the topics were made anew");
        }
        if (!partitions.stream().allMatch(state -> share.has(state.partition, state.tenure))) return false;
        long startNanos = common.clock().nowNanos();
        try {
            committer.commit(partitions.stream().map(OwnedPartition::unsent).toList(), share.group());
        } catch (CommitFailedException _) {
            // The group refused the offsets, so the transaction is sure to abort.
            refusedGroup = share.group();
            refusedAtNanos = common.clock().nowNanos();
            return false;
        } catch (KafkaException e) {
            for (OwnedPartition state : partitions) state.isInDoubt = true;
            throw e;
        }
        long elapsedNanos = common.clock().nowNanos() - startNanos;
        long recordCount = partitions.stream()
                .mapToLong(state -> 1L + state.unsent().recordCount())
                .sum();
        for (OwnedPartition state : partitions)
            state.unsent().elapsedNanos +=
                    elapsedNanos / recordCount * (1L + state.unsent().recordCount());
        report(partitions);
        partitions.clear();
        return true;
    }

    private void report(List<OwnedPartition> partitions) {
        List<Flush> flushes = partitions.stream().map(OwnedPartition::unsent).toList();
        for (OwnedPartition state : partitions) {
            load.addFlush(state.number, state.unsent());
            state.committed();
        }
        common.metrics().committed(flushes);
        List<Rejection> rejections =
                flushes.stream().flatMap(flush -> flush.rejections.stream()).toList();
        rejections.stream()
                .limit(WARNINGS_PER_FLUSH)
                .map(rejection -> Warning.of(Warning.Kind.DAMAGE, rejection.describe()))
                .forEach(common.warnings());
        if (rejections.size() > WARNINGS_PER_FLUSH) {
            common.warnings()
                    .accept(Warning.of(
                            Warning.Kind.DAMAGE,
                            common.cluster().name(Topic.REJECTED) + " has all " + rejections.size()
                                    + " rejected records"));
        }
    }

    @Override
    public void close() {
        committer.close();
    }
}
