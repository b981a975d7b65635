package dev.hotline.store.profile.kafka;

import static java.util.Objects.requireNonNull;

import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** What producers have sent and no resolver has committed yet, and so is missing from any sum of the sinks. */
public final class Backlog {
    /** The batches of one partition that wait. */
    public record Range(long startOffset, long endOffset) {}

    private Backlog() {}

    /** Empty if it cannot be known, as for a client that may read only the sinks. */
    public static OptionalLong batches(Cluster cluster) {
        try (Admin admin = cluster.newAdmin()) {
            return batches(cluster, admin);
        }
    }

    public static OptionalLong batches(Cluster cluster, Admin admin) {
        try {
            return OptionalLong.of(byPartition(cluster, admin).values().stream()
                    .mapToLong(range -> range.endOffset - range.startOffset)
                    .sum());
        } catch (KafkaException e) {
            return OptionalLong.empty();
        }
    }

    public static Map<TopicPartition, Range> byPartition(Cluster cluster, Admin admin) {
        String topic = cluster.name(Topic.SAMPLES);
        List<TopicPartition> partitions =
                requireNonNull(Cluster.await(
                                        admin.describeTopics(List.of(topic)).allTopicNames())
                                .get(topic))
                        .partitions()
                        .stream()
                        .map(partition -> cluster.partition(Topic.SAMPLES, partition.partition()))
                        .toList();
        Map<TopicPartition, OffsetAndMetadata> committed = Cluster.await(
                admin.listConsumerGroupOffsets(cluster.resolverGroup()).partitionsToOffsetAndMetadata());
        Map<TopicPartition, Long> starts = offsets(admin, partitions, OffsetSpec.earliest());
        Map<TopicPartition, Range> ranges = new HashMap<>();
        offsets(admin, partitions, OffsetSpec.latest()).forEach((partition, end) -> {
            OffsetAndMetadata counted = committed.get(partition);
            long start = Math.max(requireNonNull(starts.get(partition)), counted == null ? 0 : counted.offset());
            ranges.put(partition, new Range(start, end));
        });
        return ranges;
    }

    private static Map<TopicPartition, Long> offsets(Admin admin, List<TopicPartition> partitions, OffsetSpec which) {
        Map<TopicPartition, OffsetSpec> questions =
                partitions.stream().collect(Collectors.toMap(each -> each, _ -> which));
        return Cluster.await(admin.listOffsets(questions).all()).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, answer -> answer.getValue().offset()));
    }
}
