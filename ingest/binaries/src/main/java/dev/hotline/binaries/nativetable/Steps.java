package dev.hotline.binaries.nativetable;

import java.util.Arrays;

/** A value for every code offset, which changes at rising offsets. Looking up in rising order needs no search. */
public final class Steps {
    public static final int NONE = 0;

    private int[] offsets = new int[8];
    private int[] values = new int[8];
    private int count = 1;
    private int current;

    /** From this offset on, which is not below the last. */
    public void add(int offset, int value) {
        if (offsets[count - 1] == offset) count--;
        if (count > 0 && values[count - 1] == value) return;
        if (count == offsets.length) {
            offsets = Arrays.copyOf(offsets, 2 * count);
            values = Arrays.copyOf(values, 2 * count);
        }
        offsets[count] = offset;
        values[count++] = value;
    }

    public int valueAt(int offset) {
        if (offset == end() && current + 1 < count) current++;
        if (offset < offsets[current] || offset >= end()) {
            int found = Arrays.binarySearch(offsets, 0, count, offset);
            current = found >= 0 ? found : -found - 2;
        }
        return values[current];
    }

    /** Where the value that was last looked up ends. */
    public int end() {
        return current + 1 < count ? offsets[current + 1] : Integer.MAX_VALUE;
    }

    public boolean isEmpty() {
        return count == 1 && values[0] == NONE;
    }
}
