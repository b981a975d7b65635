package dev.hotline.store.history.duckdb;

import dev.hotline.model.Site;
import dev.hotline.model.Usage;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.history.db.CountQueries;
import dev.hotline.store.history.db.Filter;
import dev.hotline.store.history.db.Outline;
import dev.hotline.store.history.db.Span;
import dev.hotline.store.profile.blend.Factor;
import dev.hotline.store.profile.blend.Sender;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;

/** Reads lines, outlines, trees, usage and sites. */
final class DuckCounts implements CountQueries {
    private final Sql sql;

    DuckCounts(Sql sql) {
        this.sql = sql;
    }

    private static String rows(String kind, Span span, Filter filter) {
        return Batches.partsOf(kind, span, Batches.conditionOf(filter));
    }

    @Override
    public void forEachLine(Span span, Filter filter, Factor factor, boolean isBySeries, SumAction action) {
        forEachSum(rows("lines", span, filter), isBySeries, factor, action);
    }

    @Override
    public void forEachOutline(Span span, Filter filter, Factor factor, Outline outline, SumAction action) {
        forEachSum(
                Batches.partsOf("outlines", span, Batches.conditionOf(filter) + " AND outline = " + outline.code),
                /* isBySeries= */ true,
                factor,
                action);
    }

    private void forEachSum(String rows, boolean isBySeries, Factor factor, SumAction action) {
        sql.forEach(
                "SELECT min(series), site, " + CountColumns.sumsFor(factor) + " FROM " + rows + " GROUP BY site"
                        + (isBySeries ? ", series" : ""),
                row -> action.accept(row.getInt(1), row.getLong(2), CountColumns.read(row, 3, factor)));
    }

    @Override
    public void forEachTree(Span span, Filter filter, ObjLongConsumer<byte[]> action) {
        for (Span.Part part : span.parts())
            TreeRows.forEach(
                    sql,
                    part.grain(),
                    Batches.partOf("trees", part, span) + " AND " + Batches.conditionOf(filter),
                    (key, _, tree) -> action.accept(tree, key.series()));
    }

    @Override
    public List<Usage> usage(Span span, Filter filter, Factor factor) {
        return sql.list(
                "SELECT label, value, sum(samples), sum(weight) FROM " + rows("usage", span, filter) + " GROUP BY ALL",
                row -> new Usage(row.getString(1), row.getString(2), factor.times((Number) row.getObject(3), (Number)
                        row.getObject(4))));
    }

    @Override
    public long lineCount(Span span, Filter filter) {
        return sql.number("SELECT count(*) FROM " + rows("lines", span, filter));
    }

    @Override
    public long treeBytes(Span span, Filter filter) {
        return TreeRows.PIECE_BYTES * sql.number("SELECT count(*) FROM " + rows("trees", span, filter));
    }

    @Override
    public Map<Long, Site> sites(Span span, Collection<? extends Long> ids) {
        Map<Long, Site> found = new HashMap<>();
        SiteRows.forEach(
                sql,
                "sites WHERE day >= ? AND id IN (SELECT unnest(?::BIGINT[]))",
                found::put,
                span.firstDay(),
                sql.listOf("BIGINT", ids));
        return found;
    }

    @Override
    public List<String> buildIds(Span span) {
        return sql.list(
                "SELECT DISTINCT build_id FROM sites WHERE day >= ? AND build_id IS NOT NULL",
                row -> row.getString(1),
                span.firstDay());
    }

    @Override
    public void writeParquet(Span span, List<Filter> filters, Measure measure, List<Sender> senders, Path file) {
        String condition = filters.stream()
                .map(filter -> " OR (" + Batches.conditionOf(filter) + ")")
                .collect(Collectors.joining("", "(false", ")"));
        String rows = span.parts().stream()
                .map(part ->
                        ParquetRows.select(part.grain(), Batches.partOf("lines", part, span) + " AND " + condition))
                .collect(Collectors.joining(" UNION ALL "));
        ParquetRows.write(sql, rows, span.firstDay(), measure, senders, file);
    }
}
