package dev.hotline.runtimes.jitdump;

import java.util.BitSet;

/**
 * Where samples have frames. Once a recording has ended, it shows that much of a JIT's code needs no table, and that most
 * rows of the other tables are never looked up.
 */
public interface SampledCode {
    /** For a process that still runs, whose samples are still to come. */
    SampledCode ALL = address -> address;

    /** An address from this one up, before which there is no frame, or {@link Long#MAX_VALUE} if there is none at all. */
    long nextFrameFrom(long address);

    /** The indexes of the rows that a lookup may find, given each row's offset in the code at that address. */
    default BitSet neededRows(long codeAddress, int[] offsets) {
        BitSet needed = new BitSet(offsets.length);
        long nextFrame = Long.MIN_VALUE;
        for (int row = 0; row < offsets.length; row++) {
            int endOffset = row + 1 < offsets.length ? offsets[row + 1] : Integer.MAX_VALUE;
            if (endOffset < offsets[row]) {
                // Rows that are out of order do not show where each ends.
                needed.set(0, offsets.length);
                break;
            }
            // The first row also holds for the prologue before it.
            long start = codeAddress + (offsets[row] == offsets[0] ? 0 : offsets[row]);
            if (nextFrame < start) nextFrame = nextFrameFrom(start);
            if (nextFrame - codeAddress < endOffset) needed.set(row);
        }
        return needed;
    }
}
