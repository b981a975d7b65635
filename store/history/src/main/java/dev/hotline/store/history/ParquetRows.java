package dev.hotline.store.history;

import dev.hotline.protocol.event.Measure;
import java.nio.file.Path;
import java.util.stream.Collectors;

/** The stored rows of a view as a Parquet file, with the names of {@code hotline.lines}. */
final class ParquetRows {
    private ParquetRows() {}

    /** The rows of a level are sums over snapshots, so each says how many its sender has in the whole range. */
    static void write(Sql sql, Span span, StoredView view, Path file) {
        String filter = view.slices.stream()
                .map(slice -> " OR (" + slice.filter() + ")")
                .collect(Collectors.joining("", "(false", ")"));
        String rows = span.parts("lines").stream()
                .map(part -> "SELECT *, " + (part.startsWith("hour_") ? 3600 : 60) + " AS window_seconds FROM " + part
                        + " AND " + filter)
                .collect(Collectors.joining(" UNION ALL "));
        Measure measure = view.heading.type().measure();
        sql.run("""
                COPY (
                  SELECT to_timestamp(60 * minute::BIGINT) AS "window", window_seconds,
                    service, nullif(version, '') AS version, labels::JSON AS labels, event, unit,
                    sites.* EXCLUDE (day, id) REPLACE (lower(replace(reason, '_', ' ')) AS reason),
                    %s, '%s' AS measure,
                    if(snapshots IS NULL, NULL, lpad(lower(hex(series.sender)), 16, '0')) AS sender,
                    if(%s, snapshots, NULL) AS sender_snapshots
                  FROM (%s) AS counts
                  JOIN series ON series.id = counts.series
                  JOIN (SELECT DISTINCT ON (id) * FROM sites WHERE day >= %d AND id IN (SELECT site FROM (%s))) AS sites
                    ON sites.id = counts.site
                  LEFT JOIN (SELECT service AS of_service, sender, count(DISTINCT %s) AS snapshots FROM %s GROUP BY ALL) AS senders
                    ON senders.sender = series.sender AND of_service = service)
                TO '%s' (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false)""".formatted(
                        String.join(", ", CountColumns.NAMES),
                        measure.label(),
                        measure == Measure.LEVEL,
                        rows,
                        Minutes.down(span.from(), Minutes.DAY),
                        rows,
                        StoredView.SNAPSHOT,
                        view.snapshotsTaken(),
                        file.toString().replace("'", "''")));
    }
}
