package dev.hotline.producer;

import dev.hotline.model.Limits;
import dev.hotline.protocol.event.Measure;

/**
 * What was sampled, such as {@code cpu-clock}, the unit of its weights, and what they measure.
 *
 * <p>For a level or a sum since the start, one process's samples of one time are a snapshot. Send a snapshot that has
 * nothing in it as one sample of weight 0.
 *
 * @param counted whether each count is a number of samples that were really taken, by which noise can be judged
 * @param secondary whether its profile names another event as the one to show first
 */
public record Event(String name, String unit, Measure measure, boolean counted, boolean secondary) {
    /**
     * An empty name, a part of over 256 characters, or CPU time in another unit than {@code nanoseconds}, is an {@link
     * IllegalArgumentException}.
     */
    public Event {
        if (name.isEmpty() || Math.max(name.length(), unit.length()) > Limits.MAX_LABEL_CHARS) {
            throw new IllegalArgumentException("an event needs a name, and name and unit may have "
                    + Limits.MAX_LABEL_CHARS + " characters each; got '" + name + "' and '" + unit + "'");
        }
        if (measure == Measure.CPU_TIME && !unit.equals(Measure.NANOSECONDS))
            throw new IllegalArgumentException("CPU time is in nanoseconds; got '" + unit + "'");
    }

    public Event(String name, String unit, Measure measure) {
        this(name, unit, measure, true, false);
    }

    /** With the measure that {@link Measure#impliedBy} gives, which suits {@code cpu-clock} and its like. */
    public Event(String name, String unit) {
        this(name, unit, Measure.impliedBy(name, unit));
    }

    /** For weights that come with no counts, or with counts that are estimates. Their noise is unknown. */
    public Event uncounted() {
        return new Event(name, unit, measure, false, secondary);
    }

    public Event asSecondary() {
        return new Event(name, unit, measure, counted, true);
    }
}
