package dev.hotline.store.history;

import dev.hotline.model.Amount;
import dev.hotline.model.Site;
import dev.hotline.model.SiteStacks;
import dev.hotline.model.SiteTree;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Sums;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Sums stored rows and trees into one profile. The sites of all their books get one numbering. */
final class ProfileReader {
    /** A site and a node are each held several times over, and two queries may run at once. */
    private static final long MAX_SITES = Runtime.getRuntime().maxMemory() / 4096;

    private static final int MAX_NODES = Math.clamp(Runtime.getRuntime().maxMemory() / 1024, 100_000, 4_000_000);

    interface Books {
        Site site(int book, int id);
    }

    private final Sql sql;
    private final Books books;
    private final Function<List<Site>, Map<Site, List<Site>>> lateSymbols;
    private final List<Site> sites = new ArrayList<>();
    private final Map<Site, Integer> siteIds = new HashMap<>();
    private final Map<Integer, BookIds> bookIds = new HashMap<>();

    ProfileReader(Sql sql, Books books, Function<List<Site>, Map<Site, List<Site>>> lateSymbols) {
        this.sql = sql;
        this.books = books;
        this.lateSymbols = lateSymbols;
    }

    EventProfile read(StoredView view, Span span, boolean needsStacks) {
        Sums sums = new Sums();
        for (StoredView.Slice slice : view.slices) addLines(sums, span, slice);
        Map<Site, List<Site>> chains = lateSymbols.apply(sites);
        if (needsStacks
                || !chains.isEmpty()
                || sites.stream().anyMatch(site -> site.position().isFinerThanColumn())) {
            TreeSum sum = new TreeSum(MAX_NODES);
            for (StoredView.Slice slice : view.slices) addTrees(sum, span, slice);
            sums.add(new SiteStacks(sum.tree(), sites, sum.estimated()));
        } else {
            for (StoredView.Slice slice : view.slices)
                sums.add(new SiteStacks(new SiteTree(), List.of(), downSampledIn(view, slice)));
        }
        EventProfile profile = new EventProfile(view.heading, sums, false);
        profile.resolve(chains);
        return profile;
    }

    private void addLines(Sums sums, Span span, StoredView.Slice slice) {
        String rows = span.parts("lines").stream()
                .map(part -> "FROM " + part + " AND " + slice.filter())
                .collect(Collectors.joining(" UNION ALL "));
        sql.forEach(
                "SELECT book, site, " + CountColumns.sumsFor(slice.factor()) + " FROM (" + rows
                        + ") GROUP BY book, site ORDER BY book, site",
                row -> sums.add(
                        sites.get(idsOf(row.getInt(1)).get(row.getInt(2))),
                        slice.deoptReason(),
                        CountColumns.read(row, 3, slice.factor())));
    }

    private void addTrees(TreeSum sum, Span span, StoredView.Slice slice) {
        for (String part : span.parts("trees")) {
            TreeRows.forEach(sql, part + " AND " + slice.filter(), (_, book, tree) -> {
                BookIds ids = idsOf(book);
                sum.add(tree, frame -> 2 * ids.get(frame >> 1) + (frame & 1), slice.factor());
            });
        }
    }

    /** Totals that lack the weight of their down-sampled part give it the mean. */
    private Amount downSampledIn(StoredView view, StoredView.Slice slice) {
        return sql.list(
                        "SELECT sum(down_sampled)::DOUBLE, coalesce(nullif(sum(down_sampled_weight), 0), sum(down_sampled) / nullif(sum(samples), 0) * sum(weight))::DOUBLE FROM "
                                + view.totals() + " AND " + slice.filter(),
                        row -> slice.factor().times(row.getDouble(1), row.getDouble(2)))
                .getFirst();
    }

    private BookIds idsOf(int book) {
        return bookIds.computeIfAbsent(book, BookIds::new);
    }

    /** From one book's numbers to this profile's. */
    private final class BookIds {
        private final int book;
        private int[] idsPlusOne = {};

        BookIds(int book) {
            this.book = book;
        }

        int get(int stored) {
            if (stored >= idsPlusOne.length) idsPlusOne = Arrays.copyOf(idsPlusOne, 2 * stored + 1);
            if (idsPlusOne[stored] == 0)
                idsPlusOne[stored] = 1 + siteIds.computeIfAbsent(books.site(book, stored), this::add);
            return idsPlusOne[stored] - 1;
        }

        private int add(Site site) {
            if (sites.size() == MAX_SITES)
                throw new QueryLimitException(
                        "The selection has more than " + MAX_SITES + " positions, which is the limit with this heap.");
            sites.add(site);
            return sites.size() - 1;
        }
    }
}
