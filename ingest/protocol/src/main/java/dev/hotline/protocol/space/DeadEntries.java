package dev.hotline.protocol.space;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The entries that have ended, as a flat log. A batch needs only the few that ended after it began, and indexes those. */
final class DeadEntries {
    private static final int ORIGIN = 0;
    private static final int SIZE_AND_ID = 1;
    private static final int START_NANOS = 2;
    private static final int END_NANOS = 3;
    /** Of this entry and all before it, since times may step back. */
    private static final int LATEST_END_NANOS = 4;

    private static final int FIELDS = 5;

    private long[] log = {};
    private int length;
    private @Nullable Layer index;
    private long indexedAfterNanos;

    void add(Entry entry) {
        if (length == log.length) log = Arrays.copyOf(log, length + (length / FIELDS / 2 + 4) * FIELDS);
        log[length + ORIGIN] = entry.origin;
        log[length + SIZE_AND_ID] =
                (entry.lastAddress - entry.origin) << Integer.SIZE | Integer.toUnsignedLong(entry.id);
        log[length + START_NANOS] = entry.startNanos;
        log[length + END_NANOS] = entry.endNanos;
        log[length + LATEST_END_NANOS] =
                length == 0 ? entry.endNanos : Math.max(entry.endNanos, log[length - FIELDS + LATEST_END_NANOS]);
        length += FIELDS;
        index = null;
    }

    int count() {
        return length / FIELDS;
    }

    int id(int index) {
        return (int) log[index * FIELDS + SIZE_AND_ID];
    }

    /** The entries that ended after that time, and perhaps some that ended sooner. */
    Layer endedAfter(long timeNanos) {
        if (index != null && indexedAfterNanos <= timeNanos) return index;
        int first = length;
        while (first > 0 && log[first - FIELDS + LATEST_END_NANOS] > timeNanos) first -= FIELDS;
        Layer layer = new Layer();
        for (int at = first; at < length; at += FIELDS) {
            long origin = log[at + ORIGIN];
            long sizeAndId = log[at + SIZE_AND_ID];
            layer.cover(
                    origin,
                    new Entry(
                            origin,
                            origin + (sizeAndId >>> Integer.SIZE),
                            log[at + START_NANOS],
                            log[at + END_NANOS],
                            (int) sizeAndId));
        }
        index = layer;
        indexedAfterNanos = timeNanos;
        return layer;
    }
}
