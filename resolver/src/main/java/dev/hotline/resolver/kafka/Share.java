package dev.hotline.resolver.kafka;

import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * The partitions that one worker may count, in one generation of the group. They are read together, since the broker
 * checks only the generation: with a newer one, a worker could commit for a partition that it has lost.
 *
 * @param tenures a partition gets a new number each time that it is given, since another may have counted it in between
 * @param leaving those of them that are to be committed and given up
 */
record Share(
        ConsumerGroupMetadata group,
        Map<TopicPartition, Long> tenures,
        Set<TopicPartition> leaving,
        int workerCount,
        long roundBytes) {
    boolean has(TopicPartition partition, long tenure) {
        return Objects.equals(tenures.get(partition), tenure);
    }
}
