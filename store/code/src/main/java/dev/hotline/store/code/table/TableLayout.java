package dev.hotline.store.code.table;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/**
 * Where the parts of a table lie. Numbers are little-endian, and 32 bits wide unless drawn wider.
 *
 * <pre>
 *  0          4       8      24     28        32           36          40          44        48               56
 *  +----------+-------+------+------+---------+------------+-----------+-----------+---------+----------------+----------------+
 *  | checksum | bytes | name | rows | buckets | bucketBits | positions | functions  | unused  | positionFields | functionFields |
 *  +----------+-------+------+------+---------+------------+-----------+-----------+---------+----------------+----------------+
 *  64  buckets    row: the one that holds for the bucket's first offset. One more closes the last bucket.
 *      rows       (codeOffset, position), by offset
 *      positions  (function, file, line, column, inlinedInto, bytecodeIndex + 1, flags and end), as {@link PackedRecords}
 *      functions  (name, file, line, column), likewise
 *      strings    where each starts in the table. One more closes the last.
 *      text       UTF-8
 * </pre>
 *
 * Position 0 is the table's own function with no line, and function 0 and string 0 are unknown. The checksum is the
 * CRC-32C of all that follows it.
 */
final class TableLayout {
    static final ValueLayout.OfInt INT = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    static final ValueLayout.OfLong LONG = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    static final int CHECKSUM = 0;
    static final int BYTES = 4;
    static final int NAME = 8;
    static final int ROW_COUNT = 24;
    static final int BUCKET_COUNT = 28;
    static final int BUCKET_BITS = 32;
    static final int POSITION_COUNT = 36;
    static final int FUNCTION_COUNT = 40;

    static final int POSITION_FIELDS = 48;
    static final int FUNCTION_FIELDS = 56;
    static final int HEADER_BYTES = 64;

    static final int BUCKET_BYTES = 4;

    static final int ROW_CODE_OFFSET = 0;
    static final int ROW_POSITION = 4;
    static final int ROW_BYTES = 8;

    static final int POSITION_FUNCTION = 0;
    static final int FUNCTION_NAME = 0;
    static final int FILE = 1;
    static final int LINE = 2;
    static final int COLUMN = 3;
    static final int POSITION_INLINED_INTO = 4;
    static final int POSITION_BYTECODE_INDEX_PLUS_ONE = 5;
    static final int POSITION_FLAGS = 6;

    // Above its two flags, that field has the column of the position's end, and then how many lines further down that
    // is.
    static final int END_COLUMN_SHIFT = 2;
    static final int END_LINES_SHIFT = 18;
    static final int MAX_END_COLUMN = (1 << (END_LINES_SHIFT - END_COLUMN_SHIFT)) - 1;
    static final int MAX_END_LINES = Integer.MAX_VALUE >>> END_LINES_SHIFT;

    private static final int CHECKSUM_STEP_BYTES = 1 << 16;

    private TableLayout() {}

    static int checksum(MemorySegment table) {
        CRC32C crc = new CRC32C();
        // CRC32C takes no buffer over memory that another thread could unmap.
        for (long at = BYTES; at < table.byteSize(); at += CHECKSUM_STEP_BYTES) {
            long sizeBytes = Math.min(CHECKSUM_STEP_BYTES, table.byteSize() - at);
            crc.update(table.asSlice(at, sizeBytes).toArray(ValueLayout.JAVA_BYTE));
        }
        return (int) crc.getValue();
    }
}
