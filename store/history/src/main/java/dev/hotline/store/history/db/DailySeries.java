package dev.hotline.store.history.db;

import dev.hotline.model.EventType;
import dev.hotline.model.Series;
import java.util.Map;

/** A series with no window and no snapshot. Retention drops a day's series with the day. */
public record DailySeries(
        int day, String service, String version, Map<String, String> labels, EventType event, long sender) {
    public static DailySeries of(Series series, int day) {
        return new DailySeries(
                day, series.service(), series.version(), series.labels(), series.type(), series.sender());
    }
}
