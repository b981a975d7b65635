package dev.hotline.store.symbols.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.model.Limits;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.SymbolIndex;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.topics.TopicScan;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.SymbolsEntry;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** The published symbols that nothing needs any more, and their removal. */
public final class Pruning {
    /** Chunks with no entry may be those of a table that is still being published. */
    private static final Duration PUBLISHING_TIME = Duration.ofHours(1);

    public record Published(SymbolsEntry entry, Instant time) {
        String buildId() {
            return entry.getTable().getBuildId();
        }

        boolean isAmong(Set<String> ids) {
            String otelFileId = entry.getTable().getOtelFileId();
            return ids.contains(buildId()) || (!otelFileId.isEmpty() && ids.contains(otelFileId));
        }

        String tableName() {
            return NativeTable.nameOf(entry.getTable()).toHex();
        }
    }

    private record Chunk(int partition, String key) {
        String tableName() {
            return key.substring(0, Math.max(0, key.indexOf('/')));
        }
    }

    private final Cluster cluster;
    private final List<Published> unneeded;
    private final long newCount;
    private final long namedCount;

    /** Finds the build ids whose tables are all from before that time, and that neither a history nor a retained epoch names. */
    public Pruning(Cluster cluster, Instant before, Set<String> namedByHistories) throws IOException {
        this.cluster = cluster;
        Collection<Published> all = readEntries();
        Set<String> kept = new HashSet<>(namedByHistories);
        all.stream().filter(each -> !each.time.isBefore(before)).forEach(each -> kept.add(each.buildId()));
        newCount = all.stream().filter(each -> !each.time.isBefore(before)).count();
        // Code outlasts the samples that land in it, so every retained sample's binaries are named there.
        if (!all.stream().allMatch(each -> each.isAmong(kept)))
            TopicScan.since(Instant.EPOCH, cluster, Topic.CODE, record -> addBuildIds(record, kept));
        unneeded = all.stream()
                .filter(each -> !each.isAmong(kept))
                .sorted(Comparator.comparing(Published::time))
                .toList();
        namedCount = all.size() - newCount - unneeded.size();
    }

    /** Of the tables that stay since they are not that old. */
    public long newCount() {
        return newCount;
    }

    /** Of the others that stay. */
    public long namedCount() {
        return namedCount;
    }

    private Collection<Published> readEntries() throws IOException {
        Map<String, Published> byKey = new HashMap<>();
        TopicScan.since(Instant.EPOCH, cluster, Topic.SYMBOLS, record -> {
            byKey.remove(keyOf(record));
            if (record.value() == null) return;
            try {
                SymbolsEntry entry = SymbolsEntry.parseFrom(record.value());
                checkFormat(record, entry.getFormat() > Limits.FORMAT);
                if (keyOf(record).equals(SymbolIndex.keyOf(entry.getTable())))
                    byKey.put(keyOf(record), new Published(entry, Instant.ofEpochMilli(record.timestamp())));
            } catch (InvalidProtocolBufferException _) {
                // No resolver uses it either.
            }
        });
        return byKey.values();
    }

    private static String keyOf(ConsumerRecord<byte[], byte[]> record) {
        return record.key() == null ? "" : new String(record.key(), UTF_8);
    }

    private static void addBuildIds(ConsumerRecord<byte[], byte[]> record, Set<String> named) throws IOException {
        try {
            CodeRecord code = CodeRecord.parseFrom(requireNonNullElse(record.value(), new byte[0]));
            checkFormat(record, code.getFormat() > Limits.ENTRY_FORMAT);
            code.getEventsList().forEach(event -> named.add(event.getMapping().getBuildId()));
            code.getEntriesList().forEach(entry -> named.add(entry.getMapping().getBuildId()));
        } catch (InvalidProtocolBufferException _) {
            // Resolvers reject it, so no sample is counted in it.
        }
    }

    private static void checkFormat(ConsumerRecord<?, ?> record, boolean isNewer) throws IOException {
        if (isNewer)
            throw new IOException(record.topic() + "-" + record.partition() + ", offset " + record.offset()
                    + ": it is of a later release's format, so only that release can tell what it needs.");
    }

    /** The oldest first. */
    public List<Published> unneeded() {
        return unneeded;
    }

    /** Also removes the chunks that no entry names, as after a run that failed. Kafka frees the room as it compacts the topics. */
    public void remove(Instant now) throws IOException {
        Map<Chunk, Instant> chunks = new HashMap<>();
        TopicScan.since(Instant.EPOCH, cluster, Topic.SYMBOLS_CHUNKS, record -> {
            Chunk chunk = new Chunk(record.partition(), keyOf(record));
            if (record.value() == null) chunks.remove(chunk);
            else chunks.put(chunk, Instant.ofEpochMilli(record.timestamp()));
        });
        Set<Published> doomed = Set.copyOf(unneeded);
        Set<String> doomedTables = tablesOf(unneeded.stream());
        // That took a while, and what was published meanwhile stays.
        Collection<Published> current = readEntries();
        Set<String> keptTables = tablesOf(current.stream().filter(each -> !doomed.contains(each)));
        chunks.entrySet()
                .removeIf(chunk -> keptTables.contains(chunk.getKey().tableName())
                        || (!doomedTables.contains(chunk.getKey().tableName())
                                && chunk.getValue().isAfter(now.minus(PUBLISHING_TIME))));
        try (KafkaProducer<byte[], byte[]> producer = cluster.newProducer(Map.of(), Map.of())) {
            // The entries go first, so that no resolver learns of a table that is not whole.
            removeEntries(producer, current.stream().filter(doomed::contains));
            awaitAll(chunks.keySet().stream()
                    .map(chunk -> producer.send(tombstone(Topic.SYMBOLS_CHUNKS, chunk.partition, chunk.key))));
            // A table that was sent again just now may have lost chunks. With its entry gone too, its agent sends it
            // once more.
            Set<String> cutTables =
                    chunks.keySet().stream().map(Chunk::tableName).collect(Collectors.toSet());
            removeEntries(producer, readEntries().stream().filter(each -> cutTables.contains(each.tableName())));
        }
    }

    private static Set<String> tablesOf(Stream<Published> entries) {
        return entries.map(Published::tableName).collect(Collectors.toSet());
    }

    private void removeEntries(KafkaProducer<byte[], byte[]> producer, Stream<Published> entries) {
        awaitAll(entries.map(
                each -> producer.send(tombstone(Topic.SYMBOLS, null, SymbolIndex.keyOf(each.entry.getTable())))));
    }

    private ProducerRecord<byte[], byte[]> tombstone(Topic topic, @Nullable Integer partition, String key) {
        return new ProducerRecord<>(cluster.name(topic), partition, key.getBytes(UTF_8), null);
    }

    private static void awaitAll(Stream<Future<RecordMetadata>> sends) {
        sends.toList().forEach(Cluster::await);
    }
}
