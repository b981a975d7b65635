package dev.hotline.protocol.column;

import java.util.Arrays;

/** Numbers distinct tuples of ints from 1, in the order of their first use, with no object for each. */
public final class Tuples {
    private static final int FIRST_TUPLES = 8;

    private final int width;
    private int[] values;
    /** Open addressing: a tuple's number, or 0. */
    private int[] slots = new int[2 * FIRST_TUPLES];

    private int count;

    public Tuples(int width) {
        this.width = width;
        values = new int[FIRST_TUPLES * width];
    }

    /** The array is copied, so the caller may fill it again. */
    public int numberOf(int[] tuple) {
        int slot = firstSlot(tuple, 0);
        for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
            if (matches(slots[slot], tuple)) return slots[slot];
        }
        if ((count + 1) * width > values.length) {
            values = Arrays.copyOf(values, Math.multiplyExact(count + count / 2, width));
        }
        System.arraycopy(tuple, 0, values, count * width, width);
        slots[slot] = ++count;
        if (2 * count > slots.length) rehash();
        return count;
    }

    private boolean matches(int number, int[] tuple) {
        for (int field = 0; field < width; field++) {
            if (get(number, field) != tuple[field]) return false;
        }
        return true;
    }

    private int firstSlot(int[] tuples, int start) {
        int hash = 0;
        for (int field = 0; field < width; field++)
            hash = (Integer.rotateLeft(hash, 5) + tuples[start + field]) * 0x9E3779B9;
        return hash >>> Integer.numberOfLeadingZeros(slots.length - 1);
    }

    private void rehash() {
        slots = new int[2 * slots.length];
        for (int number = 1; number <= count; number++) {
            int slot = firstSlot(values, (number - 1) * width);
            while (slots[slot] != 0) slot = (slot + 1) & (slots.length - 1);
            slots[slot] = number;
        }
    }

    public int get(int number, int field) {
        return values[(number - 1) * width + field];
    }

    /** Writes a message with a column for each field, but for those that are all 0. The first carries the count. */
    public void write(int messageField, ColumnWriter out) {
        int start = out.open(messageField);
        int end = count * width;
        for (int field = 0; field < width; field++) {
            int at = field;
            while (field > 0 && at < end && values[at] == 0) at += width;
            if (at < end) out.column(field + 1, values, field, end, width);
        }
        out.close(start);
    }
}
