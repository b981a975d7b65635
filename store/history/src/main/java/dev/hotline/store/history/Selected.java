package dev.hotline.store.history;

import dev.hotline.model.EventType;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.VmProfiles;
import dev.hotline.store.profile.blend.Heading;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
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

    public String service() {
        return selection.service();
    }

    public Instant from() {
        return Minutes.startOf(range.fromMinute());
    }

    public Instant to() {
        return Minutes.startOf(range.toMinute());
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
        return !series.isEmpty() && series.equals(other.series);
    }

    /** Whether one series is in both at the same time. */
    public boolean overlaps(Selected other) {
        Map<Integer, Seen> own = series.stream().collect(Collectors.toMap(StoredSeries::id, StoredSeries::version));
        return other.series.stream().anyMatch(each -> {
            Seen seen = own.get(each.id());
            return seen != null
                    && seen.first().isBefore(each.version().last())
                    && each.version().first().isBefore(seen.last());
        });
    }

    /** With stacks, as the totals of functions and files need. */
    public EventProfile profile() {
        return view.profile(true);
    }

    /** With stacks only if {@link EventProfile#lines} needs them. */
    public EventProfile profileForLines() {
        return view.profile(false);
    }

    /** A row for each position, series and window. Frames that had no symbols keep their build id and offset. */
    public void writeParquet(Path file) {
        view.writeParquet(file);
    }

    public List<Timeline.Step> timeline() {
        return Timeline.of(range, view);
    }

    /** Of the methods of a file, the sum of each JVM's last snapshot in the time range. */
    public List<MethodProfile> vmProfiles(String file) {
        VmProfiles sum = new VmProfiles();
        range.forEachVmProfile(file, range.toMinute() + VM_PROFILE_DELAY_MINUTES, method -> {
            if (selection.has(method.getVersion(), Labels.fromWire(method.getLabelsList()))) sum.add(method);
        });
        return sum.methods();
    }
}
