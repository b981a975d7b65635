package dev.hotline.store.history;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.model.EventType;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.blend.Heading;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The database as it was at one moment. */
final class StoredHoldings implements Holdings {
    private static final String MAY_DIFFER =
            " These counts are the latest, and may differ from those beside them until you refresh.";

    private final Sql sql;
    /** Sites are looked up while rows stream from the other connection. */
    private final Sql siteSql;

    private final SitePages sites;
    private final LateSymbols symbols;
    private final Set<String> notices;

    private final long openingId;
    private final @Nullable Bookmark bookmark;

    StoredHoldings(
            Sql root,
            SitePages sites,
            LateSymbols symbols,
            long openingId,
            @Nullable Bookmark bookmark,
            Set<String> notices) {
        this.notices = notices;
        this.openingId = openingId;
        this.bookmark = bookmark;
        this.sites = sites;
        this.symbols = symbols;
        sql = root.another(Snapshot.PATIENCE);
        siteSql = root.another(Snapshot.PATIENCE);
        sql.begin();
    }

    @Override
    public Bookmark bookmark(Instant now) {
        return new Bookmark(openingId, now, state());
    }

    /** How far the rows that are read had been written and rolled up. */
    private State state() {
        if (bookmark == null) return State.read(sql);
        if (bookmark.openingId == openingId) return bookmark.state;
        notices.add("The server has restarted since the snapshot was taken, or another one answers." + MAY_DIFFER);
        return State.read(sql);
    }

    private Span spanOf(Selection selection) {
        Span span = Span.of(selection.from(), selection.to(), state());
        if (bookmark == null) return span;
        State latest = State.read(sql);
        if (span.isStillKept(sql, latest)) return span;
        notices.add("The history has dropped a part of this time range since the snapshot was taken." + MAY_DIFFER);
        return Span.of(selection.from(), selection.to(), latest);
    }

    @Override
    public List<Seen> services() {
        return sql.list(
                """
                SELECT service, min(first), max(last) FROM series
                JOIN (SELECT series, min(minute) AS first, max(minute) AS last FROM totals WHERE batch <= ?
                  GROUP BY series) ON id = series
                GROUP BY service ORDER BY service""",
                row -> new Seen(row.getString(1), Minutes.startOf(row.getInt(2)), Minutes.startOf(row.getInt(3) + 1)),
                state().batch());
    }

    @Override
    public Range rangeOf(Selection selection) {
        return new StoredRange(selection);
    }

    private final class StoredRange implements Range {
        private final String service;
        private final Span span;
        private final boolean isWidened;
        private final List<StoredSeries> series;

        StoredRange(Selection selection) {
            service = selection.service();
            span = spanOf(selection);
            isWidened = span.from() != Minutes.at(selection.from()) || span.to() != Minutes.atOrAfter(selection.to());
            series = StoredSeries.allOf(sql, service, span);
        }

        @Override
        public int fromMinute() {
            return span.from();
        }

        @Override
        public int toMinute() {
            return span.to();
        }

        @Override
        public List<StoredSeries> series() {
            return series;
        }

        @Override
        public View view(EventType event, List<StoredSeries> selected) {
            if (!selected.isEmpty() && isWidened)
                notices.add("Before " + Minutes.startOf(span.state().minutesFrom())
                        + " the history has only whole hours, so the time range is widened.");
            return new ViewOfSpan(span, new StoredView(sql, span, service, event, selected, series));
        }

        @Override
        public void forEachVmProfile(String file, int toMinute, Consumer<MethodProfile> action) {
            sql.forEach(
                    "SELECT arg_max(record, unix_millis) FROM " + span.part("vm_profiles", span.from(), toMinute)
                            + " AND service = ? AND file = ? GROUP BY version, labels, method",
                    row -> {
                        try {
                            action.accept(MethodProfile.parseFrom(row.getBytes(1)));
                        } catch (InvalidProtocolBufferException e) {
                            throw new HistoryException(e);
                        }
                    },
                    service,
                    file);
        }
    }

    private final class ViewOfSpan implements View {
        private final Span span;
        private final StoredView view;

        ViewOfSpan(Span span, StoredView view) {
            this.span = span;
            this.view = view;
        }

        @Override
        public Heading heading() {
            return view.heading;
        }

        @Override
        public @Nullable Duration sampledTime() {
            return view.sampledTime();
        }

        @Override
        public EventProfile profile(boolean needsStacks) {
            return new ProfileReader(
                            sql,
                            (book, id) -> sites.get(siteSql, book, id),
                            found -> symbols.chainsOf(found, notices::add))
                    .read(view, span, needsStacks);
        }

        @Override
        public Map<Integer, List<Number>> steps(int stepMinutes) {
            return StoredSteps.of(sql, view, stepMinutes);
        }

        @Override
        public void writeParquet(Path file) {
            ParquetRows.write(sql, span, view, file);
        }
    }

    @Override
    public void close() {
        try (sql) {
            siteSql.close();
        }
    }
}
