package dev.hotline.store.history;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Amount;
import dev.hotline.model.EventType;
import dev.hotline.model.Usage;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.Seen;
import dev.hotline.store.history.db.Split;
import dev.hotline.store.history.db.StoredSeries;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.VmProfiles;
import dev.hotline.store.profile.blend.Heading;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The rows of a selection, which can be read while its snapshot is open. */
public final class Selected {
    /** A JVM writes its last snapshot after its last sample. */
    private static final int VM_PROFILE_DELAY_MINUTES = 1;

    private final Selection selection;
    private final Holdings.Range range;
    private final @Nullable EventType event;
    private final List<StoredSeries> series;
    private final Holdings.View view;
    private @Nullable List<StoredSeries> ofDayBefore;

    Selected(
            Selection selection,
            Holdings.Range range,
            @Nullable EventType event,
            List<StoredSeries> series,
            Holdings.View view) {
        this.selection = selection;
        this.range = range;
        this.event = event;
        this.series = series;
        this.view = view;
    }

    /** Null unless exactly one was asked for. */
    public @Nullable String service() {
        return selection.onlyService();
    }

    /** As they were asked for. */
    public boolean isOfSameServicesAs(Selected other) {
        return selection.services().equals(other.selection.services());
    }

    /** Those that have counts in it, each with its versions, the oldest first. */
    public SortedMap<String, List<Seen>> versionsByService() {
        return series.stream()
                .collect(Collectors.groupingBy(
                        StoredSeries::service,
                        TreeMap::new,
                        Collectors.collectingAndThen(Collectors.toList(), StoredSeries::versionsOf)));
    }

    /** Whether that version is no new one, though it may have been idle as the time range began. */
    public boolean hadTheDayBefore(String service, String version) {
        if (ofDayBefore == null) ofDayBefore = range.seriesOfDayBefore();
        return ofDayBefore.stream()
                .anyMatch(each ->
                        each.service().equals(service) && each.version().name().equals(version));
    }

    public Instant from() {
        return range.from();
    }

    public Instant to() {
        return range.to();
    }

    /** Null if nothing matches. */
    public @Nullable Heading heading() {
        return series.isEmpty() ? null : view.heading();
    }

    /** The one of {@link Snapshot.Choices#events} that was chosen, or null. */
    public @Nullable EventType view() {
        return event;
    }

    /** The oldest first. */
    public List<Seen> versions() {
        return StoredSeries.versionsOf(series);
    }

    /** For how long its CPU time was sampled. Null for other events, and if that is unknown. */
    public @Nullable Duration sampledTime() {
        return view.sampledTime();
    }

    /** Whether the two have samples, and the very same ones, however they were asked for. */
    public boolean hasSameSamplesAs(Selected other) {
        return !series.isEmpty() && series.equals(other.series) && (!range.hasSeconds() || from().equals(other.from()));
    }

    /** Whether one series is in both at the same time. */
    public boolean overlaps(Selected other) {
        Map<List<Object>, List<StoredSeries>> own =
                series.stream().collect(Collectors.groupingBy(StoredSeries::identity));
        return from().isBefore(other.to())
                && other.from().isBefore(to())
                && other.series.stream()
                        .anyMatch(each -> own.getOrDefault(each.identity(), List.of()).stream()
                                .anyMatch(each::meetsInTime));
    }

    public EventProfile profile(Detail detail) {
        return view.profile(detail, /* namesServices= */ false);
    }

    /** With sites that name their services, as {@link Grouping#isOfGroups} needs. */
    public EventProfile profileOfServices(Detail detail) {
        return view.profile(detail, /* namesServices= */ true);
    }

    /** With no more than its summary and its rows of that grouping need. Those of groups are quick to read for any fleet. */
    public EventProfile profileForRows(Grouping by) {
        return by.isOfGroups() ? view.outline(by) : profile(Detail.ALL);
    }

    /** With no more than its summary and its stacks of that grouping need. */
    public EventProfile profileForStacks(Grouping by) {
        return view.profile(Detail.STACKS, by.isOfGroups());
    }

    /** Each one's summary, and its rows of a module or a package. By position it has only the hottest, and only its charged count. */
    public Map<String, EventProfile> outlinesByService(Grouping by) {
        return view.outlinesByService(by);
    }

    /** Each value once, the busiest first, as the view holds its numbers. */
    public List<Usage> usage() {
        Map<List<String>, Amount> sums = new HashMap<>();
        view.usage()
                .forEach(
                        each -> sums.merge(List.of(each.label(), each.value()), each.amount(), Amount::saturatingPlus));
        return sums.entrySet().stream()
                .map(sum -> new Usage(sum.getKey().getFirst(), sum.getKey().getLast(), sum.getValue()))
                .sorted(Comparator.comparingLong((Usage each) -> -each.amount().weight())
                        .thenComparing(Usage::value))
                .toList();
    }

    /** A row for each position, series and window. Frames that had no symbols keep their build id and offset. */
    public void writeParquet(Path file) {
        view.writeParquet(file);
    }

    public List<Timeline.Step> timeline() {
        return requireNonNull(timelineBy(Split.NONE).get(""));
    }

    /** All have the same steps. */
    public SortedMap<String, List<Timeline.Step>> timelineBy(Split split) {
        return Timeline.of(range, view, split);
    }

    /** Of the methods of a file, the sum of each JVM's last snapshot in the time range. */
    public List<MethodProfile> vmProfiles(String file) {
        VmProfiles sum = new VmProfiles();
        range.forEachVmProfile(file, Minutes.atOrAfter(range.to()) + VM_PROFILE_DELAY_MINUTES, method -> {
            if (selection.has(method.getVersion(), Labels.fromWire(method.getLabelsList()))) sum.add(method);
        });
        return sum.methods();
    }
}
