package dev.hotline.resolver.kafka;

import dev.hotline.protocol.topics.Cluster;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Writes some flushes' records and offsets in one transaction. */
final class Committer implements AutoCloseable {
    /** Short, because a killed resolver's open transaction holds up every reader of the sinks until it times out. */
    private static final int FIRST_TIMEOUT_MILLIS = 4000;

    private static final int MAX_TIMEOUT_MILLIS = 512_000;
    /** A fifth of what a core can send. */
    private static final int RECORDS_PER_MILLI = 50;

    private final Cluster cluster;
    private final String transactionalId;
    private @Nullable KafkaProducer<byte[], byte[]> producer;
    private int timeoutMillis = FIRST_TIMEOUT_MILLIS;
    private int shortestTimeoutMillis = FIRST_TIMEOUT_MILLIS;

    Committer(Cluster cluster) {
        this.cluster = cluster;
        transactionalId = cluster.resolverGroup() + "." + UUID.randomUUID();
    }

    /** After a failure this also settles the last transaction, one way or the other, so that offsets can be trusted. */
    KafkaProducer<byte[], byte[]> connect() {
        if (producer != null) return producer;
        KafkaProducer<byte[], byte[]> fresh = cluster.newProducer(
                Map.of(ProducerConfig.BATCH_SIZE_CONFIG, 256 << 10),
                Map.of(
                        ProducerConfig.TRANSACTIONAL_ID_CONFIG, transactionalId,
                        ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, timeoutMillis));
        producer = fresh;
        try {
            fresh.initTransactions();
        } catch (KafkaException e) {
            close();
            throw e;
        }
        return fresh;
    }

    /** The group's metadata fences a resolver that has lost the partitions without knowing it. */
    @SuppressWarnings("FutureReturnValueIgnored") // The commit fails if any send did.
    void commit(List<Flush> flushes, ConsumerGroupMetadata group) {
        fitTimeoutTo(flushes.stream().mapToInt(Flush::recordCount).sum());
        KafkaProducer<byte[], byte[]> transaction = connect();
        long startNanos = System.nanoTime();
        try {
            transaction.beginTransaction();
            Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
            for (Flush flush : flushes) {
                flush.forEachRecord(transaction::send);
                offsets.put(flush.partition, flush.offset);
            }
            transaction.sendOffsetsToTransaction(offsets, group);
            transaction.commitTransaction();
        } catch (KafkaException | IllegalStateException e) {
            // A machine too slow for the timeout would otherwise fail at the same flush for ever.
            if (TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos) >= timeoutMillis) {
                timeoutMillis = Math.min(2 * timeoutMillis, MAX_TIMEOUT_MILLIS);
                shortestTimeoutMillis = timeoutMillis;
            }
            close();
            throw e instanceof KafkaException kafka ? kafka : new KafkaException(e);
        }
    }

    /** Ahead of time, since a transaction that times out must be sent again. A new timeout takes a new producer. */
    private void fitTimeoutTo(int recordCount) {
        int neededMillis = recordCount / RECORDS_PER_MILLI;
        int roomyMillis = Math.clamp(2L * neededMillis, shortestTimeoutMillis, MAX_TIMEOUT_MILLIS);
        if (neededMillis <= timeoutMillis && timeoutMillis <= 2 * roomyMillis) return;
        timeoutMillis = roomyMillis;
        close();
    }

    @Override
    public void close() {
        if (producer != null) producer.close(Duration.ZERO);
        producer = null;
    }
}
