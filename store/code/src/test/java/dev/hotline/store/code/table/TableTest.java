package dev.hotline.store.code.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.protocol.table.TableName;
import dev.hotline.protocol.wire.CodeTable;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TableTest {
    private static final SourceFunction FUNCTION = new SourceFunction("größe", "a.js", 3, 9);

    private record Row(int offset, Position position) {}

    static LongStream seeds() {
        return LongStream.range(0, 60);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void lookupAgreesWithALinearScan(long seed) throws Exception {
        Random random = new Random(seed);
        int span = new int[] {8, 300, 5000, 1 << 20, Integer.MAX_VALUE}[random.nextInt(5)];
        int prologue = random.nextInt(span / 2);
        List<Row> rows = new ArrayList<>();
        TableBuilder builder = new TableBuilder(FUNCTION);
        for (int i = new int[] {0, 1, 2, 15, 16, 17, 400}[(int) (seed % 7)]; i > 0; i--) {
            Row row = new Row(
                    prologue + random.nextInt(random.nextBoolean() ? span - prologue : Math.min(64, span - prologue)),
                    position(random));
            rows.add(row);
            builder.row(row.offset, row.position);
        }
        Table table = table(builder.encode());

        List<Long> offsets = new ArrayList<>(List.of(0L, span - 1L, (long) span, 1L << 32, -1L));
        for (Row row : rows) offsets.addAll(List.of(Math.max(0, row.offset - 1L), (long) row.offset, row.offset + 1L));
        random.longs(200, 0, span).forEach(offsets::add);
        for (long offset : offsets) {
            assertThat(chain(table, table.positionAt(offset)))
                    .as("offset %d", offset)
                    .isEqualTo(scan(rows, offset));
        }
    }

    private static Position position(Random random) {
        return new Position(
                random.nextBoolean()
                        ? FUNCTION
                        : new SourceFunction("g" + random.nextInt(3), null, random.nextInt(3), null),
                random.nextInt(4) == 0 ? null : "測定" + random.nextInt(3),
                random.nextInt(6),
                random.nextInt(6),
                random.nextInt(3) - 1,
                random.nextBoolean(),
                random.nextBoolean(),
                random.nextInt(3) == 0 ? position(random) : null);
    }

    private static Position scan(List<Row> rows, long offset) {
        if (rows.isEmpty()) return Position.somewhereIn(FUNCTION);
        long first = rows.stream().mapToLong(Row::offset).min().orElseThrow();
        long wanted = offset < 0 ? Long.MAX_VALUE : Math.max(offset, first);
        Row best = null;
        for (Row row : rows) {
            if (row.offset <= wanted && (best == null || row.offset >= best.offset)) best = row;
        }
        return best.position;
    }

    private static Position chain(Table table, int position) {
        int call = table.inlinedInto(position);
        return table.position(position).withInlinedInto(call == Table.NOT_INLINED ? null : chain(table, call));
    }

    private static Table table(ByteString wire) throws BadRecordException {
        return new Table(TableEncoder.encode(TableName.of(wire), wire), 0);
    }

    @Test
    void layoutKeepsItsSizes() throws Exception {
        TableBuilder builder = new TableBuilder(SourceFunction.named("f"));
        for (int row = 0; row < 16; row++)
            builder.row(8 * row, Position.at(SourceFunction.named("f"), null, row + 1, 1));

        assertThat(table(builder.encode()).sizeBytes())
                .as("header, buckets, rows, 17 positions of 7 bits, 2 functions of 1 bit, string starts and text")
                .isEqualTo(64 + 5 * 4 + 16 * 8 + 15 + 1 + 3 * 4 + 1);
    }

    @Test
    void nameIsTheStartOfTheSha256() {
        // The first test vector of FIPS 180.
        assertThat(TableName.of(ByteString.copyFromUtf8("abc")))
                .isEqualTo(new TableName(0xba7816bf8f01cfeaL, 0x414140de5dae2223L));
    }

    @Test
    void changeToAnyByteIsNoticed() throws Exception {
        ByteString wire = new TableBuilder(FUNCTION)
                .row(4, Position.at(FUNCTION, "a.js", 4, 1))
                .encode();
        byte[] bytes = TableEncoder.encode(TableName.of(wire), wire).toArray(ValueLayout.JAVA_BYTE);
        assertThat(Table.isIntact(MemorySegment.ofArray(bytes), 0, bytes.length, TableName.of(wire)))
                .isTrue();
        for (int at = 0; at < bytes.length; at++) {
            byte[] changed = bytes.clone();
            changed[at] ^= 1;
            assertThat(Table.isIntact(MemorySegment.ofArray(changed), 0, bytes.length, TableName.of(wire)))
                    .as("byte %d", at)
                    .isFalse();
        }
    }

    @Test
    void damageToAnOpenTableNeverMakesItsReaderAllocateOrLoopWithoutBound() throws Exception {
        Random random = new Random(1);
        TableBuilder builder = new TableBuilder(FUNCTION);
        for (int row = 0; row < 20; row++) builder.row(9 * row, position(random));
        ByteString wire = builder.encode();
        byte[] whole = TableEncoder.encode(TableName.of(wire), wire).toArray(ValueLayout.JAVA_BYTE);
        int positionCount = table(wire).positionCount();
        int refused = 0;
        for (int at = 0; at < whole.length; at++) {
            for (int value : new int[] {0x01, 0x7F, 0x80, 0xFF}) {
                // With room behind it, as in a segment.
                byte[] bytes = Arrays.copyOf(whole, 2 * whole.length);
                Table table = new Table(MemorySegment.ofArray(bytes), 0);
                bytes[at] = (byte) value;
                assertThat(table.positionCount()).as("byte %d", at).isEqualTo(positionCount);
                try {
                    for (int offset = 0; offset < 200; offset += 9) chain(table, table.positionAt(offset));
                } catch (IndexOutOfBoundsException _) {
                    refused++;
                }
            }
        }
        assertThat(refused).isPositive();
    }

    @Test
    void positionInlinedIntoItselfIsRefused() {
        CodeTable wire = CodeTable.newBuilder()
                .setPositions(CodeTable.Positions.newBuilder().addFunction(0).addInlinedInto(1))
                .build();

        assertThatThrownBy(() -> table(wire.toByteString())).hasMessage("a table names earlier position 1, and has 0");
    }

    @Test
    void damagedWireFormIsRefusedOrSafeToRead() {
        Random random = new Random(1);
        TableBuilder builder = new TableBuilder(FUNCTION);
        for (int row = 0; row < 20; row++) builder.row(9 * row, position(random));
        int refused = 0;
        for (int round = 0; round < 5000; round++) {
            byte[] bytes = builder.encode().toByteArray();
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            try {
                Table table = table(ByteString.copyFrom(bytes));
                for (int offset = 0; offset < 200; offset += 7)
                    assertThat(chain(table, table.positionAt(offset))).isNotNull();
            } catch (BadRecordException _) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1000, 4999);
    }
}
