package dev.hotline.store.history;

import dev.hotline.protocol.Labels;
import dev.hotline.protocol.sink.Counts;
import dev.hotline.protocol.sink.Site;
import dev.hotline.protocol.sink.SiteStacks;
import dev.hotline.protocol.sink.SiteTree;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.EventType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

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

    EventProfile read(EventType event, List<StoredSeries> series, Span span, boolean needsStacks) {
        EventProfile profile = new EventProfile(event, false);
        if (series.isEmpty()) return profile;
        series.stream()
                .collect(Collectors.groupingBy(
                        each -> Optional.ofNullable(each.labels().get(Labels.DEOPT_REASON))))
                .forEach((reason, ofReason) ->
                        addLines(profile, reason.orElse(null), span, StoredSeries.filterOf(ofReason)));
        Map<Site, List<Site>> chains = lateSymbols.apply(sites);
        String filter = StoredSeries.filterOf(series);
        if (needsStacks
                || !chains.isEmpty()
                || sites.stream().anyMatch(site -> site.position().bytecodeIndex() != null)) {
            TreeSum sum = new TreeSum(MAX_NODES, event.ranksByWeight());
            for (String part : span.parts("trees")) {
                TreeRows.forEach(sql, part + " AND " + filter, (_, book, tree) -> {
                    BookIds ids = idsOf(book);
                    sum.add(tree, frame -> 2 * ids.get(frame >> 1) + (frame & 1));
                });
            }
            profile.add(new SiteStacks(sum.tree(), sites, sum.estimatedCount()));
        } else {
            long downSampledCount = sql.list(
                            "SELECT " + Sql.sum("down_sampled") + " FROM " + Span.part("totals", span.from(), span.to())
                                    + " AND " + filter,
                            row -> row.getLong(1))
                    .getFirst();
            profile.add(new SiteStacks(new SiteTree(), List.of(), downSampledCount));
        }
        profile.resolve(chains);
        return profile;
    }

    private void addLines(EventProfile profile, @Nullable String deoptReason, Span span, String filter) {
        String rows = span.parts("lines").stream()
                .map(part -> "FROM " + part + " AND " + filter)
                .collect(Collectors.joining(" UNION ALL "));
        sql.forEach(
                "SELECT book, site, " + RollUp.SUMS + " FROM (" + rows + ") GROUP BY book, site ORDER BY book, site",
                row -> profile.add(
                        sites.get(idsOf(row.getInt(1)).get(row.getInt(2))),
                        deoptReason,
                        new Counts(
                                row.getLong(3),
                                row.getLong(4),
                                row.getLong(5),
                                row.getLong(6),
                                row.getLong(7),
                                row.getLong(8),
                                row.getLong(9),
                                row.getLong(10),
                                row.getLong(11))));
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
