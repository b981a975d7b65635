package dev.hotline.store.history;

import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.LineRow;
import dev.hotline.model.Series;
import dev.hotline.protocol.event.Measure;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A series that has rows in a time range, with their sums.
 *
 * @param version with the times of its first and last rows there
 * @param longestPeriodNanos 0 if it is unknown
 */
record StoredSeries(
        int id,
        String service,
        Seen version,
        Map<String, String> labels,
        EventType event,
        long sender,
        double samples,
        double weight,
        long longestPeriodNanos) {
    private static final int MAX_COUNT = 200_000;

    static List<StoredSeries> allOf(Sql sql, Set<String> services, Span span) {
        Map<String, Map<String, String>> labels = new HashMap<>();
        List<StoredSeries> all = sql.list(
                """
                SELECT id, version, labels, event, unit, measure, uncounted, secondary, sender,
                  min(minute), max(minute), sum(samples)::DOUBLE, sum(weight)::DOUBLE, max(longest_period), service
                FROM totals JOIN series ON id = series
                WHERE (len($1::VARCHAR[]) = 0 OR list_contains($1::VARCHAR[], service))
                  AND minute >= $2 AND minute < $3 AND day > $2 - 1440 AND day < $3 AND batch <= $5
                GROUP BY ALL ORDER BY id LIMIT $4""",
                row -> new StoredSeries(
                        row.getInt(1),
                        row.getString(15),
                        new Seen(
                                row.getString(2), Minutes.startOf(row.getInt(10)), Minutes.startOf(row.getInt(11) + 1)),
                        labels.computeIfAbsent(row.getString(3), LabelText::read),
                        EventType.stated(
                                row.getString(4),
                                row.getString(5),
                                Measure.ofLabel(row.getString(6)),
                                row.getBoolean(7),
                                row.getBoolean(8)),
                        row.getLong(9),
                        row.getDouble(12),
                        row.getDouble(13),
                        row.getLong(14)),
                sql.listOf("VARCHAR", services),
                span.from(),
                span.to(),
                MAX_COUNT + 1,
                span.state().batch());
        if (all.size() > MAX_COUNT)
            throw new QueryLimitException("The time range has more than " + MAX_COUNT
                    + " combinations of day, service, version, event, sender and labels.");
        return all;
    }

    /** The windows are all of one series. Its longest period stays unknown, since {@link HeldView} finds that itself. */
    static StoredSeries of(List<HeldWindow> windows) {
        Series series = windows.getFirst().series;
        List<Counts> counts = windows.stream()
                .flatMap(window -> window.lines.stream())
                .map(LineRow::counts)
                .toList();
        return new StoredSeries(
                windows.getFirst().seriesId,
                series.service(),
                windows.stream()
                        .map(window -> window.seenAs(series.version()))
                        .reduce(Seen::and)
                        .orElseThrow(),
                series.labels(),
                series.type(),
                series.sender(),
                counts.stream().mapToDouble(Counts::self).sum(),
                counts.stream().mapToDouble(Counts::selfWeight).sum(),
                /* longestPeriodNanos= */ 0);
    }

    /** The oldest first. Within a minute that goes by the series' ids, which are given in the order of arrival. */
    static List<Seen> versionsOf(List<StoredSeries> all) {
        return all.stream()
                .sorted(Comparator.comparing((StoredSeries series) -> series.version.first())
                        .thenComparingInt(StoredSeries::id))
                .map(StoredSeries::version)
                .collect(Collectors.toMap(Seen::name, seen -> seen, Seen::and, LinkedHashMap::new))
                .values()
                .stream()
                .toList();
    }

    boolean meetsInTime(StoredSeries other) {
        return version.first().isBefore(other.version.last())
                && other.version.first().isBefore(version.last());
    }

    /** What is the same on every day, and in every replay, where ids are not. */
    List<Object> identity() {
        return List.of(service, version.name(), labels, event, sender);
    }

    static String filterOf(Collection<StoredSeries> all) {
        return Sql.isIn("series", all.stream().map(StoredSeries::id).toList());
    }
}
