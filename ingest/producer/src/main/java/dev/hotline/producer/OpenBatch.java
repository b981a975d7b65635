package dev.hotline.producer;

import dev.hotline.model.Amount;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** One event's samples that are not yet encoded, and how many of its samples were shed and not yet reported. */
final class OpenBatch {
    static final long MAX_AGE_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int MAX_SAMPLES = 8192;

    private final Event event;
    private final AtomicLong allShedSamples;
    private List<Sample> samples = new ArrayList<>();
    private long openedAtNanos;
    private long heapBytes;
    private Amount unreportedShed = Amount.ZERO;

    OpenBatch(Event event, AtomicLong allShedSamples) {
        this.event = event;
        this.allShedSamples = allShedSamples;
    }

    boolean hasRoomFor(Sample sample) {
        return samples.isEmpty()
                || (samples.size() < MAX_SAMPLES
                        && Math.abs(sample.timeNanos - samples.get(0).timeNanos) < MAX_AGE_NANOS);
    }

    void add(Sample sample, long nowNanos) {
        if (samples.isEmpty()) openedAtNanos = nowNanos;
        samples.add(sample);
        heapBytes += sample.heapBytes();
    }

    void shed(Amount amount) {
        unreportedShed = unreportedShed.saturatingPlus(amount);
        allShedSamples.addAndGet(amount.samples());
    }

    boolean isDue(long nowNanos) {
        return !samples.isEmpty() && nowNanos - openedAtNanos >= MAX_AGE_NANOS;
    }

    boolean hasUnreportedShed() {
        return unreportedShed.samples() > 0;
    }

    long heapBytes() {
        return heapBytes;
    }

    void send(EpochWriter epoch) {
        if (samples.isEmpty()) return;
        List<BatchColumns> batches = BatchColumns.encode(samples);
        samples = new ArrayList<>();
        heapBytes = 0;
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
