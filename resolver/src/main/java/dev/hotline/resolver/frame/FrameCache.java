package dev.hotline.resolver.frame;

import dev.hotline.protocol.space.AddressSpace;

/**
 * The {@link Frame}, or the chain of them, at each offset of each target that a service's samples have hit. A fleet's tables are far larger
 * than any processor's cache, and the way to a frame through one is six dependent loads. This is one.
 */
public final class FrameCache {
    private static final long NO_KEY = 0;
    public static final int MISSING = -1;

    private static final int OFFSET_BITS = 36;
    private static final int ID_BITS = Long.SIZE - OFFSET_BITS;
    private static final int FIRST_SLOTS = 256;
    private static final int MAX_SLOTS = 1 << 22;

    /** Open addressing. A slot is a key and then its frame, so that both come in one cache line. */
    private long[] slots = new long[2 * FIRST_SLOTS];

    private int size;

    /** Offsets are taken as signed, so that a kernel address, which some mappings use for one, fits too. */
    public static long key(int targetId, long offset) {
        long low = offset & ((1L << OFFSET_BITS) - 1);
        boolean fits = offset == (low << ID_BITS) >> ID_BITS && targetId >>> ID_BITS == 0;
        return fits && targetId > AddressSpace.CHANGING ? (long) targetId << OFFSET_BITS | low : NO_KEY;
    }

    /** Gives {@link #MISSING} for a key that is not here. */
    public void getAll(long[] keys, int count, int[] frames) {
        // This pass has no branch on what it loads, so its cache misses overlap. The next then finds them loaded.
        for (int i = 0; i < count; i++) frames[i] = (int) slots[firstSlot(keys[i])];
        for (int i = 0; i < count; i++) {
            int slot = slotOf(keys[i]);
            frames[i] = slots[slot] == NO_KEY ? MISSING : (int) slots[slot + 1];
        }
    }

    public void put(long key, int frame) {
        if (key == NO_KEY) return;
        if (4 * size >= slots.length) grow();
        int slot = slotOf(key);
        if (slots[slot] == NO_KEY) size++;
        slots[slot] = key;
        slots[slot + 1] = frame;
    }

    private int firstSlot(long key) {
        return (int) ((key * 0x9E3779B97F4A7C15L) >>> Long.numberOfLeadingZeros(slots.length - 1L)) & ~1;
    }

    /** The key's slot, or the free one where it would go. */
    private int slotOf(long key) {
        int slot = firstSlot(key);
        while (slots[slot] != key && slots[slot] != NO_KEY) slot = (slot + 2) & (slots.length - 1);
        return slot;
    }

    private void grow() {
        long[] old = slots;
        clear();
        if (old.length == 2 * MAX_SLOTS) return;
        slots = new long[2 * old.length];
        for (int slot = 0; slot < old.length; slot += 2) put(old[slot], (int) old[slot + 1]);
    }

    void clear() {
        slots = new long[2 * FIRST_SLOTS];
        size = 0;
    }
}
