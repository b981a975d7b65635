package dev.hotline.store.history;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.model.EventType;
import dev.hotline.model.SampleSelection;
import dev.hotline.model.Site;
import dev.hotline.model.Usage;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.blend.Heading;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The database as it was at one moment. */
final class StoredHoldings implements Holdings {
    private static final String MAY_DIFFER =
            " These counts are the latest, and may differ from those beside them until you refresh.";

    private final Sql sql;

    private final SiteCache sites;
    private final LateSymbols symbols;
    private final Set<String> notices;

    private final long openingId;
    private final @Nullable Bookmark bookmark;

    StoredHoldings(
            Sql root,
            SiteCache sites,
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

    /** For the series of a selection that has no labels. */
    ProvenanceRows.Planned plan(SampleSelection samples, List<StoredSeries> selected) {
        return ProvenanceRows.plan(sql, state(), samples, selected);
    }

    private final class StoredRange implements Range {
        private final Selection selection;
        private final Span span;
        private final boolean isWidened;
        private final List<StoredSeries> series;

        StoredRange(Selection selection) {
            this.selection = selection;
            span = spanOf(selection);
            isWidened = span.from() != Minutes.at(selection.from()) || span.to() != Minutes.atOrAfter(selection.to());
            series = StoredSeries.allOf(sql, selection.services(), span);
        }

        @Override
        public Instant from() {
            return Minutes.startOf(span.from());
        }

        @Override
        public Instant to() {
            return Minutes.startOf(span.to());
        }

        @Override
        public List<StoredSeries> series() {
            return series;
        }

        @Override
        public List<StoredSeries> seriesOfDayBefore() {
            return StoredSeries.allOf(
                    sql, selection.services(), new Span(span.from() - Minutes.DAY, span.from(), span.state()));
        }

        @Override
        public View view(EventType event, List<StoredSeries> selected) {
            if (!selected.isEmpty() && isWidened)
                notices.add("Before " + Minutes.startOf(span.state().minutesFrom())
                        + " the history has only whole hours, so the time range is widened.");
            return new ViewOfSpan(span, new StoredView(sql, span, event, selected, series));
        }

        @Override
        public void forEachVmProfile(String file, int toMinute, Consumer<MethodProfile> action) {
            sql.forEach(
                    "SELECT arg_max(record, unix_millis) FROM " + span.part("vm_profiles", span.from(), toMinute)
                            + " AND list_contains(?::VARCHAR[], service) AND file = ? GROUP BY service, version, labels, method",
                    row -> {
                        try {
                            action.accept(MethodProfile.parseFrom(row.getBytes(1)));
                        } catch (InvalidProtocolBufferException e) {
                            throw new HistoryException(e);
                        }
                    },
                    sql.listOf(
                            "VARCHAR",
                            selection.services().isEmpty()
                                    ? series.stream().map(StoredSeries::service).collect(Collectors.toSet())
                                    : selection.services()),
                    file);
        }
    }

    private final class ViewOfSpan implements View {
        private final Span span;
        private final StoredView view;
        private final OutlineReader outlines;

        ViewOfSpan(Span span, StoredView view) {
            this.span = span;
            this.view = view;
            outlines = new OutlineReader(sql, span, view, sites);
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
        public EventProfile profile(Detail detail, boolean namesServices) {
            return new ProfileReader(sql, span, view, sites, namesServices).read(detail, this::lateChainsOf);
        }

        private Map<Site, List<Site>> lateChainsOf(List<Site> found) {
            return symbols.chainsOf(found, notices::add);
        }

        @Override
        public EventProfile outline(Grouping by) {
            return needsLines() ? profile(Detail.ALL, /* namesServices= */ true) : outlines.whole(by);
        }

        @Override
        public Map<String, EventProfile> outlinesByService(Grouping by) {
            Map<String, EventProfile> byService = outlines.byService(by);
            if (needsLines()) byService.replaceAll((_, _) -> profile(Detail.ALL, /* namesServices= */ true));
            return byService;
        }

        /** An outline has a binary as it was counted. One service's lines are few enough to read in its place. */
        private boolean needsLines() {
            if (!outlines.hasLateSymbols(this::lateChainsOf)) return false;
            if (view.serviceCount() == 1) return true;
            notices.add(
                    "Some binaries got their symbols after their samples were counted, and here they have none. Choose their service to see their lines and packages.");
            return false;
        }

        @Override
        public Map<String, Map<Long, List<Number>>> steps(long stepSeconds, Split split) {
            return StoredSteps.of(sql, view, TimeUnit.SECONDS.toMinutes(stepSeconds), split);
        }

        @Override
        public List<Usage> usage() {
            return view.heading.type().measure().isOfSnapshots() ? List.of() : view.usage();
        }

        @Override
        public void writeParquet(Path file) {
            ParquetRows.write(sql, span, view, file);
        }
    }

    @Override
    public void close() {
        sql.close();
    }
}
