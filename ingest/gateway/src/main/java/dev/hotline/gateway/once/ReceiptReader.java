package dev.hotline.gateway.once;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.model.Warning;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.Receipt;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Follows {@code hotline.posts} on a thread of its own, until it is closed. */
final class ReceiptReader implements AutoCloseable {
    private static final Duration POLL = Duration.ofSeconds(1);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(500);

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final List<TopicPartition> partitions;
    private final Receipts receipts;
    private final Consumer<Warning> warnings;
    private boolean hasStarted;
    private volatile boolean closed;

    ReceiptReader(Cluster cluster, int partitionCount, Receipts receipts, Consumer<Warning> warnings) {
        this.receipts = receipts;
        this.warnings = warnings;
        partitions = IntStream.range(0, partitionCount)
                .mapToObj(number -> cluster.partition(Topic.POSTS, number))
                .toList();
        consumer = cluster.newConsumer(Map.of(), Map.of());
        consumer.assign(partitions);
        Thread.ofPlatform().daemon().name("hotline-receipts").start(this::run);
    }

    private void run() {
        while (!closed) {
            try {
                if (!hasStarted) seekToRecent();
                read();
            } catch (KafkaException e) {
                receipts.cannotRead(e);
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
        }
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    /** Earlier receipts would not fit. Each takes two offsets or more, with the end of its transaction. */
    private void seekToRecent() {
        long offsetCount = 2L * Receipts.MAX_NAMES / partitions.size();
        Map<TopicPartition, Long> starts = consumer.beginningOffsets(partitions);
        consumer.endOffsets(partitions)
                .forEach((partition, end) ->
                        consumer.seek(partition, Math.max(requireNonNull(starts.get(partition)), end - offsetCount)));
        hasStarted = true;
    }

    private void read() {
        receipts.readUpTo(partitions.stream().collect(Collectors.toMap(TopicPartition::partition, consumer::position)));
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
            try {
                receipts.add(Receipt.parseFrom(requireNonNullElse(record.value(), new byte[0])), record.timestamp());
            } catch (InvalidProtocolBufferException e) {
                warnings.accept(Warning.of(
                        Warning.Kind.DAMAGE,
                        "skipped " + record.topic() + "-" + record.partition() + " offset " + record.offset()
                                + ": it is not a receipt"));
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        consumer.wakeup();
    }
}
