package dev.hotline.store.history.duckdb;

import dev.hotline.model.Counts;
import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import dev.hotline.model.Provenance;
import dev.hotline.model.Site;
import dev.hotline.model.Usage;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.history.db.Appending;
import dev.hotline.store.history.db.DailySeries;
import dev.hotline.store.history.db.Grain;
import dev.hotline.store.history.db.LabelText;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.Outline;
import dev.hotline.store.history.db.RowKey;
import dev.hotline.store.history.db.Source;
import dev.hotline.store.history.db.State;
import dev.hotline.store.history.db.Totals;
import dev.hotline.store.history.db.VmProfileKey;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;
import org.jspecify.annotations.Nullable;

/** Appends rows and offsets in one transaction. */
final class DuckAppending implements Appending {
    private interface Columns {
        DuckDBAppender append(DuckDBAppender row) throws SQLException;
    }

    private final Sql sql;
    private final Appenders appenders;

    /** As of the start of the open batch, if there is one. */
    private @Nullable State state;

    private int nextId;

    DuckAppending(Sql sql) {
        this.sql = sql;
        appenders = new Appenders(sql);
    }

    /** For a migration, which has its transaction open, and whose rows keep the numbers of their commits. */
    void continueBatch(long batch) {
        state = new State(List.of(batch), 0, 0, 0);
    }

    private State begin() {
        if (state == null) {
            sql.begin();
            nextId = sql.list("UPDATE state SET batch = batch + 1 RETURNING next_id", row -> row.getInt(1))
                    .getFirst();
            state = Batches.readState(sql);
        }
        return state;
    }

    private long batch() {
        return Batches.last(begin());
    }

    @Override
    public Map<Source, Long> offsets() {
        Map<Source, Long> offsets = new HashMap<>();
        sql.forEach("FROM offsets", row -> offsets.put(new Source(row.getString(1), row.getInt(2)), row.getLong(3)));
        return offsets;
    }

    @Override
    public int keptFrom() {
        return begin().keptFrom();
    }

    @Override
    public long idFor(DailySeries series) {
        begin();
        return nextId++;
    }

    private void add(String table, Columns columns) {
        begin();
        sql.attempt(() -> columns.append(appenders.of(table).beginRow()).endRow());
    }

    /** With the three columns that most tables start with. */
    private void add(String table, RowKey key, Columns rest) {
        add(table, row -> rest.append(row.append(key.minute()).append(batch()).append((int) key.series())));
    }

    private static String tableOf(RowKey key, String ofMinutes, String ofHours) {
        return key.grain() == Grain.MINUTE ? ofMinutes : ofHours;
    }

    @Override
    public void addSeries(long id, DailySeries series) {
        EventType event = series.event();
        add("series", row -> {
            row.append((int) id).append(series.day());
            row.append(series.service()).append(series.version()).append(LabelText.of(series.labels()));
            row.append(event.name()).append(event.unit()).append(event.measure().label());
            return row.append(!event.counted()).append(event.secondary()).append(series.sender());
        });
    }

    @Override
    public void addSite(int day, long id, Site site) {
        add("sites", row -> SiteRows.append(row.append(day).append(id), site));
    }

    @Override
    public void addTotals(RowKey key, Totals totals) {
        add("totals", key, row -> {
            row.append(totals.inLines().samples()).append(totals.inLines().weight());
            row.append(totals.downSampled().samples());
            if (totals.snapshot() == 0) row.appendNull();
            else row.append(totals.snapshot());
            return row.append(totals.downSampled().weight()).append(totals.longestPeriodNanos());
        });
    }

    @Override
    public void addLine(RowKey key, long site, Counts counts) {
        add(
                tableOf(key, "minute_lines", "hour_lines"),
                key,
                row -> CountColumns.append(row.append(site), counts).append(key.snapshot()));
    }

    @Override
    public void addOutline(RowKey key, Outline outline, long site, Counts counts) {
        add(
                tableOf(key, "minute_outlines", "hour_outlines"),
                key,
                row -> CountColumns.append(row.append(outline.code).append(site), counts)
                        .append(key.snapshot()));
    }

    @Override
    public void addTree(RowKey key, byte[] tree) {
        long batch = batch();
        sql.attempt(() -> TreeRows.append(appenders.of(tableOf(key, "minute_trees", "hour_trees")), key, batch, tree));
    }

    @Override
    public void addUsage(RowKey key, Usage usage) {
        add(tableOf(key, "minute_usage", "hour_usage"), key, row -> {
            row.append(usage.label()).append(usage.value());
            return row.append(usage.amount().samples()).append(usage.amount().weight());
        });
    }

    @Override
    public void addCoverage(RowKey key, Coverage coverage) {
        add("coverage", row -> {
            row.append(key.minute()).append((int) key.series()).append(LabelText.of(coverage.process()));
            return row.append(coverage.fromMillis()).append(coverage.toMillis()).append(batch());
        });
    }

    @Override
    public void addProvenance(RowKey key, Provenance provenance) {
        add("provenance", key, row -> ProvenanceRows.append(row, provenance));
    }

    @Override
    public void addVmProfile(MethodProfile snapshot) {
        VmProfileKey key = VmProfileKey.of(snapshot);
        add("vm_profiles", row -> {
            row.append(Minutes.at(snapshot.getUnixMillis()))
                    .append(key.service())
                    .append(key.version());
            row.append(key.labels()).append(key.file()).append(key.method());
            return row.append(snapshot.getUnixMillis())
                    .append(snapshot.toByteArray())
                    .append(batch());
        });
    }

    /** Puts the rows into the transaction. */
    void flush() {
        sql.attempt(appenders::finish);
    }

    @Override
    public void commit(Map<Source, Long> nextOffsets) {
        begin();
        flush();
        if (!nextOffsets.isEmpty()) {
            sql.run(
                    "INSERT OR REPLACE INTO offsets VALUES "
                            + String.join(",", Collections.nCopies(nextOffsets.size(), "(?, ?, ?)")),
                    nextOffsets.entrySet().stream()
                            .flatMap(next -> Stream.<Object>of(
                                    next.getKey().topicId(), next.getKey().partition(), next.getValue()))
                            .toArray());
        }
        sql.run("UPDATE state SET next_id = ?", nextId);
        sql.commit();
        state = null;
    }

    @Override
    public void close() {
        sql.close();
    }
}
