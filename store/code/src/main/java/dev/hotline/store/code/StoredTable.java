package dev.hotline.store.code;

import dev.hotline.store.code.table.Table;

/** A table that stays readable until it is released. */
public abstract class StoredTable {
    private final Table table;
    private final int sizeBytes;
    private final long era;

    StoredTable(Table table, int sizeBytes, long era) {
        this.table = table;
        this.sizeBytes = sizeBytes;
        this.era = era;
    }

    /** Ask for it anew for each lookup, so that {@link TableStore#checkReadTables} knows what was read. */
    public Table table() {
        return table;
    }

    public final int sizeBytes() {
        return sizeBytes;
    }

    /** For {@link TableStore#isDraining}. */
    public final long era() {
        return era;
    }

    /** Call once, when nothing reads the table any more. */
    public abstract void release();
}
