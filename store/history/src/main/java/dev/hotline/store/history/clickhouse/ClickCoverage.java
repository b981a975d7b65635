package dev.hotline.store.history.clickhouse;

import dev.hotline.model.Coverage;
import dev.hotline.store.history.db.CoverageQueries;
import dev.hotline.store.history.db.Filter;
import dev.hotline.store.history.db.Span;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Reads {@link Table#COVERAGE}. */
final class ClickCoverage implements CoverageQueries {
    private final ClickReading reading;
    private final Session session;

    ClickCoverage(ClickReading reading) {
        this.reading = reading;
        session = reading.session;
    }

    private String rows(Span span, Filter filter) {
        return reading.rowsOf(Table.COVERAGE, span, filter);
    }

    private static Window windowIn(RowReader row) throws IOException {
        return new Window(row.int64(), row.int32());
    }

    @Override
    public long distinctCount(Span span, Filter filter) {
        return session.number("SELECT uniqExact(minute, series, process) FROM " + rows(span, filter));
    }

    @Override
    public void forEachStretch(Span span, Filter filter, int stepMinutes, Consumer<Stretch> action) {
        session.forEach(
                "SELECT series, min(minute), process, min(from_millis), max(to_millis) FROM " + rows(span, filter)
                        + " GROUP BY series, process, intDiv(minute, " + stepMinutes + ")",
                row -> action.accept(new Stretch(windowIn(row), row.text(), row.int64(), row.int64())));
    }

    @Override
    public List<Coverage> byMinute(Span span, Filter filter) {
        return session.list(
                "SELECT min(from_millis), max(to_millis) FROM " + rows(span, filter) + " GROUP BY minute",
                row -> new Coverage(Map.of(), row.int64(), row.int64(), 0));
    }

    private String uncovered(Span span, Filter filter, String condition) {
        return "SELECT DISTINCT series, minute FROM " + reading.rowsOf(Table.TOTALS, span, filter) + " AND " + condition
                + " AND (series, minute) GLOBAL NOT IN (SELECT DISTINCT series, minute FROM " + rows(span, filter)
                + ")";
    }

    @Override
    public List<Window> uncovered(Span span, Filter filter) {
        return session.list(uncovered(span, filter, "1"), ClickCoverage::windowIn);
    }

    @Override
    public boolean hasUncoveredSamples(Span span, Filter filter) {
        return !session.list(uncovered(span, filter, "samples > 0") + " LIMIT 1", ClickCoverage::windowIn)
                .isEmpty();
    }

    @Override
    public List<Stretch> oneForEachValue(Span span, Filter filter, String label) {
        return session.list(
                "SELECT min(series), min(minute), min(process) FROM " + rows(span, filter) + " AND "
                        + Terms.contains("process", label) + " GROUP BY splitByString(" + Terms.text(label)
                        + ", process)[-1]",
                row -> new Stretch(windowIn(row), row.text(), 0, 0));
    }

    @Override
    public List<String> processesContaining(Span span, Filter filter, String text) {
        return session.list(
                "SELECT DISTINCT process FROM " + rows(span, filter) + " AND " + Terms.contains("process", text),
                RowReader::text);
    }
}
