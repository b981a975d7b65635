package dev.hotline.store.history;

import dev.hotline.model.Amount;
import dev.hotline.model.EventType;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.profile.blend.Blend;
import dev.hotline.store.profile.blend.Factor;
import dev.hotline.store.profile.blend.Part;
import dev.hotline.store.profile.blend.Sender;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the steps of a {@link Timeline} from the database's totals. */
final class StoredSteps {
    private StoredSteps() {}

    static Map<Integer, List<Number>> of(Sql sql, StoredView view, int stepMinutes) {
        return view.heading.type().measure().isOfSnapshots()
                ? heights(sql, view, stepMinutes)
                : sums(sql, view, stepMinutes);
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
        sums.forEach((step, sum) -> numbers.put(step, Timeline.shown(sum, view.heading.scale())));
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
            numbers.put(index, Timeline.shown(sum, blend.heading().scale()));
        });
        return numbers;
    }
}
