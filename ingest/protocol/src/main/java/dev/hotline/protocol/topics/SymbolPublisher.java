package dev.hotline.protocol.topics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.hotline.model.Limits;
import dev.hotline.model.Warning;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.wire.NativeTableInfo;
import dev.hotline.protocol.wire.SymbolsChunk;
import dev.hotline.protocol.wire.SymbolsEntry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Sends native tables to Kafka, each once. For use by one thread. */
public final class SymbolPublisher implements AutoCloseable {
    private final Cluster cluster;
    private final int chunkPartitionCount;
    private final SymbolIndex index;
    private final KafkaProducer<byte[], byte[]> producer;

    public SymbolPublisher(Cluster cluster, Consumer<Warning> warnings) {
        this.cluster = cluster;
        chunkPartitionCount = requireNonNull(cluster.ensureTopics().get(Topic.SYMBOLS_CHUNKS));
        index = new SymbolIndex(cluster, warnings);
        producer = cluster.newProducer(Map.of(ProducerConfig.LINGER_MS_CONFIG, 0), Map.of());
    }

    /** Whether Kafka has a table for its build id that is as good or better. */
    public boolean has(NativeTableInfo table) {
        index.catchUp();
        return index.entriesOf(table.getBuildId()).stream()
                .anyMatch(entry -> entry.getTable().getQuality() >= table.getQuality()
                        && entry.getTable().getOtelFileId().equals(table.getOtelFileId()));
    }

    /** Returns once Kafka has it all. The entry goes last, so no resolver learns of a table that is not whole. */
    public void publish(NativeTable table) {
        NativeTableInfo info = table.info();
        // By its name, so that a chunk which is sent again replaces the first.
        int partition = Math.floorMod(info.getNameLow(), chunkPartitionCount);
        List<Future<RecordMetadata>> chunks = new ArrayList<>();
        for (int start = 0; start < info.getSizeBytes(); start += Limits.MAX_TABLE_BYTES) {
            SymbolsChunk chunk = SymbolsChunk.newBuilder()
                    .setFormat(Limits.FORMAT)
                    .setData(table.wireTable()
                            .substring(start, Math.min(start + Limits.MAX_TABLE_BYTES, info.getSizeBytes())))
                    .build();
            chunks.add(send(Topic.SYMBOLS_CHUNKS, partition, SymbolIndex.chunkKeyOf(info, start), chunk.toByteArray()));
        }
        SymbolsEntry entry = SymbolsEntry.newBuilder()
                .setFormat(Limits.FORMAT)
                .setTable(info)
                .setChunkPartition(partition)
                .setFirstChunkOffset(chunks.stream()
                        .mapToLong(chunk -> Cluster.await(chunk).offset())
                        .min()
                        .orElse(0))
                .build();
        Cluster.await(send(Topic.SYMBOLS, null, SymbolIndex.keyOf(info), entry.toByteArray()));
    }

    private Future<RecordMetadata> send(Topic topic, @Nullable Integer partition, String key, byte[] value) {
        return producer.send(new ProducerRecord<>(cluster.name(topic), partition, key.getBytes(UTF_8), value));
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
        index.close();
    }
}
