package dev.hotline.gateway.once;

import static java.util.Objects.requireNonNull;

import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** One transactional id, for one transaction at a time. Close it after a failure; it can then begin again. */
final class Transaction implements AutoCloseable {
    /** A killed gateway's open transaction holds up the readers of its partitions for this long. */
    private static final int TIMEOUT_MILLIS = 20_000;

    private static final int BUFFER_BYTES = 4 << 20;
    /** So that the batches of all partitions go in one request. A commit sends them at once. */
    private static final int LINGER_MILLIS = 100;

    private final Cluster cluster;
    private final String id;
    private @Nullable KafkaProducer<byte[], byte[]> producer;

    Transaction(Cluster cluster) {
        this.cluster = cluster;
        id = cluster.name(Topic.POSTS) + "." + UUID.randomUUID();
    }

    /** After a failure this first settles the last transaction, one way or the other. */
    void begin() {
        if (producer == null) {
            producer = cluster.newProducer(
                    Map.of(ProducerConfig.BUFFER_MEMORY_CONFIG, BUFFER_BYTES),
                    Map.of(
                            ProducerConfig.TRANSACTIONAL_ID_CONFIG,
                            id,
                            ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
                            TIMEOUT_MILLIS,
                            ProducerConfig.LINGER_MS_CONFIG,
                            LINGER_MILLIS,
                            ProducerConfig.MAX_BLOCK_MS_CONFIG,
                            PostWriter.PATIENCE_MILLIS,
                            ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG,
                            PostWriter.PATIENCE_MILLIS,
                            ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG,
                            PostWriter.PATIENCE_MILLIS + LINGER_MILLIS));
            producer.initTransactions();
        }
        producer.beginTransaction();
    }

    Future<RecordMetadata> send(Topic topic, int partition, byte[] record) {
        return requireNonNull(producer).send(new ProducerRecord<>(cluster.name(topic), partition, null, record));
    }

    /** Returns its offset. */
    long sendNow(Topic topic, int partition, byte[] record) {
        Future<RecordMetadata> sent = send(topic, partition, record);
        requireNonNull(producer).flush();
        return Cluster.await(sent).offset();
    }

    /** If it throws, all of the records may be committed, or none. */
    void commit() {
        requireNonNull(producer).commitTransaction();
    }

    void abort() {
        requireNonNull(producer).abortTransaction();
    }

    @Override
    public void close() {
        if (producer != null) producer.close(Duration.ZERO);
        producer = null;
    }
}
