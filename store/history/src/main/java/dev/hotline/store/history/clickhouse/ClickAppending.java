package dev.hotline.store.history.clickhouse;

import dev.hotline.model.Counts;
import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import dev.hotline.model.Provenance;
import dev.hotline.model.Site;
import dev.hotline.model.Usage;
import dev.hotline.protocol.table.TableName;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.history.db.Appending;
import dev.hotline.store.history.db.CountFields;
import dev.hotline.store.history.db.DailySeries;
import dev.hotline.store.history.db.LabelText;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.Outline;
import dev.hotline.store.history.db.Referee;
import dev.hotline.store.history.db.RowKey;
import dev.hotline.store.history.db.Source;
import dev.hotline.store.history.db.StoredProvenance;
import dev.hotline.store.history.db.Totals;
import dev.hotline.store.history.db.VmProfileKey;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.IntSupplier;

/** Inserts rows under a writer's id of its own, and then commits them through {@link Offsets}. */
final class ClickAppending implements Appending {
    /** A table's rows are sent once they are this large, and else with their commit. */
    private static final int INSERT_BYTES = 32 << 20;

    private static final int UNKNOWN = -1;

    final long writer = ClickHouse.newId();
    private final Session session;
    private final Offsets offsets;
    private final IntSupplier latestKeptFrom;
    private final InstantSource clock;
    private final Map<Table, RowWriter> unsent = new EnumMap<>(Table.class);
    private long batch = 1;
    private int keptFrom = UNKNOWN;

    /** One hour for all the rows of a batch, since its totals tell which partitions it needs. */
    private int writtenHour = UNKNOWN;

    private long lastArrivalMicros;

    ClickAppending(Session session, Referee referee, IntSupplier latestKeptFrom, InstantSource clock) {
        this.session = session;
        this.latestKeptFrom = latestKeptFrom;
        this.clock = clock;
        offsets = new Offsets(session, referee);
    }

    @Override
    public Map<Source, Long> offsets() {
        return offsets.resume();
    }

    @Override
    public int keptFrom() {
        if (keptFrom == UNKNOWN) keptFrom = latestKeptFrom.getAsInt();
        return keptFrom;
    }

    /** By its content, so that all writers give it one id. */
    @Override
    public long idFor(DailySeries series) {
        return TableName.of(describe(new RowWriter().int32(series.day()), series)
                                .toByteString())
                        .high()
                >>> 1;
    }

    private static RowWriter describe(RowWriter row, DailySeries series) {
        EventType event = series.event();
        row.text(series.service()).text(series.version()).text(LabelText.of(series.labels()));
        row.text(event.name()).text(event.unit()).text(event.measure().label());
        return row.flag(!event.counted()).flag(event.secondary()).int64(series.sender());
    }

    private RowWriter row(Table table) {
        RowWriter rows = unsent.computeIfAbsent(table, _ -> new RowWriter());
        if (rows.sizeBytes() >= INSERT_BYTES) session.insert(table, rows);
        return rows;
    }

    private RowWriter row(Table table, int minute) {
        if (writtenHour == UNKNOWN) writtenHour = Minutes.at(clock.millis()) / Minutes.HOUR;
        return row(table).int64(writer).int64(batch).int32(writtenHour).int32(minute);
    }

    private RowWriter row(Table table, RowKey key) {
        return row(table, key.minute()).int64(key.series());
    }

    @Override
    public void addSeries(long id, DailySeries series) {
        lastArrivalMicros = Math.max(lastArrivalMicros + 1, ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant()));
        describe(row(Table.SERIES).int32(series.day()).int64(id).int64(lastArrivalMicros), series);
    }

    @Override
    public void addSite(int day, long id, Site site) {
        SiteColumns.write(row(Table.SITES).int32(day).int64(id), site);
    }

    @Override
    public void addTotals(RowKey key, Totals totals) {
        RowWriter row = row(Table.TOTALS, key)
                .int64(totals.inLines().samples())
                .int64(totals.inLines().weight());
        row.int64(totals.downSampled().samples()).int64(totals.downSampled().weight());
        row.int64(totals.snapshot()).int64(totals.longestPeriodNanos());
    }

    @Override
    public void addLine(RowKey key, long site, Counts counts) {
        append(row(Table.lines(key.grain()), key).int64(key.snapshot()).int64(site), counts);
    }

    @Override
    public void addOutline(RowKey key, Outline outline, long site, Counts counts) {
        append(
                row(Table.outlines(key.grain()), key)
                        .int64(key.snapshot())
                        .int8(outline.code)
                        .int64(site),
                counts);
    }

    private static void append(RowWriter row, Counts counts) {
        for (long field : CountFields.of(counts)) row.int64(field);
    }

    @Override
    public void addTree(RowKey key, byte[] tree) {
        row(Table.trees(key.grain()), key)
                .int64(key.snapshot())
                .int64(tree.length)
                .bytes(tree);
    }

    @Override
    public void addUsage(RowKey key, Usage usage) {
        RowWriter row = row(Table.usage(key.grain()), key).text(usage.label()).text(usage.value());
        row.int64(usage.amount().samples()).int64(usage.amount().weight());
    }

    @Override
    public void addCoverage(RowKey key, Coverage coverage) {
        row(Table.COVERAGE, key)
                .text(LabelText.of(coverage.process()))
                .int64(coverage.fromMillis())
                .int64(coverage.toMillis());
    }

    @Override
    public void addProvenance(RowKey key, Provenance source) {
        RowWriter row = row(Table.PROVENANCE, key)
                .int32(Minutes.at(source.openedMillis()))
                .int32(source.partition());
        row.int64(source.epoch().getMostSignificantBits()).int64(source.epoch().getLeastSignificantBits());
        row.text(LabelText.of(source.labels())).text(StoredProvenance.ofNames(source.sampleLabels()));
        row.int64(source.samples()).int64s(source.batchOffsets()).int64s(source.codeOffsets());
    }

    @Override
    public void addVmProfile(MethodProfile snapshot) {
        VmProfileKey key = VmProfileKey.of(snapshot);
        RowWriter row = row(Table.VM_PROFILES, Minutes.at(snapshot.getUnixMillis()))
                .text(key.service())
                .text(key.version());
        row.text(key.labels())
                .text(key.file())
                .text(key.method())
                .int64(snapshot.getUnixMillis())
                .bytes(snapshot.toByteArray());
    }

    /** Stores the rows, which do not count yet. */
    void flush() {
        unsent.forEach((table, rows) -> {
            if (rows.sizeBytes() > 0) session.insert(table, rows);
        });
    }

    @Override
    public void commit(Map<Source, Long> nextOffsets) {
        flush();
        offsets.commit(new Commits.Batch(writer, batch), nextOffsets);
        batch++;
        keptFrom = UNKNOWN;
        writtenHour = UNKNOWN;
    }

    @Override
    public void close() {}
}
