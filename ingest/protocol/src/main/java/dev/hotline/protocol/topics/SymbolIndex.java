package dev.hotline.protocol.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.model.Warning;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.wire.NativeTableInfo;
import dev.hotline.protocol.wire.SymbolsEntry;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** What {@code hotline.symbols} holds, read into memory. One thread catches up, and any may ask. */
public final class SymbolIndex implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final String topic;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Consumer<Warning> warnings;
    private final Map<String, NavigableMap<String, SymbolsEntry>> byBuildId = new HashMap<>();
    private final Map<String, Set<String>> buildIdsByOtelFileId = new HashMap<>();
    private long version;

    public SymbolIndex(Cluster cluster, Consumer<Warning> warnings) {
        this.warnings = warnings;
        topic = cluster.name(Topic.SYMBOLS);
        consumer = cluster.newConsumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 0), Map.of());
    }

    public static String keyOf(NativeTableInfo table) {
        return table.getBuildId() + "/" + table.getQuality();
    }

    static String buildIdIn(String key) {
        return key.substring(0, Math.max(0, key.lastIndexOf('/')));
    }

    public static String chunkKeyOf(NativeTableInfo table, int startByte) {
        return NativeTable.nameOf(table).toHex() + "/" + startByte;
    }

    /** Reads all that Kafka had acknowledged before this call. With nothing new, that is one request. */
    public void catchUp() {
        List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                .map(partition -> new TopicPartition(topic, partition.partition()))
                .toList();
        if (partitions.size() != consumer.assignment().size()) consumer.assign(partitions);
        Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
        if (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) > end.getValue())) forget();
        long deadlineNanos = System.nanoTime() + PATIENCE.toNanos();
        while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
            if (System.nanoTime() - deadlineNanos > 0)
                throw new TimeoutException(topic + " could not be read to its end");
            consumer.poll(POLL).forEach(this::read);
        }
    }

    /** For the thread that catches up, when the topic was made anew: it is then read from its start. */
    public synchronized void forget() {
        consumer.seekToBeginning(consumer.assignment());
        byBuildId.clear();
        buildIdsByOtelFileId.clear();
        version++;
    }

    private synchronized void read(ConsumerRecord<byte[], byte[]> record) {
        String key = record.key() == null ? "" : new String(record.key(), UTF_8);
        String buildId = buildIdIn(key);
        NavigableMap<String, SymbolsEntry> entries = byBuildId.computeIfAbsent(buildId, unused -> new TreeMap<>());
        SymbolsEntry earlier = entries.remove(key);
        version++;
        if (record.value() == null) {
            if (!entries.isEmpty()) return;
            byBuildId.remove(buildId);
            if (earlier != null)
                buildIdsByOtelFileId.computeIfPresent(earlier.getTable().getOtelFileId(), (unused, ids) -> {
                    ids.remove(buildId);
                    return ids.isEmpty() ? null : ids;
                });
            return;
        }
        try {
            SymbolsEntry entry = SymbolsEntry.parseFrom(record.value());
            BadRecordException.checkFormat(entry.getFormat());
            if (!key.equals(keyOf(entry.getTable()))) throw new BadRecordException("its key is not BUILD_ID/QUALITY");
            entries.put(key, entry);
            if (!entry.getTable().getOtelFileId().isEmpty())
                buildIdsByOtelFileId
                        .computeIfAbsent(entry.getTable().getOtelFileId(), unused -> new HashSet<>())
                        .add(buildId);
        } catch (InvalidProtocolBufferException | BadRecordException e) {
            warnings.accept(Warning.at(
                    Warning.Kind.DAMAGE,
                    topic + "-" + record.partition(),
                    "offset " + record.offset(),
                    "the entry is skipped: " + e.getMessage()));
        }
    }

    /** The best first. OpenTelemetry's id of a file hashes only its ends, so it finds nothing if two builds share it. */
    public synchronized List<SymbolsEntry> entriesOf(String id) {
        Set<String> builds = buildIdsByOtelFileId.getOrDefault(id, Set.of());
        String buildId = builds.size() == 1 ? builds.iterator().next() : id;
        return byBuildId.getOrDefault(buildId, Collections.emptyNavigableMap()).values().stream()
                .sorted(Comparator.comparingInt(entry -> -entry.getTable().getQuality()))
                .toList();
    }

    /** Changes whenever an entry does. */
    public synchronized long version() {
        return version;
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
