package dev.hotline.store.history;

import dev.hotline.model.EventType;
import dev.hotline.model.SampleSelection;
import dev.hotline.model.Site;
import dev.hotline.model.Usage;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.history.db.Filter;
import dev.hotline.store.history.db.Grain;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.QueryLimitException;
import dev.hotline.store.history.db.Reading;
import dev.hotline.store.history.db.Seen;
import dev.hotline.store.history.db.Span;
import dev.hotline.store.history.db.Split;
import dev.hotline.store.history.db.State;
import dev.hotline.store.history.db.StoredSeries;
import dev.hotline.store.history.db.VmProfileKey;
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

    private static final int MAX_SERIES = 200_000;

    private final Reading stored;
    private final SiteCache sites;
    private final LateSymbols symbols;
    private final Set<String> notices;
    private final @Nullable Bookmark bookmark;

    StoredHoldings(
            Reading stored, SiteCache sites, LateSymbols symbols, @Nullable Bookmark bookmark, Set<String> notices) {
        this.stored = stored;
        this.notices = notices;
        this.bookmark = bookmark;
        this.sites = sites;
        this.symbols = symbols;
    }

    @Override
    public Bookmark bookmark(Instant now) {
        return new Bookmark(stored.originId(), now, state());
    }

    /** How far the rows that are read had been written and rolled up. */
    private State state() {
        if (bookmark == null) return stored.state();
        if (bookmark.originId == stored.originId() && stored.knows(bookmark.state)) return bookmark.state;
        notices.add("The server has restarted since the snapshot was taken, or another one answers." + MAY_DIFFER);
        return stored.state();
    }

    private Span spanOf(Selection selection) {
        Span span = Span.of(selection.from(), selection.to(), state());
        if (bookmark == null || isStillKept(span)) return span;
        notices.add("The history has dropped a part of this time range since the snapshot was taken." + MAY_DIFFER);
        return Span.of(selection.from(), selection.to(), stored.state());
    }

    private boolean isStillKept(Span span) {
        State then = span.state();
        State latest = stored.state();
        if (Math.max(span.from(), then.keptFrom()) < Math.min(span.to(), latest.keptFrom())) return false;
        if (latest.minutesFrom() == then.minutesFrom()) return true;
        // The totals outlast a minute's lines and trees, so they tell whether it had any.
        return span.parts().stream()
                .filter(part -> part.grain() == Grain.MINUTE)
                .map(part -> new Span.Part(
                        Grain.MINUTE,
                        Math.max(part.from(), then.minutesFrom()),
                        Math.min(part.to(), latest.minutesFrom()),
                        part.commits()))
                .allMatch(dropped -> stored.totals().hours(dropped, then).isEmpty());
    }

    @Override
    public List<Seen> services() {
        return stored.totals().services(state());
    }

    @Override
    public List<String> buildIds() {
        State latest = stored.state();
        return stored.counts().buildIds(new Span(latest.keptFrom(), Minutes.LAST, latest));
    }

    @Override
    public Range rangeOf(Selection selection) {
        return new StoredRange(selection);
    }

    /** For the series of a selection that has no labels. */
    StoredPlan plan(SampleSelection samples, List<StoredSeries> selected) {
        return StoredPlan.read(stored, state(), samples, Filter.of(selected));
    }

    private List<StoredSeries> seriesOf(Set<String> services, Span span) {
        List<StoredSeries> all = stored.totals().series(services, span, MAX_SERIES + 1);
        if (all.size() > MAX_SERIES)
            throw new QueryLimitException("The time range has more than " + MAX_SERIES
                    + " combinations of day, service, version, event, sender and labels.");
        return all;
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
            series = seriesOf(selection.services(), span);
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
            return seriesOf(selection.services(), new Span(span.from() - Minutes.DAY, span.from(), span.state()));
        }

        @Override
        public View view(EventType event, List<StoredSeries> selected) {
            if (!selected.isEmpty() && isWidened)
                notices.add("Before " + Minutes.startOf(span.state().minutesFrom())
                        + " the history has only whole hours, so the time range is widened.");
            return new ViewOfSpan(new StoredView(stored, span, event, selected, series));
        }

        @Override
        public void forEachVmProfile(String file, int toMinute, Consumer<MethodProfile> action) {
            stored.forEachVmProfile(
                    new Span(span.from(), toMinute, span.state()),
                    selection.services().isEmpty()
                            ? series.stream().map(StoredSeries::service).collect(Collectors.toSet())
                            : selection.services(),
                    file,
                    snapshot -> action.accept(VmProfileKey.parse(snapshot)));
        }
    }

    private final class ViewOfSpan implements View {
        private final StoredView view;
        private final OutlineReader outlines;

        ViewOfSpan(StoredView view) {
            this.view = view;
            outlines = new OutlineReader(view, sites);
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
            return new ProfileReader(view, sites, namesServices).read(detail, this::lateChainsOf);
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
            return StoredSteps.of(view, TimeUnit.SECONDS.toMinutes(stepSeconds), split);
        }

        @Override
        public List<Usage> usage() {
            return view.heading.type().measure().isOfSnapshots() ? List.of() : view.usage();
        }

        @Override
        public void writeParquet(Path file) {
            view.writeParquet(file);
        }
    }

    @Override
    public void close() {
        stored.close();
    }
}
