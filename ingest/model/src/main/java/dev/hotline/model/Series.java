package dev.hotline.model;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The samples whose counts are merged: one window of one event, in one version of a service, with the same kept labels.
 *
 * @param snapshot set exactly if the event comes in snapshots, whose counts are never merged
 */
public record Series(
        long windowStartMillis,
        String service,
        String version,
        Map<String, String> labels,
        EventType type,
        @Nullable SnapshotId snapshot) {
    public static final long WINDOW_MILLIS = 60_000;

    public Series {
        if (!type.measure().isOfSnapshots()) snapshot = null;
        else if (snapshot == null) snapshot = SnapshotId.ofWindow(windowStartMillis);
    }

    public Series(long windowStartMillis, String service, String version, Map<String, String> labels, EventType type) {
        this(windowStartMillis, service, version, labels, type, null);
    }

    /** Who took its snapshot, or 0 if it has none. */
    public long sender() {
        return snapshot == null ? 0 : snapshot.sender();
    }

    /** What is the same in all its windows, and in all the snapshots of its sender. */
    public Series timeless() {
        return new Series(0, service, version, labels, type, new SnapshotId(sender(), 0));
    }
}
