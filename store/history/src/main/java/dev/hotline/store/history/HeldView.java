package dev.hotline.store.history;

import dev.hotline.model.Amount;
import dev.hotline.model.EventType;
import dev.hotline.model.Series;
import dev.hotline.model.SiteStacks;
import dev.hotline.store.profile.Count;
import dev.hotline.store.profile.EventProfile;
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
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A view of {@link HeldCounts}. It adds them up in a {@link Profile}, as the terminal's table does. */
final class HeldView implements Holdings.View {
    private final Selection selection;
    private final EventType event;
    private final Set<Integer> selectedIds;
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
        Profile profile = new Profile();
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
    public EventProfile profile(boolean needsStacks) {
        boolean hasBytecodes = windows.stream()
                .flatMap(window -> window.lines.stream())
                .anyMatch(row -> row.site().position().isFinerThanColumn());
        boolean hasEstimates =
                windows.stream().flatMap(window -> window.trees.stream()).anyMatch(SiteStacks::downSampled);
        return needsStacks || hasBytecodes || hasEstimates
                ? sum(windows, /* withStacks= */ true).viewOf(event)
                : viewOfLines;
    }

    @Override
    public Map<Integer, List<Number>> steps(int stepMinutes) {
        Function<Series, @Nullable Factor> factors = linesAlone.factorsOf(event);
        Map<Integer, List<Number>> steps = new HashMap<>();
        windows.stream()
                .collect(Collectors.groupingBy(window -> window.minute() / stepMinutes))
                .forEach((step, inStep) -> {
                    List<Number> numbers = event.measure().isOfSnapshots() ? heightOf(inStep) : sumOf(inStep, factors);
                    if (numbers != null) steps.put(step, numbers);
                });
        return steps;
    }

    private List<Number> heightOf(List<HeldWindow> inStep) {
        EventProfile view = sum(inStep, /* withStacks= */ false).viewOf(event);
        return Timeline.shown(view.summary().all(), view.scale());
    }

    /** The factors are the whole view's, so that a sampler which it leaves out is in no step either. */
    private @Nullable List<Number> sumOf(List<HeldWindow> inStep, Function<Series, @Nullable Factor> factors) {
        List<Amount> amounts = new ArrayList<>();
        for (HeldWindow window : inStep) {
            Factor factor = selectedIds.contains(window.seriesId) ? factors.apply(window.series) : null;
            if (factor != null) window.lines.forEach(row -> amounts.add(factor.times(Count.SELF.of(row.counts()))));
        }
        return amounts.stream()
                .reduce(Amount::plus)
                .map(sum -> Timeline.shown(sum, heading().scale()))
                .orElse(null);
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
