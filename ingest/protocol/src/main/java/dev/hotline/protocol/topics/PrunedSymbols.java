package dev.hotline.protocol.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;

/** Learns which build ids are removed from {@code hotline.symbols} from now on. It reads only what is added. For one thread. */
public final class PrunedSymbols implements AutoCloseable {
    private static final Duration POLL = Duration.ofSeconds(1);

    private final KafkaConsumer<byte[], byte[]> consumer;

    /** For a topic that exists. */
    public PrunedSymbols(Cluster cluster) {
        consumer = cluster.impatient().newConsumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 0), Map.of());
        try {
            consumer.assign(consumer.partitionsFor(cluster.name(Topic.SYMBOLS)).stream()
                    .map(info -> cluster.partition(Topic.SYMBOLS, info.partition()))
                    .toList());
            consumer.endOffsets(consumer.assignment()).forEach(consumer::seek);
        } catch (KafkaException e) {
            close();
            throw e;
        }
    }

    /** With nothing new, that is one request. */
    public void forEachNew(Consumer<String> action) {
        while (consumer.endOffsets(consumer.assignment()).entrySet().stream()
                .anyMatch(end -> consumer.position(end.getKey()) != end.getValue())) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                if (record.value() == null && record.key() != null)
                    action.accept(SymbolIndex.buildIdIn(new String(record.key(), UTF_8)));
            }
        }
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
