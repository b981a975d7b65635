package dev.hotline.gateway.once;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.producer.sink.RecordSink;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.CodeRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.LongConsumer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Sends code at once, and holds batches for one short transaction. Code stays out of that, since an open transaction
 * would hide other producers' later code from the resolvers, who would then reject those producers' batches.
 */
final class HeldBatches implements RecordSink {
    private static final class Batch {
        final int partition;
        final byte[] record;
        /** If it is its epoch's last. It lacks the batch's offset. */
        @Nullable
        CodeRecord closingNote;

        @Nullable
        Future<RecordMetadata> sent;

        Batch(int partition, byte[] record) {
            this.partition = partition;
            this.record = record;
        }
    }

    /** The batches that were held at one time. */
    final class Taken {
        private final List<Batch> batches;
        private boolean isCommitted;

        private Taken(List<Batch> batches) {
            this.batches = batches;
        }

        void commitIn(Transaction transaction) {
            for (Batch batch : batches) batch.sent = transaction.send(Topic.SAMPLES, batch.partition, batch.record);
            transaction.commit();
            isCommitted = true;
        }

        /** Frees the resolvers of the epochs that ended. Closing batches have no samples, so those need no transaction. */
        @SuppressWarnings("FutureReturnValueIgnored") // Nothing depends on the notes.
        void closeEpochs() {
            for (Batch batch : batches) {
                CodeRecord note = batch.closingNote;
                if (note == null) continue;
                CompletableFuture<Long> offset = isCommitted
                        ? CompletableFuture.completedFuture(
                                Cluster.await(requireNonNull(batch.sent)).offset())
                        : plain.send(Topic.SAMPLES, batch.partition, batch.record);
                // Not on the thread of Kafka's client, since a send may wait for that thread.
                offset.thenAcceptAsync(
                        at -> plain.send(
                                Topic.CODE,
                                batch.partition,
                                note.toBuilder()
                                        .setClosingBatchOffset(at)
                                        .build()
                                        .toByteArray()),
                        Thread::startVirtualThread);
            }
        }
    }

    private final RecordSink plain;
    private List<Batch> held = new ArrayList<>();
    /** The producer knows a batch by its place among all that were ever held. */
    private long takenCount;

    private LongConsumer heap = _ -> {};

    HeldBatches(RecordSink plain) {
        this.plain = plain;
    }

    /** It hears of the bytes that are held from now on, and throws if they are too many. */
    synchronized void chargeTo(LongConsumer payer) {
        heap = payer;
    }

    @Override
    public int partitionCount() {
        return plain.partitionCount();
    }

    @Override
    public CompletableFuture<Long> send(Topic topic, int partition, byte[] record) {
        if (topic == Topic.SAMPLES) return CompletableFuture.completedFuture(hold(new Batch(partition, record)));
        try {
            CodeRecord code = CodeRecord.parseFrom(record);
            if (!code.hasClosingBatchOffset()) return plain.send(topic, partition, record);
            holdNote(code);
            return CompletableFuture.completedFuture(0L);
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalStateException("the producer wrote no code record", e);
        }
    }

    private synchronized long hold(Batch batch) {
        heap.accept(batch.record.length);
        held.add(batch);
        return takenCount + held.size() - 1;
    }

    private synchronized void holdNote(CodeRecord note) {
        long place = note.getClosingBatchOffset() - takenCount;
        if (place >= 0) held.get((int) place).closingNote = note;
    }

    synchronized Taken take() {
        Taken taken = new Taken(held);
        takenCount += held.size();
        held = new ArrayList<>();
        return taken;
    }

    /** The connection outlives the producer. */
    @Override
    public void close() {}
}
