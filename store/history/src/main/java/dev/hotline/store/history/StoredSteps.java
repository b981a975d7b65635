package dev.hotline.store.history;

import dev.hotline.model.Amount;
import dev.hotline.model.EventType;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.profile.blend.Blend;
import dev.hotline.store.profile.blend.Factor;
import dev.hotline.store.profile.blend.Part;
import dev.hotline.store.profile.blend.Sender;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the steps of a {@link Timeline} from the database's totals. */
final class StoredSteps {
    private StoredSteps() {}

    private record Cell(String name, long step) {
        /** From a row's first column and its last. */
        static Cell of(ResultSet row, int lastColumn) throws SQLException {
            return new Cell(row.getString(lastColumn), row.getLong(1));
        }
    }

    static Map<String, Map<Long, List<Number>>> of(Sql sql, StoredView view, long stepMinutes, Split split) {
        Map<String, Map<Long, List<Number>>> byName = new HashMap<>();
        (view.heading.type().measure().isOfSnapshots()
                        ? heights(sql, view, stepMinutes, split)
                        : sums(sql, view, stepMinutes, split))
                .forEach((cell, numbers) ->
                        byName.computeIfAbsent(cell.name, _ -> new HashMap<>()).put(cell.step, numbers));
        return byName;
    }

    private static Map<Cell, List<Number>> sums(Sql sql, StoredView view, long stepMinutes, Split split) {
        Map<Cell, Amount> sums = new HashMap<>();
        for (StoredView.Slice slice : view.slices) {
            sql.forEach(
                    "SELECT minute // " + stepMinutes + ", sum(samples), sum(weight), " + split.expression
                            + " FROM (FROM " + view.totals() + " AND " + slice.filter()
                            + ") JOIN series ON id = series GROUP BY 1, 4",
                    row -> sums.merge(
                            Cell.of(row, 4),
                            slice.factor().times((Number) row.getObject(2), (Number) row.getObject(3)),
                            Amount::plus));
        }
        Map<Cell, List<Number>> numbers = new HashMap<>();
        sums.forEach((cell, sum) -> numbers.put(cell, Timeline.shown(sum, view.heading.scale())));
        return numbers;
    }

    private static Map<Cell, List<Number>> heights(Sql sql, StoredView view, long stepMinutes, Split split) {
        EventType event = view.heading.type();
        String step = event.measure() == Measure.LEVEL ? "sum(%1$s)" : "arg_max(%1$s, number)";
        Map<Cell, List<Part>> parts = new HashMap<>();
        sql.forEach(
                """
                SELECT step, sender, count(*), max(number), %s::DOUBLE, %s::DOUBLE, event_unit, service, name FROM (
                  SELECT minute // %d AS step, sender, %s AS number, any_value(unit) AS event_unit, service, %7$s AS name,
                    sum(if(%s, samples, 0)) AS samples, sum(if(%5$s, weight, 0)) AS weight
                  FROM %s GROUP BY step, service, name, sender, number)
                GROUP BY step, service, name, sender, event_unit""".formatted(
                                step.formatted("samples"),
                                step.formatted("weight"),
                                stepMinutes,
                                StoredView.SNAPSHOT,
                                view.selectedSeries(),
                                view.snapshotsTaken(),
                                split.expression),
                row -> parts.computeIfAbsent(Cell.of(row, 9), _ -> new ArrayList<>())
                        .add(new Part(
                                row.getString(8),
                                new EventType(event.name(), row.getString(7), event.measure(), false, false),
                                "",
                                row.getDouble(5),
                                row.getDouble(6),
                                0,
                                0,
                                row.getLong(4),
                                new Sender(row.getString(8), row.getLong(2), row.getLong(3), row.getLong(4)))));
        Map<Cell, List<Number>> numbers = new HashMap<>();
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
