package dev.hotline.binaries.nativetable;

/** How much of one format a table holds. */
public enum Extent {
    NONE,
    PART,
    WHOLE
}
