package dev.hotline.store.history;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.model.SiteTree;
import dev.hotline.model.SnapshotId;
import dev.hotline.model.Warning;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.event.Measure;
import dev.hotline.protocol.wire.MethodProfile;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
    private static final int HEAP_BYTES_PER_SITE = 600;
    private static final long MAX_OPEN_SITES = Runtime.getRuntime().maxMemory() / 6 / HEAP_BYTES_PER_SITE;
    /** A book with few sites still costs memory. */
    private static final int SITES_PER_BOOK = 4;

    /** A partition of a topic, by Kafka's id for that. */
    public record Source(String topicId, int partition) {}

    private record BookKey(String service, int day) {}

    /** It is never read back: one that is forgotten, as by a restart, is followed by a new one. */
    private record Book(int id, Map<Site, Integer> siteIds, Map<Series, Integer> seriesIds) {
        long size() {
            return (long) SITES_PER_BOOK + siteIds.size() + seriesIds.size();
        }
    }

    /** What one series has in one minute of this batch. */
    private static final class Window {
        final Book book;
        final int series;
        final int minute;
        final Series of;
        Amount inLines = Amount.ZERO;
        Amount downSampled = Amount.ZERO;
        long longestPeriodNanos;

        Window(Book book, int series, int minute, Series of) {
            this.book = book;
            this.series = series;
            this.minute = minute;
            this.of = of;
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
    /** The one that was used longest ago first. */
    private final SequencedMap<BookKey, Book> books = new LinkedHashMap<>(16, 0.75f, true);

    private final Map<Series, Window> windows = new HashMap<>();
    private final Map<String, DuckDBAppender> appenders = new HashMap<>();
    private final Set<String> warnedServices = new HashSet<>();
    /** As of the start of the open batch, if there is one. */
    private @Nullable State state;

    private int nextId;
    private long pendingRowCount;

    HistoryWriter(Sql sql, Consumer<Warning> warnings) {
        this.sql = sql;
        this.warnings = warnings;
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
            int site = idOf(window.book, row.site());
            DuckDBAppender lines = appender("minute_lines").beginRow();
            lines.append(window.minute)
                    .append(begin().batch())
                    .append(window.series)
                    .append(window.book.id)
                    .append(site);
            lines.append(counts.self()).append(counts.charged()).append(counts.total());
            lines.append(counts.selfWeight()).append(counts.chargedWeight()).append(counts.totalWeight());
            lines.append(counts.unconfirmed().samples())
                    .append(counts.broken().samples())
                    .append(counts.shed().samples());
            lines.append(counts.unconfirmed().weight())
                    .append(counts.broken().weight())
                    .append(counts.shed().weight());
            lines.append(window.snapshot()).endRow();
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
            int[] storedFrames = new int[stacks.frameCount()];
            Arrays.fill(storedFrames, -1);
            for (int node = 0; node < tree.nodeCount(); node++) {
                int frame = tree.frame(node);
                if (storedFrames[frame] < 0)
                    storedFrames[frame] =
                            2 * idOf(window.book, stacks.siteOf(frame)) + (stacks.isInlined(frame) ? 1 : 0);
            }
            Amount estimated = stacks.estimated();
            if (!window.downSampled.hasRoomFor(estimated)) appendTotals(window);
            window.downSampled = window.downSampled.plus(estimated);
            byte[] stored = TreeBytes.write(tree, frame -> storedFrames[frame], estimated);
            pendingRowCount += 8L
                    * TreeRows.append(
                            appender("minute_trees"),
                            window.minute,
                            begin().batch(),
                            window.series,
                            window.book.id,
                            window.snapshot(),
                            stored);
        });
    }

    @Override
    public void coverage(Series series, List<Coverage> processes) {
        sql.attempt(() -> {
            Window window = windowOf(series);
            if (window == null) return;
            for (Coverage each : processes) {
                DuckDBAppender rows =
                        appender("coverage").beginRow().append(window.minute).append(window.series);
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
    public void vmProfile(MethodProfile snapshot) {
        int minute = Minutes.at(snapshot.getUnixMillis());
        if (minute < begin().keptFrom()) return;
        sql.attempt(() -> {
            DuckDBAppender profiles = appender("vm_profiles").beginRow();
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
        int day = Minutes.down(minute, Minutes.DAY);
        Book book = books.computeIfAbsent(
                new BookKey(series.service(), day), _ -> new Book(nextId++, new HashMap<>(), new HashMap<>()));
        Series timeless = series.timeless();
        Integer id = book.seriesIds.get(timeless);
        if (id == null) {
            id = nextId++;
            book.seriesIds.put(timeless, id);
            DuckDBAppender all =
                    appender("series").beginRow().append(id).append(book.id).append(day);
            all.append(series.service()).append(series.version()).append(LabelText.of(series.labels()));
            EventType event = series.type();
            all.append(event.name()).append(event.unit()).append(event.measure().label());
            all.append(!event.counted())
                    .append(event.secondary())
                    .append(series.sender())
                    .endRow();
        }
        window = new Window(book, id, minute, series);
        windows.put(series, window);
        return window;
    }

    /** Totals add up, so a window may have several rows of them. */
    private void appendTotals(Window window) throws SQLException {
        DuckDBAppender totals = appender("totals")
                .beginRow()
                .append(window.minute)
                .append(begin().batch())
                .append(window.series);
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

    private int idOf(Book book, Site site) throws SQLException {
        Integer known = book.siteIds.get(site);
        if (known != null) return known;
        int id = book.siteIds.size();
        book.siteIds.put(site, id);
        SiteRows.append(appender("sites"), book.id, id, site);
        return id;
    }

    private DuckDBAppender appender(String table) throws SQLException {
        DuckDBAppender appender = appenders.get(table);
        if (appender == null) {
            appender = sql.appender(table);
            appenders.put(table, appender);
        }
        return appender;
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
            for (Window window : windows.values()) appendTotals(window);
            for (DuckDBAppender appender : appenders.values()) {
                // Closing alone would keep silent about a failure.
                appender.flush();
                appender.close();
            }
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
        appenders.clear();
        windows.clear();
        long openSites = books.values().stream().mapToLong(Book::size).sum();
        while (openSites > MAX_OPEN_SITES)
            openSites -=
                    Objects.requireNonNull(books.pollFirstEntry()).getValue().size();
    }

    @Override
    public void close() {
        sql.close();
    }
}
