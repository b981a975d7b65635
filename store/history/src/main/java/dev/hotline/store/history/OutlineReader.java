package dev.hotline.store.history;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.Group;
import dev.hotline.model.Site;
import dev.hotline.model.SiteStacks;
import dev.hotline.model.SiteTree;
import dev.hotline.store.history.db.CountQueries;
import dev.hotline.store.history.db.Outline;
import dev.hotline.store.history.db.Span;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.Sums;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads a view's {@link Outline}s, which are a small part of its rows however many services it has. */
final class OutlineReader {
    private final CountQueries stored;
    private final Span span;
    private final StoredView view;
    private final SiteCache cache;
    private final Map<Outline, Map<String, Map<Site, Counts>>> known = new EnumMap<>(Outline.class);

    OutlineReader(StoredView view, SiteCache cache) {
        stored = view.stored.counts();
        span = view.span;
        this.view = view;
        this.cache = cache;
    }

    /** For sums that have stacks and no lines. */
    EventProfile withSummary(Sums sums) {
        read(Outline.SUMMARY).values().forEach(counts -> addSummary(counts, sums));
        return new EventProfile(view.heading, sums, false);
    }

    EventProfile whole(Grouping by) {
        Sums sums = new Sums();
        Map<String, Map<Site, Counts>> summaries = read(Outline.SUMMARY);
        summaries.values().forEach(counts -> addSummary(counts, sums));
        view.downSampledByService().values().forEach(amount -> addEstimated(amount, sums));
        return profileOf(sums, by, (by == Grouping.SERVICE ? summaries : read(Outline.of(by))).values());
    }

    Map<String, EventProfile> byService(Grouping by) {
        Map<String, Map<Site, Counts>> rows = read(Outline.of(by));
        Map<String, Amount> downSampled = view.downSampledByService();
        Map<String, EventProfile> profiles = new HashMap<>();
        read(Outline.SUMMARY).forEach((service, counts) -> {
            Sums sums = new Sums();
            addSummary(counts, sums);
            addEstimated(downSampled.getOrDefault(service, Amount.ZERO), sums);
            profiles.put(service, profileOf(sums, by, List.of(rows.getOrDefault(service, Map.of()))));
        });
        return profiles;
    }

    /** Whether any of its frames had no symbols when it was counted, and now has. */
    boolean hasLateSymbols(Function<List<Site>, Map<Site, List<Site>>> lateSymbols) {
        return !lateSymbols
                .apply(read(Outline.SUMMARY).values().stream()
                        .flatMap(counts -> counts.keySet().stream())
                        .toList())
                .isEmpty();
    }

    /** A level's row that weighs nothing in total is dropped, so each gets the least total that it can have. */
    private static void addSummary(Map<Site, Counts> summary, Sums sums) {
        summary.forEach((site, counts) -> sums.add(
                site,
                null,
                counts.withTotal(
                        Math.max(counts.self(), counts.charged()),
                        Math.max(counts.selfWeight(), counts.chargedWeight()))));
    }

    private static void addEstimated(Amount amount, Sums sums) {
        sums.add(new SiteStacks(new SiteTree(), List.of(), amount));
    }

    private EventProfile profileOf(Sums sums, Grouping by, Collection<Map<Site, Counts>> rows) {
        Map<Site, Counts> byKey = new HashMap<>();
        rows.forEach(
                ofService -> ofService.forEach((site, counts) -> byKey.merge(by.keyOf(site), counts, Counts::plus)));
        EventProfile profile = new EventProfile(view.heading, sums, false);
        profile.state(by, byKey);
        return profile;
    }

    private Map<String, Map<Site, Counts>> read(Outline outline) {
        return known.computeIfAbsent(outline, this::readAnew);
    }

    /** By service, with sites that name it. */
    private Map<String, Map<Site, Counts>> readAnew(Outline outline) {
        Map<String, Map<Long, Counts>> byId = new HashMap<>();
        for (StoredView.Slice slice : view.slices) {
            stored.forEachOutline(
                    span,
                    slice.filter(),
                    slice.factor(),
                    outline,
                    (series, site, counts) -> byId.computeIfAbsent(
                                    view.seriesOf(series).service(), _ -> new HashMap<>())
                            .merge(site, counts, Counts::plus));
        }
        if (outline == Outline.HOT_LINE) byId.values().forEach(OutlineReader::keepHottest);
        Map<Long, Site> sites = cache.get(
                stored,
                span,
                byId.values().stream()
                        .flatMap(counts -> counts.keySet().stream())
                        .toList());
        Map<String, Map<Site, Counts>> bySite = new HashMap<>();
        byId.forEach((service, counts) -> bySite.put(
                service,
                counts.entrySet().stream()
                        .collect(Collectors.toMap(
                                each -> requireNonNull(sites.get(each.getKey()))
                                        .in(new Group(service, Group.Type.SERVICE)),
                                Map.Entry::getValue))));
        return bySite;
    }

    private static void keepHottest(Map<Long, Counts> lines) {
        long most =
                lines.values().stream().mapToLong(Counts::chargedWeight).max().orElse(0);
        lines.values().removeIf(counts -> counts.chargedWeight() < most);
    }
}
