package dev.hotline.runtimes.v8;

import dev.hotline.runtimes.state.StateReader;
import dev.hotline.runtimes.state.StateWriter;
import java.io.IOException;
import java.util.Arrays;

/**
 * Where the words {@code for}, {@code while} and {@code do} start in a script. Those in comments and strings are kept
 * too, which is harmless because no code has its position there.
 */
final class LoopKeywords {
    private static final long FOR = packed("for");
    private static final long WHILE = packed("while");
    private static final long DO = packed("do");
    private static final int[] NONE = {};

    /** A bit for each unit below 64 that can be in a name: the dollar sign and the digits. */
    private static final long LOW_NAME_UNITS = 1L << '$' | 0x3FFL << '0';

    /** The same from 64 to 127: the letters and the underscore. */
    private static final long HIGH_NAME_UNITS = 0x87FFFFFEL | 0x07FFFFFEL << 32;

    private int[] offsets = NONE;
    private int count;
    /** The last eight characters of the word that is being read, one to a byte. */
    private long word;

    private static long packed(String keyword) {
        return keyword.chars().asLongStream().reduce(0, (word, unit) -> word << Byte.SIZE | unit);
    }

    /** Takes each UTF-16 unit of the script in turn. */
    void read(int unit, int offset) {
        if (isPartOfName(unit)) {
            word = word << Byte.SIZE | Math.min(unit, 0xFF);
            return;
        }
        if (word == FOR) add(offset - "for".length());
        else if (word == WHILE) add(offset - "while".length());
        else if (word == DO) add(offset - "do".length());
        // A dot stays in the word, since Symbol.for() is no loop.
        word = unit == '.' ? unit : 0;
    }

    private static boolean isPartOfName(int unit) {
        if (unit < 64) return (LOW_NAME_UNITS >>> unit & 1) != 0;
        if (unit < 128) return (HIGH_NAME_UNITS >>> unit & 1) != 0;
        return Character.isJavaIdentifierPart(unit) && unit != 0xFEFF;
    }

    private void add(int offset) {
        if (count == offsets.length) offsets = Arrays.copyOf(offsets, 4 + count + count / 2);
        offsets[count++] = offset;
    }

    boolean hasOneAt(int offset) {
        return Arrays.binarySearch(offsets, 0, count, offset) >= 0;
    }

    void save(StateWriter out) throws IOException {
        out.numbers(count);
        for (int i = 0; i < count; i++) out.numbers(offsets[i]);
    }

    void restore(StateReader in) throws IOException {
        for (int left = in.count(); left > 0; left--) add(in.smallNumber());
    }
}
