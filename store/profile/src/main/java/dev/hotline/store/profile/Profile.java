package dev.hotline.store.profile;

import dev.hotline.protocol.Labels;
import dev.hotline.protocol.sink.CountSink;
import dev.hotline.protocol.sink.LineRow;
import dev.hotline.protocol.sink.MergedStacks;
import dev.hotline.protocol.sink.Series;
import dev.hotline.protocol.wire.MethodProfile;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The sum of any number of rows and trees, over all their windows and labels. Events are kept apart. */
public final class Profile implements CountSink {

    private final Map<EventType, EventProfile> events = new HashMap<>();
    private final Set<String> services = new TreeSet<>();
    private final VmProfiles vmProfiles = new VmProfiles();
    private final boolean showsHidden;
    private long lastWindowStartMillis;

    public Profile() {
        this(false);
    }

    /** Unless {@code showsHidden}, a VM's hidden frames are in no stack, and have a row only for their own samples. */
    public Profile(boolean showsHidden) {
        this.showsHidden = showsHidden;
    }

    @Override
    public void line(LineRow row) {
        eventOf(row.series()).add(row.site(), row.series().labels().get(Labels.DEOPT_REASON), row.counts());
    }

    @Override
    public void stacks(Series series, MergedStacks stacks) {
        eventOf(series).add(stacks);
    }

    @Override
    public void vmProfile(MethodProfile snapshot) {
        vmProfiles.add(snapshot);
    }

    private EventProfile eventOf(Series series) {
        services.add(series.service());
        lastWindowStartMillis = Math.max(lastWindowStartMillis, series.windowStartMillis());
        return events.computeIfAbsent(
                new EventType(series.event(), series.unit()), type -> new EventProfile(type, showsHidden));
    }

    /** Those that sample the processor first, and then by name. */
    public List<EventProfile> events() {
        return events.values().stream()
                .sorted(Comparator.comparing(EventProfile::type))
                .toList();
    }

    public void keepOnly(EventType type) {
        events.keySet().retainAll(Set.of(type));
    }

    /** No sample is later than this. */
    public Instant end() {
        return Instant.ofEpochMilli(lastWindowStartMillis).plusMillis(Series.WINDOW_MILLIS);
    }

    public VmProfiles vmProfiles() {
        return vmProfiles;
    }

    public Set<String> services() {
        return services;
    }
}
