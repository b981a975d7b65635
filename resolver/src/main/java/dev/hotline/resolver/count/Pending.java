package dev.hotline.resolver.count;

/** What a partition has counted since its last flush. */
public final class Pending {
    private long rowCount;
    private long heldBytes;

    /** The rows that a flush would write, with its trees counted as rows. */
    public long rowCount() {
        return rowCount;
    }

    /** The memory that a flush would free. */
    public long heldBytes() {
        return heldBytes;
    }

    /** {@code sign} is -1 before the counts change, and 1 after. */
    void add(SeriesCounts counts, int sign) {
        rowCount += sign * counts.sizeInRows();
        heldBytes += sign * counts.heldBytes();
    }
}
