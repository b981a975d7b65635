package dev.hotline.protocol.space;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Entries by ascending unsigned start. Each holds from its start to the next start, or to its own end if that is sooner. */
final class Page {

    long[] starts;

    @Nullable
    Entry[] entries;

    int size;

    Page(int capacity) {
        starts = new long[capacity];
        entries = new Entry[capacity];
    }

    /** The index of the last start that is not above the address, or -1. */
    static int floor(long[] starts, int size, long address) {
        int low = 0;
        int high = size;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (Long.compareUnsigned(starts[middle], address) <= 0) low = middle + 1;
            else high = middle;
        }
        return low - 1;
    }

    int floor(long address) {
        return floor(starts, size, address);
    }

    void insert(int index, long start, @Nullable Entry entry) {
        if (size == starts.length) {
            starts = Arrays.copyOf(starts, 2 * size);
            entries = Arrays.copyOf(entries, 2 * size);
        }
        System.arraycopy(starts, index, starts, index + 1, size - index);
        System.arraycopy(entries, index, entries, index + 1, size - index);
        starts[index] = start;
        entries[index] = entry;
        size++;
    }

    void remove(int from, int to) {
        System.arraycopy(starts, to, starts, from, size - to);
        System.arraycopy(entries, to, entries, from, size - to);
        size -= to - from;
    }

    /** Moves the entries from this index on to a new page. */
    Page splitAt(int index) {
        Page upper = new Page(starts.length);
        upper.size = size - index;
        System.arraycopy(starts, index, upper.starts, 0, upper.size);
        System.arraycopy(entries, index, upper.entries, 0, upper.size);
        size = index;
        return upper;
    }
}
