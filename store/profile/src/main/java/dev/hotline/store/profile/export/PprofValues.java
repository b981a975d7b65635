package dev.hotline.store.profile.export;

import dev.hotline.model.EventType;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Stack;
import dev.hotline.store.profile.blend.Views;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;

/**
 * One event's values in a pprof profile: its count and its weight. A count that is not real is left out, and so is a
 * weight that would only repeat the count. Values are whole numbers, so fractions and huge sums get another unit.
 */
final class PprofValues {
    private static final List<String> TIME_UNITS = List.of("nanoseconds", "microseconds", "milliseconds", "seconds");
    private static final int MILLIONTHS = 6;

    record Type(String name, String unit) {}

    private final EventProfile event;
    private final boolean hasCount;
    private final boolean hasWeight;

    /** How many digits of the weight's fraction are written. */
    private final int weightDigits;

    PprofValues(EventProfile event, boolean isAlone) {
        this.event = event;
        int heldDigits = event.scale().weightDigits();
        hasWeight = !(isAlone
                && event.name().equals("samples")
                && event.unit().equals("samples")
                && event.type().counted()
                && event.hasOnePeriod());
        hasCount = event.type().counted();
        // A fraction of a byte or a nanosecond matters to nobody.
        boolean keepsFractions = !event.unit().equals("bytes")
                && !event.unit().equals(Measure.NANOSECONDS)
                && event.stacks().anyMatch(stack -> event.scale().weight(stack.weight()) instanceof BigDecimal);
        weightDigits = Math.min(heldDigits, keepsFractions && heldDigits >= MILLIONTHS ? MILLIONTHS : 0);
    }

    /** Go's compiler looks for samples/count, so that is the first event's. */
    List<Type> types(boolean isFirst) {
        List<Type> types = new ArrayList<>();
        if (hasCount) types.add(new Type(isFirst ? "samples" : name() + "_samples", "count"));
        if (hasWeight) types.add(new Type(hasCount && name().equals("samples") ? "weight" : name(), unit()));
        return types;
    }

    String comment() {
        return new EventType(name(), unit(), event.type().measure(), hasCount, false).asPprofComment();
    }

    private String name() {
        return Views.isAllCpu(event.type()) ? "cpu" : event.name();
    }

    private String unit() {
        if (weightDigits == 0) return event.unit();
        if (weightDigits > 0) return "micro" + event.unit();
        return event.unit().equals(Measure.NANOSECONDS) && -weightDigits / 3 < TIME_UNITS.size()
                ? TIME_UNITS.get(-weightDigits / 3)
                : "1e" + -weightDigits + " " + event.unit();
    }

    List<Long> of(Stack stack) {
        List<Long> values = new ArrayList<>();
        if (hasCount)
            values.add(
                    event.scale().sampleDigits() < 0
                            ? stack.samples()
                            : event.scale().samples(stack.samples()).longValue());
        if (hasWeight)
            values.add(BigDecimal.valueOf(stack.weight(), event.scale().weightDigits() - weightDigits)
                    .setScale(0, RoundingMode.HALF_UP)
                    .longValue());
        return values;
    }
}
