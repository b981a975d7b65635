package dev.hotline.producer.sink;

import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.RetriableException;

/** Sends to Kafka, and makes the topics on first use.  */
public final class KafkaSink implements RecordSink {
    /** Saves 2 to 3% of the bytes of Kafka's default, for half a millisecond a batch. Higher levels save no more. */
    public static final int ZSTD_LEVEL = 6;

    private static final int BUFFER_BYTES = 4 << 20;
    private static final Duration RETRY_PAUSE = Duration.ofMillis(500);

    private final Cluster cluster;
    private final KafkaProducer<byte[], byte[]> producer;
    private final boolean waitsForEver;
    private volatile boolean topicsExist;
    private volatile OptionalLong lastStoredMillis = OptionalLong.empty();

    /** Waits for a broker for as long as that takes. A send that expired may have been written, and could be neither repeated nor shed. */
    public KafkaSink(Cluster cluster) {
        this(cluster, Integer.MAX_VALUE);
    }

    /** Gives up, for a caller that can tell its own client so. */
    public KafkaSink(Cluster cluster, int patienceMillis) {
        this.cluster = cluster;
        waitsForEver = patienceMillis == Integer.MAX_VALUE;
        Map<String, Object> required = new HashMap<>(Map.of(
                ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, patienceMillis,
                ProducerConfig.RETRIES_CONFIG, Integer.MAX_VALUE,
                ProducerConfig.MAX_BLOCK_MS_CONFIG, patienceMillis));
        if (!waitsForEver)
            required.putAll(Map.of(
                    ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, patienceMillis, ProducerConfig.LINGER_MS_CONFIG, 0));
        producer = cluster.newProducer(
                Map.of(
                        ProducerConfig.BUFFER_MEMORY_CONFIG,
                        BUFFER_BYTES,
                        ProducerConfig.LINGER_MS_CONFIG,
                        0,
                        ProducerConfig.COMPRESSION_ZSTD_LEVEL_CONFIG,
                        ZSTD_LEVEL),
                required);
    }

    @Override
    public int partitionCount() {
        while (!topicsExist) topicsExist = tryToEnsureTopics();
        return Math.min(
                producer.partitionsFor(cluster.name(Topic.CODE)).size(),
                producer.partitionsFor(cluster.name(Topic.SAMPLES)).size());
    }

    private boolean tryToEnsureTopics() {
        try {
            cluster.ensureTopics();
            return true;
        } catch (RetriableException noBrokerYet) {
            if (!waitsForEver) throw noBrokerYet;
            LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            return false;
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the same outcome.
    public CompletableFuture<Long> send(Topic topic, int partition, byte[] record) {
        CompletableFuture<Long> offset = new CompletableFuture<>();
        producer.send(new ProducerRecord<>(cluster.name(topic), partition, null, record), (stored, failure) -> {
            if (failure != null) {
                offset.completeExceptionally(failure);
                return;
            }
            if (stored.hasTimestamp()) lastStoredMillis = OptionalLong.of(stored.timestamp());
            offset.complete(stored.offset());
        });
        return offset;
    }

    @Override
    public OptionalLong lastStoredMillis() {
        return lastStoredMillis;
    }

    @Override
    public void close() {
        close(Duration.ZERO);
    }

    void close(Duration drainTime) {
        producer.close(drainTime);
    }
}
