package dev.hotline.bench.soak;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.SinkRecords;
import dev.hotline.protocol.topics.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Reads records as they are committed, on a thread of its own. */
final class LiveReader implements AutoCloseable {
    interface Listener {
        void accept(Topic topic, ConsumerRecord<byte[], byte[]> record) throws BadRecordException, IOException;
    }

    private final CompletableFuture<Void> reading;
    private volatile boolean stopping;

    /** Sums what resolvers commit. */
    LiveReader(Cluster cluster, int partitionCount, CountSink sums) {
        this(
                cluster,
                List.of(Topic.LINES, Topic.STACKS),
                partitionCount,
                (topic, record) -> SinkRecords.read(topic, record.value(), sums));
    }

    LiveReader(Cluster cluster, List<Topic> topics, int partitionCount, Listener listener) {
        List<TopicPartition> partitions = topics.stream()
                .flatMap(topic ->
                        IntStream.range(0, partitionCount).mapToObj(number -> cluster.partition(topic, number)))
                .toList();
        reading = CompletableFuture.runAsync(
                () -> read(cluster, partitions, listener),
                task -> Thread.ofPlatform().daemon().start(task));
    }

    private void read(Cluster cluster, List<TopicPartition> partitions, Listener listener) {
        try (KafkaConsumer<byte[], byte[]> consumer =
                cluster.newConsumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100), Map.of())) {
            consumer.assign(partitions);
            while (!stopping
                    || consumer.endOffsets(partitions).entrySet().stream()
                            .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100)))
                    listener.accept(cluster.topicNamed(record.topic()), record);
            }
        } catch (BadRecordException | IOException e) {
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
