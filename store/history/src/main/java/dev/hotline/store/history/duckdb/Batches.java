package dev.hotline.store.history.duckdb;

import dev.hotline.store.history.db.Filter;
import dev.hotline.store.history.db.Span;
import dev.hotline.store.history.db.State;
import java.util.List;
import java.util.stream.Collectors;

/** Commits are numbered in order, and every row has the number of its own. A {@link State} has the last, and the last that is rolled up. */
final class Batches {
    private Batches() {}

    static State readState(Sql sql) {
        return sql.list(
                        "SELECT batch, rolled_batch, rolled_to, minutes_from, kept_from FROM state",
                        row -> new State(
                                List.of(row.getLong(1), row.getLong(2)), row.getInt(3), row.getInt(4), row.getInt(5)))
                .getFirst();
    }

    static long last(State state) {
        return state.commits().getFirst();
    }

    static long lastRolledUp(State state) {
        return state.commits().getLast();
    }

    /** {@code TABLE WHERE CONDITION}, for a table that has only minutes. */
    static String rowsOf(String table, Span span) {
        return table + where(span.whole(), span.state());
    }

    static String rowsOf(String table, Span span, Filter filter) {
        return rowsOf(table, span) + " AND " + conditionOf(filter);
    }

    /** The same for one of the two tables of lines, trees, outlines or usage. */
    static String partOf(String kind, Span.Part part, Span span) {
        return part.grain().tablePrefix + kind + where(part, span.state());
    }

    /** All such parts as one subquery. */
    static String partsOf(String kind, Span span, String condition) {
        return span.parts().stream()
                .map(part -> "FROM " + partOf(kind, part, span) + " AND " + condition)
                .collect(Collectors.joining(" UNION ALL ", "(", ")"));
    }

    static String where(Span.Part part, State state) {
        return " WHERE minute >= " + part.from() + " AND minute < " + part.to() + " AND batch <= " + last(state)
                + switch (part.commits()) {
                    case ALL -> "";
                    case ROLLED_UP -> " AND batch <= " + lastRolledUp(state);
                    case NOT_ROLLED_UP -> " AND batch > " + lastRolledUp(state);
                };
    }

    static String conditionOf(Filter filter) {
        return Sql.isIn("series", filter.seriesIds())
                + (filter.hours() == null ? "" : " AND " + Sql.isIn("minute // 60", filter.hours()))
                + (filter.snapshots() == null ? "" : " AND " + Sql.isIn("snapshot", filter.snapshots()));
    }
}
