package dev.hotline.store.history;

import dev.hotline.model.Amount;
import dev.hotline.model.EventType;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.history.db.Split;
import dev.hotline.store.history.db.TotalQueries;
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

    static Map<String, Map<Long, List<Number>>> of(StoredView view, long stepMinutes, Split split) {
        Map<String, Map<Long, List<Number>>> byName = new HashMap<>();
        (view.heading.type().measure().isOfSnapshots()
                        ? heights(view, stepMinutes, split)
                        : sums(view, stepMinutes, split))
                .forEach((cell, numbers) -> byName.computeIfAbsent(cell.name(), _ -> new HashMap<>())
                        .put(cell.step(), numbers));
        return byName;
    }

    private static Map<TotalQueries.Cell, List<Number>> sums(StoredView view, long stepMinutes, Split split) {
        Map<TotalQueries.Cell, Amount> sums = new HashMap<>();
        for (StoredView.Slice slice : view.slices) {
            for (TotalQueries.Step step : view.stored.totals().steps(view.span, slice.filter(), stepMinutes, split))
                sums.merge(step.cell(), slice.factor().times(step.samples(), step.weight()), Amount::plus);
        }
        Map<TotalQueries.Cell, List<Number>> numbers = new HashMap<>();
        sums.forEach((cell, sum) -> numbers.put(cell, Timeline.shown(sum, view.heading.scale())));
        return numbers;
    }

    private static Map<TotalQueries.Cell, List<Number>> heights(StoredView view, long stepMinutes, Split split) {
        EventType event = view.heading.type();
        Map<TotalQueries.Cell, List<Part>> parts = new HashMap<>();
        for (TotalQueries.Height height : view.stored
                .totals()
                .heights(
                        view.span,
                        view.kin,
                        view.selectedSeries,
                        stepMinutes,
                        split,
                        event.measure() == Measure.LEVEL)) {
            Sender sender = height.sender();
            parts.computeIfAbsent(height.cell(), _ -> new ArrayList<>())
                    .add(new Part(
                            sender.service(),
                            new EventType(event.name(), height.unit(), event.measure(), false, false),
                            "",
                            height.samples(),
                            height.weight(),
                            0,
                            0,
                            sender.lastSnapshot(),
                            sender));
        }
        Map<TotalQueries.Cell, List<Number>> numbers = new HashMap<>();
        parts.forEach((cell, ofStep) -> {
            Blend blend = new Blend(event, ofStep, Map.of());
            Amount sum = Amount.ZERO;
            for (Part part : ofStep) {
                Factor factor = blend.factorOf(part);
                if (factor != null) sum = sum.plus(factor.times(part.samples(), part.weight()));
            }
            numbers.put(cell, Timeline.shown(sum, blend.heading().scale()));
        });
        return numbers;
    }
}
