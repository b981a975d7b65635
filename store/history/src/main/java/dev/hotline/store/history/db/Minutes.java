package dev.hotline.store.history.db;

import dev.hotline.model.Series;
import java.time.Instant;

/** Time as the history counts it: in whole minutes since 1970, each one window of the resolvers. */
public final class Minutes {
    public static final int HOUR = 60;
    public static final int DAY = 24 * HOUR;

    /** In the year 4010, which leaves room to round up. */
    public static final int LAST = 1 << 30;

    private Minutes() {}

    public static int at(long unixMillis) {
        return Math.clamp(Math.floorDiv(unixMillis, Series.WINDOW_MILLIS), 0, LAST);
    }

    public static int at(Instant time) {
        return at(time.toEpochMilli());
    }

    public static int atOrAfter(Instant time) {
        return at(time.plusSeconds(60).minusNanos(1));
    }

    public static Instant startOf(int minute) {
        return Instant.ofEpochMilli(minute * Series.WINDOW_MILLIS);
    }

    public static int down(int minute, int step) {
        return Math.floorDiv(minute, step) * step;
    }

    public static int up(int minute, int step) {
        return Math.ceilDiv(minute, step) * step;
    }
}
