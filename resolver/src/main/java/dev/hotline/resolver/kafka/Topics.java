package dev.hotline.resolver.kafka;

import dev.hotline.model.Warning;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.topics.TopicIds;
import dev.hotline.store.symbols.kafka.KafkaTables;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What a resolver's threads know of the topics. Each time that these are made anew, they get another identity. */
final class Topics implements AutoCloseable {
    /** {@code name} differs for other topics of code or samples, and suits a file. */
    record Identity(String name, int remakeCount, Map<Topic, Integer> partitionCounts) {}

    final KafkaTables nativeTables;

    private final Cluster cluster;
    private final TopicIds ids;
    private final Admin admin;
    private Identity identity;
    private boolean isOutdated;

    /** Makes the topics if they are missing, and throws {@link KafkaException} if no broker answers. */
    Topics(Cluster cluster, Consumer<Warning> warnings) {
        this.cluster = cluster;
        Map<Topic, Integer> partitionCounts = cluster.ensureTopics();
        ids = TopicIds.asOfNow(cluster);
        identity = new Identity(nameOf(ids), 0, partitionCounts);
        admin = cluster.newAdmin();
        nativeTables = new KafkaTables(cluster, warnings);
    }

    private static String nameOf(TopicIds ids) {
        return ids.idOf(Topic.CODE) + "." + ids.idOf(Topic.SAMPLES);
    }

    /**
     * The group's offsets, with null for a partition that has none. One is left out while an open transaction may still
     * change it, where a consumer would wait, and hold up its other partitions.
     */
    Map<TopicPartition, @Nullable OffsetAndMetadata> committedOffsets(Collection<TopicPartition> partitions) {
        String group = cluster.resolverGroup();
        return new HashMap<>(Cluster.await(admin.listConsumerGroupOffsets(
                        Map.of(group, new ListConsumerGroupOffsetsSpec().topicPartitions(partitions)),
                        new ListConsumerGroupOffsetsOptions().requireStable(true))
                .partitionsToOffsetAndMetadata(group)));
    }

    synchronized Identity askKafka() {
        isOutdated |= !ids.findRemade().isEmpty();
        if (isOutdated) {
            nativeTables.forget();
            identity = new Identity(nameOf(ids), identity.remakeCount + 1, cluster.ensureTopics());
            isOutdated = false;
        }
        return identity;
    }

    @Override
    public void close() {
        nativeTables.close();
        ids.close();
        admin.close(Duration.ZERO);
    }
}
