package dev.hotline.store.code.table;

import com.google.protobuf.ByteString;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.table.TableName;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Lays a table out as {@link TableLayout} draws it. */
public final class TableEncoder {
    /** A search of fewer rows stays within two cache lines. */
    private static final int MIN_ROWS_FOR_BUCKETS = 16;

    private static final int MIN_BUCKET_BITS = 5;
    /** A sparse table gets wider buckets, so that its index stays in proportion to its rows. */
    private static final int MAX_BUCKETS_PER_ROW = 4;

    /** Small tables get a coarser index: a fleet has millions, and each of their offsets is looked up once and then cached. */
    private static final int MAX_ROWS_OF_SMALL_TABLE = 4096;

    private static final int ROWS_PER_BUCKET_OF_SMALL_TABLE = 4;

    private static final int MAX_BYTES = Integer.MAX_VALUE - 8;

    private final WireTable wire;
    private final int bucketBits;
    private final int bucketCount;
    private final long positionFields;
    private final long functionFields;
    private final ByteBuffer out;

    private TableEncoder(WireTable wire) throws BadRecordException {
        this.wire = wire;
        int rowCount = wire.codeOffsets.length;
        int lastOffset = rowCount == 0 ? 0 : wire.codeOffsets[rowCount - 1];
        int bits = MIN_BUCKET_BITS;
        long maxBuckets = rowCount <= MAX_ROWS_OF_SMALL_TABLE
                ? rowCount / ROWS_PER_BUCKET_OF_SMALL_TABLE + 1
                : (long) MAX_BUCKETS_PER_ROW * rowCount;
        while (lastOffset >>> bits > maxBuckets) bits++;
        bucketBits = bits;
        bucketCount = rowCount < MIN_ROWS_FOR_BUCKETS ? 0 : (lastOffset >>> bits) + 2;
        positionFields = PackedRecords.fieldsOf(wire.positions);
        functionFields = PackedRecords.fieldsOf(wire.functions);

        long sizeBytes = TableLayout.HEADER_BYTES
                + (long) bucketCount * TableLayout.BUCKET_BYTES
                + (long) rowCount * TableLayout.ROW_BYTES
                + PackedRecords.sizeBytes(positionFields, wire.positions[0].length)
                + PackedRecords.sizeBytes(functionFields, wire.functions[0].length)
                + (wire.stringCount() + 2L) * Integer.BYTES;
        for (int string = 0; string < wire.stringCount(); string++) sizeBytes += stringBytes(string);
        if (sizeBytes > MAX_BYTES)
            throw new BadRecordException("a table takes " + sizeBytes + " bytes; the limit is 2 GiB");
        out = ByteBuffer.allocate((int) sizeBytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Checks the wire form, and returns the table on the heap. */
    public static MemorySegment encode(TableName name, ByteString wireTable) throws BadRecordException {
        return new TableEncoder(new WireTable(wireTable)).write(name);
    }

    private MemorySegment write(TableName name) {
        out.putInt(TableLayout.BYTES, out.capacity())
                .putLong(TableLayout.NAME, name.high())
                .putLong(TableLayout.NAME + Long.BYTES, name.low())
                .putInt(TableLayout.ROW_COUNT, wire.codeOffsets.length)
                .putInt(TableLayout.BUCKET_COUNT, bucketCount)
                .putInt(TableLayout.BUCKET_BITS, bucketBits)
                .putInt(TableLayout.POSITION_COUNT, wire.positions[0].length)
                .putInt(TableLayout.FUNCTION_COUNT, wire.functions[0].length)
                .putLong(TableLayout.POSITION_FIELDS, positionFields)
                .putLong(TableLayout.FUNCTION_FIELDS, functionFields)
                .position(TableLayout.HEADER_BYTES);
        writeBuckets();
        int[] rows = new int[2 * wire.codeOffsets.length];
        for (int row = 0; row < wire.codeOffsets.length; row++) {
            rows[2 * row] = wire.codeOffsets[row];
            rows[2 * row + 1] = wire.rowPositions[row];
        }
        putAll(rows);
        PackedRecords.write(positionFields, wire.positions, out);
        PackedRecords.write(functionFields, wire.functions, out);
        writeStrings();
        MemorySegment table = MemorySegment.ofArray(out.array());
        out.putInt(TableLayout.CHECKSUM, TableLayout.checksum(table));
        return table;
    }

    private void writeBuckets() {
        int[] codeOffsets = wire.codeOffsets;
        int[] buckets = new int[bucketCount];
        int row = 0;
        for (int bucket = 0; bucket < bucketCount; bucket++) {
            while (row + 1 < codeOffsets.length && codeOffsets[row + 1] <= (long) bucket << bucketBits) row++;
            buckets[bucket] = row;
        }
        putAll(buckets);
    }

    private void putAll(int[] values) {
        out.asIntBuffer().put(values);
        out.position(out.position() + values.length * Integer.BYTES);
    }

    private int stringBytes(int string) {
        return wire.stringBounds.getInt(2 * string + 1) - wire.stringBounds.getInt(2 * string);
    }

    private void writeStrings() {
        int textEnd = out.position() + (wire.stringCount() + 2) * Integer.BYTES;
        out.putInt(textEnd).putInt(textEnd);
        for (int string = 0; string < wire.stringCount(); string++) {
            out.put(textEnd, wire.bytes, wire.stringBounds.getInt(2 * string), stringBytes(string));
            textEnd += stringBytes(string);
            out.putInt(textEnd);
        }
    }
}
