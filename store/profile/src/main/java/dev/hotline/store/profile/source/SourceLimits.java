package dev.hotline.store.profile.source;

/**
 * How much is read for source text.
 *
 * @param entries the files and folders of one root
 * @param mapBytes of one source map
 * @param maps those of one root that are searched for one file
 */
record SourceLimits(int entries, int fileBytes, int lines, int mapBytes, int maps) {
    static final SourceLimits DEFAULT = new SourceLimits(500_000, 16 << 20, 500_000, 64 << 20, 5_000);
}
