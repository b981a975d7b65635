package dev.hotline.store.history.db;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of a time range are read.
 *
 * @param hours whole hours since 1970, or null for all
 * @param snapshots null for all
 */
public record Filter(
        List<StoredSeries> series,
        @Nullable List<Long> hours,
        @Nullable List<Long> snapshots) {
    public static Filter of(List<StoredSeries> series) {
        return new Filter(series, null, null);
    }

    public List<Long> seriesIds() {
        return series.stream().map(StoredSeries::id).distinct().toList();
    }
}
