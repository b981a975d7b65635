package dev.hotline.store.history;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Amount;
import dev.hotline.model.Blindspot;
import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import dev.hotline.model.Usage;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.history.db.CoverageQueries;
import dev.hotline.store.history.db.Filter;
import dev.hotline.store.history.db.LabelText;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.Reading;
import dev.hotline.store.history.db.Span;
import dev.hotline.store.history.db.StoredSeries;
import dev.hotline.store.history.db.TotalQueries;
import dev.hotline.store.profile.SampledTime;
import dev.hotline.store.profile.blend.Blend;
import dev.hotline.store.profile.blend.Factor;
import dev.hotline.store.profile.blend.Heading;
import dev.hotline.store.profile.blend.Overlaps;
import dev.hotline.store.profile.blend.Part;
import dev.hotline.store.profile.blend.Sampler;
import dev.hotline.store.profile.blend.Sender;
import dev.hotline.store.profile.blend.Views;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which stored rows make one view of an event, and what they are multiplied by. {@link Blend} decides, from the totals. */
final class StoredView {
    /** Past this, each process's stretches are joined by the hour, which can only leave more out. */
    private static final int MAX_COVERAGE_ROWS = 500_000;

    /** Rows that are scaled alike. */
    record Slice(Filter filter, Factor factor, @Nullable String deoptReason) {}

    private record StoredPart(StoredSeries series, Part part) {}

    private record Alike(
            Factor factor, @Nullable String deoptReason, EventType event, String recordedBy, String service) {}

    private record SenderId(String service, long id) {}

    final Reading stored;
    final Span span;
    final EventType view;
    private final Map<Long, StoredSeries> seriesById;

    /** Whatever the view leaves out of them. */
    final Filter selectedSeries;

    /** The series that show a selected sender's snapshots, whatever labels their samples have. */
    final Filter kin;

    /** Those that have several samplers of CPU time, of which one may be left out of an hour. */
    private final Set<String> mixedServices = new HashSet<>();

    private final Map<SenderId, Sender> senders = new HashMap<>();
    final Heading heading;
    final List<Slice> slices = new ArrayList<>();

    /**
     * @param selected the view's series that pass the selection's filters
     * @param all every series of its services in the time range
     */
    StoredView(Reading stored, Span span, EventType view, List<StoredSeries> selected, List<StoredSeries> all) {
        this.stored = stored;
        selectedSeries = Filter.of(selected);
        this.span = span;
        this.view = view;
        seriesById = selected.stream().collect(Collectors.toMap(StoredSeries::id, series -> series));
        Set<List<Object>> runs = selected.stream().map(StoredView::runOf).collect(Collectors.toSet());
        kin = Filter.of(all.stream()
                .filter(series -> view.measure().isOfSnapshots()
                        && Views.takesIn(view, series.event())
                        && runs.contains(runOf(series)))
                .toList());
        Map<String, Sampler> firstSamplers = new HashMap<>();
        for (StoredSeries series : view.measure() == Measure.CPU_TIME ? selected : List.<StoredSeries>of()) {
            if (!firstSamplers
                    .computeIfAbsent(series.service(), _ -> samplerOf(series))
                    .equals(samplerOf(series))) mixedServices.add(series.service());
        }
        List<StoredPart> parts = view.measure().isOfSnapshots() ? partsOfSnapshots(selected) : partsOfSums(selected);
        Map<Overlaps.Cell, List<Coverage>> coverage = new HashMap<>(blindspots());
        if (!mixedServices.isEmpty()) coverage.putAll(coverage());
        Blend blend = new Blend(view, parts.stream().map(StoredPart::part).toList(), coverage);
        heading = blend.heading();
        Map<Alike, List<StoredPart>> groups = new LinkedHashMap<>();
        for (StoredPart each : parts) {
            Factor factor = blend.factorOf(each.part);
            if (factor != null)
                groups.computeIfAbsent(
                                new Alike(
                                        factor,
                                        each.series.labels().get(Labels.DEOPT_REASON),
                                        each.series.event(),
                                        each.part.recordedBy(),
                                        isFilteredAlone(each.series) ? each.series.service() : ""),
                                _ -> new ArrayList<>())
                        .add(each);
        }
        groups.forEach((alike, group) -> slices.add(new Slice(filterOf(group), alike.factor, alike.deoptReason)));
    }

    private boolean isMixed(StoredSeries series) {
        return mixedServices.contains(series.service());
    }

    /** Whether its service has hours or snapshots of its own that are taken. */
    private boolean isFilteredAlone(StoredSeries series) {
        return isMixed(series) || view.measure() == Measure.SINCE_START;
    }

    private Filter seriesWhere(Predicate<StoredSeries> test) {
        return Filter.of(selectedSeries.series().stream().filter(test).toList());
    }

    long serviceCount() {
        return seriesById.values().stream()
                .map(StoredSeries::service)
                .distinct()
                .count();
    }

    private static Sampler samplerOf(StoredSeries series) {
        return new Sampler(series.event().name(), Sampler.recordedBy(series.labels()));
    }

    private static List<Object> runOf(StoredSeries series) {
        return List.of(series.service(), series.sender(), series.version().name());
    }

    private Filter filterOf(List<StoredPart> group) {
        List<StoredSeries> series = group.stream().map(StoredPart::series).toList();
        if (isMixed(series.getFirst()))
            return new Filter(
                    series, group.stream().map(each -> each.part.hour()).toList(), null);
        if (view.measure() == Measure.SINCE_START)
            return new Filter(
                    series,
                    null,
                    group.stream().map(each -> each.part.snapshot()).toList());
        return Filter.of(series);
    }

    private StoredPart partOf(
            StoredSeries series, double samples, double weight, long hour, long snapshot, @Nullable Sender sender) {
        return new StoredPart(
                series,
                new Part(
                        series.service(),
                        series.event(),
                        Sampler.recordedBy(series.labels()),
                        samples,
                        weight,
                        series.longestPeriodNanos(),
                        hour,
                        snapshot,
                        sender));
    }

    StoredSeries seriesOf(long id) {
        return requireNonNull(seriesById.get(id));
    }

    private List<StoredPart> partsOfSums(List<StoredSeries> selected) {
        List<StoredPart> parts = new ArrayList<>(mixedServices.isEmpty() ? List.of() : partsByHour());
        for (StoredSeries series : selected) {
            if (!isMixed(series)) parts.add(partOf(series, series.samples(), series.weight(), 0, 0, null));
        }
        return parts;
    }

    /** In the order of their series, so that every database gives one answer. */
    private Stream<TotalQueries.Sum> sumsOf(Filter filter, TotalQueries.Per per) {
        Map<Long, List<TotalQueries.Sum>> bySeries = stored.totals().sums(span, filter, per).stream()
                .sorted(Comparator.comparingLong(TotalQueries.Sum::part))
                .collect(Collectors.groupingBy(TotalQueries.Sum::series));
        return filter.seriesIds().stream().flatMap(id -> bySeries.getOrDefault(id, List.of()).stream());
    }

    private List<StoredPart> partsByHour() {
        return sumsOf(seriesWhere(this::isMixed), TotalQueries.Per.HOUR)
                .map(sum -> partOf(seriesOf(sum.series()), sum.samples(), sum.weight(), sum.part(), 0, null))
                .toList();
    }

    private List<StoredPart> partsOfSnapshots(List<StoredSeries> selected) {
        for (Sender sender : stored.totals().senders(span, kin))
            senders.put(new SenderId(sender.service(), sender.id()), sender);
        // Of a sum since the start these only show that the sender is there, since no snapshot has the number 0.
        List<StoredPart> parts = selected.stream()
                .map(series -> partOf(
                        series,
                        series.samples(),
                        series.weight(),
                        0,
                        0,
                        senders.get(new SenderId(series.service(), series.sender()))))
                .collect(Collectors.toCollection(ArrayList::new));
        if (view.measure() == Measure.LEVEL) return parts;
        Filter lastSnapshots = new Filter(
                selected,
                null,
                senders.values().stream().map(Sender::lastSnapshot).toList());
        sumsOf(lastSnapshots, TotalQueries.Per.SNAPSHOT).forEach(sum -> {
            StoredSeries series = seriesOf(sum.series());
            parts.add(partOf(
                    series,
                    sum.samples(),
                    sum.weight(),
                    0,
                    sum.part(),
                    senders.get(new SenderId(series.service(), series.sender()))));
        });
        return parts;
    }

    private Map<Overlaps.Cell, List<Coverage>> coverage() {
        Filter mixed = seriesWhere(this::isMixed);
        CoverageQueries coverage = stored.coverage();
        int stepMinutes = coverage.distinctCount(span, mixed) > MAX_COVERAGE_ROWS ? Minutes.HOUR : 1;
        Map<Overlaps.Cell, List<Coverage>> found = new HashMap<>();
        coverage.forEachStretch(span, mixed, stepMinutes, adderTo(found));
        for (CoverageQueries.Window window : coverage.uncovered(span, mixed))
            found.computeIfAbsent(cellOf(window), _ -> new ArrayList<>())
                    .add(Coverage.ofWindow(Minutes.startOf(window.minute()).toEpochMilli()));
        return found;
    }

    /** One stretch stands for all that have the same. */
    private Map<Overlaps.Cell, List<Coverage>> blindspots() {
        if (view.measure() != Measure.CPU_TIME) return Map.of();
        Map<Overlaps.Cell, List<Coverage>> found = new HashMap<>();
        stored.coverage()
                .oneForEachValue(span, seriesWhere(series -> !isMixed(series)), Blindspot.LABEL)
                .forEach(adderTo(found));
        return found;
    }

    private Consumer<CoverageQueries.Stretch> adderTo(Map<Overlaps.Cell, List<Coverage>> found) {
        Function<String, Map<String, String>> processes = LabelText.rememberingReader();
        return stretch -> found.computeIfAbsent(cellOf(stretch.window()), _ -> new ArrayList<>())
                .add(new Coverage(processes.apply(stretch.process()), stretch.fromMillis(), stretch.toMillis(), 0));
    }

    private Overlaps.Cell cellOf(CoverageQueries.Window window) {
        StoredSeries series = seriesOf(window.series());
        return new Overlaps.Cell(series.service(), samplerOf(series), window.minute() / Minutes.HOUR);
    }

    /** As {@link SampledTime} has it. Counts that came with no coverage leave it unknown. */
    @Nullable
    Duration sampledTime() {
        CoverageQueries coverage = stored.coverage();
        if (view.measure() != Measure.CPU_TIME
                || coverage.hasUncoveredSamples(span, selectedSeries)
                || coverage.processesContaining(span, selectedSeries, Coverage.UNTIMED).stream()
                        .anyMatch(process -> LabelText.read(process).containsKey(Coverage.UNTIMED))) return null;
        return SampledTime.of(coverage.byMinute(span, selectedSeries));
    }

    /** The samples whose stacks are estimates. Totals that lack their weight give them the mean. */
    Map<String, Amount> downSampledByService() {
        Map<String, Amount> amounts = new HashMap<>();
        for (Slice slice : slices) {
            for (TotalQueries.Sum sum : stored.totals().sums(span, slice.filter, TotalQueries.Per.SERIES)) {
                double weight = sum.downSampledWeight() != 0 || sum.samples() == 0
                        ? sum.downSampledWeight()
                        : sum.downSampled() / sum.samples() * sum.weight();
                amounts.merge(
                        seriesOf(sum.series()).service(), slice.factor.times(sum.downSampled(), weight), Amount::plus);
            }
        }
        return amounts;
    }

    List<Usage> usage() {
        return slices.stream()
                .flatMap(slice -> stored.counts().usage(span, slice.filter, slice.factor).stream())
                .toList();
    }

    void writeParquet(Path file) {
        stored.counts()
                .writeParquet(
                        span,
                        slices.stream().map(Slice::filter).toList(),
                        heading.type().measure(),
                        List.copyOf(senders.values()),
                        file);
    }
}
