package dev.hotline.store.history;

import java.nio.file.Path;
import java.util.stream.Collectors;

/** The stored rows of a selection as a Parquet file, with the names of {@code hotline.lines}. */
final class ParquetRows {
    private ParquetRows() {}

    static void write(Sql sql, Span span, String seriesFilter, Path file) {
        String rows = span.parts("lines").stream()
                .map(part -> "SELECT *, " + (part.startsWith("hour_") ? 3600 : 60) + " AS window_seconds FROM " + part
                        + " AND " + seriesFilter)
                .collect(Collectors.joining(" UNION ALL "));
        sql.run("""
                COPY (
                  SELECT to_timestamp(60 * minute::BIGINT) AS "window", window_seconds,
                    service, nullif(version, '') AS version, labels::JSON AS labels, event, unit,
                    sites.* EXCLUDE (book, id) REPLACE (lower(replace(reason, '_', ' ')) AS reason),
                    self, charged, total, self_weight, charged_weight, total_weight, unconfirmed, broken, shed
                  FROM (%s) AS counts
                  JOIN series ON series.id = counts.series JOIN sites ON sites.book = counts.book AND sites.id = counts.site)
                TO '%s' (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false)""".formatted(rows, file.toString().replace("'", "''")));
    }
}
