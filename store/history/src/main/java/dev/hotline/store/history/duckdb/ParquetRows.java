package dev.hotline.store.history.duckdb;

import dev.hotline.protocol.event.Measure;
import dev.hotline.store.history.db.CountFields;
import dev.hotline.store.history.db.Grain;
import dev.hotline.store.profile.blend.Sender;
import java.nio.file.Path;
import java.util.List;

/** The stored rows of a view as a Parquet file, with the names of {@code hotline.lines}. */
final class ParquetRows {
    private ParquetRows() {}

    static String select(Grain grain, String tableAndFilter) {
        return "SELECT *, " + grain.windowSeconds + " AS window_seconds FROM " + tableAndFilter;
    }

    /** The rows of a level are sums over snapshots, so each says how many its sender has in the whole range. */
    static void write(Sql sql, String rows, int firstDay, Measure measure, List<Sender> senders, Path file) {
        sql.run(
                """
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
                  LEFT JOIN (SELECT unnest(?::VARCHAR[]) AS of_service, unnest(?::BIGINT[]) AS sender, unnest(?::BIGINT[]) AS snapshots) AS senders
                    ON senders.sender = series.sender AND of_service = service)
                TO '%s' (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false)""".formatted(
                                String.join(", ", CountFields.NAMES),
                                measure.label(),
                                measure == Measure.LEVEL,
                                rows,
                                firstDay,
                                rows,
                                file.toString().replace("'", "''")),
                sql.listOf("VARCHAR", senders.stream().map(Sender::service).toList()),
                sql.listOf("BIGINT", senders.stream().map(Sender::id).toList()),
                sql.listOf("BIGINT", senders.stream().map(Sender::snapshotCount).toList()));
    }
}
