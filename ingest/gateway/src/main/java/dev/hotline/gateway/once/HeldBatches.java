package dev.hotline.gateway.once;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.producer.sink.RecordSink;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.CodeRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.LongConsumer;
import org.apache.kafka.clients.producer.RecordMetadata;

/**
 * Sends a post's code at once, and holds its batches for one short transaction. Code stays out of that, since an open
 * transaction would hide other producers' later code from the resolvers, who would then reject those producers' batches.
 */
final class HeldBatches implements RecordSink {
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Batch(int partition, byte[] record) {}

    private final RecordSink plain;
    private final LongConsumer heap;
    private final List<Batch> batches = new ArrayList<>();

    /** Each names its closing batch by its place among the batches, until that has an offset. */
    private final List<CodeRecord> closingNotes = new ArrayList<>();

    private final Map<Batch, Future<RecordMetadata>> offsets = new HashMap<>();

    /** {@code heap} hears of the bytes that are held, and throws if they are too many. */
    HeldBatches(RecordSink plain, LongConsumer heap) {
        this.plain = plain;
        this.heap = heap;
    }

    @Override
    public int partitionCount() {
        return plain.partitionCount();
    }

    @Override
    public synchronized CompletableFuture<Long> send(Topic topic, int partition, byte[] record) {
        if (topic == Topic.SAMPLES) {
            heap.accept(record.length);
            batches.add(new Batch(partition, record));
            return CompletableFuture.completedFuture(batches.size() - 1L);
        }
        try {
            CodeRecord code = CodeRecord.parseFrom(record);
            if (!code.hasClosingBatchOffset()) return plain.send(topic, partition, record);
            closingNotes.add(code);
            return CompletableFuture.completedFuture(0L);
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalStateException("the producer wrote no code record", e);
        }
    }

    synchronized void sendIn(Transaction transaction) {
        for (Batch batch : batches) offsets.put(batch, transaction.send(Topic.SAMPLES, batch.partition, batch.record));
    }

    /**
     * Frees the resolvers of this post's code, on a thread of its own. If that fails, they keep the code until its epoch
     * runs out. Closing batches have no samples, so sending one again does no harm.
     */
    void closeEpochs(boolean isCommitted) {
        Thread.startVirtualThread(() -> {
            try {
                sendClosings(isCommitted);
            } catch (RuntimeException _) {
                // The post's own answer has told of the outage.
            }
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing depends on the notes.
    private synchronized void sendClosings(boolean isCommitted) {
        for (CodeRecord note : closingNotes) {
            Batch closing = batches.get((int) note.getClosingBatchOffset());
            Future<RecordMetadata> committed = isCommitted ? offsets.get(closing) : null;
            long offset = committed != null
                    ? Cluster.await(committed).offset()
                    : Cluster.await(plain.send(Topic.SAMPLES, closing.partition, closing.record));
            plain.send(
                    Topic.CODE,
                    closing.partition,
                    note.toBuilder().setClosingBatchOffset(offset).build().toByteArray());
        }
    }

    /** The connection outlives the post's producer. */
    @Override
    public void close() {}
}
