package dev.hotline.store.profile.kafka;

import static java.util.Objects.requireNonNull;

import dev.hotline.protocol.kafka.Cluster;
import dev.hotline.protocol.kafka.Topic;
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
    private Backlog() {}

    /** Empty if it cannot be known, as for a client that may read only the sinks. */
    public static OptionalLong batches(Cluster cluster) {
        try (Admin admin = cluster.newAdmin()) {
            return batches(cluster, admin);
        }
    }

    public static OptionalLong batches(Cluster cluster, Admin admin) {
        try {
            String topic = cluster.name(Topic.SAMPLES);
            List<TopicPartition> partitions = requireNonNull(
                            Cluster.await(admin.describeTopics(List.of(topic)).allTopicNames())
                                    .get(topic))
                    .partitions()
                    .stream()
                    .map(partition -> cluster.partition(Topic.SAMPLES, partition.partition()))
                    .toList();
            Map<TopicPartition, OffsetAndMetadata> committed = Cluster.await(
                    admin.listConsumerGroupOffsets(cluster.resolverGroup()).partitionsToOffsetAndMetadata());
            Map<TopicPartition, Long> starts = offsets(admin, partitions, OffsetSpec.earliest());
            long batches = 0;
            for (Map.Entry<TopicPartition, Long> end :
                    offsets(admin, partitions, OffsetSpec.latest()).entrySet()) {
                OffsetAndMetadata counted = committed.get(end.getKey());
                batches += end.getValue()
                        - Math.max(requireNonNull(starts.get(end.getKey())), counted == null ? 0 : counted.offset());
            }
            return OptionalLong.of(batches);
        } catch (KafkaException e) {
            return OptionalLong.empty();
        }
    }

    private static Map<TopicPartition, Long> offsets(Admin admin, List<TopicPartition> partitions, OffsetSpec which) {
        Map<TopicPartition, OffsetSpec> questions =
                partitions.stream().collect(Collectors.toMap(each -> each, _ -> which));
        return Cluster.await(admin.listOffsets(questions).all()).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, answer -> answer.getValue().offset()));
    }
}
