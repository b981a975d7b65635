package dev.hotline.runtimes.jitdump;

import dev.hotline.protocol.code.Position;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;

/**
 * Finds the positions in a Maglev table that may stand for a whole loop. After Maglev has peeled a loop's first turn,
 * it gives every later turn the position of the loop's keyword. A jitdump has no source to find keywords in, so this
 * goes by the table's shape: many rows share a position that first appears after the text just behind it. Some calls
 * have that shape too.
 */
final class PeeledLoops {
    /** A loop that was not peeled has two or three rows at its keyword. */
    private static final int MIN_ROWS = 6;
    /** From a loop's keyword to the first code of its condition or body. */
    private static final int MAX_LINES_APART = 2;

    private static final Comparator<Position> IN_TEXT_ORDER = Comparator.<Position, String>comparing(
                    position -> Objects.requireNonNullElse(position.file(), ""))
            .thenComparingInt(PeeledLoops::lineOf)
            .thenComparingInt(position -> Objects.requireNonNullElse(position.column(), 0));

    private PeeledLoops() {}

    /** {@code positions} are in the order of their first rows, and {@code rows} and the result are indexes into them. */
    static BitSet among(List<Position> positions, int[] rows) {
        int[] rowCounts = new int[positions.size()];
        for (int index : rows) rowCounts[index]++;
        BitSet loops = new BitSet();
        TreeSet<Position> earlier = new TreeSet<>(IN_TEXT_ORDER);
        for (int index = 0; index < rowCounts.length; index++) {
            Position position = positions.get(index);
            Position next = rowCounts[index] < MIN_ROWS ? null : earlier.higher(position);
            if (next != null
                    && Objects.equals(next.file(), position.file())
                    && lineOf(next) - lineOf(position) <= MAX_LINES_APART) {
                loops.set(index);
            }
            earlier.add(position);
        }
        return loops;
    }

    private static int lineOf(Position position) {
        return Objects.requireNonNullElse(position.line(), 0);
    }
}
