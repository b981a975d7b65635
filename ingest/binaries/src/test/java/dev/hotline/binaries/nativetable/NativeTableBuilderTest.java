package dev.hotline.binaries.nativetable;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.table.TableColumns;
import dev.hotline.protocol.wire.NativeTableInfo;
import dev.hotline.store.symbols.AddressLookup;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Against an array with a value for every byte. */
class NativeTableBuilderTest {
    private static final int CODE_BYTES = 64;
    private static final long BASE = 0x401000;

    @Test
    void spanThatWasAddedLastWins() {
        for (int seed = 0; seed < 2000; seed++) {
            Random random = new Random(seed);
            Spans spans = new Spans();
            int[] expected = new int[CODE_BYTES + 1];
            for (int count = random.nextInt(12); count > 0; count--) {
                int start = random.nextInt(CODE_BYTES);
                int end = random.nextInt(start, CODE_BYTES + 1);
                int value = random.nextInt(4);
                spans.add(start, end, value);
                Arrays.fill(expected, start, end, value);
            }
            Steps steps = spans.flatten();
            for (int offset : random.ints(100, 0, CODE_BYTES + 1).toArray()) {
                assertEquals(expected[offset], steps.valueAt(offset), "seed " + seed);
                assertEquals(expected[offset], expected[Math.min(steps.end() - 1, CODE_BYTES)], "seed " + seed);
            }
        }
    }

    @Test
    void firstToDescribeAByteWinsAndASymbolFillsWhatIsLeft() throws BadRecordException {
        for (int seed = 0; seed < 1000; seed++) {
            Random random = new Random(seed);
            NativeTableBuilder table =
                    new NativeTableBuilder(new CodeRanges(List.of(new CodeRanges.Range(BASE, CODE_BYTES))));
            table.symbols().add("symbol", BASE + 10, 20, true);
            String[] expected = new String[CODE_BYTES + 1];
            for (int count = random.nextInt(8); count > 0; count--) {
                int start = random.nextInt(CODE_BYTES);
                int end = random.nextInt(start, CODE_BYTES + 1);
                table.describe(start, end, inFives(table.columns(), "unit " + count));
                for (int at = start; at < end; at++) {
                    if (expected[at] == null) expected[at] = "unit " + count + "/" + at / 5;
                }
            }
            AddressLookup lookup = new AddressLookup(
                    NativeTable.of(NativeTableInfo.newBuilder().setBaseAddress(BASE), table.encode()));
            for (int at = -1; at <= CODE_BYTES; at++) {
                String name = at >= 0 && expected[at] != null ? expected[at] : at >= 10 && at < 30 ? "symbol" : null;
                List<Position> chain = lookup.chainAt(BASE + at);
                assertEquals(
                        name,
                        chain.isEmpty() ? null : chain.getFirst().function().name(),
                        "seed " + seed + ", offset " + at);
            }
        }
    }

    private static Rows inFives(TableColumns columns, String name) {
        return new Rows() {
            private int end;

            @Override
            public int positionAt(int offset) {
                end = offset / 5 * 5 + 5;
                return columns.position(columns.function(columns.string(name + "/" + offset / 5), 0, 0, 0), 0, 0, 0, 0);
            }

            @Override
            public int end() {
                return end;
            }
        };
    }
}
