package dev.hotline.bench.soak;

import dev.hotline.protocol.kafka.Cluster;
import dev.hotline.protocol.kafka.Topic;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Where each partition of the samples ended at one moment. A sum of counts cannot show that one of them is left behind. */
record SampleEnds(Cluster cluster, Map<TopicPartition, ListOffsetsResultInfo> ends) {
    static SampleEnds now(Cluster cluster, int partitionCount) {
        Map<TopicPartition, OffsetSpec> latest = IntStream.range(0, partitionCount)
                .boxed()
                .collect(
                        Collectors.toMap(number -> cluster.partition(Topic.SAMPLES, number), _ -> OffsetSpec.latest()));
        try (Admin admin = cluster.newAdmin()) {
            return new SampleEnds(
                    cluster, Cluster.await(admin.listOffsets(latest).all()));
        }
    }

    boolean areCommitted() {
        try (Admin admin = cluster.newAdmin()) {
            Map<TopicPartition, OffsetAndMetadata> committed = Cluster.await(
                    admin.listConsumerGroupOffsets(cluster.resolverGroup()).partitionsToOffsetAndMetadata());
            return ends.entrySet().stream().allMatch(end -> {
                OffsetAndMetadata counted = committed.get(end.getKey());
                return (counted == null ? 0 : counted.offset())
                        >= end.getValue().offset();
            });
        }
    }
}
