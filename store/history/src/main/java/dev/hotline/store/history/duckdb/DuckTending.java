package dev.hotline.store.history.duckdb;

import dev.hotline.protocol.event.Measure;
import dev.hotline.store.history.db.CountFields;
import dev.hotline.store.history.db.Grain;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.State;
import dev.hotline.store.history.db.StoredProvenance;
import dev.hotline.store.history.db.Tending;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Rolls up and drops in one transaction. */
final class DuckTending implements Tending {
    private final Sql sql;
    private final State state;
    private final Appenders appenders;

    /** No row can be appended on a connection while others stream from it. */
    private final Sql treeReader;

    DuckTending(Sql sql) {
        this.sql = sql;
        sql.begin();
        state = Batches.readState(sql);
        appenders = new Appenders(sql);
        treeReader = sql.another(null);
    }

    @Override
    public State state() {
        return state;
    }

    @Override
    public List<Pending> pending(int to) {
        return sql.list(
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
                Batches.lastRolledUp(state),
                state.rolledTo(),
                Measure.SINCE_START.label());
    }

    @Override
    public void addSums(int hour, List<Pending> pending) {
        addCounts(hour, pending, "lines", "series, site");
        addCounts(hour, pending, "outlines", "series, outline, site");
        sql.run("""
                INSERT INTO hour_usage SELECT %d, %d, series, label, value, %s, %s FROM minute_usage WHERE %s
                GROUP BY series, label, value
                QUALIFY row_number() OVER (PARTITION BY series, label ORDER BY sum(weight) DESC, value) <= %d
                ORDER BY series""".formatted(
                        hour,
                        Batches.last(state),
                        CountColumns.sumOf("samples"),
                        CountColumns.sumOf("weight"),
                        notYetIn(hour),
                        HOUR_USAGE_VALUES));
    }

    private void addCounts(int hour, List<Pending> pending, String table, String keys) {
        String isHuge = Sql.isIn(
                "series",
                pending.stream().filter(Pending::isHuge).map(Pending::series).toList());
        String isWanted = Sql.isIn(
                "snapshot",
                Stream.concat(Stream.of(0L), pending.stream().map(Pending::snapshot))
                        .toList());
        String insert =
                "INSERT INTO hour_" + table + " SELECT " + hour + ", " + Batches.last(state) + ", " + keys + ", ";
        String rest = ", snapshot FROM minute_" + table + " WHERE " + notYetIn(hour) + " AND " + isWanted + " AND ";
        sql.run(insert + CountColumns.SUMS + rest + "NOT (" + isHuge + ") GROUP BY " + keys + ", snapshot ORDER BY "
                + keys);
        sql.run(insert + String.join(", ", CountFields.NAMES) + rest + isHuge);
    }

    private String notYetIn(int hour) {
        return "minute >= " + hour + " AND minute < " + (hour + Minutes.HOUR)
                + (hour < state.rolledTo() ? " AND batch > " + Batches.lastRolledUp(state) : "");
    }

    @Override
    public void forEachTree(Pending pending, Consumer<byte[]> action) {
        TreeRows.forEach(
                treeReader,
                Grain.MINUTE,
                "minute_trees WHERE series = " + pending.series() + " AND snapshot = " + pending.snapshot() + " AND "
                        + notYetIn(pending.hour()),
                (_, _, tree) -> action.accept(tree));
    }

    @Override
    public void addTree(Pending pending, byte[] tree) {
        sql.attempt(() -> TreeRows.append(appenders.of("hour_trees"), pending.key(), Batches.last(state), tree));
    }

    @Override
    public void commit(int rolledTo, int minutesFrom, int keptFrom) {
        sql.attempt(appenders::finish);
        for (String table : List.of("minute_lines", "minute_trees", "minute_outlines", "minute_usage"))
            sql.run("DELETE FROM " + table + " WHERE minute < ?", minutesFrom);
        for (String table :
                List.of("hour_lines", "hour_trees", "hour_outlines", "hour_usage", "totals", "coverage", "vm_profiles"))
            sql.run("DELETE FROM " + table + " WHERE minute < ?", keptFrom);
        sql.run("""
                DELETE FROM vm_profiles WHERE minute >= $1 AND minute < $2 AND rowid NOT IN (
                  SELECT arg_max(rowid, unix_millis) FROM vm_profiles WHERE minute >= $1 AND minute < $2
                  GROUP BY minute // 60, service, version, labels, file, method)""", state.minutesFrom(), minutesFrom);
        sql.run("DELETE FROM provenance WHERE opened < ?", StoredProvenance.firstOpeningKept(minutesFrom));
        int firstDay = Minutes.down(keptFrom, Minutes.DAY);
        if (firstDay > state.keptFrom()) {
            sql.run("DELETE FROM sites WHERE day < ?", firstDay);
            sql.run("DELETE FROM series WHERE day < ?", firstDay);
        }
        sql.run(
                "UPDATE state SET rolled_batch = batch, rolled_to = ?, minutes_from = ?, kept_from = ?",
                rolledTo,
                minutesFrom,
                keptFrom);
        sql.commit();
    }

    @Override
    public void close() {
        treeReader.close();
        sql.close();
    }
}
