package dev.hotline.bench;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.table.TableColumns;
import dev.hotline.protocol.wire.CodeTable;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads tables' wire forms back into positions, with nothing but generated code. */
final class Tables {
    private Tables() {}

    static CodeTable parse(ByteString table) {
        try {
            return CodeTable.parseFrom(table);
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalArgumentException(e);
        }
    }

    static NavigableMap<Integer, Position> rows(CodeTable table) {
        NavigableMap<Integer, Position> rows = new TreeMap<>();
        int offset = 0;
        for (int row = 0; row < table.getRowPositionsCount(); row++) {
            offset += table.getRowOffsetDeltas(row);
            rows.put(offset, position(table, table.getRowPositions(row)));
        }
        return rows;
    }

    /** A native table's gaps are {@link Position#UNKNOWN}. */
    private static Position position(CodeTable table, int reference) {
        if (reference == 0) return Position.UNKNOWN;
        CodeTable.Positions positions = table.getPositions();
        int flags = cell(positions.getFlagsList(), reference);
        int call = cell(positions.getInlinedIntoList(), reference);
        return new Position(
                function(table, positions.getFunction(reference - 1)),
                text(table, cell(positions.getFileList(), reference)),
                cell(positions.getLineList(), reference),
                cell(positions.getColumnList(), reference),
                cell(positions.getBytecodeIndexPlusOneList(), reference) - 1,
                (flags & TableColumns.FLAG_HIDDEN) != 0,
                (flags & TableColumns.FLAG_INFERRED) != 0,
                call == 0 ? null : position(table, call));
    }

    static SourceFunction function(CodeTable table, int reference) {
        if (reference == 0) return SourceFunction.UNKNOWN;
        CodeTable.Functions functions = table.getFunctions();
        return new SourceFunction(
                text(table, functions.getName(reference - 1)),
                text(table, cell(functions.getFileList(), reference)),
                cell(functions.getLineList(), reference),
                cell(functions.getColumnList(), reference));
    }

    private static int cell(List<Integer> column, int reference) {
        return column.isEmpty() ? 0 : column.get(reference - 1);
    }

    private static @Nullable String text(CodeTable table, int reference) {
        return reference == 0 ? null : table.getStrings(reference - 1).toStringUtf8();
    }
}
