package dev.hotline.store.history;

import dev.hotline.store.profile.EventType;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A series that has rows in a time range. {@code version} has the times of its first and last rows there. */
record StoredSeries(int id, Seen version, Map<String, String> labels, EventType event) {
    private static final int MAX_COUNT = 200_000;

    static List<StoredSeries> allOf(Sql sql, String service, Span span) {
        Map<String, Map<String, String>> labels = new HashMap<>();
        List<StoredSeries> all = sql.list(
                """
                SELECT id, version, labels, event, unit, min(minute), max(minute) FROM totals JOIN series ON id = series
                WHERE service = $1 AND minute >= $2 AND minute < $3 AND day > $2 - 1440 AND day < $3
                GROUP BY ALL ORDER BY id LIMIT $4""",
                row -> new StoredSeries(
                        row.getInt(1),
                        new Seen(row.getString(2), Minutes.startOf(row.getInt(6)), Minutes.startOf(row.getInt(7) + 1)),
                        labels.computeIfAbsent(row.getString(3), LabelText::read),
                        new EventType(row.getString(4), row.getString(5))),
                service,
                span.from(),
                span.to(),
                MAX_COUNT + 1);
        if (all.size() > MAX_COUNT)
            throw new QueryLimitException(
                    "The time range has more than " + MAX_COUNT + " combinations of day, version, event and labels.");
        return all;
    }

    /** The oldest first. */
    static List<Seen> versionsOf(List<StoredSeries> all) {
        return all.stream()
                .map(StoredSeries::version)
                .collect(Collectors.toMap(Seen::name, seen -> seen, Seen::and))
                .values()
                .stream()
                .sorted(Comparator.comparing(Seen::first)
                        .thenComparing(Seen::last)
                        .thenComparing(Seen::name))
                .toList();
    }

    /** The range lets the database skip blocks. */
    static String filterOf(List<StoredSeries> inOrder) {
        if (inOrder.isEmpty()) return "false";
        return "series BETWEEN " + inOrder.getFirst().id + " AND " + inOrder.getLast().id + " AND "
                + inOrder.stream()
                        .map(series -> Integer.toString(series.id))
                        .collect(Collectors.joining(",", "series IN (", ")"));
    }
}
