package dev.hotline.store.history;

import dev.hotline.store.profile.EventType;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;

/** Adds minutes to their hours. A row that comes late is added by the next roll-up, as one more row of its hour. */
final class RollUp {
    static final String SUMS = Stream.of(
                    "self",
                    "charged",
                    "total",
                    "self_weight",
                    "charged_weight",
                    "total_weight",
                    "unconfirmed",
                    "broken",
                    "shed")
            .map(Sql::sum)
            .collect(Collectors.joining(", "));

    /** So that a day's flame graph reads a bounded number of nodes. */
    private static final int HOUR_NODES = 250_000;

    private record Pending(int hour, int series, int book, boolean byWeight) {}

    private RollUp() {}

    /** In the open transaction of {@code sql}. {@code to} is a whole hour. */
    static void run(Sql sql, State state, int to) {
        List<Pending> pending = sql.list(
                """
                SELECT DISTINCT minute - minute % 60 AS hour, series, book, event, unit FROM totals JOIN series ON id = series
                WHERE minute < ? AND (batch > ? OR minute >= ?) ORDER BY hour, series""",
                row -> new Pending(
                        row.getInt(1),
                        row.getInt(2),
                        row.getInt(3),
                        new EventType(row.getString(4), row.getString(5)).ranksByWeight()),
                to,
                state.rolledBatch(),
                state.rolledTo());
        for (int hour : pending.stream().map(Pending::hour).distinct().toList()) {
            sql.run("INSERT INTO hour_lines SELECT " + hour + ", " + state.batch() + ", series, book, site, " + SUMS
                    + " FROM minute_lines WHERE " + notYetIn(hour, state)
                    + " GROUP BY series, book, site ORDER BY series, site");
        }
        sql.attempt(() -> {
            try (Sql reader = sql.another(null);
                    DuckDBAppender trees = sql.appender("hour_trees")) {
                for (Pending each : pending) {
                    TreeSum sum = new TreeSum(4 * HOUR_NODES, each.byWeight);
                    TreeRows.forEach(
                            reader,
                            "minute_trees WHERE series = " + each.series + " AND " + notYetIn(each.hour, state),
                            (_, _, tree) -> sum.add(tree, frame -> frame));
                    if (sum.tree().nodeCount() == 0) continue;
                    sum.thinTo(HOUR_NODES);
                    TreeRows.append(
                            trees,
                            each.hour,
                            state.batch(),
                            each.series,
                            each.book,
                            TreeBytes.write(sum.tree(), frame -> frame, sum.estimatedCount()));
                }
                trees.flush();
            }
        });
        sql.run("UPDATE state SET rolled_batch = batch, rolled_to = ?", to);
    }

    private static String notYetIn(int hour, State state) {
        return "minute >= " + hour + " AND minute < " + (hour + Minutes.HOUR)
                + (hour < state.rolledTo() ? " AND batch > " + state.rolledBatch() : "");
    }
}
