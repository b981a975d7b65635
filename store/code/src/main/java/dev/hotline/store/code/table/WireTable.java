package dev.hotline.store.code.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import dev.hotline.model.Limits;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.column.Column;
import dev.hotline.protocol.wire.CodeTable;
import java.io.IOException;
import java.util.Arrays;
import org.agrona.collections.IntArrayList;

/** A table's wire form, checked, as columns in which number 0 has its own place. */
final class WireTable {
    private static final int FUNCTION_COLUMNS = 4;
    private static final int END_LINE = 7;
    private static final int END_COLUMN = 8;
    private static final int POSITION_COLUMNS = 9;

    final byte[] bytes;
    /** Where each string starts in the bytes, and where it ends. */
    final IntArrayList stringBounds = new IntArrayList();

    final int[] codeOffsets;
    final int[] rowPositions;
    /** By {@link TableLayout}'s fields, which are in the order of their numbers in code.proto. */
    final int[][] functions;

    final int[][] positions;

    private final Column[] functionColumns = new Column[FUNCTION_COLUMNS];
    private final Column[] positionColumns = new Column[POSITION_COLUMNS];
    private final Column offsetDeltas = new Column(false);
    private final Column rows = new Column(false);
    private int ownFunction;

    WireTable(ByteString wire) throws BadRecordException {
        bytes = wire.toByteArray();
        try {
            parse(CodedInputStream.newInstance(bytes));
        } catch (IOException e) {
            throw new BadRecordException("a table cannot be parsed", e);
        }
        functions = ofEqualLength(functionColumns);
        boolean hasEnds = positionColumns[END_COLUMN] != null;
        positions = hasEnds
                ? withEndsInFlags(ofEqualLength(positionColumns))
                : ofEqualLength(Arrays.copyOf(positionColumns, END_LINE));
        int functionCount = functions[0].length - 1;
        check("string", functions[TableLayout.FUNCTION_NAME], stringCount());
        check("string", functions[TableLayout.FILE], stringCount());
        check("function", positions[TableLayout.POSITION_FUNCTION], functionCount);
        check("string", positions[TableLayout.FILE], stringCount());
        checkCalls(positions[TableLayout.POSITION_INLINED_INTO]);
        check("function", ownFunction, functionCount);
        positions[TableLayout.POSITION_FUNCTION][0] = ownFunction;
        positions[TableLayout.FILE][0] = functions[TableLayout.FILE][ownFunction];
        codeOffsets = codeOffsets();
        rowPositions = Arrays.copyOf(rows.ints, rows.size);
        check("position", rowPositions, positions[0].length - 1);
    }

    int stringCount() {
        return stringBounds.size() / 2;
    }

    private void parse(CodedInputStream in) throws IOException, BadRecordException {
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            boolean delimited = WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED;
            int field = WireFormat.getTagFieldNumber(tag);
            Column column = field == CodeTable.ROW_OFFSET_DELTAS_FIELD_NUMBER
                    ? offsetDeltas
                    : field == CodeTable.ROW_POSITIONS_FIELD_NUMBER ? rows : null;
            if (delimited && field == CodeTable.STRINGS_FIELD_NUMBER) parseString(in);
            else if (delimited && field == CodeTable.FUNCTIONS_FIELD_NUMBER) parseColumns(in, functionColumns);
            else if (delimited && field == CodeTable.POSITIONS_FIELD_NUMBER) parseColumns(in, positionColumns);
            else if (tag == CodeTable.FUNCTION_FIELD_NUMBER << 3) ownFunction = in.readUInt32();
            else if (column == null || !column.read(tag, in, bytes)) in.skipField(tag);
        }
    }

    private void parseString(CodedInputStream in) throws IOException, BadRecordException {
        int sizeBytes = in.readRawVarint32();
        int start = in.getTotalBytesRead();
        in.skipRawBytes(sizeBytes);
        if (sizeBytes > Limits.MAX_TEXT_CHARS)
            BadRecordException.checkLength(
                    "a name in a table", new String(bytes, start, sizeBytes, UTF_8), Limits.MAX_TEXT_CHARS);
        stringBounds.addInt(start);
        stringBounds.addInt(start + sizeBytes);
    }

    private void parseColumns(CodedInputStream in, Column[] columns) throws IOException, BadRecordException {
        int outerLimit = in.pushLimit(in.readRawVarint32());
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            int index = WireFormat.getTagFieldNumber(tag) - 1;
            if (index < columns.length && columns[index] == null) {
                columns[index] = new Column(false);
                columns[index].reserveFirst();
            }
            if (index >= columns.length || !columns[index].read(tag, in, bytes)) in.skipField(tag);
        }
        in.popLimit(outerLimit);
    }

    /** The first gives the count, and any other may be left out. */
    private static int[][] ofEqualLength(Column[] columns) throws BadRecordException {
        int size = columns[0] == null ? 1 : columns[0].size;
        int[][] values = new int[columns.length][];
        for (int index = 0; index < columns.length; index++) {
            Column column = columns[index];
            if (column != null && column.size != size && column.size != 1) {
                throw new BadRecordException(
                        "a table's column has " + (column.size - 1) + " values; expected " + (size - 1) + " or none");
            }
            values[index] = column == null ? new int[size] : Arrays.copyOf(column.ints, size);
        }
        return values;
    }

    /** An end that does not fit there is left unknown. */
    private static int[][] withEndsInFlags(int[][] columns) {
        int[] flags = columns[TableLayout.POSITION_FLAGS];
        for (int position = 0; position < flags.length; position++) {
            long lines = (long) columns[END_LINE][position] - columns[TableLayout.LINE][position];
            int column = columns[END_COLUMN][position];
            flags[position] &= (1 << TableLayout.END_COLUMN_SHIFT) - 1;
            if (lines >= 0 && lines <= TableLayout.MAX_END_LINES && column > 0 && column <= TableLayout.MAX_END_COLUMN)
                flags[position] |= column << TableLayout.END_COLUMN_SHIFT | (int) lines << TableLayout.END_LINES_SHIFT;
        }
        return Arrays.copyOf(columns, END_LINE);
    }

    private static void checkCalls(int[] inlinedInto) throws BadRecordException {
        short[] depths = new short[inlinedInto.length];
        for (int position = 1; position < inlinedInto.length; position++) {
            int call = inlinedInto[position];
            if (call == 0) continue;
            check("earlier position", call, position - 1);
            depths[position] = (short) (depths[call] + 1);
            if (depths[position] > Limits.MAX_INLINE_DEPTH) {
                throw new BadRecordException("a table's position is inlined over " + Limits.MAX_INLINE_DEPTH + " deep");
            }
        }
    }

    private int[] codeOffsets() throws BadRecordException {
        int[] offsets = new int[offsetDeltas.size];
        if (rows.size != offsets.length) {
            throw new BadRecordException(
                    "a table has " + offsets.length + " row offsets and " + rows.size + " row positions");
        }
        long offset = 0;
        for (int row = 0; row < offsets.length; row++) {
            long delta = Integer.toUnsignedLong(offsetDeltas.ints[row]);
            offset += delta;
            if ((delta == 0 && row > 0) || offset > Integer.MAX_VALUE) {
                throw new BadRecordException("row " + row + " of a table has offset " + offset
                        + "; offsets must rise, and stay below 2 GiB");
            }
            offsets[row] = (int) offset;
        }
        return offsets;
    }

    private static void check(String what, int[] references, int count) throws BadRecordException {
        for (int reference : references) {
            if (reference < 0 || reference > count) check(what, reference, count);
        }
    }

    private static void check(String what, int reference, int count) throws BadRecordException {
        if (Integer.compareUnsigned(reference, count) > 0) {
            throw new BadRecordException(
                    "a table names " + what + " " + Integer.toUnsignedString(reference) + ", and has " + count);
        }
    }
}
