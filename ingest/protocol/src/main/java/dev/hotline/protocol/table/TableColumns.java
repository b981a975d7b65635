package dev.hotline.protocol.table;

import com.google.protobuf.ByteString;
import dev.hotline.model.Limits;
import dev.hotline.protocol.column.ColumnWriter;
import dev.hotline.protocol.column.StringPool;
import dev.hotline.protocol.column.Tuples;
import dev.hotline.protocol.wire.CodeTable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A {@code CodeTable} in the making, by numbers alone, so that a table of millions of rows needs no object for each.
 * Equal strings, functions and positions get equal references, and 0 is unknown.
 */
public final class TableColumns {
    public static final int FLAG_HIDDEN = 1;
    public static final int FLAG_INFERRED = 2;

    // A tuple's fields are in the order of their numbers in code.proto.
    private static final int FUNCTION_FIELDS = 4;
    private static final int POSITION_FIELDS = 7;
    private static final int END_FIELDS = 2;

    private final StringPool strings = new StringPool();
    private final Tuples functions = new Tuples(FUNCTION_FIELDS);
    private final Tuples positions;
    private final int[] tuple = new int[POSITION_FIELDS + END_FIELDS];
    /** Each row's offset delta and position. */
    private int[] rows = new int[16];

    private int rowsLength;
    private int lastOffset;
    private int lastPosition = -1;

    public TableColumns() {
        this(false);
    }

    /** Ends take room in every position, so a table has them only if it needs them. */
    public TableColumns(boolean hasEnds) {
        positions = new Tuples(POSITION_FIELDS + (hasEnds ? END_FIELDS : 0));
    }

    /** For the next position. */
    public void setEnd(int line, int column) {
        tuple[POSITION_FIELDS] = line;
        tuple[POSITION_FIELDS + 1] = column;
    }

    public int string(@Nullable String text) {
        return strings.referenceTo(text);
    }

    public int function(int name, int file, int line, int column) {
        return functions.numberOf(tupleOf(name, file, line, column));
    }

    public int position(int function, int file, int line, int column, int inlinedInto) {
        return position(function, file, line, line > 0 ? column : 0, inlinedInto, 0, 0);
    }

    public int position(
            int function, int file, int line, int column, int inlinedInto, int bytecodeIndexPlusOne, int flags) {
        tuple[4] = inlinedInto;
        tuple[5] = bytecodeIndexPlusOne;
        tuple[6] = flags;
        return positions.numberOf(tupleOf(function, file, line, column));
    }

    /** The place in the function that all the position's calls were inlined into, as a place in another function. */
    public int outermostAs(int position, int function) {
        int outer = position;
        while (positions.get(outer, 4) != 0) outer = positions.get(outer, 4);
        return position(function, positions.get(outer, 1), positions.get(outer, 2), positions.get(outer, 3), 0);
    }

    private int[] tupleOf(int owner, int file, int line, int column) {
        tuple[0] = owner;
        tuple[1] = file;
        tuple[2] = Math.max(line, 0);
        tuple[3] = Math.max(column, 0);
        return tuple;
    }

    /** Offsets must rise. A row that only repeats the one before is left out. */
    public void row(int codeOffset, int position) {
        if (position == lastPosition) return;
        if (rowsLength == rows.length) rows = Arrays.copyOf(rows, rowsLength + rowsLength / 4 * 2);
        rows[rowsLength++] = codeOffset - lastOffset;
        rows[rowsLength++] = position;
        lastOffset = codeOffset;
        lastPosition = position;
    }

    public ByteString encode(int ownFunction) {
        int textBytes = 0;
        for (String text : strings.strings()) textBytes += Math.min(text.length(), Limits.MAX_TEXT_CHARS) + 3;
        // Growing would copy a large binary's table several times, and its conversion is the agent's peak of memory.
        ColumnWriter out = new ColumnWriter(256 + textBytes + 12 * rowsLength);
        for (String text : strings.strings()) out.text(CodeTable.STRINGS_FIELD_NUMBER, Limits.clip(text));
        functions.write(CodeTable.FUNCTIONS_FIELD_NUMBER, out);
        positions.write(CodeTable.POSITIONS_FIELD_NUMBER, out);
        out.number(CodeTable.FUNCTION_FIELD_NUMBER, ownFunction);
        out.column(CodeTable.ROW_OFFSET_DELTAS_FIELD_NUMBER, rows, 0, rowsLength, 2);
        out.column(CodeTable.ROW_POSITIONS_FIELD_NUMBER, rows, 1, rowsLength, 2);
        return out.toByteString();
    }
}
