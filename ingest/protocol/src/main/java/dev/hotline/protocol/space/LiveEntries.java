package dev.hotline.protocol.space;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Ranges that do not overlap, sorted in flat arrays. A fleet has a hundred million, which as objects would fill the heap
 * and keep its collector busy. An entry that has ended keeps its place, with no size, until the next merge.
 */
final class LiveEntries {
    private static final int NONE = -1;
    static final long MAX_SIZE_BYTES = 0xFFFF_FFFFL;

    /** A batch hits about one entry in eight, so the walk looks a cache line ahead. */
    private static final int STRIDE = 4;

    /** For each entry its start, and then its size above its id, so that both come in one cache line. */
    private long[] ranges = {};

    /** Apart, since a batch that is later than all of them never reads them. */
    private long[] startsNanos = {};

    private long newestNanos = Long.MIN_VALUE;
    private int count;
    private int endedCount;

    int count() {
        return count;
    }

    private long start(int index) {
        return ranges[2 * index];
    }

    private long sizeBytes(int index) {
        return ranges[2 * index + 1] >>> Integer.SIZE;
    }

    private int id(int index) {
        return (int) ranges[2 * index + 1];
    }

    private boolean covers(int index, long address) {
        return Long.compareUnsigned(address - start(index), sizeBytes(index)) < 0;
    }

    private boolean startsBy(int index, long address) {
        return Long.compareUnsigned(start(index), address) <= 0;
    }

    private Entry entry(int index, long endNanos) {
        return new Entry(start(index), start(index) + sizeBytes(index) - 1, startsNanos[index], endNanos, id(index));
    }

    /** The last entry that does not start above the address, or {@link #NONE}. */
    private int floor(long address) {
        // An opening's loads ascend.
        if (count == 0 || startsBy(count - 1, address)) return count - 1;
        int low = 0;
        for (int high = count - 1; low < high; ) {
            int middle = (low + high) >>> 1;
            if (startsBy(middle, address)) low = middle + 1;
            else high = middle;
        }
        return low - 1;
    }

    /** The live entry at the address. */
    @Nullable
    Entry at(long address) {
        int index = floor(address);
        return index != NONE && covers(index, address) ? entry(index, Entry.LIVE) : null;
    }

    /** Ends the entries that have any of these addresses. */
    void end(long firstAddress, long lastAddress, long timeNanos, DeadEntries dead) {
        for (int index = floor(lastAddress); index != NONE; index--) {
            boolean isLowest = startsBy(index, firstAddress);
            if (isLowest ? covers(index, firstAddress) : sizeBytes(index) > 0) {
                dead.add(entry(index, timeNanos));
                ranges[2 * index + 1] = 0;
                endedCount++;
            }
            if (isLowest) return;
        }
    }

    /** The range must be free. */
    void insert(long timeNanos, long address, long sizeBytes, int id) {
        dropEnded();
        int index = floor(address) + 1;
        reserve(count + 1);
        System.arraycopy(ranges, 2 * index, ranges, 2 * index + 2, 2 * (count - index));
        System.arraycopy(startsNanos, index, startsNanos, index + 1, count - index);
        ranges[2 * index] = address;
        ranges[2 * index + 1] = sizeBytes << Integer.SIZE | Integer.toUnsignedLong(id);
        startsNanos[index] = timeNanos;
        newestNanos = Math.max(newestNanos, timeNanos);
        count++;
    }

    /** Merges from the top down, so only the entries above the other's lowest move. */
    void takeAll(LiveEntries other) {
        dropEnded();
        other.dropEnded();
        reserve(count + other.count);
        for (int own = count - 1, others = other.count - 1; others >= 0; ) {
            int to = own + others + 1;
            if (own >= 0 && !startsBy(own, other.start(others))) copy(this, own--, to);
            else copy(other, others--, to);
        }
        count += other.count;
        newestNanos = Math.max(newestNanos, other.newestNanos);
        other.count = 0;
    }

    private void dropEnded() {
        if (endedCount == 0) return;
        int kept = 0;
        for (int index = 0; index < count; index++) {
            if (sizeBytes(index) > 0) copy(this, index, kept++);
        }
        count = kept;
        endedCount = 0;
    }

    private void copy(LiveEntries source, int from, int to) {
        ranges[2 * to] = source.ranges[2 * from];
        ranges[2 * to + 1] = source.ranges[2 * from + 1];
        startsNanos[to] = source.startsNanos[from];
    }

    private void reserve(int wanted) {
        if (startsNanos.length >= wanted) return;
        startsNanos = Arrays.copyOf(startsNanos, wanted + wanted / 4 + 4);
        ranges = Arrays.copyOf(ranges, 2 * startsNanos.length);
    }

    /**
     * Sets the id and the offset of each address that an entry has, or {@link AddressSpace#CHANGING} if that started after
     * {@code firstNanos}. Both lists ascend, so this is one walk up through memory, which the processor prefetches.
     */
    void overlay(long[] addresses, int addressCount, long firstNanos, int[] ids, long[] offsets) {
        if (count == 0) return;
        boolean allAreOlder = newestNanos <= firstNanos;
        int index = 0;
        for (int i = 0; i < addressCount; i++) {
            long address = addresses[i];
            while (index + STRIDE < count && startsBy(index + STRIDE, address)) index += STRIDE;
            while (index + 1 < count && startsBy(index + 1, address)) index++;
            if (!covers(index, address)) continue;
            ids[i] = allAreOlder || startsNanos[index] <= firstNanos ? id(index) : AddressSpace.CHANGING;
            offsets[i] = address - start(index);
        }
    }
}
