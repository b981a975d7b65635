package dev.hotline.formats.imported;

import java.util.concurrent.TimeUnit;

/** What a profile says lies between two of its samples. Many writers leave it out, or put any number there. */
public record Period(ValueType type, long value) {
    private static final long MIN_NANOS = TimeUnit.MICROSECONDS.toNanos(2);
    private static final long MAX_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** Datadog's writers put 1 for a period that they do not know. One millisecond is a true period. */
    private boolean isStated() {
        return !type.isBareSamples() && (value > 1 || (value == 1 && type.weightPerUnit() >= MIN_NANOS));
    }

    /** As when a writer states nanoseconds and calls them milliseconds. */
    boolean isImpossible() {
        return isStated()
                && type.isTime()
                && (value > MAX_NANOS / type.weightPerUnit() || value * type.weightPerUnit() < MIN_NANOS);
    }

    /** The weight of one sample, or 0 if it is unknown. */
    long weight() {
        return isStated() && !isImpossible() ? value * type.weightPerUnit() : 0;
    }

    /** The same, or 0 if it is the period of something else than these values. */
    public long weightOf(ValueType values) {
        return values.normalized().equals(type.normalized()) ? weight() : 0;
    }
}
