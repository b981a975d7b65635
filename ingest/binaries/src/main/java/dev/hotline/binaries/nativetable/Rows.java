package dev.hotline.binaries.nativetable;

/** What one format says of some code, walked in the order of the offsets. */
public interface Rows {
    /** A position of the table's columns, or 0 for nothing. */
    int positionAt(int offset);

    /** Up to where the last answer holds. */
    int end();
}
