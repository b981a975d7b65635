package dev.hotline.store.history;

import dev.hotline.model.Amount;
import dev.hotline.store.history.db.Split;
import dev.hotline.store.profile.blend.Scale;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A view's weight over time. Each step is worked out as the view's whole range is. */
public final class Timeline {
    private static final int MAX_STEPS = 720;
    private static final List<Long> STEP_SECONDS = LongStream.concat(
                    LongStream.of(1, 2, 5, 10, 15, 30),
                    LongStream.of(1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720).map(TimeUnit.MINUTES::toSeconds))
            .boxed()
            .toList();
    private static final long DAY_SECONDS = TimeUnit.DAYS.toSeconds(1);

    /** The numbers are null if nothing was reported. For an event in snapshots they are a height, and else a sum. */
    public record Step(
            Instant start,
            Duration length,
            @Nullable Number samples,
            @Nullable Number weight) {}

    private Timeline() {}

    /**
     * The steps of each of the split's names, and with no split those of the empty name. They lie end to end and start at
     * round times, so the first and the last may be shorter.
     */
    static SortedMap<String, List<Step>> of(Holdings.Range range, Holdings.View view, Split split) {
        boolean hasSeconds =
                range.hasSeconds() && !view.heading().type().measure().isOfSnapshots();
        long shortest = Math.max(
                hasSeconds ? 1 : 60,
                Math.ceilDiv(Duration.between(range.from(), range.to()).toSeconds(), MAX_STEPS - 1));
        long length = STEP_SECONDS.stream()
                .filter(seconds -> seconds >= shortest)
                .findFirst()
                .orElse(Math.ceilDiv(shortest, DAY_SECONDS) * DAY_SECONDS);
        SortedMap<String, List<Step>> byName = new TreeMap<>();
        if (split == Split.NONE) byName.put("", stepsOf(range, length, Map.of()));
        view.steps(length, split).forEach((name, numbers) -> byName.put(name, stepsOf(range, length, numbers)));
        return byName;
    }

    private static List<Step> stepsOf(Holdings.Range range, long lengthSeconds, Map<Long, List<Number>> numbers) {
        List<Step> steps = new ArrayList<>();
        for (long start = range.from().getEpochSecond(); start < range.to().getEpochSecond(); ) {
            long end = Math.min(range.to().getEpochSecond(), (start / lengthSeconds + 1) * lengthSeconds);
            List<Number> found = numbers.get(start / lengthSeconds);
            steps.add(new Step(
                    Instant.ofEpochSecond(start),
                    Duration.ofSeconds(end - start),
                    found == null ? null : found.getFirst(),
                    found == null ? null : found.getLast()));
            start = end;
        }
        return steps;
    }

    static List<Number> shown(Amount held, Scale scale) {
        return List.of(scale.samples(held.samples()), scale.weight(held.weight()));
    }
}
