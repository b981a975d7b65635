package dev.hotline.protocol.space;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One epoch's code over time: loaded entries, and beneath them the mappings, each with the id of what it holds. Dead
 * entries are kept, so a sample of any earlier time still finds the code that it ran in.
 *
 * <p>An address at a time belongs to the last entry to be reported that covers it and had started by then, unless that
 * one has ended. Addresses and sizes are unsigned, and a range is never empty and never wraps. A load holds only for its
 * first 4 GiB.
 */
public final class AddressSpace {
    public static final int NOTHING = -1;
    /** The id where the answer changed within the span of time. All others must be above it. */
    public static final int CHANGING = 0;

    private static final int MIN_ENTRIES_TO_SETTLE = 32;

    private final LiveEntries settled = new LiveEntries();
    /** Loads gather here, so that each moves a few entries and not half of all. */
    private final LiveEntries recent = new LiveEntries();

    private final DeadEntries dead = new DeadEntries();
    private final Layer mapped = new Layer();

    public void load(long timeNanos, long address, long sizeBytes, int id) {
        unload(timeNanos, address, sizeBytes);
        recent.insert(
                timeNanos,
                address,
                Long.compareUnsigned(sizeBytes, LiveEntries.MAX_SIZE_BYTES) < 0
                        ? sizeBytes
                        : LiveEntries.MAX_SIZE_BYTES,
                id);
        // Near the square root, inserts and merges cost about the same.
        if (recent.count() >= MIN_ENTRIES_TO_SETTLE + 2 * Math.sqrt(settled.count())) settled.takeAll(recent);
    }

    public void move(long timeNanos, long fromAddress, long toAddress, long sizeBytes) {
        Entry there = liveAt(toAddress);
        // An epoch's opening may already have had the code at its new place.
        if (there != null && there.origin == toAddress && there.startNanos == timeNanos) return;
        Entry moved = liveAt(fromAddress);
        if (moved != null && moved.origin == fromAddress) {
            unload(timeNanos, fromAddress, 1);
            load(timeNanos, toAddress, sizeBytes, moved.id);
        } else {
            // Code that was never reported still overwrites what was there.
            unload(timeNanos, toAddress, sizeBytes);
        }
    }

    public void unload(long timeNanos, long address, long sizeBytes) {
        settled.end(address, address + sizeBytes - 1, timeNanos, dead);
        recent.end(address, address + sizeBytes - 1, timeNanos, dead);
    }

    public void map(long timeNanos, long address, long sizeBytes, long moduleOffset, int id) {
        mapped.cover(address, new Entry(address - moduleOffset, address + sizeBytes - 1, timeNanos, Entry.LIVE, id));
    }

    /** How many entries have ended. One that moved has ended at its old place. */
    public int deadCount() {
        return dead.count();
    }

    /** The id of an entry that has ended, by the order of their ending. */
    public int deadId(int index) {
        return dead.id(index);
    }

    private @Nullable Entry liveAt(long address) {
        Entry entry = recent.at(address);
        return entry != null ? entry : settled.at(address);
    }

    /** What was at the address throughout a span that includes both its ends, or null if nothing was. */
    public @Nullable Entry find(long address, long firstNanos, long lastNanos) {
        Entry entry = liveAt(address);
        if (entry != null && entry.startNanos <= lastNanos)
            return entry.startNanos <= firstNanos ? entry : Entry.CHANGING;
        entry = dead.endedAfter(firstNanos).find(address, firstNanos, lastNanos);
        return entry != null ? entry : mapped.find(address, firstNanos, lastNanos);
    }

    /** As {@link #find} for ascending addresses, giving each one's id, or {@link #NOTHING}, and its offset. */
    public void findAll(long[] addresses, int count, long firstNanos, long lastNanos, int[] ids, long[] offsets) {
        Arrays.fill(ids, 0, count, NOTHING);
        overlay(mapped, addresses, count, firstNanos, lastNanos, ids, offsets);
        overlay(dead.endedAfter(firstNanos), addresses, count, firstNanos, lastNanos, ids, offsets);
        settled.overlay(addresses, count, firstNanos, ids, offsets);
        recent.overlay(addresses, count, firstNanos, ids, offsets);
        for (int i = 0; i < count; i++) {
            if (ids[i] != CHANGING) continue;
            // The entry may have come only after the span.
            Entry entry = find(addresses[i], firstNanos, lastNanos);
            ids[i] = entry == null ? NOTHING : entry.id;
            offsets[i] = entry == null ? 0 : entry.offsetOf(addresses[i]);
        }
    }

    private static void overlay(
            Layer layer, long[] addresses, int count, long firstNanos, long lastNanos, int[] ids, long[] offsets) {
        for (int i = 0; i < count; ) {
            Entry entry = layer.find(addresses[i], firstNanos, lastNanos);
            int end = Page.floor(addresses, count, layer.lastAlike(addresses[i], firstNanos)) + 1;
            for (; entry != null && i < end; i++) {
                ids[i] = entry.id;
                offsets[i] = entry.offsetOf(addresses[i]);
            }
            i = end;
        }
    }
}
