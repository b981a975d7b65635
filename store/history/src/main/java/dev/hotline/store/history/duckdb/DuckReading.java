package dev.hotline.store.history.duckdb;

import dev.hotline.model.Provenance;
import dev.hotline.store.history.db.CountQueries;
import dev.hotline.store.history.db.CoverageQueries;
import dev.hotline.store.history.db.Filter;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.Reading;
import dev.hotline.store.history.db.Span;
import dev.hotline.store.history.db.State;
import dev.hotline.store.history.db.StoredProvenance;
import dev.hotline.store.history.db.TotalQueries;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads in one transaction. */
final class DuckReading implements Reading {
    private final Sql sql;
    private final long openingId;
    private @Nullable State state;

    DuckReading(Sql sql, long openingId) {
        this.sql = sql;
        this.openingId = openingId;
        sql.begin();
    }

    @Override
    public long originId() {
        return openingId;
    }

    @Override
    public State state() {
        if (state == null) state = Batches.readState(sql);
        return state;
    }

    @Override
    public boolean knows(State other) {
        return other.commits().size() == state().commits().size();
    }

    @Override
    public TotalQueries totals() {
        return new DuckTotals(sql);
    }

    @Override
    public CoverageQueries coverage() {
        return new DuckCoverage(sql);
    }

    @Override
    public CountQueries counts() {
        return new DuckCounts(sql);
    }

    @Override
    public void forEachProvenance(Span span, Filter filter, Map<String, String> labels, Consumer<Provenance> action) {
        List<StoredProvenance.Wanted> wanted = StoredProvenance.wantedBy(labels);
        forEachProvenance(
                Batches.rowsOf("provenance", span, filter)
                        + " AND (contains(labels, ?) OR sample_labels <> '{}' AND (contains(sample_labels, ?) OR contains(sample_labels, ?)))"
                                .repeat(wanted.size()),
                action,
                wanted.stream()
                        .flatMap(each -> Stream.of(each.label(), each.name(), each.anyName()))
                        .toArray());
    }

    @Override
    public void forEachCodeOf(State upTo, Map<UUID, Long> epochs, Consumer<Provenance> action) {
        forEachProvenance(
                "provenance WHERE batch <= " + Batches.last(upTo) + " AND len(code_offsets) > 0 AND "
                        + Sql.isIn(
                                "opened",
                                epochs.values().stream().map(Minutes::at).toList()) + " AND "
                        + Sql.isIn(
                                "epoch_low",
                                epochs.keySet().stream()
                                        .map(UUID::getLeastSignificantBits)
                                        .toList()),
                action);
    }

    private void forEachProvenance(String rows, Consumer<Provenance> action, Object... parameters) {
        Sql.RowMapper<Provenance> reader = ProvenanceRows.reader();
        sql.forEach("FROM " + rows, row -> action.accept(reader.apply(row)), parameters);
    }

    @Override
    public long samplesWithProvenance(Span span, Filter filter) {
        return sql.number(
                "SELECT coalesce(sum(samples), 0)::BIGINT FROM " + Batches.rowsOf("provenance", span, filter));
    }

    @Override
    public void forEachVmProfile(Span span, Set<String> services, String file, Consumer<byte[]> action) {
        sql.forEach(
                "SELECT arg_max(record, unix_millis) FROM " + Batches.rowsOf("vm_profiles", span)
                        + " AND list_contains(?::VARCHAR[], service) AND file = ? GROUP BY service, version, labels, method",
                row -> action.accept(row.getBytes(1)),
                sql.listOf("VARCHAR", services),
                file);
    }

    @Override
    public void close() {
        sql.close();
    }
}
