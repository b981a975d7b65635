package dev.hotline.store.history;

import dev.hotline.model.Amount;
import dev.hotline.model.EventType;
import dev.hotline.model.Series;
import dev.hotline.model.SiteStacks;
import dev.hotline.model.Usage;
import dev.hotline.store.history.db.Split;
import dev.hotline.store.history.db.StoredSeries;
import dev.hotline.store.profile.Count;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.Profile;
import dev.hotline.store.profile.blend.Factor;
import dev.hotline.store.profile.blend.Heading;
import dev.hotline.store.profile.blend.Views;
import dev.hotline.store.symbols.TablesAtHand;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A view of {@link HeldCounts}. It adds them up in a {@link Profile}, as the terminal's table does. */
final class HeldView implements Holdings.View {
    private final Selection selection;
    private final EventType event;
    private final Set<Long> selectedIds;
    private final List<HeldWindow> windows;
    private final Profile linesAlone;
    private final EventProfile viewOfLines;

    HeldView(Selection selection, EventType event, List<StoredSeries> selected, List<HeldWindow> inRange) {
        this.selection = selection;
        this.event = event;
        selectedIds = selected.stream().map(StoredSeries::id).collect(Collectors.toSet());
        windows = inRange.stream()
                .filter(window -> Views.takesIn(event, window.series.type()))
                .toList();
        linesAlone = sum(windows, /* withStacks= */ false);
        viewOfLines = linesAlone.viewOf(event);
    }

    private Profile sum(List<HeldWindow> some, boolean withStacks) {
        return sum(some, withStacks, new Profile());
    }

    private Profile sum(List<HeldWindow> some, boolean withStacks, Profile profile) {
        for (HeldWindow window : some) {
            if (selectedIds.contains(window.seriesId)) window.writeTo(profile, withStacks);
            else window.lines.forEach(profile::filteredOut);
        }
        return profile;
    }

    @Override
    public Heading heading() {
        return viewOfLines.heading();
    }

    @Override
    public @Nullable Duration sampledTime() {
        return linesAlone.sampledTimeOf(viewOfLines);
    }

    @Override
    public EventProfile profile(Detail detail, boolean namesServices) {
        if (namesServices) return ofServices(windows);
        boolean hasBytecodes = windows.stream()
                .flatMap(window -> window.lines.stream())
                .anyMatch(row -> row.site().position().isFinerThanColumn());
        boolean hasEstimates =
                windows.stream().flatMap(window -> window.trees.stream()).anyMatch(SiteStacks::downSampled);
        return detail != Detail.LINES || hasBytecodes || hasEstimates
                ? sum(windows, /* withStacks= */ true).viewOf(event)
                : viewOfLines;
    }

    private EventProfile ofServices(List<HeldWindow> some) {
        return sum(some, /* withStacks= */ true, new Profile(/* showsHidden= */ false, /* namesServices= */ true))
                .viewOf(event);
    }

    @Override
    public EventProfile outline(Grouping by) {
        return ofServices(windows);
    }

    @Override
    public Map<String, EventProfile> outlinesByService(Grouping by) {
        Map<String, EventProfile> byService = new HashMap<>();
        windowsBy(Split.SERVICE).forEach((service, own) -> byService.put(service, ofServices(own)));
        return byService;
    }

    /** Only the names that have a selected window. */
    private Map<String, List<HeldWindow>> windowsBy(Split split) {
        Map<String, List<HeldWindow>> byName = windows.stream()
                .collect(Collectors.groupingBy(
                        window -> split.nameOf(window.series.service(), window.series.version()),
                        HashMap::new,
                        Collectors.toList()));
        byName.values().removeIf(own -> own.stream().noneMatch(window -> selectedIds.contains(window.seriesId)));
        return byName;
    }

    @Override
    public Map<String, Map<Long, List<Number>>> steps(long stepSeconds, Split split) {
        Map<String, Map<Long, List<Number>>> byName = new HashMap<>();
        windowsBy(split)
                .forEach((name, own) -> byName.put(
                        name,
                        event.measure().isOfSnapshots() ? heightsOf(own, stepSeconds) : sumsOf(own, stepSeconds)));
        return byName;
    }

    private Map<Long, List<Number>> heightsOf(List<HeldWindow> some, long stepSeconds) {
        return some.stream()
                .collect(Collectors.groupingBy(
                        window -> 60L * window.minute() / stepSeconds,
                        Collectors.collectingAndThen(Collectors.toList(), this::heightOf)));
    }

    private List<Number> heightOf(List<HeldWindow> inStep) {
        EventProfile view = sum(inStep, /* withStacks= */ false).viewOf(event);
        return Timeline.shown(view.summary().all(), view.scale());
    }

    private Map<Long, List<Number>> sumsOf(List<HeldWindow> some, long stepSeconds) {
        Map<Long, Amount> sums = new HashMap<>();
        forEachTaken(some, (window, factor) -> {
            if (stepSeconds < 60)
                window.seconds.forEach(
                        (second, amount) -> sums.merge(second / stepSeconds, factor.times(amount), Amount::plus));
            else
                window.lines.forEach(row -> sums.merge(
                        60L * window.minute() / stepSeconds, factor.times(Count.SELF.of(row.counts())), Amount::plus));
        });
        Map<Long, List<Number>> steps = new HashMap<>();
        sums.forEach(
                (step, sum) -> steps.put(step, Timeline.shown(sum, heading().scale())));
        return steps;
    }

    /** The factors are the whole view's, so that a sampler which it leaves out is in no part of it either. */
    private void forEachTaken(List<HeldWindow> some, BiConsumer<HeldWindow, Factor> action) {
        Function<Series, @Nullable Factor> factors = linesAlone.factorsOf(event);
        for (HeldWindow window : some) {
            Factor factor = selectedIds.contains(window.seriesId) ? factors.apply(window.series) : null;
            if (factor != null) action.accept(window, factor);
        }
    }

    @Override
    public List<Usage> usage() {
        List<Usage> all = new ArrayList<>();
        forEachTaken(
                windows,
                (window, factor) -> window.usage.forEach(
                        each -> all.add(new Usage(each.label(), each.value(), factor.times(each.amount())))));
        return all;
    }

    /** DuckDB is the only writer of Parquet that Hotline has, so this one format goes through a history. */
    @Override
    public void writeParquet(Path file) {
        try (History history = History.inMemory();
                HistoryWriter writer = history.writer(_ -> {})) {
            windows.forEach(window -> window.writeTo(writer, /* withStacks= */ false));
            writer.commit(Map.of());
            try (Snapshot snapshot = history.snapshot(new LateSymbols(new TablesAtHand(List.of())))) {
                snapshot.select(selection).writeParquet(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
