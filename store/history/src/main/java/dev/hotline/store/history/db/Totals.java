package dev.hotline.store.history.db;

import dev.hotline.model.Amount;
import dev.hotline.model.Series;
import dev.hotline.model.SnapshotId;

/**
 * The sums of a series' lines in one minute. They add up, so a minute may have several.
 *
 * @param snapshot 0 if it is its minute's
 * @param longestPeriodNanos 0 if it is unknown
 */
public record Totals(Amount inLines, Amount downSampled, long snapshot, long longestPeriodNanos) {
    /** A minute's own snapshot has this number times the minute. */
    public static final long SNAPSHOTS_PER_MINUTE =
            SnapshotId.ofWindow(Series.WINDOW_MILLIS).number();
}
