package dev.hotline.store.history;

import dev.hotline.model.Amount;
import dev.hotline.model.EventType;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.profile.blend.Blend;
import dev.hotline.store.profile.blend.Factor;
import dev.hotline.store.profile.blend.Part;
import dev.hotline.store.profile.blend.Scale;
import dev.hotline.store.profile.blend.Sender;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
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
    static List<Step> of(Sql sql, Span span, StoredView view) {
        int shortest = Math.ceilDiv(span.to() - span.from(), MAX_STEPS - 1);
        int length = STEP_MINUTES.stream()
                .filter(minutes -> minutes >= shortest)
                .findFirst()
                .orElse(Minutes.up(shortest, Minutes.DAY));
        Map<Integer, List<Number>> numbers =
                view.heading.type().measure().isOfSnapshots() ? heights(sql, view, length) : sums(sql, view, length);
        List<Step> steps = new ArrayList<>();
        for (int start = span.from(); start < span.to(); ) {
            int end = Math.min(span.to(), Minutes.up(start + 1, length));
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

    private static List<Number> shown(Amount held, Scale scale) {
        return List.of(scale.samples(held.samples()), scale.weight(held.weight()));
    }

    private static Map<Integer, List<Number>> sums(Sql sql, StoredView view, int stepMinutes) {
        Map<Integer, Amount> sums = new HashMap<>();
        for (StoredView.Slice slice : view.slices) {
            sql.forEach(
                    "SELECT minute // " + stepMinutes + ", sum(samples), sum(weight) FROM " + view.totals() + " AND "
                            + slice.filter() + " GROUP BY 1",
                    row -> sums.merge(
                            row.getInt(1),
                            slice.factor().times((Number) row.getObject(2), (Number) row.getObject(3)),
                            Amount::plus));
        }
        Map<Integer, List<Number>> numbers = new HashMap<>();
        sums.forEach((step, sum) -> numbers.put(step, shown(sum, view.heading.scale())));
        return numbers;
    }

    private static Map<Integer, List<Number>> heights(Sql sql, StoredView view, int stepMinutes) {
        EventType event = view.heading.type();
        String step = event.measure() == Measure.LEVEL ? "sum(%1$s)" : "arg_max(%1$s, number)";
        Map<Integer, List<Part>> parts = new HashMap<>();
        sql.forEach(
                """
                SELECT step, sender, count(*), max(number), %s::DOUBLE, %s::DOUBLE, event_unit FROM (
                  SELECT minute // %d AS step, sender, %s AS number, any_value(unit) AS event_unit,
                    sum(if(%s, samples, 0)) AS samples, sum(if(%5$s, weight, 0)) AS weight
                  FROM %s GROUP BY step, sender, number)
                GROUP BY step, sender, event_unit""".formatted(
                                step.formatted("samples"),
                                step.formatted("weight"),
                                stepMinutes,
                                StoredView.SNAPSHOT,
                                view.selectedSeries(),
                                view.snapshotsTaken()),
                row -> parts.computeIfAbsent(row.getInt(1), _ -> new ArrayList<>())
                        .add(new Part(
                                "",
                                new EventType(event.name(), row.getString(7), event.measure(), false, false),
                                "",
                                row.getDouble(5),
                                row.getDouble(6),
                                0,
                                0,
                                row.getLong(4),
                                new Sender("", row.getLong(2), row.getLong(3), row.getLong(4)))));
        Map<Integer, List<Number>> numbers = new HashMap<>();
        parts.forEach((index, ofStep) -> {
            Blend blend = new Blend(event, ofStep, Map.of());
            Amount sum = Amount.ZERO;
            for (Part part : ofStep) {
                Factor factor = blend.factorOf(part);
                if (factor != null) sum = sum.plus(factor.times(part.samples(), part.weight()));
            }
            numbers.put(index, shown(sum, blend.heading().scale()));
        });
        return numbers;
    }
}
