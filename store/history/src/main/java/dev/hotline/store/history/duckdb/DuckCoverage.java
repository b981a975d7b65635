package dev.hotline.store.history.duckdb;

import dev.hotline.model.Coverage;
import dev.hotline.store.history.db.CoverageQueries;
import dev.hotline.store.history.db.Filter;
import dev.hotline.store.history.db.Span;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Reads the table {@code coverage}. */
final class DuckCoverage implements CoverageQueries {
    private final Sql sql;

    DuckCoverage(Sql sql) {
        this.sql = sql;
    }

    private static String rows(Span span, Filter filter) {
        return Batches.rowsOf("coverage", span, filter);
    }

    private static Window windowIn(ResultSet row) throws SQLException {
        return new Window(row.getInt(1), row.getInt(2));
    }

    @Override
    public long distinctCount(Span span, Filter filter) {
        return sql.number("SELECT count(DISTINCT (minute, series, process)) FROM " + rows(span, filter));
    }

    @Override
    public void forEachStretch(Span span, Filter filter, int stepMinutes, Consumer<Stretch> action) {
        sql.forEach(
                "SELECT series, min(minute), process, min(from_millis), max(to_millis) FROM " + rows(span, filter)
                        + " GROUP BY series, process, minute // " + stepMinutes,
                row -> action.accept(new Stretch(windowIn(row), row.getString(3), row.getLong(4), row.getLong(5))));
    }

    @Override
    public List<Coverage> byMinute(Span span, Filter filter) {
        return sql.list(
                "SELECT min(from_millis), max(to_millis) FROM " + rows(span, filter) + " GROUP BY minute",
                row -> new Coverage(Map.of(), row.getLong(1), row.getLong(2), 0));
    }

    private static String uncovered(Span span, Filter filter, String condition) {
        return "SELECT series, minute FROM " + Batches.rowsOf("totals", span, filter) + " AND " + condition
                + " EXCEPT SELECT series, minute FROM " + rows(span, filter);
    }

    @Override
    public List<Window> uncovered(Span span, Filter filter) {
        return sql.list(uncovered(span, filter, "true"), DuckCoverage::windowIn);
    }

    @Override
    public boolean hasUncoveredSamples(Span span, Filter filter) {
        return sql.number("SELECT count(*) FROM (" + uncovered(span, filter, "samples > 0") + ")") > 0;
    }

    @Override
    public List<Stretch> oneForEachValue(Span span, Filter filter, String label) {
        return sql.list(
                "SELECT min(series), min(minute), min(process) FROM " + rows(span, filter)
                        + " AND contains(process, $1) GROUP BY split_part(process, $1, -1)",
                row -> new Stretch(windowIn(row), row.getString(3), 0, 0),
                label);
    }

    @Override
    public List<String> processesContaining(Span span, Filter filter, String text) {
        return sql.list(
                "SELECT DISTINCT process FROM " + rows(span, filter) + " AND contains(process, ?)",
                row -> row.getString(1),
                text);
    }
}
