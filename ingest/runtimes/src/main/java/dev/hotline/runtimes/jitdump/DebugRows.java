package dev.hotline.runtimes.jitdump;

import dev.hotline.files.bytes.FileWindow;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one debug record, as they were written.
 *
 * <pre>
 *  0        16            24         32
 *  +--------+-------------+----------+------------------------------------------------------+---------+
 *  | header | codeAddress | rowCount | rows: (u64 address, u32 line, u32 discriminator, file) | padding |
 *  +--------+-------------+----------+------------------------------------------------------+---------+
 * </pre>
 */
final class DebugRows {
    static final int CODE_ADDRESS = 16;
    static final int ROWS = 32;
    static final int MAX_PADDING_BYTES = 7;

    private static final int ROW_COUNT = 24;
    private static final int ROW_LINE = 8;
    private static final int ROW_DISCRIMINATOR = 12;
    private static final int ROW_FILE = 16;
    private static final int MIN_ROW_BYTES = ROW_FILE + 1;
    private static final byte SAME_FILE = (byte) 0xFF;
    /** Erlang puts a function's first row on its header, some 50 bytes before its code. */
    private static final int MAX_BYTES_BEFORE_CODE = 1024;

    /** From the code's start, with whatever the writer adds still in them. Those before the code are negative. */
    final int[] offsets;

    final int[] lines;
    final int[] discriminators;
    /** Rows in a run with the same name share one array. Empty where the names were damaged. */
    final List<byte[]> files = new ArrayList<>();

    /** Where the last row ends. */
    int endBytes;
    /** By how much the record's stated size is above its true one. */
    int sizeErrorBytes;
    /** The length that every damaged name has. Padding can hide up to seven more bytes of it. */
    int damagedFileBytes;

    private final int lowestOffset;

    private DebugRows(int rowCount, int lowestOffset) {
        this.lowestOffset = lowestOffset;
        offsets = new int[rowCount];
        lines = new int[rowCount];
        discriminators = new int[rowCount];
    }

    /** Takes each name to end at its NUL. Returns null if the rows then make no sense. */
    static @Nullable DebugRows walk(ByteBuffer record, JitDumpHeader dump) {
        DebugRows rows = allocate(record, dump.isV8() ? 0 : -MAX_BYTES_BEFORE_CODE);
        if (rows == null) return null;
        int at = ROWS;
        byte[] file = {};
        for (int row = 0; row < rows.count(); row++) {
            if (at + MIN_ROW_BYTES > record.limit() || !rows.readNumbers(record, at, row)) return null;
            int start = at + ROW_FILE;
            int end = start + file.length;
            if (!holds(record, start, file)) {
                end = FileWindow.endOfText(record, start);
                if (end == record.limit()) return null;
                if (end != start + 1 || record.get(start) != SAME_FILE) {
                    file = new byte[end - start];
                    record.get(start, file);
                }
            }
            rows.files.add(file);
            at = end + 1;
        }
        rows.endBytes = at;
        return rows;
    }

    private static boolean holds(ByteBuffer record, int start, byte[] file) {
        int end = start + file.length;
        int base = record.arrayOffset();
        return end < record.limit()
                && record.get(end) == 0
                && Arrays.equals(record.array(), base + start, base + end, file, 0, file.length);
    }

    /** For names with NULs inside: they all have one length, which the record's size gives but for its padding. */
    static @Nullable DebugRows stride(ByteBuffer record) {
        DebugRows rows = allocate(record, 0);
        if (rows == null || rows.count() == 0) return rows;
        int rowsBytes = record.limit() - ROWS;
        int shortest = Math.max(MIN_ROW_BYTES, Math.ceilDiv(rowsBytes - MAX_PADDING_BYTES, rows.count()));
        for (int rowBytes = shortest; rowBytes <= rowsBytes / rows.count(); rowBytes++) {
            int row = 0;
            while (row < rows.count()
                    && record.get(ROWS + (row + 1) * rowBytes - 1) == 0
                    && rows.readNumbers(record, ROWS + row * rowBytes, row)) {
                row++;
            }
            if (row < rows.count()) continue;
            rows.damagedFileBytes = rowBytes - MIN_ROW_BYTES;
            return rows;
        }
        return null;
    }

    private static @Nullable DebugRows allocate(ByteBuffer record, int lowestOffset) {
        if (record.limit() < ROWS) return null;
        long rowCount = record.getLong(ROW_COUNT);
        return rowCount < 0 || rowCount > (record.limit() - ROWS) / MIN_ROW_BYTES
                ? null
                : new DebugRows((int) rowCount, lowestOffset);
    }

    private boolean readNumbers(ByteBuffer record, int at, int row) {
        long offset = record.getLong(at) - record.getLong(CODE_ADDRESS);
        offsets[row] = (int) offset;
        lines[row] = record.getInt(at + ROW_LINE);
        discriminators[row] = record.getInt(at + ROW_DISCRIMINATOR);
        return offset >= lowestOffset && offset <= Integer.MAX_VALUE;
    }

    int count() {
        return offsets.length;
    }
}
