package dev.hotline.producer;

import dev.hotline.model.Amount;
import dev.hotline.protocol.batch.BatchColumns;
import dev.hotline.protocol.batch.BatchWriter;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One event's samples that are not yet encoded, and how many of its samples were shed and not yet reported. */
final class OpenBatch {
    static final long MAX_AGE_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int MAX_SAMPLES = 8192;

    final Event event;
    private final AtomicLong allShedSamples;

    /** Null while there are no samples, so that an idle process holds no arrays. */
    private @Nullable BatchWriter samples;

    // A batch is mostly like the one before it.
    private int expectedSamples;
    private int expectedNodes;

    private long openedAtNanos;

    private Amount unreportedShed = Amount.ZERO;

    OpenBatch(Event event, AtomicLong allShedSamples) {
        this.event = event;
        this.allShedSamples = allShedSamples;
    }

    boolean hasRoomAt(long timeNanos) {
        return samples == null
                || (samples.sampleCount() < MAX_SAMPLES && Math.abs(timeNanos - samples.firstNanos()) < MAX_AGE_NANOS);
    }

    /** Null unless the batch already has samples, and room for one at that time. */
    @Nullable
    BatchWriter openWriterAt(long timeNanos) {
        return hasRoomAt(timeNanos) ? samples : null;
    }

    /** Where the next sample goes. */
    BatchWriter writer(long nowNanos) {
        if (samples == null) {
            samples = new BatchWriter(expectedSamples, expectedNodes);
            openedAtNanos = nowNanos;
        }
        return samples;
    }

    void shed(Amount amount) {
        unreportedShed = unreportedShed.saturatingPlus(amount);
        allShedSamples.addAndGet(amount.samples());
    }

    boolean isDue(long nowNanos) {
        return samples != null && nowNanos - openedAtNanos >= MAX_AGE_NANOS;
    }

    boolean hasUnreportedShed() {
        return unreportedShed.samples() > 0;
    }

    long heapBytes() {
        return samples == null ? 0 : samples.heapBytes();
    }

    void send(EpochWriter epoch) {
        if (samples == null) return;
        List<BatchColumns> batches = samples.encode(epoch.entries());
        expectedSamples = samples.sampleCount();
        expectedNodes = samples.nodeCount() + samples.nodeCount() / 8;
        samples = null;
        for (BatchColumns batch : batches) send(epoch, batch, false);
    }

    /** Sends a batch with no samples, where there is something to say. */
    void sendReport(EpochWriter epoch, boolean closesEpoch) {
        if (closesEpoch || hasUnreportedShed()) send(epoch, BatchColumns.EMPTY, closesEpoch);
    }

    private void send(EpochWriter epoch, BatchColumns batch, boolean closesEpoch) {
        if (epoch.sendBatch(event, batch, unreportedShed, closesEpoch)) unreportedShed = Amount.ZERO;
        else shed(batch.amount());
    }
}
