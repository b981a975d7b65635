package dev.hotline.model;

/**
 * Which snapshot of a level, or of a sum since the start, some counts belong to.
 *
 * @param sender a hash of the process's labels, or {@link #ALL_SENDERS}
 * @param number its Unix time in milliseconds above 20 bits that tell apart those of one time, so the latest is the greatest
 */
public record SnapshotId(long sender, long number) {
    /** Rows that name no snapshot were summed over all senders, and each minute of them counts as one snapshot. */
    public static final long ALL_SENDERS = 0;

    public static final int TIE_BITS = 20;

    public static SnapshotId ofWindow(long windowStartMillis) {
        return of(ALL_SENDERS, windowStartMillis, 0);
    }

    public static SnapshotId of(long sender, long unixMillis, int tieBreaker) {
        return new SnapshotId(sender, unixMillis << TIE_BITS | (tieBreaker & ((1 << TIE_BITS) - 1)));
    }
}
