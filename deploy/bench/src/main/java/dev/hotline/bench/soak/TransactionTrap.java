package dev.hotline.bench.soak;

import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Sits in a resolver's Kafka clients. It holds a transaction open when told to, and can break transactions on purpose. */
public final class TransactionTrap implements ProducerInterceptor<byte[], byte[]>, ConsumerInterceptor<byte[], byte[]> {
    static final String BREAKS_TRANSACTIONS = "hotline.soak.breaksTransactions";
    static final AtomicBoolean ARMED = new AtomicBoolean();
    static final CompletableFuture<Boolean> CONNECTED = new CompletableFuture<>();

    private @Nullable Cluster cluster;
    private @Nullable KafkaProducer<byte[], byte[]> outside;

    @Override
    public void configure(Map<String, ?> settings) {
        // The topics are looked up before any consumer is made.
        CONNECTED.complete(true);
        cluster = Cluster.at(String.valueOf(settings.get(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG)));
        if (Boolean.getBoolean(BREAKS_TRANSACTIONS) && settings.containsKey(ProducerConfig.TRANSACTIONAL_ID_CONFIG))
            outside = cluster.newProducer(Map.of(), Map.of());
    }

    /** When broken, a row goes out beside the transaction, and the transaction gets a record that nobody reads. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A lost row would fail the run too.
    public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
        if (outside == null || cluster == null || !record.topic().equals(cluster.name(Topic.LINES))) return record;
        outside.send(record);
        return new ProducerRecord<>(cluster.name(Topic.VM_PROFILES), new byte[0]);
    }

    @Override
    public void onAcknowledgement(@Nullable RecordMetadata stored, @Nullable Exception failure) {
        if (failure != null || !ARMED.getAndSet(false)) return;
        if (outside != null) outside.flush();
        System.out.println("in a transaction");
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
    }

    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
        return records;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void close() {
        if (outside != null) outside.close();
    }
}
