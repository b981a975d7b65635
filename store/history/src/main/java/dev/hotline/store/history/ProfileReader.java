package dev.hotline.store.history;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Counts;
import dev.hotline.model.Group;
import dev.hotline.model.Site;
import dev.hotline.model.SiteStacks;
import dev.hotline.model.SiteTree;
import dev.hotline.store.history.db.CountQueries;
import dev.hotline.store.history.db.Filter;
import dev.hotline.store.history.db.QueryLimitException;
import dev.hotline.store.history.db.Span;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Sums;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongToIntFunction;
import java.util.function.ToLongBiFunction;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/** Sums a view's stored rows and trees into one profile. */
final class ProfileReader {
    /** A site and a node are each held several times over, and two queries may run at once. */
    private static final long MAX_SITES = Runtime.getRuntime().maxMemory() / 4096;

    private static final int MAX_NODES = Math.clamp(Runtime.getRuntime().maxMemory() / 1024, 100_000, 4_000_000);

    // Of several services. Either takes some ten seconds, and past them a query is refused before it starts.
    private static final long MAX_FLEET_TREE_BYTES = 400 << 20;
    private static final long MAX_FLEET_ROWS = 40_000_000;

    private record Line(int site, @Nullable String deoptReason, Counts counts) {}

    private final CountQueries stored;
    private final Span span;
    private final StoredView view;
    private final SiteCache cache;
    private final boolean namesServices;
    private final LongArrayList ids = new LongArrayList();

    /** By service if the sites name theirs. */
    private final Map<String, SiteNumbers> numbers = new HashMap<>();

    /** By the sites' numbers. Empty unless the sites name them. */
    private final List<Group> services = new ArrayList<>();

    private final List<Site> sites = new ArrayList<>();

    ProfileReader(StoredView view, SiteCache cache, boolean namesServices) {
        stored = view.stored.counts();
        span = view.span;
        this.view = view;
        this.cache = cache;
        this.namesServices = namesServices;
    }

    EventProfile read(Detail detail, Function<List<Site>, Map<Site, List<Site>>> lateSymbols) {
        if (detail != Detail.LINES) checkSize("stacks", stored::treeBytes, MAX_FLEET_TREE_BYTES);
        Sums sums = new Sums();
        if (detail != Detail.LINES) addTrees(sums);
        if (detail == Detail.STACKS && lateSymbols.apply(sites).isEmpty())
            return new OutlineReader(view, cache).withSummary(sums);
        addLines(sums);
        Map<Site, List<Site>> chains = lateSymbols.apply(sites);
        if (detail == Detail.LINES) {
            if (!chains.isEmpty()
                    || sites.stream().anyMatch(site -> site.position().isFinerThanColumn())) {
                checkSize("stacks", stored::treeBytes, MAX_FLEET_TREE_BYTES);
                addTrees(sums);
            } else {
                view.downSampledByService()
                        .values()
                        .forEach(amount -> sums.add(new SiteStacks(new SiteTree(), List.of(), amount)));
            }
        }
        EventProfile profile = new EventProfile(view.heading, sums, false);
        profile.resolve(chains);
        return profile;
    }

    private void checkSize(String what, ToLongBiFunction<Span, Filter> measure, long maxSize) {
        if (view.serviceCount() < 2) return;
        long size = measure.applyAsLong(span, view.selectedSeries);
        if (size > maxSize)
            throw new QueryLimitException(String.format(
                    Locale.ROOT,
                    "These services have %.1f times as many %s as one query may read. Choose fewer services or a shorter time range."
                            + " Their rows by service, module and package have no such limit.",
                    Math.max(1.1, (double) size / maxSize),
                    what));
    }

    private void addLines(Sums sums) {
        checkSize("lines", stored::lineCount, MAX_FLEET_ROWS);
        List<Line> lines = new ArrayList<>();
        for (StoredView.Slice slice : view.slices) {
            stored.forEachLine(
                    span,
                    slice.filter(),
                    slice.factor(),
                    namesServices,
                    (series, site, counts) ->
                            lines.add(new Line(numbersOf(series).applyAsInt(site), slice.deoptReason(), counts)));
        }
        findSites();
        lines.forEach(line -> sums.add(sites.get(line.site), line.deoptReason, line.counts));
    }

    private void addTrees(Sums sums) {
        PairedTreeSum halves = new PairedTreeSum(MAX_NODES);
        for (StoredView.Slice slice : view.slices) {
            stored.forEachTree(
                    span, slice.filter(), (tree, series) -> halves.add(tree, numbersOf(series), slice.factor()));
        }
        findSites();
        TreeSum sum = halves.finish();
        sums.add(new SiteStacks(sum.tree(), sites, sum.estimated()));
    }

    private LongToIntFunction numbersOf(long series) {
        Group service = new Group(namesServices ? view.seriesOf(series).service() : "", Group.Type.SERVICE);
        SiteNumbers own = numbers.computeIfAbsent(service.name(), _ -> new SiteNumbers(ids));
        return id -> {
            int number = own.numberOf(id);
            if (number >= MAX_SITES)
                throw new QueryLimitException(
                        "The selection has more than " + MAX_SITES + " positions, which is the limit with this heap.");
            if (namesServices && number == services.size()) services.add(service);
            return number;
        };
    }

    /** Of the ids that were numbered since the last call. */
    private void findSites() {
        Map<Long, Site> found = cache.get(stored, span, ids.subList(sites.size(), ids.size()));
        for (int number = sites.size(); number < ids.size(); number++) {
            Site site = requireNonNull(found.get(ids.getLong(number)));
            sites.add(namesServices ? site.in(services.get(number)) : site);
        }
    }
}
