package dev.hotline.store.profile;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import dev.hotline.model.Group;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.model.SnapshotId;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.event.Measure;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.profile.blend.Blend;
import dev.hotline.store.profile.blend.Factor;
import dev.hotline.store.profile.blend.Overlaps;
import dev.hotline.store.profile.blend.Part;
import dev.hotline.store.profile.blend.Sampler;
import dev.hotline.store.profile.blend.Views;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Any number of rows and trees, over all their windows and labels, from which the views of their events are made. */
public final class Profile implements CountSink {
    private static final long HOUR_MILLIS = Duration.ofHours(1).toMillis();

    /** Counts are kept apart by this key, since {@link Blend} may give each key's a factor of its own. */
    private record Key(String service, EventType event, String recordedBy, long hour, long sender, long snapshot) {
        static Key of(Series series) {
            SnapshotId snapshot = series.snapshot();
            Measure measure = series.type().measure();
            return new Key(
                    series.service(),
                    series.type(),
                    measure == Measure.CPU_TIME ? Sampler.recordedBy(series.labels()) : "",
                    measure == Measure.CPU_TIME ? series.windowStartMillis() / HOUR_MILLIS : 0,
                    snapshot == null ? 0 : snapshot.sender(),
                    snapshot != null && measure == Measure.SINCE_START ? snapshot.number() : 0);
        }
    }

    /** The counts of one key. If they could overflow, they go on in another pile. */
    private static final class Pile {
        final Sums sums = new Sums();
        Amount inLines = Amount.ZERO;
        Amount inStacks = Amount.ZERO;

        /** No site's sum is larger. */
        Amount bound = Amount.ZERO;
    }

    private record Blended(Blend blend, Map<Pile, Part> parts) {}

    private final Map<Key, List<Pile>> piles = new LinkedHashMap<>();
    private final Map<Key, Map<Long, Map<Map<String, String>, Coverage>>> coverageByWindow = new HashMap<>();
    private final Map<Key, Key> latestSums = new HashMap<>();
    private final SnapshotsSeen snapshots = new SnapshotsSeen();
    private final Set<String> services = new TreeSet<>();
    private final VmProfiles vmProfiles = new VmProfiles();
    private final boolean showsHidden;
    private final boolean namesServices;
    private final LongSummaryStatistics windowStartsMillis = new LongSummaryStatistics();
    private @Nullable String wantedEvent;
    private @Nullable List<EventProfile> views;

    /** Rows come in long runs of one series. */
    private @Nullable Series lastSeries;

    private List<Pile> lastPiles = List.of();

    public Profile() {
        this(false, false);
    }

    /**
     * @param showsHidden if not, a VM's hidden frames are in no stack, and have a row only for their own samples
     * @param namesServices whether each site names its service, as {@link Grouping#isOfGroups} needs
     */
    public Profile(boolean showsHidden, boolean namesServices) {
        this.namesServices = namesServices;
        this.showsHidden = showsHidden;
    }

    @Override
    public void line(LineRow row) {
        Counts counts = row.counts();
        Pile pile =
                pileFor(row.series(), new Amount(counts.total(), counts.totalWeight()).saturatingPlus(counts.shed()));
        pile.inLines = pile.inLines
                .plus(new Amount(counts.self(), counts.selfWeight()))
                .plus(counts.shed());
        pile.sums.add(row.site(), row.series().labels().get(Labels.DEOPT_REASON), counts);
        if (counts.self() > 0) snapshots.add(row.series(), true);
        if (counts.self() > 0 && row.series().type().measure() == Measure.SINCE_START)
            dropSuperseded(Key.of(row.series()));
    }

    /** Only a sender's latest sum can be shown, and a long time range has many. */
    private void dropSuperseded(Key key) {
        Key sender = new Key(key.service, key.event, "", 0, key.sender, 0);
        Key other = latestSums.putIfAbsent(sender, key);
        if (other == null || other.equals(key)) return;
        if (key.snapshot > other.snapshot) latestSums.put(sender, key);
        piles.remove(key.snapshot > other.snapshot ? other : key);
        lastSeries = null;
    }

    @Override
    public void stacks(Series series, MergedStacks stacks) {
        Amount sum = stacks.tree().sum();
        Pile pile = pileFor(series, sum);
        pile.inStacks = pile.inStacks.plus(sum);
        pile.sums.stacks.add(stacks);
    }

    @Override
    public void coverage(Series series, List<Coverage> processes) {
        views = null;
        for (Coverage each : processes) coverageIn(series).merge(each.process(), each, Coverage::and);
    }

    @Override
    public void filteredOut(LineRow row) {
        views = null;
        if (row.counts().self() > 0) snapshots.add(row.series(), false);
    }

    @Override
    public void vmProfile(MethodProfile snapshot) {
        vmProfiles.add(snapshot);
    }

    private Map<Map<String, String>, Coverage> coverageIn(Series series) {
        return coverageByWindow
                .computeIfAbsent(Key.of(series), _ -> new HashMap<>())
                .computeIfAbsent(series.windowStartMillis(), _ -> new HashMap<>());
    }

    private Pile pileFor(Series series, Amount more) {
        views = null;
        if (!series.equals(lastSeries)) {
            services.add(series.service());
            windowStartsMillis.accept(series.windowStartMillis());
            if (series.type().measure() == Measure.CPU_TIME) coverageIn(series);
            lastPiles = piles.computeIfAbsent(Key.of(series), _ -> new ArrayList<>());
            lastSeries = series;
        }
        if (lastPiles.isEmpty() || !lastPiles.getLast().bound.hasRoomFor(more)) lastPiles.add(new Pile());
        Pile pile = lastPiles.getLast();
        pile.bound = pile.bound.plus(more);
        return pile;
    }

    /**
     * A view of each event, with the default first. Events of CPU time make one view, and one that is wholly left out of
     * that follows under its own name. The views hold until more is added.
     */
    public List<EventProfile> events() {
        if (views != null) return views;
        List<EventProfile> found = new ArrayList<>();
        Set<String> shownCpuEvents = new HashSet<>();
        for (EventType view : choices()) {
            if (wantedEvent != null && !Views.isCalled(view, wantedEvent)) continue;
            boolean isCpu = view.measure() == Measure.CPU_TIME;
            if (isCpu && shownCpuEvents.contains(view.name())) continue;
            EventProfile made = viewOf(view);
            found.add(made);
            if (isCpu) shownCpuEvents.addAll(made.heading().events());
        }
        views = List.copyOf(found);
        return views;
    }

    /** All that {@link #keepOnly} could be asked for. */
    public List<EventType> choices() {
        return Views.of(piles.keySet().stream().map(Key::event).toList());
    }

    /** It is empty if the view takes in none of the counts. */
    public EventProfile viewOf(EventType view) {
        Blended blended = blend(view);
        Sums sum = new Sums();
        for (Map.Entry<Pile, Part> part : blended.parts.entrySet()) {
            Factor factor = blended.blend.factorOf(part.getValue());
            if (factor == null) continue;
            Sums own = namesServices
                    ? part.getKey().sums.in(new Group(part.getValue().service(), Group.Type.SERVICE))
                    : part.getKey().sums;
            if (blended.parts.size() == 1 && Factor.ONE.equals(factor)) sum = own;
            else sum.add(own, factor);
        }
        return new EventProfile(blended.blend.heading(), sum, showsHidden);
    }

    /** What that view multiplies the counts of a series by, or null for a series that it leaves out. */
    public Function<Series, @Nullable Factor> factorsOf(EventType view) {
        Blended blended = blend(view);
        return series -> {
            List<Pile> ofSeries = piles.get(Key.of(series));
            Part part = ofSeries == null ? null : blended.parts.get(ofSeries.getFirst());
            return part == null ? null : blended.blend.factorOf(part);
        };
    }

    private Blended blend(EventType view) {
        Map<Pile, Part> parts = new LinkedHashMap<>();
        Map<Overlaps.Cell, List<Coverage>> coverage = new HashMap<>();
        piles.forEach((key, ofKey) -> {
            if (!Views.takesIn(view, key.event)) return;
            List<Coverage> stretches = stretchesOf(key);
            coverage.computeIfAbsent(
                            new Overlaps.Cell(key.service, new Sampler(key.event.name(), key.recordedBy), key.hour),
                            _ -> new ArrayList<>())
                    .addAll(stretches);
            LongSummaryStatistics periods =
                    stretches.stream().mapToLong(Coverage::periodNanos).summaryStatistics();
            for (Pile pile : ofKey) {
                parts.put(
                        pile,
                        new Part(
                                key.service,
                                key.event,
                                key.recordedBy,
                                (double) Math.max(pile.inLines.samples(), pile.inStacks.samples()),
                                (double) Math.max(pile.inLines.weight(), pile.inStacks.weight()),
                                periods.getMin() == 0 ? 0 : Math.max(0, periods.getMax()),
                                key.hour,
                                key.snapshot,
                                snapshots.senderOf(key.service, view, key.sender)));
            }
        });
        return new Blended(new Blend(view, List.copyOf(parts.values()), coverage), parts);
    }

    private List<Coverage> stretchesOf(Key key) {
        List<Coverage> stretches = new ArrayList<>();
        coverageByWindow
                .getOrDefault(key, Map.of())
                .forEach((startMillis, processes) -> stretches.addAll(
                        processes.isEmpty() ? List.of(Coverage.ofWindow(startMillis)) : processes.values()));
        return stretches;
    }

    /** As {@link SampledTime} has it, for one of {@link #events}. */
    public @Nullable Duration sampledTimeOf(EventProfile view) {
        List<Coverage> stretches = new ArrayList<>();
        for (Key key : piles.keySet()) {
            if (key.event.measure() != Measure.CPU_TIME
                    || !view.heading().events().contains(key.event.name())) continue;
            for (Map<Map<String, String>, Coverage> window :
                    coverageByWindow.getOrDefault(key, Map.of()).values()) {
                if (window.isEmpty()) return null;
                stretches.addAll(window.values());
            }
        }
        return SampledTime.of(stretches);
    }

    /** From now on, {@link #events} has only the views of that name. */
    public void keepOnly(String event) {
        wantedEvent = event;
        views = null;
    }

    /** No sample is earlier than this. */
    public Instant start() {
        return windowStartsMillis.getCount() == 0 ? Instant.EPOCH : Instant.ofEpochMilli(windowStartsMillis.getMin());
    }

    /** No sample is later than this. */
    public Instant end() {
        return Instant.ofEpochMilli(Math.max(0, windowStartsMillis.getMax())).plusMillis(Series.WINDOW_MILLIS);
    }

    public VmProfiles vmProfiles() {
        return vmProfiles;
    }

    public Set<String> services() {
        return services;
    }
}
