package dev.hotline.store.symbols.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.model.Limits;
import dev.hotline.model.Warning;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.table.TableName;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.SymbolIndex;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.NativeTableInfo;
import dev.hotline.protocol.wire.SymbolsChunk;
import dev.hotline.protocol.wire.SymbolsEntry;
import dev.hotline.store.code.table.TableEncoder;
import dev.hotline.store.symbols.TableSource;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/** The published tables. Their chunks are read, checked and laid out on a thread of its own. For any thread. */
public final class KafkaTables implements TableSource, AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);
    /** The chunks, their columns and the laid-out table are all on the heap for a moment. */
    private static final int HEAP_BYTES_PER_TABLE_BYTE = 10;

    private final Cluster cluster;
    private final Consumer<Warning> warnings;
    private final SymbolIndex index;

    /** A resolver's threads tend to meet a new binary together, and share one download. */
    private final Map<SymbolsEntry, Future<MemorySegment>> underWay = new ConcurrentHashMap<>();

    private final ExecutorService fetcher = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("hotline-symbols").daemon().factory());

    public KafkaTables(Cluster cluster, Consumer<Warning> warnings) {
        this.cluster = cluster;
        this.warnings = warnings;
        index = new SymbolIndex(cluster, warnings);
    }

    /** Learns of every table that was published before this call. */
    public synchronized void catchUp() {
        index.catchUp();
    }

    /** Forgets what was read, which is no longer there once the topics are made anew. */
    public synchronized void forget() {
        index.forget();
    }

    @Override
    public List<SymbolsEntry> entriesOf(String buildId) {
        return index.entriesOf(buildId);
    }

    @Override
    public long version() {
        return index.version();
    }

    @Override
    public Future<MemorySegment> fetch(SymbolsEntry entry) {
        return underWay.computeIfAbsent(
                entry,
                _ -> fetcher.submit(() -> {
                    try {
                        return download(entry);
                    } finally {
                        underWay.remove(entry);
                    }
                }));
    }

    private MemorySegment download(SymbolsEntry entry) throws BadRecordException, InterruptedException {
        long sizeBytes = Integer.toUnsignedLong(entry.getTable().getSizeBytes());
        if (sizeBytes > Limits.MAX_NATIVE_TABLE_BYTES) throw new BadRecordException("its table is over 1 GiB");
        if (sizeBytes * HEAP_BYTES_PER_TABLE_BYTE > Runtime.getRuntime().maxMemory()) {
            throw new BadRecordException("its table of " + (sizeBytes >> 20) + " MiB needs a heap "
                    + HEAP_BYTES_PER_TABLE_BYTE + " times as large. Set one with HOTLINE_JAVA_OPTS=-Xmx.");
        }
        ByteString wireTable = readPatiently(entry);
        TableName name = TableName.of(wireTable);
        if (!name.equals(NativeTable.nameOf(entry.getTable()))) throw damaged("have another checksum");
        return TableEncoder.encode(name, wireTable);
    }

    private ByteString readPatiently(SymbolsEntry entry) throws BadRecordException, InterruptedException {
        while (true) {
            try {
                return read(entry);
            } catch (RetriableException e) {
                warnings.accept(Warning.of(
                        Warning.Kind.UNNAMED,
                        "still waiting for the symbols of " + entry.getTable().getFileName() + ": " + e.getMessage()));
                Thread.sleep(RETRY_PAUSE);
            }
        }
    }

    private ByteString read(SymbolsEntry entry) throws BadRecordException {
        KafkaConsumer<byte[], byte[]> consumer =
                cluster.newConsumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10), Map.of());
        try {
            return read(entry, consumer);
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    /** Other tables' chunks may lie between these, and compaction may have left only a later copy of one. */
    private ByteString read(SymbolsEntry entry, KafkaConsumer<byte[], byte[]> consumer) throws BadRecordException {
        NativeTableInfo info = entry.getTable();
        int partitionCount =
                consumer.partitionsFor(cluster.name(Topic.SYMBOLS_CHUNKS)).size();
        if (Integer.compareUnsigned(entry.getChunkPartition(), partitionCount) >= 0) throw damaged("are missing");
        TopicPartition partition = cluster.partition(Topic.SYMBOLS_CHUNKS, entry.getChunkPartition());
        long endOffset = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
        consumer.assign(List.of(partition));
        consumer.seek(partition, Math.clamp(entry.getFirstChunkOffset(), 0, endOffset));
        String keyPrefix = NativeTable.nameOf(info).toHex();
        Map<String, ByteString> early = new HashMap<>();
        ByteString table = ByteString.EMPTY;
        while (table.size() < info.getSizeBytes()) {
            ByteString next = early.remove(SymbolIndex.chunkKeyOf(info, table.size()));
            if (next != null) {
                table = table.concat(next);
                continue;
            }
            if (consumer.position(partition) >= endOffset) throw damaged("are missing from byte " + table.size());
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                String key = record.key() == null ? "" : new String(record.key(), UTF_8);
                if (key.startsWith(keyPrefix) && record.value() != null) early.put(key, dataOf(record.value()));
            }
        }
        return table;
    }

    private static ByteString dataOf(byte[] record) throws BadRecordException {
        try {
            SymbolsChunk chunk = SymbolsChunk.parseFrom(record);
            BadRecordException.checkFormat(chunk.getFormat());
            return chunk.getData();
        } catch (InvalidProtocolBufferException e) {
            throw new BadRecordException("a chunk cannot be parsed", e);
        }
    }

    private BadRecordException damaged(String cause) {
        return new BadRecordException("its chunks in " + cluster.name(Topic.SYMBOLS_CHUNKS) + " " + cause
                + ". `hotline symbols publish --force` sends them again.");
    }

    @Override
    public void close() {
        fetcher.shutdownNow();
        index.close();
    }
}
