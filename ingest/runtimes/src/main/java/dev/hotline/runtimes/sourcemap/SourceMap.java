package dev.hotline.runtimes.sourcemap;

import org.jspecify.annotations.Nullable;

/** A decoded map. Lines and columns start at 0, and columns count UTF-16 units. */
sealed interface SourceMap permits PlainMap, IndexMap {
    int NO_LINE = -1;
    int NO_COLUMN = -1;

    /**
     * Where the generated code from {@code generatedColumn} on came from.
     *
     * @param source a path on the recorded host, or a URL
     */
    record Segment(
            int generatedColumn,
            @Nullable String source,
            int line,
            int column,
            @Nullable String name) {}

    /**
     * The line's last segment at or before the column, or null if the place is unmapped. No segment runs on into the
     * next line, since that is how bundlers leave their own code unmapped.
     */
    @Nullable
    Segment find(int generatedLine, int generatedColumn);

    /** The last generated line with a segment, or {@link #NO_LINE}. */
    long lastLine();

    /** Where the line's last segment starts, mapped or not; or {@link #NO_COLUMN}. */
    long lastColumn(int generatedLine);
}
