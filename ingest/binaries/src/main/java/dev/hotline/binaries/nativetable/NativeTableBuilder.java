package dev.hotline.binaries.nativetable;

import com.google.protobuf.ByteString;
import dev.hotline.protocol.table.TableColumns;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Builds a binary's table. The first to describe some code wins, symbols fill what is left, and the rest is gaps. */
public final class NativeTableBuilder {
    private final CodeRanges code;
    private final TableColumns columns = new TableColumns();
    private final FunctionSymbols symbols;
    private final SymbolRows symbolRows;
    private final SharedCode shared;
    /** The ranges of code that have rows already, from each one's start to its end. */
    private final NavigableMap<Integer, Integer> described = new TreeMap<>();
    /** The offset above the position, so that where a gap's row and a real one meet, the real one sorts last. */
    private long[] rows = new long[1024];

    /** The first is a gap at offset 0. */
    private int rowCount = 1;

    public NativeTableBuilder(CodeRanges code) {
        this.code = code;
        symbols = new FunctionSymbols(code);
        shared = new SharedCode(symbols, columns);
        symbolRows = new SymbolRows(symbols, columns);
    }

    public CodeRanges code() {
        return code;
    }

    public TableColumns columns() {
        return columns;
    }

    /** Add to these before describing any code. */
    public FunctionSymbols symbols() {
        return symbols;
    }

    public SymbolRows symbolRows() {
        return symbolRows;
    }

    /** It has the last word on the code that it finds shared, whatever described that. */
    public SharedCode shared() {
        return shared;
    }

    /** Takes the rows for as much of the range as nothing has described yet. */
    public void describe(int start, int end, Rows source) {
        if (start >= end) return;
        Map.Entry<Integer, Integer> before = described.floorEntry(start);
        int joinedStart = before != null && before.getValue() >= start ? before.getKey() : start;
        int offset = start;
        for (Iterator<Map.Entry<Integer, Integer>> touching = described
                        .subMap(joinedStart, true, end, true)
                        .entrySet()
                        .iterator();
                touching.hasNext(); ) {
            Map.Entry<Integer, Integer> range = touching.next();
            addRows(offset, range.getKey(), source);
            offset = Math.max(offset, range.getValue());
            touching.remove();
        }
        addRows(offset, end, source);
        described.put(joinedStart, Math.max(offset, end));
    }

    private void addRows(int start, int end, Rows source) {
        if (start >= end) return;
        for (int offset = start; offset < end; offset = source.end()) addRow(offset, source.positionAt(offset));
        addRow(end, 0);
    }

    private void addRow(int offset, int position) {
        if (rowCount == rows.length) rows = Arrays.copyOf(rows, rowCount + rowCount / 2);
        rows[rowCount++] = (long) offset << Integer.SIZE | position;
    }

    /** A serialized {@code CodeTable}. Call once. */
    public ByteString encode() {
        describe(0, Integer.MAX_VALUE - 1, symbolRows);
        shared.decide();
        Arrays.sort(rows, 0, rowCount);
        for (int row = 0; row < rowCount; row++) {
            int end = row + 1 == rowCount ? Integer.MAX_VALUE : (int) (rows[row + 1] >>> Integer.SIZE);
            for (int offset = (int) (rows[row] >>> Integer.SIZE); offset < end; offset = shared.end())
                columns.row(offset, shared.positionAt(offset, (int) rows[row]));
        }
        rows = new long[0];
        return columns.encode(0);
    }
}
