package dev.hotline.store.history.db;

import dev.hotline.store.profile.Grouping;

/**
 * The kinds of rows that sum many lines. Such a row names any one of the sites that it sums, so that a reader works out its
 * module, its package or its part in a summary as it does a line's.
 */
public enum Outline {
    /** Sites that a {@link Summary} cannot tell apart. */
    SUMMARY(0),
    /** Self and charged come from the lines, and totals from the trees. */
    MODULE(1),
    PACKAGE(2),
    /** What is charged to a position, if that is at least {@link #HOT_SHARE} of the series in its commit. */
    HOT_LINE(3);

    /** So a line's share, summed from these, is too low by under a tenth of a point. */
    public static final double HOT_SHARE = 0.001;

    /** As it is stored. */
    public final byte code;

    Outline(int code) {
        this.code = (byte) code;
    }

    public static Outline of(Grouping grouping) {
        return switch (grouping) {
            case MODULE -> MODULE;
            case PACKAGE -> PACKAGE;
            case SERVICE -> SUMMARY;
            case LINE, POSITION, FUNCTION, FILE -> HOT_LINE;
        };
    }
}
