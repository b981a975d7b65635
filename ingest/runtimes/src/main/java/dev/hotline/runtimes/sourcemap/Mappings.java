package dev.hotline.runtimes.sourcemap;

import java.util.Arrays;

/**
 * The decoded {@code mappings} of one map: five ints to a segment, sorted by generated line and column.
 *
 * <pre>
 *  0                 1        2      3        4
 *  +-----------------+--------+------+--------+------+
 *  | generatedColumn | source | line | column | name |    A field that the segment lacks is NONE.
 *  +-----------------+--------+------+--------+------+
 * </pre>
 *
 * In the text, {@code ;} ends a line and {@code ,} a segment. Each field is the change from its last value, in base 64
 * digits of five bits and a "more" bit, lowest first; the number's lowest bit is its sign.
 */
final class Mappings {
    static final int GENERATED_COLUMN = 0;
    static final int SOURCE = 1;
    static final int LINE = 2;
    static final int COLUMN = 3;
    static final int NAME = 4;
    static final int NONE = -1;

    private static final int FIELDS = 5;
    private static final String[] FIELD_NAMES = {"generated column", "source index", "line", "column", "name index"};
    private static final int DIGIT_BITS = 5;
    private static final int MORE = 1 << DIGIT_BITS;
    private static final byte[] DIGITS = digits();

    private final int[] fields;
    /** Each line's first segment, and then the count of segments. */
    private final int[] lineStarts;

    private int segmentCount;
    private int highestSource = NONE;
    private int highestName = NONE;

    /** Refuses a text with more than {@code maxSegments}, before it takes memory for them. An empty line counts as one. */
    Mappings(char[] text, int start, int end, int maxSegments) throws BadMapException {
        int lineCount = 1;
        int commaCount = 0;
        for (int at = start; at < end; at++) {
            if (text[at] == ',') commaCount++;
            else if (text[at] == ';') lineCount++;
        }
        if (lineCount + commaCount > maxSegments) {
            throw new BadMapException("\"mappings\"", "over the limit of " + MapLimits.MAX_SEGMENTS + " segments");
        }
        fields = new int[(lineCount + commaCount) * FIELDS];
        lineStarts = new int[lineCount + 1];
        decode(text, start, end);
    }

    private static byte[] digits() {
        String alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        byte[] digits = new byte[128];
        Arrays.fill(digits, (byte) NONE);
        for (int digit = 0; digit < alphabet.length(); digit++) digits[alphabet.charAt(digit)] = (byte) digit;
        return digits;
    }

    private void decode(char[] text, int start, int end) throws BadMapException {
        int[] values = new int[FIELDS];
        int fieldCount = 0;
        int line = 0;
        long number = 0;
        int shiftBits = 0;
        for (int at = start; at <= end; at++) {
            char character = at == end ? ';' : text[at];
            if (character == ',' || character == ';') {
                if (shiftBits != 0) throw bad(at - start, "a number is cut short");
                if (fieldCount == 2 || fieldCount == 3)
                    throw bad(at - start, "a segment has " + fieldCount + " fields; expected 1, 4 or 5");
                if (fieldCount > 0) add(values, fieldCount);
                fieldCount = 0;
                if (character == ';') {
                    sortFrom(lineStarts[line]);
                    lineStarts[++line] = segmentCount;
                    values[GENERATED_COLUMN] = 0;
                }
                continue;
            }
            int digit = character < DIGITS.length ? DIGITS[character] : NONE;
            if (digit == NONE) throw bad(at - start, "U+%04X is not a base 64 digit".formatted((int) character));
            number |= (long) (digit & (MORE - 1)) << shiftBits;
            if (number >>> Integer.SIZE != 0) throw bad(at - start, "a number has over 32 bits");
            // Any count of zero digits may pad a number.
            shiftBits = Math.min(shiftBits + DIGIT_BITS, Integer.SIZE);
            if ((digit & MORE) != 0) continue;
            if (fieldCount == FIELDS) throw bad(at - start, "a segment has over 5 fields");
            long value = values[fieldCount] + signed(number);
            if (value < 0 || value > Integer.MAX_VALUE)
                throw bad(at - start, "the " + FIELD_NAMES[fieldCount] + " comes to " + value);
            values[fieldCount++] = (int) value;
            number = 0;
            shiftBits = 0;
        }
    }

    private static long signed(long number) {
        if (number == 1) return Integer.MIN_VALUE; // What the standard makes of minus zero.
        return (number & 1) == 0 ? number >> 1 : -(number >> 1);
    }

    private static BadMapException bad(int index, String cause) {
        return new BadMapException("character " + (index + 1) + " of \"mappings\"", cause);
    }

    private void add(int[] values, int fieldCount) {
        int at = segmentCount++ * FIELDS;
        for (int field = 0; field < FIELDS; field++) fields[at + field] = field < fieldCount ? values[field] : NONE;
        highestSource = Math.max(highestSource, fields[at + SOURCE]);
        highestName = Math.max(highestName, fields[at + NAME]);
    }

    /** Segments at one column keep their order. */
    private void sortFrom(int first) {
        int next = first + 1;
        while (next < segmentCount && field(next - 1, GENERATED_COLUMN) <= field(next, GENERATED_COLUMN)) next++;
        if (next >= segmentCount) return;
        long[] order = new long[segmentCount - first];
        Arrays.setAll(order, index -> ((long) field(first + index, GENERATED_COLUMN) << Integer.SIZE) | index);
        Arrays.sort(order);
        int[] unsorted = Arrays.copyOfRange(fields, first * FIELDS, segmentCount * FIELDS);
        for (int index = 0; index < order.length; index++)
            System.arraycopy(unsorted, (int) order[index] * FIELDS, fields, (first + index) * FIELDS, FIELDS);
    }

    /** A step of its own, because the lists may follow the mappings in the file. */
    void checkIndexes(int sourceCount, int nameCount) throws BadMapException {
        checkIndex("sources", highestSource, sourceCount);
        checkIndex("names", highestName, nameCount);
    }

    private static void checkIndex(String list, int index, int count) throws BadMapException {
        if (index >= count) {
            throw new BadMapException(
                    "\"mappings\"", "a segment uses index " + index + " of \"" + list + "\", whose length is " + count);
        }
    }

    /** The line's last segment at or before the column, or NONE. */
    int find(int line, int column) {
        if (line >= lineStarts.length - 1) return NONE;
        int low = lineStarts[line];
        int high = lineStarts[line + 1];
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (field(middle, GENERATED_COLUMN) > column) high = middle;
            else low = middle + 1;
        }
        return low == lineStarts[line] ? NONE : low - 1;
    }

    int field(int segment, int field) {
        return fields[segment * FIELDS + field];
    }

    int lastLine() {
        int line = lineStarts.length - 2;
        while (line >= 0 && lineStarts[line] == segmentCount) line--;
        return line;
    }

    /** How many segments it took memory for. */
    int capacitySegments() {
        return fields.length / FIELDS;
    }
}
