package dev.hotline.store.history;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Provenance;
import dev.hotline.model.Series;
import dev.hotline.model.SiteTree;
import dev.hotline.model.SnapshotId;
import dev.hotline.model.Usage;
import dev.hotline.model.Warning;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.event.Measure;
import dev.hotline.protocol.wire.MethodProfile;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;
import org.jspecify.annotations.Nullable;

/**
 * Adds to the history, on one thread. Nothing shows before {@link #commit}, and what is not committed is undone. After
 * a failure it can only be closed.
 */
public final class HistoryWriter implements CountSink, AutoCloseable {
    private static final int HEAP_BYTES_PER_SERIES = 1000;
    private static final long MAX_KNOWN_SERIES = Runtime.getRuntime().maxMemory() / 32 / HEAP_BYTES_PER_SERIES;

    /** A partition of a topic, by Kafka's id for that. */
    public record Source(String topicId, int partition) {}

    /** Retention drops a day's series with the day. */
    private record DailySeries(Series timeless, int day) {}

    /** What one series has in one minute of this batch. */
    private final class Window {
        final int series;
        final int minute;
        final Series of;
        final OutlineSums outlines = new OutlineSums((outline, site, counts) -> {
            DuckDBAppender row =
                    beginRow("minute_outlines").append(outline.code).append(site);
            CountColumns.append(row, counts).append(snapshot()).endRow();
        });
        Amount inLines = Amount.ZERO;
        Amount downSampled = Amount.ZERO;
        long longestPeriodNanos;

        Window(int series, int minute, Series of) {
            this.series = series;
            this.minute = minute;
            this.of = of;
        }

        int day() {
            return Minutes.down(minute, Minutes.DAY);
        }

        /** With the three columns that most tables start with. */
        DuckDBAppender beginRow(String table) throws SQLException {
            return appenders
                    .of(table)
                    .beginRow()
                    .append(minute)
                    .append(begin().batch())
                    .append(series);
        }

        /** What its lines and trees are stored under. */
        long snapshot() {
            return of.snapshot() != null && of.type().measure() == Measure.SINCE_START
                    ? of.snapshot().number()
                    : 0;
        }
    }

    private final Sql sql;
    private final Consumer<Warning> warnings;
    /** The one that was used longest ago first. One that is forgotten, as by a restart, gets a new id. */
    private final SequencedMap<DailySeries, Integer> seriesIds = new LinkedHashMap<>(16, 0.75f, true);

    private final Map<Series, Window> windows = new HashMap<>();
    private final Appenders appenders;
    private final SiteCatalog sites;
    private final Set<String> warnedServices = new HashSet<>();
    /** As of the start of the open batch, if there is one. */
    private @Nullable State state;

    private int nextId;
    private long pendingRowCount;

    HistoryWriter(Sql sql, Consumer<Warning> warnings) {
        this.sql = sql;
        this.warnings = warnings;
        appenders = new Appenders(sql);
        sites = new SiteCatalog(appenders);
    }

    /** The next offset to read from each partition that was read before. */
    public Map<Source, Long> offsets() {
        Map<Source, Long> offsets = new HashMap<>();
        sql.forEach("FROM offsets", row -> offsets.put(new Source(row.getString(1), row.getInt(2)), row.getLong(3)));
        return offsets;
    }

    @Override
    public void line(LineRow row) {
        sql.attempt(() -> {
            Window window = windowOf(row.series());
            if (window == null) return;
            Counts counts = row.counts();
            SiteCatalog.Entry site = sites.store(row.site(), window.day());
            CountColumns.append(window.beginRow("minute_lines").append(site.id), counts)
                    .append(window.snapshot())
                    .endRow();
            if (!window.outlines.hasRoomFor(counts)) window.outlines.write(sites, window.day());
            window.outlines.add(site, row.site(), counts);
            Amount self = new Amount(counts.self(), counts.selfWeight());
            if (!window.inLines.hasRoomFor(self)) appendTotals(window);
            window.inLines = window.inLines.plus(self);
            pendingRowCount++;
        });
    }

    @Override
    public void stacks(Series series, MergedStacks stacks) {
        sql.attempt(() -> {
            Window window = windowOf(series);
            if (window == null) return;
            SiteTree tree = stacks.tree();
            SiteCatalog.@Nullable Entry[] entries = new SiteCatalog.Entry[stacks.frameCount()];
            for (int node = 0; node < tree.nodeCount(); node++) {
                int frame = tree.frame(node);
                if (entries[frame] == null) entries[frame] = sites.store(stacks.siteOf(frame), window.day());
            }
            window.outlines.add(tree, entries);
            Amount estimated = stacks.estimated();
            if (!window.downSampled.hasRoomFor(estimated)) appendTotals(window);
            window.downSampled = window.downSampled.plus(estimated);
            byte[] stored = TreeBytes.write(
                    tree, entries.length, frame -> requireNonNull(entries[frame]).id, stacks::isInlined, estimated);
            TreeRows.Key key = new TreeRows.Key(window.minute, begin().batch(), window.series, window.snapshot());
            pendingRowCount += 8L * TreeRows.append(appenders.of("minute_trees"), key, stored);
        });
    }

    @Override
    public void coverage(Series series, List<Coverage> processes) {
        sql.attempt(() -> {
            Window window = windowOf(series);
            if (window == null) return;
            for (Coverage each : processes) {
                DuckDBAppender rows = appenders
                        .of("coverage")
                        .beginRow()
                        .append(window.minute)
                        .append(window.series);
                rows.append(LabelText.of(each.process()))
                        .append(each.fromMillis())
                        .append(each.toMillis())
                        .append(begin().batch())
                        .endRow();
                window.longestPeriodNanos = Math.max(window.longestPeriodNanos, each.periodNanos());
            }
            pendingRowCount += processes.size();
        });
    }

    @Override
    public void usage(Series series, List<Usage> busiest) {
        sql.attempt(() -> {
            Window window = windowOf(series);
            if (window == null) return;
            for (Usage each : busiest) {
                DuckDBAppender row =
                        window.beginRow("minute_usage").append(each.label()).append(each.value());
                row.append(each.amount().samples())
                        .append(each.amount().weight())
                        .endRow();
            }
            pendingRowCount += busiest.size();
        });
    }

    @Override
    public void provenance(Series series, List<Provenance> sources) {
        sql.attempt(() -> {
            Window window = windowOf(series);
            if (window == null) return;
            for (Provenance each : sources) ProvenanceRows.append(window.beginRow("provenance"), each);
            pendingRowCount += sources.size();
        });
    }

    @Override
    public void vmProfile(MethodProfile snapshot) {
        int minute = Minutes.at(snapshot.getUnixMillis());
        if (minute < begin().keptFrom()) return;
        sql.attempt(() -> {
            DuckDBAppender profiles = appenders.of("vm_profiles").beginRow();
            profiles.append(minute).append(snapshot.getService()).append(snapshot.getVersion());
            profiles.append(LabelText.of(Labels.fromWire(snapshot.getLabelsList())))
                    .append(snapshot.getFile());
            profiles.append(snapshot.getFunction() + snapshot.getSignature() + ":" + snapshot.getFunctionLine());
            profiles.append(snapshot.getUnixMillis())
                    .append(snapshot.toByteArray())
                    .append(begin().batch())
                    .endRow();
        });
        pendingRowCount += 1 + snapshot.getSerializedSize() / 64;
    }

    /** Null for a time that is not kept. */
    private @Nullable Window windowOf(Series series) throws SQLException {
        Window window = windows.get(series);
        if (window != null) return window;
        int minute = Minutes.at(series.windowStartMillis());
        if (minute < begin().keptFrom()) {
            if (warnedServices.add(series.service())) {
                warnings.accept(Warning.of(
                        Warning.Kind.LOSS,
                        "counts of " + series.service() + " from " + Minutes.startOf(minute)
                                + " are left out, since the history keeps nothing before "
                                + Minutes.startOf(begin().keptFrom())
                                + "."));
            }
            return null;
        }
        DailySeries key = new DailySeries(series.timeless(), Minutes.down(minute, Minutes.DAY));
        Integer id = seriesIds.get(key);
        if (id == null) {
            id = nextId++;
            seriesIds.put(key, id);
            DuckDBAppender all = appenders.of("series").beginRow().append(id).append(key.day);
            all.append(series.service()).append(series.version()).append(LabelText.of(series.labels()));
            EventType event = series.type();
            all.append(event.name()).append(event.unit()).append(event.measure().label());
            all.append(!event.counted())
                    .append(event.secondary())
                    .append(series.sender())
                    .endRow();
        }
        window = new Window(id, minute, series);
        windows.put(series, window);
        return window;
    }

    /** Totals add up, so a window may have several rows of them. */
    private void appendTotals(Window window) throws SQLException {
        DuckDBAppender totals = window.beginRow("totals");
        totals.append(window.inLines.samples()).append(window.inLines.weight()).append(window.downSampled.samples());
        SnapshotId snapshot = window.of.snapshot();
        if (snapshot == null) totals.appendNull();
        else totals.append(snapshot.number());
        totals.append(window.downSampled.weight())
                .append(window.longestPeriodNanos)
                .endRow();
        window.inLines = Amount.ZERO;
        window.downSampled = Amount.ZERO;
    }

    private State begin() {
        if (state == null) {
            sql.begin();
            sql.run("UPDATE state SET batch = batch + 1");
            state = State.read(sql);
            nextId = state.nextId();
        }
        return state;
    }

    /** The size of what is not committed, in rows of counts. */
    public long pendingRowCount() {
        return pendingRowCount;
    }

    /** Stores what was added and the next offsets to read, all or nothing. */
    public void commit(Map<Source, Long> nextOffsets) {
        begin();
        sql.attempt(() -> {
            for (Window window : windows.values()) {
                appendTotals(window);
                window.outlines.write(sites, window.day());
            }
            appenders.finish();
        });
        if (!nextOffsets.isEmpty()) {
            sql.run(
                    "INSERT OR REPLACE INTO offsets VALUES "
                            + String.join(",", Collections.nCopies(nextOffsets.size(), "(?, ?, ?)")),
                    nextOffsets.entrySet().stream()
                            .flatMap(next ->
                                    Stream.<Object>of(next.getKey().topicId, next.getKey().partition, next.getValue()))
                            .toArray());
        }
        sql.run("UPDATE state SET next_id = ?", nextId);
        sql.commit();
        state = null;
        pendingRowCount = 0;
        windows.clear();
        sites.forgetIfFull();
        while (seriesIds.size() > MAX_KNOWN_SERIES) seriesIds.pollFirstEntry();
    }

    @Override
    public void close() {
        sql.close();
    }
}
