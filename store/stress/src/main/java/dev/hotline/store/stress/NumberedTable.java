package dev.hotline.store.stress;

import com.google.protobuf.ByteString;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.protocol.table.TableName;
import dev.hotline.store.code.StoredTable;
import dev.hotline.store.code.TableStore;
import dev.hotline.store.code.table.Table;

/** A table whose every line follows from its number, so that it is checked without the store's checksum. */
final class NumberedTable {
    final TableName name;
    private final int number;
    private final int rowCount;
    private final ByteString wire;

    NumberedTable(int number, int rowCount) {
        this.number = number;
        this.rowCount = rowCount;
        SourceFunction function = SourceFunction.named("f" + number);
        TableBuilder table = new TableBuilder(function);
        for (int row = 0; row < rowCount; row++)
            table.row(16 * row, Position.at(function, "a.js", number + row + 1, 1));
        wire = table.encode();
        name = TableName.of(wire);
    }

    StoredTable acquireIn(TableStore store) {
        try {
            return store.acquire(name, wire);
        } catch (BadRecordException e) {
            throw new IllegalStateException(e);
        }
    }

    boolean isWholeIn(StoredTable stored) {
        Table table = stored.table();
        for (int row = 0; row < rowCount; row++) {
            if (table.line(table.positionAt(16L * row + 5)) != number + row + 1) return false;
        }
        return ("f" + number).equals(table.text(table.functionName(Table.FUNCTION_ONLY)));
    }
}
