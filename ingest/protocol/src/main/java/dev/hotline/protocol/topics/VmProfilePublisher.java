package dev.hotline.protocol.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.MethodProfile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/** Sends JVMs' own profiles to Kafka. */
public final class VmProfilePublisher {
    private static final int PATIENCE_MILLIS = 15_000;

    private VmProfilePublisher() {}

    /** Returns once Kafka has them. A snapshot comes once a minute at the most, so none keeps a connection. */
    public static void publish(
            Cluster cluster, String service, String version, Map<String, String> labels, List<MethodProfile> methods) {
        if (methods.isEmpty()) return;
        KafkaProducer<byte[], byte[]> producer = cluster.newProducer(
                Map.of(
                        ProducerConfig.BUFFER_MEMORY_CONFIG,
                        4 << 20,
                        ProducerConfig.BATCH_SIZE_CONFIG,
                        256 << 10,
                        ProducerConfig.MAX_BLOCK_MS_CONFIG,
                        PATIENCE_MILLIS,
                        ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG,
                        PATIENCE_MILLIS / 2,
                        ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG,
                        PATIENCE_MILLIS),
                Map.of());
        try {
            List<Future<RecordMetadata>> sent = new ArrayList<>();
            for (MethodProfile method : methods) {
                MethodProfile labelled = method.toBuilder()
                        .setService(service)
                        .setVersion(version)
                        .addAllLabels(Labels.toWire(labels))
                        .build();
                Future<RecordMetadata> result = producer.send(new ProducerRecord<>(
                        cluster.name(Topic.VM_PROFILES), service.getBytes(UTF_8), labelled.toByteArray()));
                // With no broker, each send would wait its full time.
                if (result.isDone()) Cluster.await(result);
                sent.add(result);
            }
            sent.forEach(Cluster::await);
        } finally {
            producer.close(Duration.ZERO);
        }
    }
}
