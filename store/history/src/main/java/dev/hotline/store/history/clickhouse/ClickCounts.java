package dev.hotline.store.history.clickhouse;

import dev.hotline.model.Counts;
import dev.hotline.model.Site;
import dev.hotline.model.Usage;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.history.db.CountFields;
import dev.hotline.store.history.db.CountQueries;
import dev.hotline.store.history.db.Filter;
import dev.hotline.store.history.db.Grain;
import dev.hotline.store.history.db.Outline;
import dev.hotline.store.history.db.RowKey;
import dev.hotline.store.history.db.Span;
import dev.hotline.store.history.duckdb.ParquetScratch;
import dev.hotline.store.profile.blend.Factor;
import dev.hotline.store.profile.blend.Sender;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;

/** Reads lines, outlines, trees, usage and sites. */
final class ClickCounts implements CountQueries {
    private static final String COUNTS = String.join(", ", CountFields.NAMES);
    private static final int SITES_AT_ONCE = 100_000;

    private final ClickReading reading;
    private final Session session;

    ClickCounts(ClickReading reading) {
        this.reading = reading;
        session = reading.session;
    }

    /** {@code TABLE WHERE CONDITION} for each part of the span that is not empty. */
    private List<String> parts(Function<Grain, Table> table, Span span, Filter filter) {
        return span.parts().stream()
                .filter(part -> part.from() < part.to())
                .map(part -> reading.rowsOf(table.apply(part.grain()), part, span.state(), filter))
                .toList();
    }

    @Override
    public void forEachLine(Span span, Filter filter, Factor factor, boolean isBySeries, SumAction action) {
        forEachSum(parts(Table::lines, span, filter), isBySeries, factor, action);
    }

    @Override
    public void forEachOutline(Span span, Filter filter, Factor factor, Outline outline, SumAction action) {
        forEachSum(
                parts(Table::outlines, span, filter).stream()
                        .map(rows -> rows + " AND outline = " + outline.code)
                        .toList(),
                /* isBySeries= */ true,
                factor,
                action);
    }

    /** The shards sum each part, and the server that was asked sums the parts. */
    private void forEachSum(List<String> parts, boolean isBySeries, Factor factor, SumAction action) {
        if (parts.isEmpty()) return;
        boolean isExact = factor.equals(Factor.ONE);
        UnaryOperator<String> sum = isExact ? Terms::sum : Terms::largeSum;
        String query = parts.stream()
                .map(rows -> "SELECT min(series) AS any_series, site, "
                        + CountFields.each(name -> sum.apply(name) + " AS sum_" + name) + " FROM " + rows
                        + " GROUP BY site" + (isBySeries ? ", series" : ""))
                .collect(Collectors.joining(" UNION ALL "));
        if (parts.size() > 1)
            query = "SELECT min(any_series), site, "
                    + CountFields.each(name -> isExact ? Terms.sum("sum_" + name) : "sum(sum_" + name + ")") + " FROM ("
                    + query + ") GROUP BY site" + (isBySeries ? ", any_series" : "");
        session.forEach(
                query,
                row -> action.accept(row.int64(), row.int64(), isExact ? countsIn(row) : largeCountsIn(row, factor)));
    }

    private static Counts countsIn(RowReader row) throws IOException {
        long[] fields = new long[CountFields.NAMES.size()];
        for (int at = 0; at < fields.length; at++) fields[at] = row.int64();
        return CountFields.countsOf(fields);
    }

    private static Counts largeCountsIn(RowReader row, Factor factor) throws IOException {
        double[] fields = new double[CountFields.NAMES.size()];
        for (int at = 0; at < fields.length; at++) fields[at] = row.float64();
        return CountFields.countsOf(fields, factor);
    }

    @Override
    public void forEachTree(Span span, Filter filter, ObjLongConsumer<byte[]> action) {
        for (String rows : parts(Table::trees, span, filter))
            session.forEach(
                    "SELECT tree, series FROM " + rows + " ORDER BY minute, writer, batch, series, size_bytes",
                    row -> action.accept(row.bytes(), row.int64()));
    }

    @Override
    public List<Usage> usage(Span span, Filter filter, Factor factor) {
        List<String> parts = parts(Table::usage, span, filter);
        if (parts.isEmpty()) return List.of();
        String query = parts.size() == 1
                ? parts.getFirst()
                : parts.stream()
                        .map(rows -> "SELECT label, value, samples, weight FROM " + rows)
                        .collect(Collectors.joining(" UNION ALL ", "(", ")"));
        return session.list(
                "SELECT label, value, " + Terms.eitherSum("samples") + ", " + Terms.eitherSum("weight") + " FROM "
                        + query + " GROUP BY label, value",
                row -> new Usage(
                        row.text(), row.text(), factor.times(Terms.readEitherSum(row), Terms.readEitherSum(row))));
    }

    @Override
    public long lineCount(Span span, Filter filter) {
        return parts(Table::lines, span, filter).stream()
                .mapToLong(rows -> session.number("SELECT count() FROM " + rows))
                .sum();
    }

    @Override
    public long treeBytes(Span span, Filter filter) {
        return parts(Table::trees, span, filter).stream()
                .mapToLong(rows -> session.number("SELECT sum(size_bytes) FROM " + rows))
                .sum();
    }

    @Override
    public Map<Long, Site> sites(Span span, Collection<? extends Long> ids) {
        Map<Long, Site> found = new HashMap<>();
        RowReader.Mapper<Site> reader = SiteColumns.reader();
        ids.stream()
                .gather(Gatherers.windowFixed(SITES_AT_ONCE))
                .forEach(some -> session.forEach(
                        "SELECT " + Table.SITES.givenColumns() + " FROM " + session.nameOf(Table.SITES)
                                + " WHERE day >= " + span.firstDay() + " AND " + Terms.isIn("id", some)
                                + " LIMIT 1 BY id",
                        row -> {
                            row.int32();
                            found.put(row.int64(), reader.apply(row));
                        }));
        return found;
    }

    @Override
    public List<String> buildIds(Span span) {
        return session.list(
                "SELECT DISTINCT assumeNotNull(build_id) FROM " + session.nameOf(Table.SITES) + " WHERE day >= "
                        + span.firstDay() + " AND isNotNull(build_id)",
                RowReader::text);
    }

    @Override
    public void writeParquet(Span span, List<Filter> filters, Measure measure, List<Sender> senders, Path file) {
        try (ParquetScratch scratch = new ParquetScratch(file)) {
            Set<Long> siteIds = new HashSet<>();
            for (Filter filter : filters) {
                filter.series().forEach(scratch::add);
                for (Span.Part part : span.parts())
                    session.forEach(
                            "SELECT minute, series, snapshot, site, " + COUNTS + " FROM "
                                    + reading.rowsOf(Table.lines(part.grain()), part, span.state(), filter),
                            row -> {
                                RowKey key = new RowKey(part.grain(), row.int32(), row.int64(), row.int64());
                                long site = row.int64();
                                siteIds.add(site);
                                scratch.add(key, site, countsIn(row));
                            });
            }
            sites(span, siteIds).forEach(scratch::add);
            scratch.write(measure, senders, file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
