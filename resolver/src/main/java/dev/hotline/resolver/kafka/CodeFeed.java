package dev.hotline.resolver.kafka;

import static java.util.Objects.requireNonNull;

import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads {@code hotline.code} for one worker's partitions. It is outside the group, because no
 * cooperative assignor keeps equal partition numbers of two topics together.
 */
final class CodeFeed implements AutoCloseable {
    /** Also the longest that a question about the end offsets waits behind an idle fetch. */
    private static final int FETCH_WAIT_MILLIS = 10;

    private final Cluster cluster;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Map<TopicPartition, OwnedPartition> partitions = new HashMap<>();

    CodeFeed(Cluster cluster) {
        this.cluster = cluster;
        consumer = cluster.newConsumer(
                Map.of(
                        ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                        FETCH_WAIT_MILLIS,
                        ConsumerConfig.METADATA_MAX_AGE_CONFIG,
                        10_000),
                Map.of());
    }

    /** The two topics differ in their partitions while an operator adds some. */
    boolean has(int partitionNumber) {
        return partitionNumber
                < consumer.partitionsFor(cluster.name(Topic.CODE)).size();
    }

    void start(OwnedPartition owned, long startMillis) {
        TopicPartition partition = cluster.partition(Topic.CODE, owned.number);
        // The end is asked for first: a record that arrives between the two questions then lies past it.
        long endOffset = endOffset(owned);
        OffsetAndTimestamp first =
                consumer.offsetsForTimes(Map.of(partition, startMillis)).get(partition);
        owned.readCodeFrom(startMillis, first == null ? endOffset : first.offset());
        add(owned);
    }

    long endOffset(OwnedPartition owned) {
        TopicPartition partition = cluster.partition(Topic.CODE, owned.number);
        return requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
    }

    /** For a partition that knows where its code is to be read from. */
    void add(OwnedPartition owned) {
        TopicPartition partition = cluster.partition(Topic.CODE, owned.number);
        partitions.put(partition, owned);
        consumer.assign(Set.copyOf(partitions.keySet()));
        consumer.seek(partition, owned.nextCodeOffset());
    }

    /** From the first record that each partition has not been given. */
    void readOn() {
        partitions.forEach((partition, owned) -> consumer.seek(partition, owned.nextCodeOffset()));
    }

    void remove(OwnedPartition owned) {
        if (partitions.remove(cluster.partition(Topic.CODE, owned.number)) != null) {
            consumer.assign(Set.copyOf(partitions.keySet()));
        }
    }

    /** Reads for the partitions that wait for code, and ahead for those that have no backlog of batches. */
    boolean poll(Predicate<OwnedPartition> keepsUp) {
        if (partitions.isEmpty()) return false;
        List<TopicPartition> starved = new ArrayList<>();
        partitions.forEach((partition, owned) -> {
            boolean waits = owned.neededCodeOffset() != OwnedPartition.NOT_SET;
            if (waits) starved.add(partition);
            if (waits || (keepsUp.test(owned) && owned.hasRoomForCode())) consumer.resume(List.of(partition));
            else consumer.pause(List.of(partition));
        });
        ConsumerRecords<byte[], byte[]> records =
                consumer.poll(Duration.ofMillis(starved.isEmpty() ? 0 : FETCH_WAIT_MILLIS));
        for (TopicPartition partition : records.partitions())
            records.records(partition).forEach(owner(partition)::addCode);
        partitions.forEach((partition, owned) -> owned.codeWasReadUpTo(consumer.position(partition)));

        starved.removeAll(records.partitions());
        // The end that the last fetch saw saves a question while code is still on its way.
        starved.removeIf(partition -> owner(partition).neededCodeOffset()
                < consumer.position(partition) + consumer.currentLag(partition).orElse(0));
        if (!starved.isEmpty()) {
            consumer.endOffsets(starved)
                    .forEach((partition, end) -> owner(partition).rejectNextBatchIfPast(end));
        }
        return !records.isEmpty();
    }

    private OwnedPartition owner(TopicPartition partition) {
        return requireNonNull(partitions.get(partition));
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
