package dev.hotline.store.history.duckdb;

import dev.hotline.model.Amount;
import dev.hotline.model.Coverage;
import dev.hotline.model.Provenance;
import dev.hotline.model.Usage;
import dev.hotline.store.history.db.Appending;
import dev.hotline.store.history.db.CountFields;
import dev.hotline.store.history.db.DailySeries;
import dev.hotline.store.history.db.Grain;
import dev.hotline.store.history.db.LabelText;
import dev.hotline.store.history.db.Outline;
import dev.hotline.store.history.db.RowKey;
import dev.hotline.store.history.db.Source;
import dev.hotline.store.history.db.State;
import dev.hotline.store.history.db.Totals;
import dev.hotline.store.history.db.VmProfileKey;
import dev.hotline.store.profile.blend.Factor;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;

/** Gives every row of a history that nothing writes to. */
public final class DuckDump implements AutoCloseable {
    private final Sql sql;
    public final State state;
    public final Map<Source, Long> offsets;

    public DuckDump(DuckDb database) {
        sql = database.root.another(null);
        sql.begin();
        state = Batches.readState(sql);
        offsets = new DuckAppending(sql).offsets();
    }

    /** The first gets the rows of the commits that are rolled up, and the second all others. It commits neither. */
    public void copyTo(Appending rolledUp, Appending later, Consumer<String> onTable) {
        LongFunction<Appending> targetOf = batch -> batch <= Batches.lastRolledUp(state) ? rolledUp : later;
        onTable.accept("series and sites");
        sql.forEach(
                "SELECT id, day, service, version, labels, event, unit, measure, uncounted, secondary, sender FROM series ORDER BY id",
                row -> later.addSeries(
                        row.getInt(1),
                        new DailySeries(
                                row.getInt(2),
                                row.getString(3),
                                row.getString(4),
                                LabelText.read(row.getString(5)),
                                DuckTotals.eventIn(row, 6),
                                row.getLong(11))));
        for (int day : sql.list("SELECT DISTINCT day FROM sites", row -> row.getInt(1)))
            SiteRows.forEach(sql, "sites WHERE day = ?", (id, site) -> later.addSite(day, id, site), day);
        onTable.accept("totals");
        copyDetails(targetOf);
        for (Grain grain : Grain.values()) {
            onTable.accept(grain == Grain.MINUTE ? "minutes" : "hours");
            copyCounts(grain, targetOf);
        }
    }

    /** From the three columns that most tables start with. */
    private static RowKey keyIn(ResultSet row, Grain grain, long snapshot) throws SQLException {
        return new RowKey(grain, row.getInt(1), row.getInt(3), snapshot);
    }

    private void copyDetails(LongFunction<Appending> targetOf) {
        sql.forEach(
                "SELECT minute, batch, series, samples, weight, down_sampled, down_sampled_weight, snapshot, longest_period FROM totals",
                row -> targetOf.apply(row.getLong(2))
                        .addTotals(
                                keyIn(row, Grain.MINUTE, 0),
                                new Totals(
                                        new Amount(row.getLong(4), row.getLong(5)),
                                        new Amount(row.getLong(6), row.getLong(7)),
                                        row.getLong(8),
                                        row.getLong(9))));
        Function<String, Map<String, String>> labels = LabelText.rememberingReader();
        sql.forEach(
                "SELECT minute, batch, series, process, from_millis, to_millis FROM coverage",
                row -> targetOf.apply(row.getLong(2))
                        .addCoverage(
                                keyIn(row, Grain.MINUTE, 0),
                                new Coverage(labels.apply(row.getString(4)), row.getLong(5), row.getLong(6), 0)));
        Sql.RowMapper<Provenance> provenance = ProvenanceRows.reader();
        sql.forEach(
                "FROM provenance",
                row -> targetOf.apply(row.getLong(2))
                        .addProvenance(keyIn(row, Grain.MINUTE, 0), provenance.apply(row)));
        sql.forEach(
                "SELECT batch, record FROM vm_profiles",
                row -> targetOf.apply(row.getLong(1)).addVmProfile(VmProfileKey.parse(row.getBytes(2))));
    }

    private void copyCounts(Grain grain, LongFunction<Appending> targetOf) {
        String counts = "SELECT minute, batch, series, snapshot, site, " + String.join(", ", CountFields.NAMES)
                + " FROM " + grain.tablePrefix;
        sql.forEach(
                counts + "lines",
                row -> targetOf.apply(row.getLong(2))
                        .addLine(
                                keyIn(row, grain, row.getLong(4)),
                                row.getLong(5),
                                CountColumns.read(row, 6, Factor.ONE)));
        for (Outline outline : Outline.values())
            sql.forEach(
                    counts + "outlines WHERE outline = " + outline.code,
                    row -> targetOf.apply(row.getLong(2))
                            .addOutline(
                                    keyIn(row, grain, row.getLong(4)),
                                    outline,
                                    row.getLong(5),
                                    CountColumns.read(row, 6, Factor.ONE)));
        TreeRows.forEach(
                sql,
                grain,
                grain.tablePrefix + "trees",
                (key, batch, tree) -> targetOf.apply(batch).addTree(key, tree));
        sql.forEach(
                "FROM " + grain.tablePrefix + "usage",
                row -> targetOf.apply(row.getLong(2))
                        .addUsage(
                                keyIn(row, grain, 0),
                                new Usage(
                                        row.getString(4),
                                        row.getString(5),
                                        new Amount(row.getLong(6), row.getLong(7)))));
    }

    @Override
    public void close() {
        sql.close();
    }
}
