package dev.hotline.sources.imported;

import dev.hotline.producer.Event;
import dev.hotline.protocol.Labels;
import java.util.Map;
import java.util.Set;

/** An event, and how a profile's values become its counts and weights. Times become nanoseconds. */
public record Measure(Event event, long weightPerUnit, long period, boolean valuesAreCounts) {
    private static final Map<String, Long> NANOS_PER_UNIT = Map.of(
            "ns",
            1L,
            "nanoseconds",
            1L,
            "us",
            1000L,
            "microseconds",
            1000L,
            "ms",
            1_000_000L,
            "milliseconds",
            1_000_000L,
            "s",
            1_000_000_000L,
            "seconds",
            1_000_000_000L);
    private static final Set<String> COUNT_UNITS = Set.of("", "1", "count", "samples", "{sample}", "{samples}");

    /** async-profiler names its CPU time after the engine that sampled it. */
    private static final Set<String> CPU_NAMES = Set.of("perf_events", "itimer", "ctimer", "cpu_timer", "process_cpu");

    public static final Measure SAMPLES = ofLone(new Type("samples", "count"), new Type("", ""), 0);

    public record Type(String name, String unit) {
        public boolean isCount() {
            return COUNT_UNITS.contains(unit);
        }

        private long scale() {
            return NANOS_PER_UNIT.getOrDefault(unit, 1L);
        }

        private Event event() {
            boolean isTime = NANOS_PER_UNIT.containsKey(unit);
            return new Event(
                    name.isEmpty() ? "samples" : isTime && CPU_NAMES.contains(name) ? "cpu" : Labels.clip(name),
                    isTime ? "nanoseconds" : isCount() ? "samples" : unit.equals("By") ? "bytes" : Labels.clip(unit));
        }
    }

    /** For a value that has its count beside it. */
    public static Measure ofWeights(Type type) {
        return new Measure(type.event(), type.scale(), 0, false);
    }

    /** For a value by itself. The period then gives the weight of a count, or the count of a weight. */
    public static Measure ofLone(Type type, Type periodType, long period) {
        long periodWeight = period > 0 ? times(period, periodType.scale()) : 0;
        if (!type.isCount())
            return new Measure(
                    type.event(), type.scale(), type.event().equals(periodType.event()) ? periodWeight : 0, false);
        boolean countsPeriods =
                Set.of("", "sample", "samples").contains(type.name) || type.name.equals(periodType.name);
        return periodWeight > 0 && !periodType.isCount() && countsPeriods
                ? new Measure(periodType.event(), periodWeight, 0, true)
                : new Measure(type.event(), 1, 0, true);
    }

    public long count(long value) {
        return valuesAreCounts || value <= 0
                ? value
                : period == 0 ? 1 : Math.max(1, Math.round((double) weight(value) / period));
    }

    public long weight(long value) {
        return times(value, weightPerUnit);
    }

    private static long times(long value, long factor) {
        try {
            return Math.multiplyExact(value, factor);
        } catch (ArithmeticException e) {
            throw new BadProfileException("the value " + value + " is too large for its unit");
        }
    }
}
