package dev.hotline.protocol.column;

import java.util.Arrays;

/**
 * Numbers distinct longs from 0, in the order of their first use. It is asked for every frame of a capture, mostly before
 * the JIT has warmed up, when a library's map takes three times as long.
 */
public final class LongNumbers {
    private long[] values;
    /** Open addressing: a number plus one, or 0. */
    private int[] slots;

    private int count;

    public LongNumbers(int expectedCount) {
        values = new long[Integer.highestOneBit(expectedCount + 8) << 1];
        slots = new int[2 * values.length];
    }

    public int numberOf(long value) {
        int[] table = slots;
        int slot = (int) ((value * 0x9E3779B97F4A7C15L) >>> 33) & (table.length - 1);
        for (; table[slot] != 0; slot = (slot + 1) & (table.length - 1)) {
            if (values[table[slot] - 1] == value) return table[slot] - 1;
        }
        values[count] = value;
        table[slot] = ++count;
        if (count == values.length) grow();
        return count - 1;
    }

    private void grow() {
        long[] old = values;
        values = new long[2 * old.length];
        slots = new int[2 * values.length];
        count = 0;
        for (long value : old) numberOf(value);
    }

    public int count() {
        return count;
    }

    public long[] sorted() {
        long[] sorted = Arrays.copyOf(values, count);
        Arrays.sort(sorted);
        return sorted;
    }
}
