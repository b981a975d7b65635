package dev.hotline.protocol.event;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What an event's weights measure, and so how they combine over time and across events. */
public enum Measure {
    /** Time on a processor, in nanoseconds. It adds up, and across events too where they sampled different work. */
    CPU_TIME(1, "cpu time"),
    /** Any other time, such as wall time or waits for a lock. It adds up, each event apart. */
    TIME(2, "time"),
    /** Bytes allocated, cycles, page faults or bare samples. It adds up, each event apart. */
    AMOUNT(3, "amount"),
    /** What there is at one moment, such as memory in use. Each sender's snapshots are averaged. */
    LEVEL(4, "level"),
    /** A sum since the process began. Each sender's latest snapshot stands. */
    SINCE_START(5, "since start");

    public static final String NANOSECONDS = "nanoseconds";

    /** The unit for samples that come in fractions. A view adds them to the whole {@code samples} of the same event. */
    public static final String MICROSAMPLES = "microsamples";

    private static final Set<String> LEVEL_NAMES = Set.of(
            "inuse_space",
            "inuse_objects",
            "goroutine",
            "goroutines",
            "space",
            "objects",
            "heap-space",
            "heap-live-size",
            "heap-live-samples");

    private final int wireNumber;
    private final String label;

    Measure(int wireNumber, String label) {
        this.wireNumber = wireNumber;
        this.label = label;
    }

    /** For an event whose record or caller states no measure. This is the one place where a name decides. */
    public static Measure impliedBy(String event, String unit) {
        if (LEVEL_NAMES.contains(event)) return LEVEL;
        if (!unit.equals(NANOSECONDS)) return AMOUNT;
        return event.startsWith("cpu") || event.startsWith("task-clock") ? CPU_TIME : TIME;
    }

    /** Null for 0, and for a number that a later release may add. */
    public static @Nullable Measure ofWireNumber(int number) {
        for (Measure measure : values()) if (measure.wireNumber == number) return measure;
        return null;
    }

    /** Null for a label that a later release may add. */
    public static @Nullable Measure ofLabel(@Nullable String label) {
        for (Measure measure : values()) if (measure.label.equals(label)) return measure;
        return null;
    }

    public int wireNumber() {
        return wireNumber;
    }

    /** As in {@code hotline.lines} and the outputs. */
    public String label() {
        return label;
    }

    /** Whether its samples come as snapshots, which are never added over time. */
    public boolean isOfSnapshots() {
        return this == LEVEL || this == SINCE_START;
    }
}
