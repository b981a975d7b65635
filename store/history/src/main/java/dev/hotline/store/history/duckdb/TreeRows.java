package dev.hotline.store.history.duckdb;

import dev.hotline.store.history.db.Grain;
import dev.hotline.store.history.db.RowKey;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.duckdb.DuckDBAppender;

/** A stored tree as consecutive rows of {@code minute_trees} or {@code hour_trees}. */
final class TreeRows {

    static final int PIECE_BYTES = 512;

    interface TreeAction {
        void accept(RowKey key, long batch, byte[] tree);
    }

    private TreeRows() {}

    static void append(DuckDBAppender trees, RowKey key, long batch, byte[] tree) throws SQLException {
        for (int start = 0; start < tree.length; start += PIECE_BYTES) {
            trees.beginRow()
                    .append(key.minute())
                    .append(batch)
                    .append((int) key.series())
                    .append(start)
                    .append(tree.length);
            trees.append(Arrays.copyOfRange(tree, start, Math.min(tree.length, start + PIECE_BYTES)))
                    .append(key.snapshot())
                    .endRow();
        }
    }

    /** Pieces may come in any order. The row that a tree starts at tells whose they are. */
    @SuppressWarnings("ByteBufferBackingArray") // It is allocated here.
    static void forEach(Sql sql, Grain grain, String tableAndFilter, TreeAction receiver) {
        Map<Long, ByteBuffer> partTrees = new HashMap<>();
        sql.forEach(
                "SELECT series, minute, start_byte, size_bytes, piece, rowid, batch, snapshot FROM " + tableAndFilter,
                row -> {
                    long firstRow = row.getLong(6) - row.getInt(3) / PIECE_BYTES;
                    int sizeBytes = row.getInt(4);
                    ByteBuffer tree = partTrees.computeIfAbsent(firstRow, _ -> ByteBuffer.allocate(sizeBytes));
                    byte[] piece = row.getBytes(5);
                    // The position only counts what has come.
                    tree.put(row.getInt(3), piece).position(tree.position() + piece.length);
                    if (tree.hasRemaining()) return;
                    partTrees.remove(firstRow);
                    receiver.accept(
                            new RowKey(grain, row.getInt(2), row.getInt(1), row.getLong(8)),
                            row.getLong(7),
                            tree.array());
                });
    }
}
