package dev.hotline.perf.records;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * Puts samples in order of time. One that is already in its place goes straight on. The others are copied into objects
 * that are used again, and merge-sorted, which is quick for the long ordered runs that they come in.
 */
final class SampleSorter {
    /** perf's buffers put far less than this out of order. Past it, the oldest samples go on as they are. */
    private static final long MAX_HELD_BYTES = Runtime.getRuntime().maxMemory() / 4;

    private static final int MAX_SPARE_SAMPLES = 16 * Survey.BLOCK_SAMPLES;

    /** A spare is not counted among the held bytes, so one with a very deep stack is not kept. */
    private static final int MAX_SPARE_BYTES = 2048;

    private static final Comparator<StackSample> BY_TIME = (a, b) -> Long.compare(a.timeNanos(), b.timeNanos());

    private final Consumer<StackSample> listener;
    private final List<StackSample> held = new ArrayList<>();
    private final List<StackSample> spares = new ArrayList<>();
    private long heldBytes;
    private long earliestHeldNanos = Long.MAX_VALUE;
    private int sortedCount;
    private long releasedNanos;
    private long lateCount;

    /** A sample that the listener gets is valid only during that call. */
    SampleSorter(Consumer<StackSample> listener) {
        this.listener = listener;
    }

    /** No later sample is from before {@code earliestToComeNanos}. */
    void add(StackSample sample, long earliestToComeNanos) {
        if (sample.timeNanos() <= earliestToComeNanos && sample.timeNanos() < earliestHeldNanos) {
            pass(sample);
            return;
        }
        hold(sample);
        if (heldBytes > MAX_HELD_BYTES) release(earliestToComeNanos, MAX_HELD_BYTES / 4 * 3);
        // In proportion to what is held, or a file far out of order would be sorted over and over.
        else if (held.size() >= sortedCount + sortedCount / 4 + Survey.BLOCK_SAMPLES)
            release(earliestToComeNanos, MAX_HELD_BYTES);
    }

    private void hold(StackSample sample) {
        StackSample copy = spares.isEmpty() ? StackSample.blank() : spares.removeLast();
        copy.copyFrom(sample);
        held.add(copy);
        heldBytes += copy.heapBytes();
        earliestHeldNanos = Math.min(earliestHeldNanos, sample.timeNanos());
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
            heldBytes -= next.heapBytes();
            pass(next);
            if (spares.size() < MAX_SPARE_SAMPLES && next.heapBytes() <= MAX_SPARE_BYTES) spares.add(next);
        }
        held.subList(0, count).clear();
        sortedCount = held.size();
        earliestHeldNanos = held.isEmpty() ? Long.MAX_VALUE : held.getFirst().timeNanos();
    }

    private void pass(StackSample sample) {
        if (sample.timeNanos() < releasedNanos) lateCount++;
        else releasedNanos = sample.timeNanos();
        listener.accept(sample);
    }
}
