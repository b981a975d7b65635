package dev.hotline.store.history;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Counts;
import dev.hotline.model.Group;
import dev.hotline.model.Site;
import dev.hotline.model.SiteStacks;
import dev.hotline.model.SiteTree;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Sums;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongToIntFunction;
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

    private final Sql sql;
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

    ProfileReader(Sql sql, Span span, StoredView view, SiteCache cache, boolean namesServices) {
        this.sql = sql;
        this.span = span;
        this.view = view;
        this.cache = cache;
        this.namesServices = namesServices;
    }

    EventProfile read(Detail detail, Function<List<Site>, Map<Site, List<Site>>> lateSymbols) {
        if (detail != Detail.LINES) checkSize("trees", MAX_FLEET_TREE_BYTES / TreeRows.PIECE_BYTES);
        Sums sums = new Sums();
        if (detail != Detail.LINES) addTrees(sums);
        if (detail == Detail.STACKS && lateSymbols.apply(sites).isEmpty())
            return new OutlineReader(sql, span, view, cache).withSummary(sums);
        addLines(sums);
        Map<Site, List<Site>> chains = lateSymbols.apply(sites);
        if (detail == Detail.LINES) {
            if (!chains.isEmpty()
                    || sites.stream().anyMatch(site -> site.position().isFinerThanColumn())) {
                checkSize("trees", MAX_FLEET_TREE_BYTES / TreeRows.PIECE_BYTES);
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

    private void checkSize(String table, long maxRows) {
        if (view.serviceCount() < 2) return;
        long rowCount = sql.list(
                        "SELECT count(*) FROM " + span.rowsOf(table, "series", view.selectedSeries()),
                        row -> row.getLong(1))
                .getFirst();
        if (rowCount > maxRows)
            throw new QueryLimitException(String.format(
                    Locale.ROOT,
                    "These services have %.1f times as many %s as one query may read. Choose fewer services or a shorter time range."
                            + " Their rows by service, module and package have no such limit.",
                    Math.max(1.1, (double) rowCount / maxRows),
                    table.equals("trees") ? "stacks" : table));
    }

    private void addLines(Sums sums) {
        checkSize("lines", MAX_FLEET_ROWS);
        List<Line> lines = new ArrayList<>();
        for (StoredView.Slice slice : view.slices) {
            sql.forEach(
                    "SELECT min(series), site, " + CountColumns.sumsFor(slice.factor()) + " FROM "
                            + span.rowsOf("lines", "*", slice.filter()) + " GROUP BY site"
                            + (namesServices ? ", series" : ""),
                    row -> lines.add(new Line(
                            numbersOf(row.getInt(1)).applyAsInt(row.getLong(2)),
                            slice.deoptReason(),
                            CountColumns.read(row, 3, slice.factor()))));
        }
        findSites();
        lines.forEach(line -> sums.add(sites.get(line.site), line.deoptReason, line.counts));
    }

    private void addTrees(Sums sums) {
        PairedTreeSum halves = new PairedTreeSum(MAX_NODES);
        for (StoredView.Slice slice : view.slices) {
            for (String part : span.parts("trees"))
                TreeRows.forEach(
                        sql,
                        part + " AND " + slice.filter(),
                        (key, tree) -> halves.add(tree, numbersOf(key.series()), slice.factor()));
        }
        findSites();
        TreeSum sum = halves.finish();
        sums.add(new SiteStacks(sum.tree(), sites, sum.estimated()));
    }

    private LongToIntFunction numbersOf(int series) {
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
        Map<Long, Site> found = cache.get(sql, span, ids.subList(sites.size(), ids.size()));
        for (int number = sites.size(); number < ids.size(); number++) {
            Site site = requireNonNull(found.get(ids.getLong(number)));
            sites.add(namesServices ? site.in(services.get(number)) : site);
        }
    }
}
