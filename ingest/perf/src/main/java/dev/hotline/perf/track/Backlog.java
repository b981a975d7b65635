package dev.hotline.perf.track;

import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One program's samples and mappings that wait, in order of time. */
final class Backlog {
    private static final int ENTRY_BYTES = 32;
    private static final int MAPPING_BYTES = 256;

    /** The heap that all the backlogs of a tracker share. */
    static final class Budget {
        private final long maxBytes;
        private long usedBytes;

        Budget(long maxBytes) {
            this.maxBytes = maxBytes;
        }

        long usedBytes() {
            return usedBytes;
        }

        boolean hasRoomFor(long moreBytes) {
            return usedBytes + moreBytes <= maxBytes;
        }
    }

    /** Either a sample or a mapping. */
    record Entry(@Nullable StackSample sample, ProcessChange.@Nullable Mapping mapping) {
        long sizeBytes() {
            return ENTRY_BYTES + (sample == null ? MAPPING_BYTES : sample.heapBytes());
        }
    }

    private final Budget budget;
    private final Deque<Entry> entries = new ArrayDeque<>();
    private long sizeBytes;
    private int sampleCount;

    Backlog(Budget budget) {
        this.budget = budget;
    }

    /** Keeps a copy, since a decoder may reuse the sample. */
    void add(StackSample sample) {
        add(new Entry(sample.copy(), null));
    }

    void add(ProcessChange.Mapping mapping) {
        add(new Entry(null, mapping));
    }

    private void add(Entry entry) {
        entries.add(entry);
        count(entry, 1);
    }

    @Nullable
    Entry first() {
        return entries.peek();
    }

    void removeFirst() {
        count(entries.remove(), -1);
    }

    void clear() {
        while (!entries.isEmpty()) removeFirst();
    }

    private void count(Entry entry, int sign) {
        sizeBytes += sign * entry.sizeBytes();
        budget.usedBytes += sign * entry.sizeBytes();
        if (entry.sample != null) sampleCount += sign;
    }

    void forEachMapping(Consumer<ProcessChange.Mapping> action) {
        for (Entry entry : entries) {
            if (entry.mapping != null) action.accept(entry.mapping);
        }
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    boolean hasSamples() {
        return sampleCount > 0;
    }

    long sizeBytes() {
        return sizeBytes;
    }
}
