package dev.hotline.gateway.once;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.model.Warning;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.Receipt;
import dev.hotline.protocol.wire.ReceiptRecord;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Follows {@code hotline.posts} on a thread of its own, until it is closed. */
final class ReceiptReader implements AutoCloseable {
    private static final Duration POLL = Duration.ofSeconds(1);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(500);
    /** What a gateway reads as it starts, while posts wait. A transaction takes two offsets, and may have a hundred receipts. */
    private static final long MAX_EARLIER_OFFSETS = 200_000;

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final TopicPartition partition;
    private final Receipts receipts;
    private final Consumer<Warning> warnings;
    private boolean hasStarted;
    private volatile boolean closed;

    ReceiptReader(Cluster cluster, Receipts receipts, Consumer<Warning> warnings) {
        this.receipts = receipts;
        this.warnings = warnings;
        partition = cluster.partition(Topic.POSTS, Connection.RECEIPTS_PARTITION);
        consumer = cluster.newConsumer(Map.of(), Map.of());
        consumer.assign(List.of(partition));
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

    private void seekToRecent() {
        long start =
                requireNonNull(consumer.beginningOffsets(List.of(partition)).get(partition));
        long end = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
        consumer.seek(partition, Math.max(start, end - MAX_EARLIER_OFFSETS));
        hasStarted = true;
    }

    private void read() {
        receipts.readUpTo(consumer.position(partition));
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
            try {
                for (Receipt receipt : ReceiptRecord.parseFrom(requireNonNullElse(record.value(), new byte[0]))
                        .getReceiptsList()) receipts.add(receipt, record.timestamp());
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
