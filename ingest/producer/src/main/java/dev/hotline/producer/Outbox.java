package dev.hotline.producer;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import dev.hotline.producer.sink.RecordSink;
import dev.hotline.protocol.Limits;
import dev.hotline.protocol.kafka.Topic;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.SampleBatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** The records that are not yet acknowledged, within a budget, and the thread that sends them: code before samples. */
final class Outbox {
    /** How much of the budget a record may fill, so that samples give way to code, and code to the report of both. */
    enum Priority {
        SAMPLES(0.6),
        CODE(0.95),
        CLOSING(1.0);

        private final double budgetShare;

        Priority(double budgetShare) {
            this.budgetShare = budgetShare;
        }
    }

    /** Where one epoch's records go. Its mutable fields belong to the sending thread. */
    static final class Route {
        private final long partitionKey;
        private int partition = -1;
        private CompletableFuture<Long> lastCodeOffset = new CompletableFuture<>();

        Route(long partitionKey) {
            this.partitionKey = partitionKey;
        }
    }

    /** A code record, or with a header the columns of a batch, whose header lacks only the offset of its code. */
    private record Item(
            Route route, ByteString body, @Nullable BatchHeader header) {
        private static final int OVERHEAD_BYTES = 256;

        long bytes() {
            return OVERHEAD_BYTES + body.size() + (header == null ? 0L : header.getSerializedSize());
        }
    }

    private record WaitingBatch(Item item, BatchHeader header, CompletableFuture<Long> codeOffset) {}

    private final RecordSink sink;
    private final long budgetBytes;
    private final boolean blocking;
    private final Thread sender = new Thread(this::sendUntilClosed, "hotline-sender");
    private final List<Item> queue = new ArrayList<>();
    private long usedBytes;
    private @Nullable Throwable failure;

    Outbox(RecordSink sink, long budgetBytes, boolean blocking) {
        this.sink = sink;
        this.budgetBytes = budgetBytes;
        this.blocking = blocking;
        sender.setDaemon(true);
        sender.start();
    }

    /** Returns false if there is no room and the outbox does not block. */
    boolean offerCode(Route route, CodeRecord record, Priority priority) {
        return offer(new Item(route, record.toByteString(), null), priority);
    }

    /** The batch needs all the code that was offered on its route before it. */
    boolean offerBatch(Route route, BatchHeader header, ByteString columns, Priority priority) {
        return offer(new Item(route, columns, header), priority);
    }

    private synchronized boolean offer(Item item, Priority priority) {
        while (failure == null && usedBytes + item.bytes() > budgetBytes * priority.budgetShare) {
            if (!blocking) return false;
            await(0);
        }
        if (failure != null) {
            if (blocking) throw failed(failure);
            return false;
        }
        enqueue(item);
        return true;
    }

    private synchronized void enqueue(Item item) {
        usedBytes += item.bytes();
        queue.add(item);
        notifyAll();
    }

    /** Returns whether every record was acknowledged in time. */
    synchronized boolean awaitEmpty(Duration timeout) {
        long startNanos = System.nanoTime();
        while (failure == null && usedBytes > 0) {
            long leftMillis = timeout.minusNanos(System.nanoTime() - startNanos).toMillis();
            if (leftMillis <= 0) return false;
            await(leftMillis);
        }
        if (failure != null) throw failed(failure);
        return true;
    }

    synchronized long usedBytes() {
        return usedBytes;
    }

    /** Drops what is not yet sent. */
    void close() {
        fail(new IllegalStateException("the producer is closed"));
        sender.interrupt();
        sink.close();
    }

    @SuppressWarnings("WaitNotInLoop") // Its callers loop.
    private void await(long timeoutMillis) {
        try {
            wait(timeoutMillis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ProducerException("interrupted while waiting for records to be sent", e);
        }
    }

    private static ProducerException failed(Throwable cause) {
        return new ProducerException("records could not be sent: " + cause.getMessage(), cause);
    }

    private void sendUntilClosed() {
        try {
            while (true) send(takeAll());
        } catch (ExecutionException e) {
            fail(requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException | RuntimeException | Error e) {
            fail(e);
        }
    }

    private synchronized List<Item> takeAll() throws InterruptedException {
        while (queue.isEmpty()) wait();
        List<Item> items = List.copyOf(queue);
        queue.clear();
        return items;
    }

    /** All the code goes first, so that many batches wait out one round trip together. */
    private void send(List<Item> items) throws InterruptedException, ExecutionException {
        List<WaitingBatch> batches = new ArrayList<>();
        for (Item item : items) {
            Route route = item.route;
            if (route.partition < 0) route.partition = (int) (route.partitionKey % sink.partitionCount());
            if (item.header == null) {
                route.lastCodeOffset = sink.send(Topic.CODE, route.partition, item.body.toByteArray());
                releaseWhenDone(item.bytes(), route.lastCodeOffset);
            } else {
                batches.add(new WaitingBatch(item, item.header, route.lastCodeOffset));
            }
        }
        for (WaitingBatch batch : batches) {
            byte[] record = SampleBatch.newBuilder()
                    .setFormat(Limits.FORMAT)
                    .setHeader(batch.header.toBuilder().setCodeOffset(batch.codeOffset.get()))
                    .build()
                    .toByteString()
                    .concat(batch.item.body)
                    .toByteArray();
            CompletableFuture<Long> sent = sink.send(Topic.SAMPLES, batch.item.route.partition, record);
            releaseWhenDone(
                    batch.item.bytes(),
                    batch.header.getClosesEpoch() ? sent.thenApply(offset -> noteClosing(batch, offset)) : sent);
        }
    }

    /**
     * Notes an epoch's end on the code topic, for a resolver that is rebuilding and will not read the closing batch.
     * The note is smaller than the batch whose room it takes, so it needs no check against the budget.
     */
    private synchronized long noteClosing(WaitingBatch closing, long batchOffset) {
        CodeRecord note = CodeRecord.newBuilder()
                .setFormat(Limits.FORMAT)
                .setEpoch(closing.header.getEpoch())
                .setClosingBatchOffset(batchOffset)
                .build();
        enqueue(new Item(closing.item.route, note.toByteString(), null));
        return batchOffset;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are handled here.
    private void releaseWhenDone(long bytes, CompletableFuture<Long> sent) {
        sent.whenComplete((offset, cause) -> {
            if (cause == null) release(bytes);
            else fail(cause);
        });
    }

    private synchronized void release(long bytes) {
        usedBytes -= bytes;
        notifyAll();
    }

    private synchronized void fail(Throwable cause) {
        if (failure == null) failure = cause;
        notifyAll();
    }
}
