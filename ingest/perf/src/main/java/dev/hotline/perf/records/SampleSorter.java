package dev.hotline.perf.records;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** Puts samples in order of time. They come in long ordered runs, which a merge sort passes through and a heap does not. */
final class SampleSorter {
    /** perf's buffers put far less than this out of order. Past it, the oldest samples go on as they are. */
    private static final long MAX_HELD_BYTES = Runtime.getRuntime().maxMemory() / 4;

    private static final int SAMPLE_OVERHEAD_BYTES = 128;
    private static final Comparator<StackSample> BY_TIME = (a, b) -> Long.compare(a.timeNanos(), b.timeNanos());

    private final Consumer<StackSample> listener;
    private final List<StackSample> held = new ArrayList<>();
    private long heldBytes;
    private int sortedCount;
    private long releasedNanos;
    private long lateCount;

    SampleSorter(Consumer<StackSample> listener) {
        this.listener = listener;
    }

    private static long bytesOf(StackSample sample) {
        return SAMPLE_OVERHEAD_BYTES + 2L * sample.addresses().length * Long.BYTES;
    }

    /** No later sample is from before {@code earliestToComeNanos}. */
    void add(StackSample sample, long earliestToComeNanos) {
        held.add(sample);
        heldBytes += bytesOf(sample);
        if (heldBytes > MAX_HELD_BYTES) release(earliestToComeNanos, MAX_HELD_BYTES / 4 * 3);
        // In proportion to what is held, or a file far out of order would be sorted over and over.
        else if (held.size() >= sortedCount + sortedCount / 4 + Survey.BLOCK_SAMPLES)
            release(earliestToComeNanos, MAX_HELD_BYTES);
    }

    /** Returns how many samples went on out of order. */
    long finish() {
        release(Long.MAX_VALUE, 0);
        return lateCount;
    }

    private void release(long throughNanos, long keptBytes) {
        held.sort(BY_TIME);
        int count = 0;
        for (; count < held.size() && (held.get(count).timeNanos() <= throughNanos || heldBytes > keptBytes); count++) {
            StackSample next = held.get(count);
            heldBytes -= bytesOf(next);
            if (next.timeNanos() < releasedNanos) lateCount++;
            else releasedNanos = next.timeNanos();
            listener.accept(next);
        }
        held.subList(0, count).clear();
        sortedCount = held.size();
    }
}
