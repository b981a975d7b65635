package dev.hotline.store.history.clickhouse;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Provenance;
import dev.hotline.store.history.db.CountQueries;
import dev.hotline.store.history.db.CoverageQueries;
import dev.hotline.store.history.db.Filter;
import dev.hotline.store.history.db.LabelText;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.Reading;
import dev.hotline.store.history.db.Span;
import dev.hotline.store.history.db.State;
import dev.hotline.store.history.db.StoredProvenance;
import dev.hotline.store.history.db.TotalQueries;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the rows of the commits that there were as it began, with as many statements as that takes. */
final class ClickReading implements Reading {
    final Session session;
    private final Layout layout;
    private final Commits commits;
    private final long originId;
    private @Nullable Visible latest;

    ClickReading(Session session, Layout layout, Commits commits, long originId) {
        this.session = session;
        this.layout = layout;
        this.commits = commits;
        this.originId = originId;
    }

    @Override
    public long originId() {
        return originId;
    }

    private Visible latest() {
        if (latest == null) latest = commits.latest(session, layout);
        return latest;
    }

    @Override
    public State state() {
        return latest().state();
    }

    private @Nullable Visible visibleIn(State state) {
        Round round = state.commits().size() < 2
                ? null
                : commits.roundOf(
                        session, state.commits().get(0), state.commits().get(1));
        return round == null ? null : Visible.of(round, state);
    }

    /** One that names a later batch than is committed would show rows that must never count. */
    @Override
    public boolean knows(State state) {
        Visible visible = visibleIn(state);
        return visible != null
                && visible.lastBatches().entrySet().stream()
                        .allMatch(last -> last.getValue()
                                        .equals(visible.round().rolledUp().get(last.getKey()))
                                || last.getValue() <= latest().lastBatches().getOrDefault(last.getKey(), 0L));
    }

    /** {@code TABLE WHERE CONDITION}. */
    String rowsOf(Table table, Span.Part part, State state) {
        return session.nameOf(table) + " WHERE "
                + requireNonNull(visibleIn(state)).conditionOf(part);
    }

    String rowsOf(Table table, Span.Part part, State state, Filter filter) {
        return rowsOf(table, part, state) + " AND " + conditionOf(filter);
    }

    /** For a table that has only minutes. */
    String rowsOf(Table table, Span span, Filter filter) {
        return rowsOf(table, span.whole(), span.state(), filter);
    }

    static String conditionOf(Filter filter) {
        return Terms.isIn("series", filter.seriesIds())
                + (filter.hours() == null ? "" : " AND " + Terms.isIn("intDiv(minute, 60)", filter.hours()))
                + (filter.snapshots() == null ? "" : " AND " + Terms.isIn("snapshot", filter.snapshots()));
    }

    @Override
    public TotalQueries totals() {
        return new ClickTotals(this);
    }

    @Override
    public CoverageQueries coverage() {
        return new ClickCoverage(this);
    }

    @Override
    public CountQueries counts() {
        return new ClickCounts(this);
    }

    /** Their partitions are dropped by the day, so an epoch that is no longer kept may be there in part. */
    private String isProvenanceKept() {
        return " AND opened >= "
                + StoredProvenance.firstOpeningKept(latest().round().minutesFrom());
    }

    @Override
    public void forEachProvenance(Span span, Filter filter, Map<String, String> labels, Consumer<Provenance> action) {
        forEachProvenance(
                rowsOf(Table.PROVENANCE, span, filter)
                        + StoredProvenance.wantedBy(labels).stream()
                                .map(each -> " AND (" + Terms.contains("labels", each.label()) + " OR "
                                        + Terms.contains("sample_labels", each.name()) + " OR "
                                        + Terms.contains("sample_labels", each.anyName()) + ")")
                                .collect(Collectors.joining()),
                action);
    }

    @Override
    public void forEachCodeOf(State state, Map<UUID, Long> epochs, Consumer<Provenance> action) {
        forEachProvenance(
                session.nameOf(Table.PROVENANCE) + " WHERE "
                        + requireNonNull(visibleIn(state)).isCommitted() + " AND notEmpty(code_offsets) AND "
                        + Terms.isIn(
                                "opened",
                                epochs.values().stream().map(Minutes::at).toList()) + " AND "
                        + Terms.isIn(
                                "epoch_low",
                                epochs.keySet().stream()
                                        .map(UUID::getLeastSignificantBits)
                                        .toList()),
                action);
    }

    private void forEachProvenance(String rows, Consumer<Provenance> action) {
        Function<String, Map<String, String>> labels = LabelText.rememberingReader();
        session.forEach(
                "SELECT kafka_partition, epoch_high, epoch_low, opened, labels, sample_labels, samples, batch_offsets, code_offsets FROM "
                        + rows + isProvenanceKept(),
                row -> action.accept(new Provenance(
                        row.int32(),
                        new UUID(row.int64(), row.int64()),
                        Minutes.startOf(row.int32()).toEpochMilli(),
                        labels.apply(row.text()),
                        labels.apply(row.text()).keySet(),
                        row.int64(),
                        row.int64s(),
                        row.int64s())));
    }

    @Override
    public long samplesWithProvenance(Span span, Filter filter) {
        return session.number("SELECT " + Terms.sum("samples") + " FROM " + rowsOf(Table.PROVENANCE, span, filter)
                + isProvenanceKept());
    }

    @Override
    public void forEachVmProfile(Span span, Set<String> services, String file, Consumer<byte[]> action) {
        session.forEach(
                "SELECT argMax(record, unix_millis) FROM " + rowsOf(Table.VM_PROFILES, span.whole(), span.state())
                        + " AND " + Terms.isAnyOf("service", services) + " AND file = " + Terms.text(file)
                        + " GROUP BY service, version, labels, method",
                row -> action.accept(row.bytes()));
    }

    @Override
    public void close() {}
}
