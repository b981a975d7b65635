package dev.hotline.store.history;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.Coverage;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Provenance;
import dev.hotline.model.Series;
import dev.hotline.model.SiteTree;
import dev.hotline.model.Usage;
import dev.hotline.model.Warning;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.event.Measure;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.history.db.Appending;
import dev.hotline.store.history.db.DailySeries;
import dev.hotline.store.history.db.Grain;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.OutlineSums;
import dev.hotline.store.history.db.RowKey;
import dev.hotline.store.history.db.SiteCatalog;
import dev.hotline.store.history.db.Source;
import dev.hotline.store.history.db.Totals;
import dev.hotline.store.history.db.TreeBytes;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Adds to the history, on one thread. Nothing shows before {@link #commit}, and what is not committed is undone. After
 * a failure it can only be closed.
 */
public final class HistoryWriter implements CountSink, AutoCloseable {
    private static final int HEAP_BYTES_PER_SERIES = 1000;
    private static final long MAX_KNOWN_SERIES = Runtime.getRuntime().maxMemory() / 32 / HEAP_BYTES_PER_SERIES;

    /** So much of a tree or a VM's profile weighs as one row of counts. */
    private static final int BYTES_PER_ROW = 64;

    /** What one series has in one minute of this commit. */
    private final class Window {
        final RowKey key;
        final int day;
        final long snapshot;
        final OutlineSums outlines;
        Amount inLines = Amount.ZERO;
        Amount downSampled = Amount.ZERO;
        long longestPeriodNanos;

        Window(long seriesId, int minute, Series series) {
            snapshot = series.snapshot() == null ? 0 : series.snapshot().number();
            key = new RowKey(
                    Grain.MINUTE, minute, seriesId, series.type().measure() == Measure.SINCE_START ? snapshot : 0);
            day = Minutes.down(minute, Minutes.DAY);
            outlines = new OutlineSums(rows, key);
        }

        void writeTotals() {
            rows.addTotals(key, new Totals(inLines, downSampled, snapshot, longestPeriodNanos));
            inLines = Amount.ZERO;
            downSampled = Amount.ZERO;
        }
    }

    private final Appending rows;
    private final Consumer<Warning> warnings;

    /** The one that was used longest ago first. One that is forgotten, as by a restart, is stored again. */
    private final SequencedMap<DailySeries, Long> seriesIds = new LinkedHashMap<>(16, 0.75f, true);

    private final Map<Series, Window> windows = new LinkedHashMap<>();
    private final SiteCatalog sites;
    private final Set<String> warnedServices = new HashSet<>();
    private long pendingRowCount;

    HistoryWriter(Appending rows, Consumer<Warning> warnings) {
        this.rows = rows;
        this.warnings = warnings;
        sites = new SiteCatalog(rows);
    }

    /** As {@link Appending#offsets}. */
    public Map<Source, Long> offsets() {
        return rows.offsets();
    }

    @Override
    public void line(LineRow row) {
        Window window = windowOf(row.series());
        if (window == null) return;
        Counts counts = row.counts();
        SiteCatalog.Entry site = sites.store(row.site(), window.day);
        rows.addLine(window.key, site.id, counts);
        if (!window.outlines.hasRoomFor(counts)) window.outlines.write(sites, window.day);
        window.outlines.add(site, row.site(), counts);
        Amount self = new Amount(counts.self(), counts.selfWeight());
        if (!window.inLines.hasRoomFor(self)) window.writeTotals();
        window.inLines = window.inLines.plus(self);
        pendingRowCount++;
    }

    @Override
    public void stacks(Series series, MergedStacks stacks) {
        Window window = windowOf(series);
        if (window == null) return;
        SiteTree tree = stacks.tree();
        SiteCatalog.@Nullable Entry[] entries = new SiteCatalog.Entry[stacks.frameCount()];
        for (int node = 0; node < tree.nodeCount(); node++) {
            int frame = tree.frame(node);
            if (entries[frame] == null) entries[frame] = sites.store(stacks.siteOf(frame), window.day);
        }
        window.outlines.add(tree, entries);
        Amount estimated = stacks.estimated();
        if (!window.downSampled.hasRoomFor(estimated)) window.writeTotals();
        window.downSampled = window.downSampled.plus(estimated);
        byte[] stored = TreeBytes.write(
                tree, entries.length, frame -> requireNonNull(entries[frame]).id, stacks::isInlined, estimated);
        rows.addTree(window.key, stored);
        pendingRowCount += 1 + stored.length / BYTES_PER_ROW;
    }

    @Override
    public void coverage(Series series, List<Coverage> processes) {
        addEach(series, processes, (window, each) -> {
            rows.addCoverage(window.key, each);
            window.longestPeriodNanos = Math.max(window.longestPeriodNanos, each.periodNanos());
        });
    }

    @Override
    public void usage(Series series, List<Usage> busiest) {
        addEach(series, busiest, (window, each) -> rows.addUsage(window.key, each));
    }

    @Override
    public void provenance(Series series, List<Provenance> sources) {
        addEach(series, sources, (window, each) -> rows.addProvenance(window.key, each));
    }

    private <T> void addEach(Series series, List<T> all, BiConsumer<Window, T> add) {
        Window window = windowOf(series);
        if (window == null) return;
        all.forEach(each -> add.accept(window, each));
        pendingRowCount += all.size();
    }

    @Override
    public void vmProfile(MethodProfile snapshot) {
        if (Minutes.at(snapshot.getUnixMillis()) < rows.keptFrom()) return;
        rows.addVmProfile(snapshot);
        pendingRowCount += 1 + snapshot.getSerializedSize() / BYTES_PER_ROW;
    }

    /** Null for a time that is not kept. */
    private @Nullable Window windowOf(Series series) {
        Window window = windows.get(series);
        if (window != null) return window;
        int minute = Minutes.at(series.windowStartMillis());
        if (minute < rows.keptFrom()) {
            if (warnedServices.add(series.service())) {
                warnings.accept(Warning.of(
                        Warning.Kind.LOSS,
                        "counts of " + series.service() + " from " + Minutes.startOf(minute)
                                + " are left out, since the history keeps nothing before "
                                + Minutes.startOf(rows.keptFrom()) + "."));
            }
            return null;
        }
        long id = seriesIds.computeIfAbsent(DailySeries.of(series, Minutes.down(minute, Minutes.DAY)), daily -> {
            long fresh = rows.idFor(daily);
            rows.addSeries(fresh, daily);
            return fresh;
        });
        window = new Window(id, minute, series);
        windows.put(series, window);
        return window;
    }

    /** The size of what is not committed, in rows of counts. */
    public long pendingRowCount() {
        return pendingRowCount;
    }

    /** Stores what was added and the next offsets to read, all or nothing. */
    public void commit(Map<Source, Long> nextOffsets) {
        for (Window window : windows.values()) {
            window.writeTotals();
            window.outlines.write(sites, window.day);
        }
        rows.commit(nextOffsets);
        pendingRowCount = 0;
        windows.clear();
        sites.forgetIfFull();
        while (seriesIds.size() > MAX_KNOWN_SERIES) seriesIds.pollFirstEntry();
    }

    @Override
    public void close() {
        rows.close();
    }
}
