package dev.hotline.model;

import dev.hotline.protocol.event.Measure;
import org.jspecify.annotations.Nullable;

/**
 * What was sampled, the unit of its weights, and what they measure.
 *
 * @param counted whether its counts are of samples that were really taken, so that they can judge noise
 * @param secondary whether its profile names another event as the one to show first
 */
public record EventType(String name, String unit, Measure measure, boolean counted, boolean secondary) {
    public static final String DEOPT_EVENT = "deoptimization";

    /** For a record that states no measure. The counts of a level have always been estimates. */
    public static EventType implied(String name, String unit) {
        Measure measure = Measure.impliedBy(name, unit);
        return new EventType(name, unit, measure, !measure.isOfSnapshots(), false);
    }

    /** The event that a record states. If the record has no measure, that is implied by the name and the unit. */
    public static EventType stated(
            String name, String unit, @Nullable Measure measure, boolean uncounted, boolean secondary) {
        return measure == null ? implied(name, unit) : new EventType(name, unit, measure, !uncounted, secondary);
    }

    /** pprof has no field for a measure, so an export states it in this comment, which our reader looks for. */
    public String asPprofComment() {
        return "hotline: " + name + " measures " + measure.label() + (counted ? "" : ", uncounted");
    }

    /** Whether it samples the threads that are running, as CPU time, cycles and bare samples do. */
    public boolean isOfProcessor() {
        return measure == Measure.CPU_TIME
                || (measure == Measure.AMOUNT && !unit.equals("bytes") && !name.equals(DEOPT_EVENT));
    }
}
