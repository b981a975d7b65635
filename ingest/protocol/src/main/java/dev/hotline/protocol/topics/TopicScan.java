package dev.hotline.protocol.topics;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;

/** Reads a topic once, partition after partition. */
public final class TopicScan {
    private static final Duration POLL = Duration.ofMillis(100);

    private TopicScan() {}

    public interface Reader {
        void read(ConsumerRecord<byte[], byte[]> record) throws IOException;
    }

    /** All that is committed now, from that time on. */
    public static void since(Instant since, Cluster cluster, Topic topic, Reader reader) throws IOException {
        KafkaConsumer<byte[], byte[]> consumer =
                cluster.impatient().newConsumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 50), Map.of());
        try {
            for (PartitionInfo info : consumer.partitionsFor(cluster.name(topic))) {
                TopicPartition partition = cluster.partition(topic, info.partition());
                long end =
                        requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
                OffsetAndTimestamp start = consumer.offsetsForTimes(
                                Map.of(partition, Math.max(0, since.toEpochMilli())))
                        .get(partition);
                consumer.assign(List.of(partition));
                consumer.seek(partition, start == null ? end : start.offset());
                while (consumer.position(partition) < end) {
                    ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
                    // A poll is silent about a broker that has gone, and this is not.
                    if (records.isEmpty()) consumer.endOffsets(List.of(partition));
                    for (ConsumerRecord<byte[], byte[]> record : records) reader.read(record);
                }
            }
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }
}
