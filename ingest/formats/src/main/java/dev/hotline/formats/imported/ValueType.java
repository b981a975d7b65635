package dev.hotline.formats.imported;

import dev.hotline.protocol.Labels;
import dev.hotline.protocol.event.Measure;
import java.util.Set;

/** What a profile calls one of its values, or its period. */
public record ValueType(String name, String unit) {
    static final String SAMPLES = "samples";

    private static final Set<String> COUNT_UNITS = Set.of("", "1", "count", "samples", "{sample}", "{samples}");

    /** async-profiler names its CPU time after the engine that sampled it. */
    private static final Set<String> CPU_NAMES = Set.of("perf_events", "itimer", "ctimer", "cpu_timer", "process_cpu");

    public ValueType {
        name = Labels.clip(name);
        unit = Labels.clip(unit);
    }

    public boolean isCount() {
        return COUNT_UNITS.contains(unit);
    }

    boolean isTime() {
        return nanosPerUnit() != 0;
    }

    /** Whether it counts samples, and does not say of what. */
    boolean isBareSamples() {
        return isCount() && (name.isEmpty() || name.equals("sample") || name.equals(SAMPLES));
    }

    /** Times become nanoseconds, and all else stays as it is. */
    public long weightPerUnit() {
        return Math.max(1, nanosPerUnit());
    }

    private long nanosPerUnit() {
        return switch (unit) {
            case "ns", "nanosecond", "nanoseconds" -> 1;
            case "us", "microsecond", "microseconds" -> 1000;
            case "ms", "millisecond", "milliseconds" -> 1_000_000;
            case "s", "second", "seconds" -> 1_000_000_000;
            default -> 0;
        };
    }

    /** Under the name and the unit that its event has. */
    ValueType normalized() {
        // Our own export cannot call both the count and the weight of an event "samples".
        boolean isSamples = name.isEmpty()
                || (name.equals("weight") && (unit.equals(SAMPLES) || unit.equals(Measure.MICROSAMPLES)));
        return new ValueType(
                isSamples ? SAMPLES : isTime() && CPU_NAMES.contains(name) ? "cpu" : name,
                isTime() ? Measure.NANOSECONDS : isCount() ? SAMPLES : unit.equals("By") ? "bytes" : unit);
    }

    /** Whether it is the name of a timer, whose count is one of its ticks. */
    boolean namesTimer() {
        return name.equals("cpu") || name.equals("wall") || CPU_NAMES.contains(name);
    }
}
