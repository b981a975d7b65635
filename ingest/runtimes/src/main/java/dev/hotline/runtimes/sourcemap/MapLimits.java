package dev.hotline.runtimes.sourcemap;

/** What one script and its map may hold. A map beyond these is not used. */
final class MapLimits {
    /** For a map's file, and for a script with the map that it may carry. */
    static final int MAX_FILE_BYTES = 256 << 20;

    /** Over all of a map's sections. Each takes 20 bytes. */
    static final int MAX_SEGMENTS = 16_000_000;

    /** For {@code mappings} and any other text that is kept, which {@code sourcesContent} is not. */
    static final int MAX_TEXT_CHARS = 100_000_000;

    /** Bounds the sources, the names and the sections. */
    static final int MAX_JSON_TOKENS = 8_000_000;

    /** An index map within another takes three levels. */
    static final int MAX_JSON_DEPTH = 200;

    private MapLimits() {}
}
