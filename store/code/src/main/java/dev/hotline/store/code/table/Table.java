package dev.hotline.store.code.table;

import static dev.hotline.store.code.table.TableLayout.INT;
import static dev.hotline.store.code.table.TableLayout.LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.table.TableColumns;
import dev.hotline.protocol.table.TableName;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An immutable table from code offsets to positions, read in place. A lookup takes no lock and allocates nothing.
 *
 * <p>Shared memory can be damaged while it is read. Until the next checksum shows that, a read gives a wrong value or
 * throws {@link IndexOutOfBoundsException}, but never an endless chain or a size that could fill the heap.
 */
public final class Table {
    /** No position is inlined into position 0. */
    public static final int NOT_INLINED = 0;

    /** The position that a table with no rows gives: its function, with no line. In a native table, a gap. */
    public static final int FUNCTION_ONLY = 0;

    private final MemorySegment memory;
    private final long start;
    private final int sizeBytes;
    private final int rowCount;
    private final int positionCount;
    private final int bucketCount;
    private final int bucketBits;
    private final long rowsStart;
    private final long positionsStart;
    private final long positionFields;
    private final long functionsStart;
    private final long functionFields;
    private final long stringsStart;

    /** The table at {@code start} must be whole, as {@link TableEncoder} makes it or {@link #isIntact} finds it. */
    public Table(MemorySegment memory, long start) {
        this.memory = memory;
        this.start = start;
        sizeBytes = memory.get(INT, start + TableLayout.BYTES);
        rowCount = memory.get(INT, start + TableLayout.ROW_COUNT);
        positionCount = memory.get(INT, start + TableLayout.POSITION_COUNT);
        bucketCount = memory.get(INT, start + TableLayout.BUCKET_COUNT);
        bucketBits = memory.get(INT, start + TableLayout.BUCKET_BITS);
        rowsStart = start + TableLayout.HEADER_BYTES + (long) bucketCount * TableLayout.BUCKET_BYTES;
        positionsStart = rowsStart + (long) rowCount * TableLayout.ROW_BYTES;
        positionFields = memory.get(LONG, start + TableLayout.POSITION_FIELDS);
        functionsStart = positionsStart + PackedRecords.sizeBytes(positionFields, positionCount);
        functionFields = memory.get(LONG, start + TableLayout.FUNCTION_FIELDS);
        stringsStart = functionsStart
                + PackedRecords.sizeBytes(functionFields, memory.get(INT, start + TableLayout.FUNCTION_COUNT));
    }

    /** Whether these bytes are the whole table of that name. */
    public static boolean isIntact(MemorySegment memory, long start, long sizeBytes, TableName name) {
        return start >= 0
                && sizeBytes >= TableLayout.HEADER_BYTES
                && sizeBytes <= memory.byteSize() - start
                && memory.get(INT, start + TableLayout.BYTES) == sizeBytes
                && memory.get(LONG, start + TableLayout.NAME) == name.high()
                && memory.get(LONG, start + TableLayout.NAME + Long.BYTES) == name.low()
                && memory.get(INT, start + TableLayout.CHECKSUM)
                        == TableLayout.checksum(memory.asSlice(start, sizeBytes));
    }

    /** The position of the last row whose offset is not above this one. The prologue takes the first row's. */
    public int positionAt(long codeOffset) {
        if (rowCount == 0) return FUNCTION_ONLY;
        int offset = Long.compareUnsigned(codeOffset, Integer.MAX_VALUE) > 0 ? Integer.MAX_VALUE : (int) codeOffset;
        int row = 0;
        int candidates = rowCount;
        if (bucketCount > 0) {
            long bucket = start
                    + TableLayout.HEADER_BYTES
                    + (long) Math.min(offset >>> bucketBits, bucketCount - 2) * TableLayout.BUCKET_BYTES;
            row = memory.get(INT, bucket);
            candidates = memory.get(INT, bucket + TableLayout.BUCKET_BYTES) - row + 1;
        }
        while (candidates > 1) {
            int half = candidates >>> 1;
            // Arithmetic in place of a branch, which would be mispredicted half the time.
            row += half & ~((offset - rowField(row + half, TableLayout.ROW_CODE_OFFSET)) >> 31);
            candidates -= half;
        }
        return rowField(row, TableLayout.ROW_POSITION);
    }

    private int rowField(int row, int field) {
        return memory.get(INT, rowsStart + (long) row * TableLayout.ROW_BYTES + field);
    }

    public int rowCount() {
        return rowCount;
    }

    /** Positions are numbered from 0 up to this. */
    public int positionCount() {
        return positionCount;
    }

    public int sizeBytes() {
        return sizeBytes;
    }

    /** The position of the call that this one was inlined into, or {@link #NOT_INLINED}. */
    public int inlinedInto(int position) {
        int call = positionField(position, TableLayout.POSITION_INLINED_INTO);
        return call == NOT_INLINED ? call : Objects.checkIndex(call, position);
    }

    /** 0 if it is unknown. */
    public int line(int position) {
        return positionField(position, TableLayout.LINE);
    }

    /** 0 if it is unknown. */
    public int column(int position) {
        return positionField(position, TableLayout.COLUMN);
    }

    /** A string's number, for {@link #text}. */
    public int file(int position) {
        return positionField(position, TableLayout.FILE);
    }

    /** A string's number, for {@link #text}. */
    public int functionName(int position) {
        return functionField(positionField(position, TableLayout.POSITION_FUNCTION), TableLayout.FUNCTION_NAME);
    }

    /** Copies a position to the heap, without the call that it was inlined into. */
    public Position position(int position) {
        int function = positionField(position, TableLayout.POSITION_FUNCTION);
        int flags = positionField(position, TableLayout.POSITION_FLAGS);
        return new Position(
                new SourceFunction(
                        text(functionName(position)),
                        text(functionField(function, TableLayout.FILE)),
                        functionField(function, TableLayout.LINE),
                        functionField(function, TableLayout.COLUMN)),
                text(file(position)),
                line(position),
                column(position),
                positionField(position, TableLayout.POSITION_BYTECODE_INDEX_PLUS_ONE) - 1,
                (flags & TableColumns.FLAG_HIDDEN) != 0,
                (flags & TableColumns.FLAG_INFERRED) != 0,
                null,
                new Position.End(
                        line(position) + (flags >>> TableLayout.END_LINES_SHIFT),
                        flags >>> TableLayout.END_COLUMN_SHIFT & TableLayout.MAX_END_COLUMN));
    }

    private int positionField(int position, int field) {
        return PackedRecords.read(memory, positionsStart, positionFields, position, field);
    }

    private int functionField(int function, int field) {
        return PackedRecords.read(memory, functionsStart, functionFields, function, field);
    }

    /** Copies a string to the heap. */
    public @Nullable String text(int string) {
        if (string == 0) return null;
        long bounds = memory.get(LONG, stringsStart + (long) string * Integer.BYTES);
        int end = (int) (bounds >>> Integer.SIZE);
        int from = Objects.checkFromToIndex((int) bounds, end, sizeBytes);
        byte[] utf8 = new byte[end - from];
        MemorySegment.copy(memory, ValueLayout.JAVA_BYTE, start + from, utf8, 0, utf8.length);
        return new String(utf8, UTF_8);
    }
}
