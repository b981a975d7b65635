package dev.hotline.store.history;

import dev.hotline.model.Amount;
import dev.hotline.store.profile.blend.Scale;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A view's weight over time. Each step is worked out as the view's whole range is. */
public final class Timeline {
    private static final int MAX_STEPS = 720;
    private static final List<Integer> STEP_MINUTES = List.of(1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720);

    /** The numbers are null if nothing was reported. For an event in snapshots they are a height, and else a sum. */
    public record Step(
            Instant start,
            Duration length,
            @Nullable Number samples,
            @Nullable Number weight) {}

    private Timeline() {}

    /** End to end. They start at round times, so the first and the last may be shorter. */
    static List<Step> of(Holdings.Range range, Holdings.View view) {
        int shortest = Math.ceilDiv(range.toMinute() - range.fromMinute(), MAX_STEPS - 1);
        int length = STEP_MINUTES.stream()
                .filter(minutes -> minutes >= shortest)
                .findFirst()
                .orElse(Minutes.up(shortest, Minutes.DAY));
        Map<Integer, List<Number>> numbers = view.steps(length);
        List<Step> steps = new ArrayList<>();
        for (int start = range.fromMinute(); start < range.toMinute(); ) {
            int end = Math.min(range.toMinute(), Minutes.up(start + 1, length));
            List<Number> found = numbers.get(start / length);
            steps.add(new Step(
                    Minutes.startOf(start),
                    Duration.ofMinutes(end - start),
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
