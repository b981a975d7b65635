package dev.hotline.runtimes.jitdump;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SampledCodeTest {
    private static final long CODE = 0x5000;

    private static BitSet needed(int[] offsets, int... frameOffsets) {
        TreeSet<Long> frames = new TreeSet<>();
        for (int offset : frameOffsets) frames.add(CODE + offset);
        SampledCode sampled = from -> requireNonNullElse(frames.ceiling(from), Long.MAX_VALUE);
        return sampled.neededRows(CODE, offsets);
    }

    /** By a table's rules: the later of two rows at one offset wins, and the first also holds for the prologue. */
    private static int rowAt(int offset, int[] offsets, IntStream rows) {
        TreeMap<Integer, Integer> table = new TreeMap<>();
        rows.forEach(row -> table.put(offsets[row], row));
        return requireNonNullElse(table.floorEntry(offset), table.firstEntry()).getValue();
    }

    @Test
    void rowsWithNoFrameAreLeftOut() {
        assertThat(needed(new int[] {4, 8, 12, 16, 20}, 0, 12, 15, 99).stream()).containsExactly(0, 2, 4);
    }

    @ParameterizedTest(name = "in order: {0}")
    @ValueSource(booleans = {true, false})
    void everyFrameFindsTheRowThatItWouldInTheWholeTable(boolean inOrder) {
        Random random = new Random(1);
        for (int table = 0; table < 2000; table++) {
            IntStream drawn = random.ints(1 + random.nextInt(8), 0, 12);
            int[] offsets = (inOrder ? drawn.sorted() : drawn).toArray();
            int[] frames = random.ints(1 + random.nextInt(3), 0, 14).toArray();

            BitSet needed = needed(offsets, frames);

            for (int frame : frames) {
                assertThat(rowAt(frame, offsets, needed.stream()))
                        .as("table %d, offset %d", table, frame)
                        .isEqualTo(rowAt(frame, offsets, IntStream.range(0, offsets.length)));
            }
        }
    }
}
