package dev.hotline.bench.soak;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.kafka.Cluster;
import dev.hotline.protocol.kafka.Topic;
import dev.hotline.protocol.sink.SinkRecords;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Sums what resolvers commit, as they do, on a thread of its own. */
final class LiveReader implements AutoCloseable {
    private final CompletableFuture<Void> reading;
    private volatile boolean stopping;

    LiveReader(Cluster cluster, int partitionCount, Sums sums) {
        List<TopicPartition> partitions = Stream.of(Topic.LINES, Topic.STACKS)
                .flatMap(topic ->
                        IntStream.range(0, partitionCount).mapToObj(number -> cluster.partition(topic, number)))
                .toList();
        reading = CompletableFuture.runAsync(
                () -> read(cluster, partitions, sums),
                task -> Thread.ofPlatform().daemon().start(task));
    }

    private void read(Cluster cluster, List<TopicPartition> partitions, Sums sums) {
        try (KafkaConsumer<byte[], byte[]> consumer =
                cluster.newConsumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100), Map.of())) {
            consumer.assign(partitions);
            while (!stopping
                    || consumer.endOffsets(partitions).entrySet().stream()
                            .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100)))
                    SinkRecords.read(cluster.topicNamed(record.topic()), record.value(), sums);
            }
        } catch (BadRecordException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Once it has read all that is committed. */
    void finish() {
        stopping = true;
        reading.join();
    }

    @Override
    public void close() {
        stopping = true;
    }
}
