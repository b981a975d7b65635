package dev.hotline.store.history;

import dev.hotline.model.Usage;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.profile.blend.Factor;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;

/** Adds minutes to their hours. A row that comes late is added by the next roll-up, as one more row of its hour. */
final class RollUp {
    /** So that a day's flame graph reads a bounded number of nodes. */
    private static final int HOUR_NODES = 250_000;

    /** Of each label in a series. More than a flush has, since pods come and go. */
    private static final int HOUR_USAGE_VALUES = 10 * Usage.MAX_VALUES;

    /**
     * One series' hour that has rows to add.
     *
     * @param snapshot for a sum since the start, its latest, which is the only one that a query of whole hours can need.
     *     A later one that has only its trees so far is pending too, since its rows come by another topic.
     * @param isHuge whether its sums could overflow. Its rows are then copied as they are.
     */
    private record Pending(int hour, int series, long snapshot, boolean isHuge) {}

    private RollUp() {}

    /** In the open transaction of {@code sql}. {@code to} is a whole hour. */
    static void run(Sql sql, State state, int to) {
        List<Pending> pending = sql.list(
                """
                SELECT hour, series, unnest(if(measure = $4, latest, [0])), largest >= pow(2, 62)
                FROM series JOIN (
                  SELECT minute - minute % 60 AS hour, series,
                    list_distinct([max(snapshot) FILTER (samples > 0), max(snapshot)]) AS latest,
                    greatest(sum(samples), sum(weight)) AS largest
                  FROM totals WHERE minute < $1
                    AND minute >= (SELECT min(minute - minute % 60) FROM totals WHERE batch > $2 OR minute >= $3)
                  GROUP BY ALL HAVING max(batch) > $2 OR max(minute) >= $3) ON id = series
                ORDER BY hour, series""",
                row -> new Pending(row.getInt(1), row.getInt(2), row.getLong(3), row.getBoolean(4)),
                to,
                state.rolledBatch(),
                state.rolledTo(),
                Measure.SINCE_START.label());
        pending.stream()
                .collect(Collectors.groupingBy(Pending::hour, TreeMap::new, Collectors.toList()))
                .forEach((hour, ofHour) -> {
                    addCounts(sql, state, hour, ofHour, "lines", "series, site");
                    addCounts(sql, state, hour, ofHour, "outlines", "series, outline, site");
                    addUsage(sql, state, hour);
                });
        sql.attempt(() -> {
            try (Sql reader = sql.another(null);
                    DuckDBAppender trees = sql.appender("hour_trees")) {
                for (Pending each : pending) addTrees(reader, trees, state, each);
                trees.flush();
            }
        });
        sql.run("UPDATE state SET rolled_batch = batch, rolled_to = ?", to);
    }

    private static void addCounts(Sql sql, State state, int hour, List<Pending> pending, String table, String keys) {
        String isHuge = Sql.isIn(
                "series",
                pending.stream().filter(Pending::isHuge).map(Pending::series).toList());
        String isWanted = Sql.isIn(
                "snapshot",
                Stream.concat(Stream.of(0L), pending.stream().map(Pending::snapshot))
                        .toList());
        String insert = "INSERT INTO hour_" + table + " SELECT " + hour + ", " + state.batch() + ", " + keys + ", ";
        String rest =
                ", snapshot FROM minute_" + table + " WHERE " + notYetIn(hour, state) + " AND " + isWanted + " AND ";
        sql.run(insert + CountColumns.SUMS + rest + "NOT (" + isHuge + ") GROUP BY " + keys + ", snapshot ORDER BY "
                + keys);
        sql.run(insert + String.join(", ", CountColumns.NAMES) + rest + isHuge);
    }

    private static void addUsage(Sql sql, State state, int hour) {
        sql.run("""
                INSERT INTO hour_usage SELECT %d, %d, series, label, value, %s, %s FROM minute_usage WHERE %s
                GROUP BY series, label, value
                QUALIFY row_number() OVER (PARTITION BY series, label ORDER BY sum(weight) DESC, value) <= %d
                ORDER BY series""".formatted(
                        hour,
                        state.batch(),
                        CountColumns.sumOf("samples"),
                        CountColumns.sumOf("weight"),
                        notYetIn(hour, state),
                        HOUR_USAGE_VALUES));
    }

    private static void addTrees(Sql reader, DuckDBAppender trees, State state, Pending each) {
        TreeRows.Key key = new TreeRows.Key(each.hour, state.batch(), each.series, each.snapshot);
        Consumer<byte[]> append = tree -> reader.attempt(() -> TreeRows.append(trees, key, tree));
        TreeSum sum = new TreeSum(4 * HOUR_NODES);
        SiteNumbers sites = new SiteNumbers();
        TreeRows.forEach(
                reader,
                "minute_trees WHERE series = " + each.series + " AND snapshot = " + each.snapshot + " AND "
                        + notYetIn(each.hour, state),
                (_, tree) -> {
                    if (each.isHuge) append.accept(tree);
                    else sum.add(tree, TreeBytes.numberSites(tree, sites::numberOf), Factor.ONE);
                });
        if (sum.tree().nodeCount() == 0) return;
        sum.thinTo(HOUR_NODES);
        append.accept(sites.write(sum.tree(), sum.estimated()));
    }

    private static String notYetIn(int hour, State state) {
        return "minute >= " + hour + " AND minute < " + (hour + Minutes.HOUR)
                + (hour < state.rolledTo() ? " AND batch > " + state.rolledBatch() : "");
    }
}
