package dev.hotline.store.history.duckdb;

import dev.hotline.model.EventType;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.history.db.Filter;
import dev.hotline.store.history.db.LabelText;
import dev.hotline.store.history.db.Seen;
import dev.hotline.store.history.db.Span;
import dev.hotline.store.history.db.Split;
import dev.hotline.store.history.db.State;
import dev.hotline.store.history.db.StoredSeries;
import dev.hotline.store.history.db.TotalQueries;
import dev.hotline.store.history.db.Totals;
import dev.hotline.store.profile.blend.Sender;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Reads the tables {@code totals} and {@code series}. */
final class DuckTotals implements TotalQueries {
    private static final String SNAPSHOT = "coalesce(snapshot, minute::BIGINT * " + Totals.SNAPSHOTS_PER_MINUTE + ")";

    private final Sql sql;

    DuckTotals(Sql sql) {
        this.sql = sql;
    }

    @Override
    public List<Seen> services(State state) {
        return sql.list(
                """
                SELECT service, min(first), max(last) FROM series
                JOIN (SELECT series, min(minute) AS first, max(minute) AS last FROM %s GROUP BY series) ON id = series
                GROUP BY service ORDER BY service""".formatted(Batches.rowsOf("totals", Span.ofAll(state))),
                row -> Seen.between(row.getString(1), row.getInt(2), row.getInt(3)));
    }

    @Override
    public List<StoredSeries> series(Set<String> services, Span span, int maxCount) {
        Function<String, Map<String, String>> labels = LabelText.rememberingReader();
        return sql.list(
                """
                SELECT id, version, labels, event, unit, measure, uncounted, secondary, sender,
                  min(minute), max(minute), sum(samples)::DOUBLE, sum(weight)::DOUBLE, max(longest_period), service
                FROM (FROM %s) JOIN series ON id = series
                WHERE (len($1::VARCHAR[]) = 0 OR list_contains($1::VARCHAR[], service)) AND day >= $2 AND day < $3
                GROUP BY ALL ORDER BY id LIMIT $4""".formatted(Batches.rowsOf("totals", span)),
                row -> new StoredSeries(
                        row.getInt(1),
                        row.getString(15),
                        Seen.between(row.getString(2), row.getInt(10), row.getInt(11)),
                        labels.apply(row.getString(3)),
                        eventIn(row, 4),
                        row.getLong(9),
                        row.getDouble(12),
                        row.getDouble(13),
                        row.getLong(14)),
                sql.listOf("VARCHAR", services),
                span.firstDay(),
                span.to(),
                maxCount);
    }

    /** From the five columns that start at {@code first}. */
    static EventType eventIn(ResultSet row, int first) throws SQLException {
        return EventType.stated(
                row.getString(first),
                row.getString(first + 1),
                Measure.ofLabel(row.getString(first + 2)),
                row.getBoolean(first + 3),
                row.getBoolean(first + 4));
    }

    @Override
    public List<Hour> hours(Span.Part part, State state) {
        return sql.list(
                "SELECT min(minute), max(minute) FROM totals" + Batches.where(part, state)
                        + " GROUP BY minute // 60 ORDER BY 1",
                row -> new Hour(row.getInt(1), row.getInt(2)));
    }

    @Override
    public List<Sum> sums(Span span, Filter filter, Per per) {
        String part = switch (per) {
            case SERIES -> "0";
            case HOUR -> "minute // 60";
            case SNAPSHOT -> "snapshot";
        };
        return sql.list(
                "SELECT series, " + part + ", sum(samples)::DOUBLE, sum(weight)::DOUBLE, sum(down_sampled)::DOUBLE,"
                        + " sum(down_sampled_weight)::DOUBLE FROM " + Batches.rowsOf("totals", span, filter)
                        + " GROUP BY 1, 2",
                row -> new Sum(
                        row.getInt(1),
                        row.getLong(2),
                        row.getDouble(3),
                        row.getDouble(4),
                        row.getDouble(5),
                        row.getDouble(6)));
    }

    private static String snapshotsTaken(Span span, Filter filter) {
        return "(FROM " + Batches.rowsOf("totals", span, filter) + " AND samples > 0) JOIN series ON id = series";
    }

    @Override
    public List<Sender> senders(Span span, Filter filter) {
        return sql.list(
                "SELECT service, sender, count(DISTINCT " + SNAPSHOT + "), max(" + SNAPSHOT + ") FROM "
                        + snapshotsTaken(span, filter) + " GROUP BY service, sender",
                DuckTotals::senderIn);
    }

    private static Sender senderIn(ResultSet row) throws SQLException {
        return new Sender(row.getString(1), row.getLong(2), row.getLong(3), row.getLong(4));
    }

    private static String nameBy(Split split) {
        return switch (split) {
            case NONE -> "''";
            case SERVICE -> "service";
            case VERSION -> "version";
        };
    }

    @Override
    public List<Step> steps(Span span, Filter filter, long stepMinutes, Split split) {
        return sql.list(
                "SELECT " + nameBy(split) + ", minute // " + stepMinutes + ", sum(samples), sum(weight) FROM (FROM "
                        + Batches.rowsOf("totals", span, filter) + ") JOIN series ON id = series GROUP BY 1, 2",
                row -> new Step(new Cell(row.getString(1), row.getLong(2)), (Number) row.getObject(3), (Number)
                        row.getObject(4)));
    }

    @Override
    public List<Height> heights(
            Span span, Filter kin, Filter selected, long stepMinutes, Split split, boolean isLevel) {
        String inStep = isLevel ? "sum(%1$s)" : "arg_max(%1$s, number)";
        return sql.list(
                """
                SELECT service, sender, count(*), max(number), name, step, event_unit, %s::DOUBLE, %s::DOUBLE FROM (
                  SELECT minute // %d AS step, sender, %s AS number, any_value(unit) AS event_unit, service, %7$s AS name,
                    sum(if(%s, samples, 0)) AS samples, sum(if(%5$s, weight, 0)) AS weight
                  FROM %s GROUP BY step, service, name, sender, number)
                GROUP BY step, service, name, sender, event_unit""".formatted(
                                inStep.formatted("samples"),
                                inStep.formatted("weight"),
                                stepMinutes,
                                SNAPSHOT,
                                Batches.conditionOf(selected),
                                snapshotsTaken(span, kin),
                                nameBy(split)),
                row -> new Height(
                        new Cell(row.getString(5), row.getLong(6)),
                        senderIn(row),
                        row.getString(7),
                        row.getDouble(8),
                        row.getDouble(9)));
    }
}
