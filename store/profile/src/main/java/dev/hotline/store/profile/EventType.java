package dev.hotline.store.profile;

import dev.hotline.protocol.Labels;
import java.util.Comparator;

/** What was sampled, and the unit of its samples' weights. */
public record EventType(String name, String unit) implements Comparable<EventType> {
    private static final Comparator<EventType> ORDER = Comparator.comparing((EventType type) -> !type.isOfProcessor())
            .thenComparing(EventType::name)
            .thenComparing(EventType::unit);

    /** Whether its samples stand for very different amounts, as of bytes or of waiting, so that their weights rank rows. */
    public boolean ranksByWeight() {
        return unit.equals("bytes")
                || (unit.equals("nanoseconds") && !name.startsWith("cpu") && !name.startsWith("task-clock"));
    }

    public boolean isOfProcessor() {
        return !ranksByWeight() && !name.equals(Labels.DEOPT_EVENT);
    }

    /** Those that sample the processor come first, and then they go by name. */
    @Override
    public int compareTo(EventType other) {
        return ORDER.compare(this, other);
    }
}
