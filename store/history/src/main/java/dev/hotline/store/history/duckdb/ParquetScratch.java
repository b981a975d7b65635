package dev.hotline.store.history.duckdb;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Counts;
import dev.hotline.model.Site;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.history.db.DailySeries;
import dev.hotline.store.history.db.Grain;
import dev.hotline.store.history.db.RowKey;
import dev.hotline.store.history.db.StoredSeries;
import dev.hotline.store.profile.blend.Sender;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Takes another database's lines, and writes them as Parquet. DuckDB is the only writer of that which Hotline has. */
public final class ParquetScratch implements AutoCloseable {
    private static final long MEMORY_BYTES = 512 << 20;

    private final Path folder;
    private final DuckDb database;
    private final Sql sql;
    private final DuckAppending rows;
    private final Map<Long, Long> ownIds = new HashMap<>();

    /** It keeps its rows in a new folder beside that file. */
    public ParquetScratch(Path file) throws IOException {
        folder = Files.createTempDirectory(file.toAbsolutePath().getParent(), "hotline-parquet");
        database = DuckDb.open(folder, MEMORY_BYTES, _ -> {});
        sql = database.root.another(null);
        rows = new DuckAppending(sql);
    }

    /** Before its lines. */
    public void add(StoredSeries series) {
        ownIds.computeIfAbsent(series.id(), _ -> {
            DailySeries daily = new DailySeries(
                    0, series.service(), series.version().name(), series.labels(), series.event(), series.sender());
            long id = rows.idFor(daily);
            rows.addSeries(id, daily);
            return id;
        });
    }

    public void add(RowKey key, long site, Counts counts) {
        rows.addLine(
                new RowKey(key.grain(), key.minute(), requireNonNull(ownIds.get(key.series())), key.snapshot()),
                site,
                counts);
    }

    public void add(long id, Site site) {
        rows.addSite(0, id, site);
    }

    public void write(Measure measure, List<Sender> senders, Path file) {
        rows.commit(Map.of());
        String all = ParquetRows.select(Grain.HOUR, "hour_lines") + " UNION ALL "
                + ParquetRows.select(Grain.MINUTE, "minute_lines");
        ParquetRows.write(sql, all, 0, measure, senders, file);
    }

    /** DuckDB removes its log and its spills itself. */
    @Override
    public void close() throws IOException {
        rows.close();
        database.close();
        Files.delete(folder.resolve(DuckDb.FILE_NAME));
        Files.delete(folder);
    }
}
