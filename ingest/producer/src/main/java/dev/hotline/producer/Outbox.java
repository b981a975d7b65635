package dev.hotline.producer;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import dev.hotline.model.Limits;
import dev.hotline.producer.sink.RecordSink;
import dev.hotline.producer.sink.SinkSource;
import dev.hotline.protocol.batch.BatchColumns;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.protocol.wire.SampleBatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.LongSupplier;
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

    /** Where one epoch's records go. Its plain fields belong to the sending thread. */
    static final class Route {
        private final Epoch epoch;
        private final long partitionKey;
        private volatile @Nullable RecordSink firstSink;
        private @Nullable RecordSink sink;
        private int partition;
        private CompletableFuture<Long> lastCodeOffset = new CompletableFuture<>();

        volatile boolean isMisdated;

        Route(Epoch epoch, long partitionKey) {
            this.epoch = epoch;
            this.partitionKey = partitionKey;
        }
    }

    /** A code record, or with a header the columns of a batch, whose header lacks only the offset of its code. */
    private record Item(
            Route route, ByteString body, @Nullable BatchHeader header, long samples, long lastNanos) {
        private static final int OVERHEAD_BYTES = 256;

        static Item of(Route route, CodeRecord record) {
            return new Item(route, record.toByteString(), null, 0, 0);
        }

        long bytes() {
            return OVERHEAD_BYTES + body.size() + (header == null ? 0L : header.getSerializedSize());
        }
    }

    /** {@code place} keeps an item that must be sent again ahead of later ones, such as the batches that need it. */
    private record Queued(long place, Item item) {}

    private record WaitingBatch(Queued queued, BatchHeader header, CompletableFuture<Long> codeOffset) {}

    private final SinkSource sinks;
    private final long budgetBytes;
    private final boolean blocking;
    private final Thread sender = new Thread(this::sendUntilClosed, "hotline-sender");
    private final List<Queued> queue = new ArrayList<>();
    private long nextPlace;
    private long usedBytes;
    private long progressNanos;
    private long sentSamples;
    private long reportedShedSamples;
    private long misdatedSamples;
    private Duration misdatedBy = Duration.ZERO;
    private @Nullable Throwable failure;

    Outbox(SinkSource sinks, long budgetBytes, boolean blocking) {
        this.sinks = sinks;
        this.budgetBytes = budgetBytes;
        this.blocking = blocking;
        sender.setDaemon(true);
        sender.start();
    }

    /** Returns false if there is no room and the outbox does not block. */
    boolean offerCode(Route route, CodeRecord record, Priority priority) {
        return offer(Item.of(route, record), priority);
    }

    /** The batch needs all the code that was offered on its route before it. */
    boolean offerBatch(Route route, BatchHeader header, BatchColumns batch, Priority priority) {
        return offer(new Item(route, batch.columns(), header, batch.amount().samples(), batch.lastNanos()), priority);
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
        if (usedBytes == 0) progressNanos = System.nanoTime();
        usedBytes += item.bytes();
        putInQueue(new Queued(nextPlace++, item));
    }

    private synchronized void putInQueue(Queued queued) {
        queue.add(queued);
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

    synchronized ProducerStatus status(LongSupplier takenSamples) {
        return new ProducerStatus(
                sentSamples,
                takenSamples.getAsLong() - sentSamples - reportedShedSamples,
                misdatedSamples,
                misdatedBy,
                usedBytes,
                Duration.ofNanos(usedBytes == 0 ? 0 : System.nanoTime() - progressNanos),
                failure);
    }

    boolean isOrphaned(Route route) {
        RecordSink first = route.firstSink;
        return first != null && !sinks.isCurrent(first);
    }

    /** Drops what is not yet sent. */
    void close() {
        fail(new IllegalStateException("the producer is closed"));
        sender.interrupt();
        sinks.close();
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

    private synchronized List<Queued> takeAll() throws InterruptedException {
        while (queue.isEmpty()) wait();
        queue.sort(Comparator.comparingLong(Queued::place));
        List<Queued> items = List.copyOf(queue);
        queue.clear();
        return items;
    }

    /** All the code goes first, so that many batches wait out one round trip together. */
    private void send(List<Queued> items) throws InterruptedException, ExecutionException {
        RecordSink sink = sinks.awaitCurrent();
        List<WaitingBatch> batches = new ArrayList<>();
        for (Queued queued : items) {
            Item item = queued.item;
            Route route = item.route;
            try {
                if (!sink.equals(route.sink)) bind(route, sink);
                if (item.header == null) {
                    route.lastCodeOffset = sink.send(Topic.CODE, route.partition, item.body.toByteArray());
                    settleWhenDone(queued, sink, route.lastCodeOffset);
                } else {
                    batches.add(new WaitingBatch(queued, item.header, route.lastCodeOffset));
                }
            } catch (RuntimeException e) {
                if (sinks.isCurrent(sink)) throw e;
                putInQueue(queued);
            }
        }
        for (WaitingBatch batch : batches) {
            try {
                // Its code may have gone back into the queue, and would then be waited for in vain.
                if (sinks.isCurrent(sink)) send(batch, sink);
                else putInQueue(batch.queued);
            } catch (ExecutionException | RuntimeException e) {
                if (sinks.isCurrent(sink)) throw e;
                putInQueue(batch.queued);
            }
        }
    }

    private static void bind(Route route, RecordSink sink) {
        route.partition = (int) (route.partitionKey % sink.partitionCount());
        if (route.firstSink == null) {
            route.firstSink = sink;
        } else {
            // A batch that names an offset of the old topic is rejected. One that names a gap counts, as `code lost`.
            CodeRecord gap = CodeRecord.newBuilder()
                    .setFormat(Limits.ENTRY_FORMAT)
                    .setEpoch(route.epoch)
                    .setSequence(Long.MAX_VALUE)
                    .build();
            route.lastCodeOffset = sink.send(Topic.CODE, route.partition, gap.toByteArray());
        }
        route.sink = sink;
    }

    private void send(WaitingBatch batch, RecordSink sink) throws InterruptedException, ExecutionException {
        byte[] record = SampleBatch.newBuilder()
                .setFormat(Limits.ENTRY_FORMAT)
                .setHeader(batch.header.toBuilder().setCodeOffset(batch.codeOffset.get()))
                .build()
                .toByteString()
                .concat(batch.queued.item.body)
                .toByteArray();
        CompletableFuture<Long> sent = sink.send(Topic.SAMPLES, batch.queued.item.route.partition, record);
        settleWhenDone(
                batch.queued,
                sink,
                batch.header.getClosesEpoch() ? sent.thenApply(offset -> noteClosing(batch, offset)) : sent);
    }

    /**
     * Notes an epoch's end on the code topic, for a resolver that is rebuilding and will not read the closing batch.
     * The note is smaller than the batch whose room it takes, so it needs no check against the budget.
     */
    private synchronized long noteClosing(WaitingBatch closing, long batchOffset) {
        CodeRecord note = CodeRecord.newBuilder()
                .setFormat(Limits.ENTRY_FORMAT)
                .setEpoch(closing.header.getEpoch())
                .setClosingBatchOffset(batchOffset)
                .build();
        enqueue(Item.of(closing.queued.item.route, note));
        return batchOffset;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are handled here.
    private void settleWhenDone(Queued queued, RecordSink sink, CompletableFuture<Long> sent) {
        sent.whenComplete((offset, cause) -> {
            if (cause == null) release(queued.item, sink.lastStoredMillis());
            else if (sinks.isCurrent(sink)) fail(cause);
            else putInQueue(queued);
        });
    }

    private synchronized void release(Item item, OptionalLong storedMillis) {
        usedBytes -= item.bytes();
        progressNanos = System.nanoTime();
        sentSamples += item.samples;
        if (item.header != null) reportedShedSamples += item.header.getShedSamples();
        if (item.samples > 0 && storedMillis.isPresent()) checkDate(item, storedMillis.getAsLong());
        notifyAll();
    }

    /** By the resolvers' own rule, since a producer does not hear from them. */
    private void checkDate(Item batch, long storedMillis) {
        Epoch epoch = batch.route.epoch;
        Duration ahead = Duration.ofNanos(epoch.getWallNanos() + batch.lastNanos - epoch.getMonotonicNanos())
                .minusMillis(storedMillis);
        boolean isMisdated = ahead.compareTo(Limits.MAX_AHEAD) > 0;
        batch.route.isMisdated = isMisdated;
        misdatedBy = isMisdated ? ahead : Duration.ZERO;
        if (isMisdated) misdatedSamples += batch.samples;
    }

    private synchronized void fail(Throwable cause) {
        if (failure == null) failure = cause;
        notifyAll();
    }
}
